"""MusicXML, against the standard, the public test suite and music21."""

import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules.errors import ReadError
from musicrules.formats.musicxml.reader import read_musicxml
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played

COMMON_TIME = "<time><beats>4</beats><beat-type>4</beat-type></time>"
REPEAT = '<barline><repeat direction="backward"/></barline>'
SLUR = '<notations><slur type="{}"/></notations>'.format


def note(name="C4", duration=4, more="", attributes=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note {attributes}>{pitch}<duration>{duration}</duration>{more}</note>"


def direction(content):
    content = content if content.startswith("<") else f"<words>{content}</words>"
    return f"<direction><direction-type>{content}</direction-type></direction>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def ending(number, kind="start"):
    side = "left" if kind == "start" else "right"
    return f'<barline location="{side}"><ending number="{number}" type="{kind}"/></barline>'


def document(*bars, divisions=1, attributes=COMMON_TIME, head=""):
    opening = f"<attributes><divisions>{divisions}</divisions>{attributes}</attributes>"
    measures = "".join(
        f'<measure number="{row + 1}">{"" if row else opening}{bar}</measure>'
        for row, bar in enumerate(bars)
    )
    parts = '<part-list><score-part id="P1"><part-name>Flûte</part-name></score-part></part-list>'
    return f'<score-partwise>{head}{parts}<part id="P1">{measures}</part></score-partwise>'


def read(*bars, **options):
    return read_musicxml(document(*bars, **options).encode(), "a.xml")


def events(score):
    columns = score.onset_quarter, score.duration_quarter, score.notes["pitch"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def markings(score):
    return score.markings[["kind", "text", "onset_tick", "duration_tick"]].tolist()


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def test_upbeat_chord_grace_note_and_second_voice():
    lower = backup(4) + note("C3", 4, "<voice>5</voice><staff>2</staff>")
    upper = note("D4", 0, "<grace/>") + note("C4", 4) + note("E4", 4, "<chord/>")
    score = read(note("G4", 1), upper + lower)
    assert events(score) == [(0, 1, 67), (1, 0, 62), (1, 4, 60), (1, 4, 64), (1, 4, 48)]
    assert score.bars["lead_tick"].tolist() == [3, 0]
    assert score.notes[["staff", "voice"]][-1].tolist() == (2, 5)
    assert score.has(Mark.GRACE).tolist() == [False, True, False, False, False]


@given(st.lists(st.tuples(st.integers(1, 48), st.integers(1, 96)), min_size=1, max_size=6))
def test_time_is_exact_when_the_divisions_change(bars):
    changes = "<attributes><divisions>{}</divisions></attributes>".format
    score = read(*(changes(divisions) + note("C4", length) for divisions, length in bars))
    for ticks, (divisions, length) in zip(score.notes["duration_tick"].tolist(), bars, strict=True):
        assert ticks * divisions == length * score.ticks_per_quarter


def test_rounded_tuplets_get_their_written_value():
    ratio = "<actual-notes>7</actual-notes><normal-notes>4</normal-notes>"
    seventh = note("C4", 69, f"<type>16th</type><time-modification>{ratio}</time-modification>")
    second_voice = backup(480) + note("C3", 480)
    score = read(seventh * 7 + note("D4", 480) + second_voice, note("E4", 480), divisions=480)
    assert events(score)[-3:] == [(1, 1, 62), (1, 1, 48), (2, 1, 64)]
    assert score.duration_quarter[0] == 1 / 7


@pytest.mark.parametrize(
    ("interval", "pitch", "alter", "fifths"),
    [
        ("<diatonic>-1</diatonic><chromatic>-2</chromatic>", 58, -1, -2),  # clarinet in B flat
        ("<diatonic>-4</diatonic><chromatic>-7</chromatic>", 53, 0, -1),  # horn in F
        ("<chromatic>0</chromatic><octave-change>-1</octave-change>", 48, 0, 0),  # double bass
    ],
)
def test_transposition(interval, pitch, alter, fifths):
    attributes = f"<key><fifths>0</fifths></key><transpose>{interval}</transpose>"
    score = read(note("C4"), attributes=attributes)
    assert score.notes[["pitch", "alter"]].tolist() == [(pitch, alter)]
    assert score.bars["fifths"][0] == fifths


def test_a_cue_note_is_silent_but_takes_its_time():
    score = read(note("C4", 2, "<cue/>") + note("D4", 2, '<type size="cue">half</type>'))
    assert events(score) == [(2, 2, 62)]
    assert "cue" in score.repairs[0]


@pytest.mark.parametrize(
    "options",
    [
        {"attributes": "<staves>2</staves>"},
        {"head": "<identification><encoding><software>MuseScore 3</software></encoding>"
                 "</identification>"},
    ],
)  # fmt: skip
def test_small_notes_written_as_cues_sound(options):
    assert read(note("C4", 4, "<cue/>"), **options).has(Mark.CUE).tolist() == [True]


def test_hidden_notes_are_kept_and_marked():
    assert read(note(attributes='print-object="no"')).has(Mark.HIDDEN).tolist() == [True]


def test_an_articulation_holds_for_its_chord_and_a_tie_does_not():
    marks = '<tie type="start"/><notations><articulations><staccato/></articulations></notations>'
    score = read(note("C4", 2, marks) + note("E4", 2, "<chord/>") + note("G4", 2))
    assert score.notes["marks"].tolist() == [Mark.STACCATO | Mark.TIE_START, Mark.STACCATO, 0]


def test_markings():
    metronome = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute>"
    score = read(
        direction(f"<words>Andante</words><metronome>{metronome}</metronome>")
        + direction("<dynamics><p/></dynamics>")
        + note("C4", 2, SLUR("start"))
        + direction('<wedge type="crescendo"/>')
        + note("D4", 2),
        note("E4", 4, SLUR("stop")) + direction('<wedge type="stop"/>') + direction("rit."),
    )
    assert markings(score) == [
        ("tempo", "Andante", 0, 0),
        ("dynamic", "p", 0, 0),
        ("slur", "", 0, 4),
        ("crescendo", "", 2, 6),
        ("words", "rit.", 8, 0),
    ]
    assert score.markings["quarters_per_minute"][0] == 90


def test_a_slur_whose_end_is_written_first():
    upper = note("C5", 2) + note("D5", 2, SLUR("stop"))
    assert markings(read(upper + backup(4) + note("C3", 4, SLUR("start")))) == [("slur", "", 0, 2)]


@pytest.mark.parametrize(
    "head",
    ["<movement-title>II. Adagio</movement-title>",
     "<credit><credit-words>II. Adagio</credit-words></credit>"],
)  # fmt: skip
def test_a_tempo_word_in_the_heading(head):
    assert markings(read(note(), head=head)) == [("tempo", "II. Adagio", 0, 0)]


@pytest.mark.parametrize(
    ("bars", "route"),
    [
        (["N|Fine", "N|D.C. al Fine"], [0, 1, 0]),
        (["N|Ende", "N|von vorne"], [0, 1, 0]),
        (["N", "Trio|N|Menuetto da capo"], [0, 1, 0]),
        (["N", "<segno/>|N|Fin", "N|Dal Segno"], [0, 1, 2, 1]),
        (["N|To Coda", "N|D.C. al Coda", "Coda|N"], [0, 1, 0, 2]),
        (["N|<coda/>", "N|D.C.", "<coda/>|N"], [0, 1, 0, 2]),
        (["N", "<coda/>|N|D.C.", "<coda/>|N"], [0, 1, 0, 2]),
        (["N|Fine", "Menuetto da capo|N", "N"], [0, 1, 2, 0]),
        (["N|cresc. al fine", "Coda|N"], [0, 1]),
    ],
)
def test_jumps_given_as_words_or_symbols(bars, route):
    items = (bar.split("|") for bar in bars)
    score = read(*("".join(note() if x == "N" else direction(x) for x in bar) for bar in items))
    assert notated_route(score) == route


def test_a_bracket_drawn_over_one_bar_runs_on_to_its_repeat_sign():
    first = ending("1, 2") + note() + ending("1, 2", "discontinue")
    score = read(note(), first, note() + REPEAT, ending(3) + note(), note())
    assert notated_route(score) == [0, 1, 2, 0, 1, 2, 0, 3, 4]


def test_da_capo_stays_within_its_movement():
    close = "<barline><bar-style>light-heavy</bar-style></barline>"
    minuet = f"<attributes>{COMMON_TIME.replace('4', '3', 1)}</attributes>" + direction("Menuetto")
    score = read(note() + close, minuet + note() + direction("Fine"), note() + direction("D.C."))
    assert notated_route(score) == [0, 1, 2, 1]


def test_a_repeat_sign_within_a_bar():
    sign = REPEAT.replace("<barline>", '<barline location="middle">')
    score = as_played(read(note("G4", 1), note("C4", 3) + sign + note("D4", 1)))
    assert events(score) == [(0, 1, 67), (1, 3, 60), (4, 1, 67), (5, 3, 60), (8, 1, 62)]


def test_ids_are_unique_and_made_as_partitura_makes_them(tmp_path):
    rest = "<note><rest/><duration>2</duration></note>"
    text = document(
        rest + note("C4", 2) + backup(4) + note("C3"), note("D4", 0, "<grace/>") + note()
    )
    (tmp_path / "a.xml").write_text(text, "utf-8")
    part = pytest.importorskip("partitura").load_musicxml(tmp_path / "a.xml", force_note_ids="keep")
    ours = read_musicxml(text.encode(), "a.xml").notes[["id", "pitch"]].tolist()
    assert set(ours) == {(each.id, each.midi_pitch) for each in part[0].notes}
    assert len(set(read(note(attributes='id="a"') * 3).notes["id"])) == 3


PLAIN = document(note("C4"), note("D4"))
CONTAINER = '<container><rootfiles><rootfile full-path="b/c.xml"/></rootfiles></container>'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="UTF-16"?>{PLAIN}'.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>{PLAIN}'.encode("latin-1"),
        PLAIN.replace("<score-partwise>", '<score-partwise xmlns="urn:musicxml">').encode(),
        re.sub(r'</?part( id="P1")?>', "", PLAIN.replace("partwise", "timewise"))
        .replace('"><', '"><part id="P1"><')
        .replace('<part id="P1"><part-name>', "<part-name>")
        .replace("</measure>", "</part></measure>")
        .encode(),
        zipped({"a.xml": "<other/>", "META-INF/container.xml": CONTAINER, "b/c.xml": PLAIN}),
        zipped({"c.musicxml": PLAIN}),
    ],
    ids=["bom", "utf-16", "latin-1", "namespace", "timewise", "mxl", "plain zip"],
)
def test_every_packaging_gives_the_same_score(content):
    score = read_musicxml(content, "a.xml")
    assert events(score) == [(0, 4, 60), (4, 4, 62)]
    assert score.part_names == ("Flûte",)


