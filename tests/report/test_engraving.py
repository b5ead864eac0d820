"""The engraving says what the score says. Verovio's own reading of the MEI gives the times."""

from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
import verovio
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import musicrules
from musicrules.formats.sources import Blob, read_score
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played
from musicrules.report.bars import bars_around
from musicrules.report.engraving.drawing import Marks, draw
from musicrules.report.engraving.mei import passage_mei
from musicrules.report.engraving.pitches import choose_clefs
from musicrules.report.engraving.rhythm import Metre, note_values
from musicrules.theory.spelling import respelled

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
NATURALS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
ALTERS = {"ff": -2, "f": -1, "n": 0, "s": 1, "x": 2}


def abc(music, metre="4/4", key="C"):
    return as_played(
        read_score(Blob("t.abc", f"X:1\nM:{metre}\nL:1/8\nK:{key}\n{music}\n".encode()))
    )


def parsed(score, bars=None):
    mei = passage_mei(score, bars or range(len(score.bars)))
    return etree.fromstring(mei.replace(' xmlns="http://www.music-encoding.org/ns/mei"', ""))


def shorthand(element):
    """Write beams as [...], tuplets as 3(...), a rest as r, and a dotted C sharp as cs4."""
    inside = " ".join(map(shorthand, element))
    if element.tag == "beam":
        return f"[{inside}]"
    if element.tag == "tuplet":
        return f"{element.get('num')}({inside})"
    if element.tag in ("note", "rest"):
        sign = "".join(element.xpath("accid/@accid"))
        dots = "." * int(element.get("dots", 0))
        return f"{element.get('pname', 'r')}{sign}{element.get('dur')}{dots}"
    return inside


@pytest.mark.parametrize(
    ("metre", "music", "expected"),
    [
        ("4/4", "CDEF G2 z2", "[c8 d8 e8 f8] g4 r4"),
        ("4/4", "C>D E/F/G z4", "[c8. d16] [e16 f16 g8] r2"),
        ("4/4", "C2 D4 E2", "c4 d2 e4"),
        ("4/4", "C5 z3", "c2 c8 r8 r4"),
        ("4/4", "(3CDE z2 (3F2G2A2", "3([c8 d8 e8]) r4 3(f4 g4 a4)"),
        ("4/4", "C2-(3CDE z4", "c4 3([c8 d8 e8]) r2"),
        ("2/4", "(5:4:5C/D/E/F/G/ A2", "5([c16 d16 e16 f16 g16]) a4"),
        ("3/4", "C2 z4", "c4 r4 r4"),
        ("6/8", "CDE F2G", "[c8 d8 e8] f4 g8"),
        ("6/8", "C4 z2", "c4. c8 r8 r8"),
        ("7/8", "CDEFGAB", "[c8 d8] [e8 f8] [g8 a8 b8]"),
        ("4/4", "^C2 C2 =C2 _B2", "cs4 c4 cn4 bf4"),
    ],
)
def test_values_beams_and_accidentals_are_conventional(metre, music, expected):
    assert shorthand(parsed(abc(music, metre)).find(".//layer")) == expected


def test_a_tie_over_the_bar_line_needs_no_second_accidental():
    root = parsed(abc("z4 =F4-|F4 =F2 ^F2|", key="G"))
    assert [shorthand(layer) for layer in root.iter("layer")] == ["r2 fn2", "f2 fn4 fs4"]
    assert [(t.get("startid"), t.get("endid")) for t in root.iter("tie")] == [("#n0-0", "#n0-1")]
    assert root.find(".//scoreDef").get("keysig") == "1s"


def test_clefs_change_only_when_it_pays():
    low, high = [40, 43, 48, 52], [72, 76, 79, 76]
    assert choose_clefs([low, [60, 64, 67], low], [True] * 3, "F") == ["F", "F", "F"]
    assert choose_clefs([low, high], [True] * 2, "F") == ["F", "G"]
    crossing = parsed(abc("A,,,2 a2 g2 f2|e8|"))
    assert crossing.find(".//staffDef").get("clef.shape") == "F"
    assert crossing.xpath("//clef/@shape") == crossing.xpath("//layer/*[2]/@shape") == ["G"]


def test_midi_notes_are_spelt_by_their_key():
    score = abc("D2 ^C2 B2 A2|D2 F2 _E2 D2|", key="Dm")
    expected = score.notes["alter"].tolist()
    score.notes["alter"] = 0
    assert respelled(score).notes["alter"].tolist() == expected == [0, 1, -1, 0, 0, 0, -1, 0]


