"""MEI by its guidelines. Every expected value is worked out by hand."""

import re

import pytest

from musicrules.errors import ReadError
from musicrules.formats.mei.reader import read_mei
from musicrules.model.movements import movement_of
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played

STAFF = '<staffGrp><staffDef n="1"/></staffGrp>'
PIANO = '<staffGrp symbol="brace"><staffDef n="1"/><staffDef n="2"/></staffGrp>'
METRE = 'meter.count="2" meter.unit="4"'


def expand(text):
    """Write out [c4 8 ...] as a note, with its letter, octave, value and other attributes."""
    note = r'<note pname="\1" oct="\2" dur="\3"\4/>'
    return re.sub(r"\[([a-g])(\d) (\w+)([^]]*)\]", note, text).replace(" id=", " xml:id=")


def bar(*layers, beside="", own=""):
    """A bar of one layer a staff."""
    staves = (f'<staff n="{n}"><layer>{each}</layer></staff>' for n, each in enumerate(layers, 1))
    return f"<measure {own}>{''.join(staves)}{beside}</measure>"


def movement(*bars, own=METRE, staves=STAFF):
    section = f"<section>{''.join(bars)}</section>"
    return f"<mdiv><score><scoreDef {own}>{staves}</scoreDef>{section}</score></mdiv>"


def read_body(body):
    text = f'<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body>{body}</body></music>'
    return read_mei(expand(f"{text}</mei>").encode(), "a.mei")


def read(*bars, **definition):
    return read_body(movement(*bars, **definition))


def pitches(score):
    return as_played(score).exact_pitch.tolist()


def onsets(score):
    return pytest.approx(as_played(score).onset_quarter.tolist())


def markings(score, kind):
    own = score.markings[score.markings["kind"] == kind]
    quarter = score.ticks_per_quarter
    return [(at / quarter, length / quarter) for at, length in own[["onset_tick", "duration_tick"]]]


@pytest.mark.parametrize(
    ("markup", "pitch", "repair"),
    [
        ("<app><rdg>[c4 2]</rdg><lem>[d4 2]</lem></app>", 62, "notes of other readings"),
        ("<app><rdgGrp><rdg>[c4 2]</rdg><rdg>[d4 2]</rdg></rdgGrp></app>", 60, "notes of other"),
        ("<choice><orig>[c4 2]</orig><reg>[e4 2]</reg></choice>", 64, "notes of other readings"),
        ("<subst><del>[c4 2]</del><add>[f4 2]</add></subst>", 65, "deleted notes"),
        ("<restore><del>[g4 2]</del></restore><del>[c4 2]</del>", 67, "deleted notes"),
        ('[a4 2]<note loc="3" grace="acc"/>', 69, "notes without a pitch"),
        ("[a4 2]<unknown>[c4 2]</unknown>", 69, "notes that stand in no layer"),
    ],
)
def test_one_reading_is_kept_and_the_other_notes_are_counted(markup, pitch, repair):
    score = read(bar(markup))
    assert pitches(score) == [pitch]
    assert len(score.repairs) == 1
    assert re.fullmatch(rf"left out {repair}.*\(1\)", score.repairs[0])


def test_an_ossia_of_mei_3_is_the_staff_without_a_number():
    staves = '<staff><layer>[c4 2]</layer></staff><staff n="1"><layer>[d4 2]</layer></staff>'
    score = read(f"<measure><ossia>{staves}</ossia></measure>")
    assert (pitches(score), score.repairs) == ([62], ("left out ossia notes (1)",))


def test_copies_may_point_ahead_and_bring_their_slurs():
    slurred = bar(
        '[c4 4 id="a"][d4 4 id="b"]', beside='<slur startid="#a" endid="#b"/>', own=' id="m"'
    )
    score = read('<measure copyof="#n"/><measure id="n" copyof="#m"/>', slurred)
    assert pitches(score) == [60, 62] * 3
    assert markings(score, "slur") == [(0, 1), (2, 1), (4, 1)]
    assert len(set(score.notes["id"])) == 6
    assert not score.repairs


def test_ids_that_are_repeated_or_misspelt_do_no_harm():
    pasted = bar('[c4 4 id="1"][d4 4 id="b"]', beside='<slur startid="#1" endid="#b"/>')
    score = read(pasted, pasted)
    assert markings(score, "slur") == [(0, 1), (2, 1)]
    assert score.repairs == ("renamed notes whose id was taken (2)",)
    with pytest.raises(ReadError, match="not well-formed"):
        read(pasted * 200, "<measure>")