def test_entities_and_the_dtd_are_never_loaded(tmp_path):
    (tmp_path / "private").write_text("private words")
    uri = (tmp_path / "private").as_uri()
    doctype = f'<!DOCTYPE score-partwise SYSTEM "{uri}" [<!ENTITY x SYSTEM "{uri}">]>'
    text = doctype + document(note(), head="<movement-title>A &x;</movement-title>")
    assert read_musicxml(text.encode(), "a.xml").metadata["title"] == "A"


def test_an_archive_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("musicrules.files.archives.MAX_FILE_BYTES", 100)
    with pytest.raises(ReadError, match="unpacks to more than"):
        read_musicxml(zipped({"a.xml": PLAIN}), "a.mxl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        (PLAIN[:200], "line 1: not well-formed"),
        ("<html/>", "root element is <html>"),
        ("<score-partwise/>", "no bars"),
        (document(note(), divisions=0), "cannot have 0 divisions"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(ReadError, match=message):
        read_musicxml(text.encode(), "a.xml")


def test_mutations_give_a_score_or_our_own_error():
    ratio = "<actual-notes>3</actual-notes><normal-notes>2</normal-notes>"
    triplet = note("C4", 1, f"<type>eighth</type><time-modification>{ratio}</time-modification>")
    text = document(
        direction("<segno/>") + triplet * 3 + note("D4", 12, SLUR("start") + '<tie type="start"/>'),
        ending(1) + note("D4", 16, SLUR("stop")) + backup(16) + note("C3", 8) + REPEAT,
        ending(2) + '<sound tempo="60"><offset>1</offset></sound>' + note() + direction("D.S."),
        divisions=4,
        attributes=f"<key><fifths>1</fifths></key>{COMMON_TIME}"
        "<transpose><chromatic>2</chromatic></transpose>",
    )
    odd = ["", "0", "-1", "0.001", "1e9", "9" * 12, "-" + "9" * 12, "9" * 40, "x", "3+2", "7", "²"]
    rng, scores = random.Random(0), 0
    for turn in range(int(os.environ.get("MUSICRULES_MUTATIONS", 400))):
        mutant = text
        for _ in range(rng.randint(1, 4)):
            values = list(re.finditer(r'(?<=>)[^<>]+(?=<)|(?<==")[^"]*', mutant))
            leaves = list(re.finditer(r"<([\w-]+)>[^<]*</\1>|<[^<>]*/>", mutant))
            found = rng.choice(rng.choice([values, leaves]))
            new = rng.choice(leaves)[0] if found[0].startswith("<") else rng.choice(odd)
            mutant = mutant[: found.start()] + new + mutant[found.end() :]
        content = bytearray(zipped({"a.xml": mutant}) if turn % 5 == 0 else mutant.encode())
        if turn % 5 < 2:
            content[rng.randrange(len(content))] = rng.randrange(256)
        with suppress(ReadError):
            score = as_played(read_musicxml(bytes(content), "a.xml"))
            assert (np.diff(score.notes["onset_tick"]) >= 0).all()
            assert (score.notes["duration_tick"] >= 0).all()
            scores += 1
    assert scores > 50


def test_the_public_suite(data):
    folder = data / "musicxml-suite"
    expected = json.loads((folder / "expected.json").read_text())
    table = musicrules.read_notes(sorted(folder.glob("*l")), repeats=False, jobs=1)
    assert not table.attrs["failures"]
    table = table[~table["is_grace"].astype(bool)]
    names = table["file"].str.rpartition("/")[2]
    for name, notes in expected.items():
        ours = table[names == name][["onset_quarter", "duration_quarter", "pitch"]]
        ours = sorted(ours.to_numpy(float).round(4).tolist())
        np.testing.assert_allclose(ours, sorted(np.round(notes, 4).tolist()), err_msg=name)


def test_a_doctype_is_never_loaded():
    doctype = '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML//EN" "absent.dtd">'
    assert events(read_musicxml((doctype + document(note())).encode(), "a.xml")) == [(0, 4, 60)]


def attributes(content):
    return f"<attributes>{content}</attributes>"


def signed(name, sign="", alter=""):
    text = note(name, 1, f"<accidental>{sign}</accidental>" * bool(sign))
    return text.replace("</step>", f"</step><alter>{alter}</alter>") if alter else text


def listed_key(*entries):
    entry = "<key-step>{}</key-step><key-alter>{}</key-alter><key-accidental>{}</key-accidental>"
    return f"<key>{''.join(entry.format(*each) for each in entries)}</key>"


def rest(duration=4, more=""):
    return f"<note><rest/><duration>{duration}</duration>{more}</note>"


def with_part(first, second):
    other = re.search("<part .*</part>", second)[0].replace("P1", "P2")
    return read_musicxml(first.replace("</part>", "</part>" + other).encode(), "a.xml")


def test_a_microtonal_sign_without_alter_holds_to_the_bar_line():
    score = read(signed("B4", "koron") + signed("B4") + signed("B5"), signed("B4"))
    assert score.exact_pitch.tolist() == [70.5, 70.5, 83, 71]


def test_a_microtonal_signature_alters_the_notes_that_leave_it_open():
    key = listed_key(("B", -0.5, "quarter-flat"))
    score = read(
        signed("B4") + signed("B3") + signed("B4", "natural") + signed("B4"), attributes=key
    )
    assert score.exact_pitch.tolist() == [70.5, 58.5, 71, 71]


def test_a_stated_alter_outweighs_the_usual_size_of_its_sign():
    score = read(signed("B4", "slash-flat", -0.8) + signed("E4", "flat", -1))
    assert score.exact_pitch.tolist() == pytest.approx([70.2, 63])


def test_a_turkish_score_is_counted_in_commas():
    key = listed_key(("B", -2, "quarter-flat"), ("F", 4, "sharp"))
    first = signed("B4", "quarter-flat", -0.5) + signed("B4") + signed("F5", "sharp", 1)
    second = (
        signed("E5", "slash-flat") + signed("A4", "flat", -1) + signed("D5", "quarter-flat", -0.5)
    )
    score = read(first, second, attributes=key)
    commas = (score.exact_pitch - [71, 71, 77, 76, 69, 74]) * 53 / 12
    assert commas.tolist() == pytest.approx([-2, 0, 4, -4, -5, -1])
    assert score.notes["pitch"].tolist() == [71, 71, 78, 75, 68, 74]
    assert score.bars["fifths"].tolist() == [1, 1]


def test_syllables_of_the_first_verse_and_stated_phrases(put, tmp_path):
    sung = '<lyric number="{}"><syllabic>{}</syllabic><text>{}</text></lyric>'.format
    phrase = '<grouping type="{}"><feature type="phrase"/></grouping>'.format
    text = document(
        note("G4", 1, "<lyric><text>.</text></lyric>"),
        phrase("start") + note("C4", 2, sung(2, "single", "No") + sung(1, "begin", "Hal"))
        + note("D4", 2, sung(1, "end", "lo")) + phrase("stop"),
        phrase("start") + note("E4") + REPEAT,
    )  # fmt: skip
    table = musicrules.read_notes(put(tmp_path / "song.xml", text), jobs=1)
    assert table["syllable"].fillna("").tolist() == ["", "Hal-", "lo", ""] * 2
    assert table["phrase"].fillna(0).tolist() == [0, 1, 1, 2, 0, 3, 3, 4]
    assert table["beat"].tolist()[:4] == [4, 1, 3, 1]
    assert table["spelling"].tolist()[:4] == ["G4", "C4", "D4", "E4"]


def test_small_notes_and_stems():
    score = read(
        note("C4", 2, '<type size="cue">half</type><stem>down</stem>')
        + note("D4", 2, "<stem>up</stem>")
    )
    assert score.notes["marks"].tolist() == [Mark.SMALL | Mark.STEM_DOWN, Mark.STEM_UP]


@pytest.mark.parametrize(
    ("ties", "durations"),
    [
        (["start stop", ""], [1, 1]),
        (["start stop", "start stop"], [1, 1]),
        (["let-ring", ""], [1, 1]),
        (["start", "stop start", "stop"], [3]),
        (["start", "start stop", "stop"], [3]),
        (["start continue", "continue stop", ""], [2, 1]),
    ],
)
def test_ties_that_are_only_drawn(ties, durations):
    drawn = ("".join(f'<tied type="{kind}"/>' for kind in kinds.split()) for kinds in ties)
    score = read("".join(note("C4", 1, f"<notations>{tied}</notations>") for tied in drawn))
    assert as_played(score).duration_quarter.tolist() == durations


def test_a_metronome_mark_of_tied_notes():
    tied = "<beat-unit-tied><beat-unit>eighth</beat-unit><beat-unit-dot/></beat-unit-tied>"
    mark = f"<metronome><beat-unit>quarter</beat-unit>{tied}<per-minute>60</per-minute></metronome>"
    assert read(direction(mark) + note()).markings["quarters_per_minute"].tolist() == [105]


@pytest.mark.parametrize("kind", ["ossia", "editorial", "cue", "alternate"])
def test_a_staff_beside_the_music_is_left_out_and_counted(kind):
    details = f'<staff-details number="1"><staff-type>{kind}</staff-type></staff-details>'
    bar = direction("Adagio") + note("C6", 2) * 2 + backup(4) + note("C4", 4, "<staff>2</staff>")
    score = read(bar, attributes=f"<staves>2</staves>{details}")
    assert score.notes[["pitch", "staff"]].tolist() == [(60, 1)]
    assert re.fullmatch(r"left out .* \(2\)", *score.repairs)
    assert markings(score) == [("tempo", "Adagio", 0, 0)]


def simile(content, staff=""):
    return attributes(f"<measure-style {staff}>{content}</measure-style>")


def test_a_two_bar_repeat_sign_holds_until_it_stops():
    start = simile('<measure-repeat type="start">2</measure-repeat>')
    stop = simile('<measure-repeat type="stop"/>')
    score = read(note("C4"), note("D4"), start + rest(), "", rest(), note("E4"), stop + rest())
    assert events(score) == [
        (0, 4, 60),
        (4, 4, 62),
        (8, 4, 60),
        (12, 4, 62),
        (16, 4, 60),
        (20, 4, 64),
    ]


def test_a_repeat_sign_on_one_staff():
    low = "<staff>2</staff>"
    start = simile('<measure-repeat type="start">1</measure-repeat>', 'number="2"')
    score = read(
        note("C5") + backup(4) + note("C3", 4, low), start + rest() + backup(4) + rest(4, low)
    )
    assert events(score)[2:] == [(4, 4, 48)]


def test_a_beat_repeat_sign():
    start, stop = (simile(f'<beat-repeat type="{kind}"/>') for kind in ("start", "stop"))
    score = read(note("C4", 1) + note("E4", 1) + start + rest(2) * 2 + stop + rest(2), divisions=2)
    assert score.notes["pitch"].tolist() == [60, 64] * 3
    assert score.onset_quarter.tolist() == [0, 0.5, 1, 1.5, 2, 2.5]


CLOSE = "<barline><bar-style>light-heavy</bar-style></barline>"
AGAIN = REPEAT.replace("/>", ' after-jump="yes"/>')


@pytest.mark.parametrize(
    ("bars", "route"),
    [
        ([note() + REPEAT, note() + direction("D.C. con replica")], "001001"),
        ([note() + REPEAT, note() + direction("D.C. senza replica")], "00101"),
        ([note() + direction("Fine"), note() + AGAIN, note() + direction("D.C.")], "01012010"),
        (
            [note(), ending(1) + note() + AGAIN, ending(2) + note() + direction("Fine"),
             note() + direction("D.C.")],
            "010230102",
        ),
        (
            ['<sound segno="a"/>' + note(), '<sound segno="b"/>' + note(),
             note() + '<sound dalsegno="a"/>'],
            "012012",
        ),
    ],
)  # fmt: skip
def test_repeats_after_a_jump_and_named_signs(bars, route):
    assert "".join(map(str, notated_route(read(*bars)))) == route


@pytest.mark.parametrize(
    ("third", "fourth", "route"),
    [
        (note(), note() + direction("D.C."), "01230"),
        (note() + direction("Fine"), note() + direction("D.C."), "01232"),
    ],
    ids=["a trio", "a second movement"],
)
def test_bars_that_are_numbered_afresh(third, fourth, route):
    text = document(note() + direction("Fine"), note() + CLOSE, third, fourth)
    score = read_musicxml(text.replace('number="3"', 'number="1"').encode(), "a.xml")
    assert "".join(map(str, notated_route(score))) == route


@pytest.mark.parametrize(
    ("flawed", "notes", "repair"),
    [
        (note("H4", 2), [(6, 2, 62)], "left out .* bar 2: 'H' is not a note name"),
        (note("E4", "long", "<type>half</type>"), [(4, 2, 64), (6, 2, 62)], "printed value"),
        (note("E4", "long") + rest(2), [(6, 2, 62)], "left out notes whose length"),
        (backup("x") + rest(2), [(6, 2, 62)], "<backup> .* bar 2"),
        (attributes("<key><fifths>x</fifths></key>") + rest(2), [(6, 2, 62)], "<attributes>"),
    ],
)
def test_a_flaw_costs_only_itself(flawed, notes, repair):
    score = read(note(), flawed + note("D4", 2), note("G4"))
    assert events(score) == [(0, 4, 60), *notes, (8, 4, 67)]
    assert re.search(repair, *score.repairs)


def test_tuplets_that_no_common_tick_measures_are_rounded_without_gaps():
    def run(count):
        ratio = f"<actual-notes>{count}</actual-notes><normal-notes>16</normal-notes>"
        more = f"<type>16th</type><time-modification>{ratio}</time-modification>"
        return note("C4", round(4096 / count), more) * count

    score = read(*map(run, (17, 19, 23, 29, 31)), note("D4", 4096), divisions=1024)
    ends = score.notes["onset_tick"] + score.notes["duration_tick"]
    assert ends[:-1].tolist() == score.notes["onset_tick"][1:].tolist()
    assert events(score)[-1] == (20, 4, 62)
    assert "rounded" in score.repairs[0]


def test_a_part_with_bar_lines_of_its_own_keeps_its_times():
    triple = document(*[note("G4", 3)] * 4, attributes=COMMON_TIME.replace("4", "3", 1))
    score = with_part(document(*[note()] * 3), triple)
    assert score.onset_quarter[score.notes["part"] == 2].tolist() == [0, 3, 6, 9]
    assert score.bars["length_tick"].tolist() == [4, 4, 4]
    assert "bar lines" in score.repairs[0]


def test_compound_time_against_simple_time_shares_its_bars():
    time = "<time><beats>12</beats><beat-type>8</beat-type></time>"
    score = with_part(document(note(), note()), document(*[note("G4", 3) * 2] * 2, attributes=time))
    assert score.onset_quarter[score.notes["part"] == 2].tolist() == [0, 2, 4, 6]


def test_turkish_scores_keep_their_microtones(data):
    files = sorted((data / "folk" / "makam" / "hicaz").glob("*.mxl"))[:5]
    table = musicrules.read_notes(files, jobs=1)
    second_degree = table["exact_pitch"][table["spelling"] == "Bb4"]
    assert second_degree.mode().tolist() == pytest.approx([71 - 4 * 12 / 53], abs=1e-4)