@given(
    st.lists(
        st.tuples(st.integers(1, 9), st.sampled_from([1, 2, 3, 4, 5, 6, 7, 8, 12])),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from([(4, 4), (3, 4), (6, 8), (7, 8), (2, 2), (3, 8), (9, 16)]),
    st.booleans(),
)
def test_written_values_add_up_to_each_length(lengths, metre, sounding):
    lengths = [Fraction(*length) for length in lengths]
    written = [0] * len(lengths)
    edges = list(accumulate(lengths, initial=Fraction(0)))
    for value in note_values(edges, [sounding] * len(lengths), Metre(*metre)):
        assert value.base.numerator.bit_count() == value.base.denominator.bit_count() == 1
        scale = Fraction(value.tuplet.usual, value.tuplet.count) if value.tuplet else 1
        written[value.span] += value.base * (2 - Fraction(1, 2**value.dots)) * scale
    assert written == pytest.approx(lengths, abs=0.01)


def read_back(score, bars):
    """Each main note's (onset from the passage's start, pitch), as a musician would read them."""
    toolkit = verovio.toolkit()
    assert toolkit.loadData(passage_mei(score, bars))
    times = {name: e["qstamp"] for e in toolkit.renderToTimemap() for name in e.get("on", ())}
    root, found, signature = parsed(score, bars), {}, "0"
    for element in root.iter("scoreDef", "staff"):
        if element.tag == "scoreDef":
            signature = element.get("keysig", signature)
            continue
        order, sign = ("fcgdaeb", 1) if "s" in signature else ("beadgcf", -1)
        in_key, in_bar = dict.fromkeys(order[: int(signature[0])], sign), {}
        struck = [note for note in element.iter("note") if note.get(XML_ID).endswith("-0")]
        for note in sorted(struck, key=lambda note: times[note.get(XML_ID)]):
            letter, octave = place = note.get("pname"), int(note.get("oct"))
            for accidental in note.xpath("accid/@accid"):
                in_bar[place] = ALTERS[accidental]
            pitch = 12 * (octave + 1) + NATURALS[letter] + in_bar.get(place, in_key.get(letter, 0))
            found[int(note.get(XML_ID)[1:-2])] = times[note.get(XML_ID)], pitch
    return found


def test_passages_of_real_scores_read_back_note_for_note(data):
    verovio.enableLog(verovio.LOG_OFF)
    files = [*sorted(data.glob("asap/*/*xml"))[::3], data / "batik/match/kv280_2.match"]
    random, checked = np.random.default_rng(0), 0
    for file in files:
        score = as_played(read_score(file))
        # Verovio's player takes time for grace notes and arpeggios.
        score.notes["marks"] &= ~int(Mark.ARPEGGIO)
        for row in random.choice(len(score.notes), 6):
            bars = bars_around(score, row)
            inside = np.isin(score.notes["bar"], bars) & ~score.has(Mark.HIDDEN)
            if score.has(Mark.GRACE)[inside].any():
                continue
            start = score.bars["start_tick"][bars[0]] / score.ticks_per_quarter
            found = read_back(score, bars)
            for at in np.flatnonzero(inside):
                expected = score.onset_quarter[at] - start, score.notes["pitch"][at]
                assert found[at] == pytest.approx(expected, abs=0.02), (file.name, bars)
                checked += 1
    assert checked > 1000


def test_an_excerpt_sounds_as_written_or_says_what_is_wrong(tmp_path):
    tune = tmp_path / "tune.abc"
    tune.write_text("X:1\nT:A & B\nM:2/4\nL:1/4\nQ:1/4=60\nK:C\nCD|EF|G2|A2|B2|\n")
    shown = musicrules.excerpt(tune, bars=(2, 3))
    assert [(onset, pitch) for onset, _, pitch, _ in shown.sound] == [(0, 64), (1, 65), (2, 67)]
    assert "A &amp; B, bars 2 to 3" in shown._repr_html_()
    with pytest.raises(musicrules.MusicRulesError, match="run from 1 to 5"):
        musicrules.excerpt(tune, bars=(4, 9))
    tune.write_text("X:1\nM:none\nL:1/4\nK:C\nC D900 E|\n")
    with pytest.raises(musicrules.MusicRulesError, match="over 512 beats"):
        musicrules.excerpt(tune)


def test_each_hands_dynamic_stands_under_its_own_staff():
    kern = (
        "**kern\t**kern\n*part1\t*part1\n*staff2\t*staff1\n*M2/4\t*M2/4\n4C\t4g\n4D\t4a\n*-\t*-\n"
    )
    score = as_played(read_score(Blob("t.krn", kern.encode())))
    signs = np.zeros(2, score.markings.dtype)
    signs["kind"], signs["text"], signs["part"] = "dynamic", "p", score.notes["part"][0]
    signs["staff"], signs["onset_tick"] = [1, 2], [0, score.ticks_per_quarter]
    assert parsed(replace(score, markings=signs)).xpath("//dynam/@staff") == ["1", "2"]


def test_a_ring_takes_in_the_accidental():
    drawing = draw(abc("C2 ^F2 G4"), range(1), Marks([1]), {}, 1250)
    (note,) = etree.fromstring(drawing.svg).xpath("//g[@class='note marked']")
    (place,) = note.xpath("g[@class='accid']/use/@transform")
    assert int(note.find("rect").get("x")) < int(place.split("(")[1].split(",")[0])


def test_microtones_get_quarter_tone_signs_or_turkish_ones():
    score = abc("_/B2 _/B2 ^/F2 =B2")
    assert parsed(score).xpath("//accid/@accid") == ["1qf", "1qs", "n"]
    score = abc("B2 _E2 ^F2 _A2")
    score.notes["detune"] = np.array([-1, -4, 4, -5]) * 12 / 53 - score.notes["alter"]
    assert parsed(score).xpath("//accid/@accid") == ["kf", "bf", "s", "f"]


def test_an_additive_metre_is_beamed_by_its_groups():
    music = parsed(abc("CDEFGABcd", "2+2+2+3/8"))
    assert [len(beam) for beam in music.iter("beam")] == [2, 2, 2, 3]
    assert music.xpath("//@meter.count") == ["2+2+2+3"]