def test_a_copy_keeps_its_own_attributes_and_sameas_fills_only_what_is_empty():
    notes = '[c4 8 id="a" dots="1"]<note copyof="#a" oct="5"/><note sameas="#a"/>'
    score = read(bar(notes + '[d4 8 sameas="#a"]'))
    assert pitches(score) == [60, 72, 60, 62]
    assert score.duration_quarter.tolist() == [0.75, 0.75, 0.75, 0.5]


def test_accidentals_hold_for_their_bar_line_and_octave_and_over_a_tie():
    first = '[f4 8][f4 8 accid="n"][f5 8][f4 8 tie="i"]'
    score = read(bar(first), bar('[f4 4 tie="t"][f4 4]'), own=f'{METRE} key.sig="1s"')
    assert score.notes["pitch"].tolist() == [66, 65, 78, 65, 65, 66]
    assert pitches(score) == [66, 65, 78, 65, 66]


def test_an_accidental_reaches_later_notes_of_other_layers_but_an_editors_does_not():
    ficta = '<note pname="g" oct="4" dur="4"><accid accid="s" func="edit"/></note>'
    layers = f'<layer>{ficta}[c4 8][g4 8]</layer><layer>[c4 2 accid="s"]</layer>'
    assert pitches(read(f'<measure><staff n="1">{layers}</staff></measure>')) == [68, 61, 61, 67]


def test_microtones_in_notes_and_signatures():
    signature = '<keySig><keyAccid pname="b" accid="1qf"/></keySig>'
    staves = f'<staffGrp><staffDef n="1">{signature}</staffDef></staffGrp>'
    score = read(bar('[b4 8][c4 8 accid="su"][e4 8 accid="bf"][a4 8 accid="koron"]'), staves=staves)
    assert pitches(score) == pytest.approx([70.5, 61.5, 64 - 4 * 12 / 53, 68.5])


def test_a_clarinet_keeps_its_distance_from_the_scores_key():
    clarinet = '<staffDef n="1" keysig="0" trans.semi="-3" trans.diat="-2"/><staffDef n="2"/>'
    both = bar("[c5 4][f5 4]", "[c4 2]")
    changes = '<scoreDef keysig="3s"/>', both, '<scoreDef keysig="4s"/>', both
    score = read(*changes, own=f'{METRE} keysig="3s"', staves=f"<staffGrp>{clarinet}</staffGrp>")
    assert pitches(score) == [69, 61, 74, 69, 61, 75]
    assert score.bars["fifths"].tolist() == [3, 4]


def test_a_change_of_key_that_lost_its_empty_signature():
    bars = bar('[b4 2 accid.ges="f"]'), '<scoreDef key.mode="major"/>', bar("[b4 2]")
    assert pitches(read(*bars, own=f'{METRE} keysig="1f" key.mode="major"')) == [70, 71]


@pytest.mark.parametrize(
    ("own", "inner", "expected"),
    [
        (
            'meter.count="2+2+3" meter.unit="8" keysig="0" key.mode="dorian"',
            "",
            (7, 8, "2+2+3", 0, "dorian"),
        ),
        ('meter.sym="open" key.pname="f" key.mode="minor"', "", (0, 0, "", -4, "minor")),
        ("", '<meterSig sym="cut"/><keySig sig="2s" mode="aeolian"/>', (2, 2, "", 2, "minor")),
        (
            "",
            '<meterSigGrp func="mixed"><meterSig count="2" unit="8"/><meterSig count="3" unit="8"/>'
            "</meterSigGrp>",
            (5, 8, "2+3", 0, None),
        ),
    ],
)
def test_signatures(own, inner, expected):
    bars = read(bar("[c4 4]"), own=own, staves=inner + STAFF).bars
    assert bars[["beats", "beat_unit", "grouping", "fifths", "mode"]].tolist() == [expected]


def test_metres_that_alternate():
    metres = '<meterSig count="3" unit="4"/><meterSig count="6" unit="8"/>'
    group = f'<meterSigGrp func="alternating">{metres}</meterSigGrp>'
    assert read(*[bar("<mRest/>")] * 3, own="", staves=group + STAFF).bars["beats"].tolist() == [
        3,
        6,
        3,
    ]


def test_music_without_measures_is_cut_at_its_bar_lines():
    score = read(
        '<staff n="1"><layer>[c4 4 accid="s"][c4 2]<barLine/>[c4 1]</layer></staff>', own=""
    )
    assert pitches(score) == [61, 61, 60]
    assert score.bars["beats"].tolist() == [0, 0]


def test_staves_in_different_metres_share_their_bar():
    staves = (
        '<staffGrp><staffDef n="1"/><staffDef n="2" meter.count="6" meter.unit="8"/></staffGrp>'
    )
    assert onsets(read(bar("[c4 2]", '[d4 4 dots="1"][e4 4 dots="1"]'), staves=staves)) == [0, 0, 1]


@pytest.mark.parametrize(
    ("layer", "beside", "expected"),
    [
        (
            '<tuplet num="3">[c4 8]<tuplet num="3">[c4 16][c4 16][c4 16]</tuplet>'
            "[c4 8]</tuplet>[c4 4]",
            "",
            [0, 1 / 3, 4 / 9, 5 / 9, 2 / 3, 1],
        ),
        (
            "[c4 4][c4 8][c4 8][c4 8]",
            '<tupletSpan num="3" staff="1" tstamp="2" tstamp2="0m+2.67"/>',
            [0, 1, 4 / 3, 5 / 3],
        ),
        ('[c4 8 tuplet="i1"][c4 8 tuplet="m1"][c4 8 tuplet="t1"][c4 4]', "", [0, 1 / 3, 2 / 3, 1]),
        (
            '<tuplet num="3">[c4 4 id="a"][c4 8 id="b"]</tuplet>[c4 4]',
            '<tupletSpan num="3" startid="#a" endid="#b"/>',
            [0, 2 / 3, 1],
        ),
        ('<tuplet num="5">[c4 2][c4 8]</tuplet>[c4 8]', "", [0, 1.2, 1.5]),
        ("<fTrem>[c4 4][e4 4]</fTrem>[c4 4]", "", [0, 0.5, 1]),
        ('<chord>[c4 4 dots="1"][e4 4 dots="1"]</chord>[c4 8]', "", [0, 0, 1.5]),
        ("<space/>[c4 8]", "", [1.5]),
        ("<beam><space/>[c4 16]</beam><space/>[c4 4]", "", [0.25, 1]),
        ("[c4 4]<space/>[c4 4]", "", [0, 1]),
        ('[c4 8]<note pname="d" oct="4"/>[c4 4]', "", [0, 0.5, 1]),
        ("[c4 8][d4 8]<beatRpt/>", "", [0, 0.5, 1, 1.5]),
        ('[c4 8 dots="1"][d4 16]<halfmRpt/>', "", [0, 0.75, 1, 1.75]),
    ],
)
def test_rhythm(layer, beside, expected):
    assert onsets(read(bar(layer, beside=beside))) == expected


def test_playback_values_mend_an_overfull_bar():
    score = read(bar('[c4 2 dur.ppq="4"][d4 4 dur.ppq="4"]'), own=f'{METRE} ppq="4"')
    assert onsets(score) == [0, 1]


def test_a_dynamic_for_both_hands_is_one_marking():
    both = bar("[c4 2]", "[c3 2]", beside='<dynam staff="1 2" tstamp="1">p</dynam>')
    assert markings(read(both, staves=PIANO), "dynamic") == [(0, 0)]


def test_a_lone_whole_rest_is_a_bar_rest():
    score = read(bar('<rest dur="1"/>', "[c3 2]"), bar("[c4 2]"), staves=PIANO)
    assert onsets(score) == [0, 2]


def test_a_tuplet_over_a_bar_line():
    span = '<tupletSpan num="3" numbase="2" startid="#a" endid="#b"/>'
    score = read(bar('[c4 4][c4 4 id="a"][c4 8]', beside=span), bar('[c4 8][c4 4 id="b"][c4 4]'))
    assert onsets(score) == [0, 1, 5 / 3, 2, 7 / 3, 3]


@pytest.mark.parametrize(
    "sign",
    [
        bar("<mRpt2/>"),
        bar("<mRpt2/>") + bar("<mSpace/>"),
        bar("<mRpt2/>") + bar("<mRpt2/>").replace("mRpt2", "space"),
        bar('<multiRpt num="2"/>'),
    ],
)
def test_two_bars_again(sign):
    score = read(bar('[c4 2 accid="s"]'), bar("[d4 2]"), sign, bar("[e4 2]"))
    assert pitches(score) == [61, 62, 61, 62, 64]
    assert onsets(score) == [0, 2, 4, 6, 8]


def test_a_repeat_sign_beside_a_staff_that_is_written_out():
    bars = [bar(upper, "[c3 2]") for upper in ("[c4 2]", "[d4 2]", "<mRpt2/>", "", "<mRpt/>")]
    notes = read(*bars, staves=PIANO).notes
    assert notes["pitch"][notes["staff"] == 1].tolist() == [60, 62, 60, 62, 62]


def test_col_basso():
    mark = (
        '<cpMark staff="1" tstamp="1" tstamp2="0m+2" origin.staff="2" dis="8" dis.place="above"/>'
    )
    notes = read(bar("<mSpace/>", "[c3 4][d3 4]", beside=mark), staves=PIANO).notes
    assert notes["pitch"][notes["staff"] == 1].tolist() == [60, 62]


def test_octave_lines():
    line = '<octave staff="1" dis="15" dis.place="below" tstamp="2" tstamp2="1m+1"/>'
    score = read(bar("[c4 4][c4 4]", beside=line), bar('[c4 4 oct.ges="2"][c4 4]'))
    assert pitches(score) == [60, 36, 36, 60]
    doubled = '<octave staff="1" dis="8" dis.place="above" coll="coll" startid="#a" endid="#a"/>'
    assert pitches(read(bar('[d4 8 grace="acc"][c4 2 id="a"]', beside=doubled))) == [62, 60, 72]


def test_a_note_on_the_other_staff_keeps_its_voice():
    notes = read(bar("[c5 2]", '[c3 4][c4 4 staff="1"]'), staves=PIANO).notes
    assert notes[["part", "staff", "voice"]].tolist() == [(1, 1, 1), (1, 2, 2), (1, 1, 2)]


def test_marks():
    chord = '<chord dur="8" id="c"><artic artic="stacc ten"/>[c4 8][e4 8]</chord>'
    rest = '<bTrem>[c4 8 stem.dir="up"]</bTrem>[c4 8 cue="true"]<rest dur="8" id="r"/>'
    signs = '<arpeg plist="#c"/><trill staff="1" tstamp="2"/><fermata startid="#r"/>'
    score = read(bar(chord + rest, beside=signs))
    rolled = Mark.STACCATO | Mark.TENUTO | Mark.ARPEGGIO
    expected = [rolled, rolled, Mark.TREMOLO | Mark.STEM_UP, Mark.SMALL | Mark.TRILL]
    assert score.notes["marks"].tolist() == expected
    assert markings(score, "fermata") == [(1.5, 0.5)]


def test_directions():
    beside = """<tempo tstamp="1" mm="60" mm.unit="4" mm.dots="1">Alle<rend>gro</rend></tempo>
      <dynam staff="1" tstamp="2">\ue52d</dynam><slur staff="1" tstamp="1" tstamp2="0m+2"/>
      <hairpin form="dim" staff="1" tstamp="1.5" tstamp2="1m+2"/><phrase startid="#a" endid="#b"/>
      <pedal dir="down" tstamp="1"/><pedal dir="bounce" tstamp="2"/>"""
    last = bar('[c4 4 slur="i1"][d4 4 slur="t1" id="b"]', beside='<pedal dir="up" tstamp="2"/>')
    score = read(bar('[c4 4 id="a"][d4 4]', beside=beside), last)
    found = {kind: (text, rate) for kind, text, rate, *_ in score.markings.tolist()}
    assert (found["tempo"], found["dynamic"][0]) == (("Allegro", 90), "mf")
    assert markings(score, "slur") == [(0, 1), (2, 1)]
    assert markings(score, "diminuendo") == [(0.5, 2.5)]
    assert markings(score, "pedal") == [(0, 1), (1, 2)]
    assert score.stated_phrases.tolist() == [1, 1, 1, 1]


def test_the_first_verse():
    def sung(syllable):
        verses = f'<verse n="2"><syl>no</syl></verse><verse n="1">{syllable}</verse>'
        return f'<note pname="c" oct="4" dur="8">{verses}</note>'

    layer = sung('<syl wordpos="i">Hal</syl>') + sung("<syl>lo</syl>") + '[c4 8][c4 8 syl="du"]'
    assert read(bar(layer)).notes["syllable"].tolist() == ["Hal-", "lo", "", "du"]


def test_endings_and_a_jump():
    first = f'<ending n="1">{bar("[d4 2]", own=" right=" + repr("rptend"))}</ending>'
    second = (
        f'<ending n="2">{bar("[e4 2]", beside="<dir tstamp=" + repr("3") + ">Fine</dir>")}</ending>'
    )
    jump = bar("[f4 2]", beside='<repeatMark func="daCapo" tstamp="3"/>')
    assert pitches(read(bar("[c4 2]"), first, second, jump)) == [60, 62, 60, 64, 65, 60, 64]


def test_an_expansion_rules_its_own_movement_alone():
    inner = f'<expansion plist="#c #c"/><section id="c">{bar("[d4 2]")}</section>'
    sections = f'<section id="a">{bar("[c4 2]")}</section><section id="b">{inner}</section>'
    orders = '<orig><expansion plist="#a #b #a"/></orig><reg><expansion plist="#b"/></reg>'
    listed = movement(f"<choice>{orders}</choice>", sections)
    score = read_body(listed + movement(bar("[e4 2]", own='right="rptend"')))
    assert pitches(score) == [60, 62, 62, 60, 64, 64]
    assert pitches(movement_of(score, "2")) == [64, 64]


def test_separate_parts_sound_together():
    parts = (
        f'<part label="{name}"><staffDef n="1" {METRE}/><section>{bars}</section></part>'
        for name, bars in (
            ("Flute", bar('<multiRest num="2"/>') + bar("[c5 2]")),
            ("Bass", bar("[c3 2]") * 3),
        )
    )
    score = read_body(f"<mdiv><parts>{''.join(parts)}</parts></mdiv>")
    assert (pitches(score), score.part_names) == ([48, 48, 72, 48], ("Flute", "Bass"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<staff n="1"><layer>[c4 brevis]</layer></staff>', "mensural notation"),
        ('<staff n="1"><layer><neume><nc/></neume></layer></staff>', "neume notation"),
        (bar('<tabGrp dur="4"><note tab.course="1" tab.fret="2"/></tabGrp>'), "tablature"),
        ("", "no bars"),
    ],
)
def test_other_notations_are_named(content, cause):
    with pytest.raises(ReadError, match=cause):
        read(content)


@pytest.mark.parametrize("content", [b"<html/>", b"<mei><music/></mei>", b"<mei"])
def test_what_is_no_mei_is_refused(content):
    with pytest.raises(ReadError, match=r"a\.mei"):
        read_mei(content, "a.mei")


@pytest.mark.parametrize(
    "copies",
    [
        '<beam id="x" copyof="#y"/><beam id="y" copyof="#x"/>',
        '<beam id="x"><beam copyof="#x"/></beam>',
        '<beam copyof="#nowhere"/>',
    ],
)
def test_a_broken_copy_costs_only_itself(copies):
    score = read(bar(f"{copies}[c4 2]"))
    assert pitches(score) == [60]
    assert "copies" in score.repairs[0]


def doubling(tag, levels, wrap=lambda inner: inner * 2):
    return "".join(
        f'<{tag} id="x{n + 1}">{wrap(f"<{tag} copyof=" + repr(f"#x{n}") + "/>")}</{tag}>'
        for n in range(levels)
    )


@pytest.mark.parametrize(
    "content",
    [
        bar('<beam id="x0">[c4 8]</beam>' + doubling("beam", 40)),
        bar('<beam id="x0"/>' + doubling("beam", 300, lambda inner: inner)),
        bar("".join(f'<beam id="x{n}" copyof="#x{n + 1}"/>' for n in range(200))),
        bar("<beam>" * 300 + "</beam>" * 300),
        bar('<multiRest num="999999"/>'),
        f'<expansion plist="#s30"/><section id="s0">{bar("[c4 2]")}</section>'
        + "".join(
            f'<section id="s{n + 1}"><expansion plist="#s{n} #s{n}"/></section>' for n in range(30)
        ),
    ],
    ids=["multiplying", "deepening", "chained", "nested", "rest", "expansions"],
)
def test_limits(content):
    with pytest.raises(ReadError, match=r"limit|depth"):
        read(content)
