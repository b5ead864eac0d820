"""What the score itself asks for, against hand arithmetic at one quarter note a second."""

import numpy as np
import pytest

import musicrules
from musicrules.expression.pedals import Pedal
from musicrules.formats.sources import Blob
from musicrules.learn.core.rules import RuleSet
from musicrules.model.alignment import Link


def abc(music, key="C"):
    return Blob("a.abc", f"X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:{key}\n{music}\n".encode())


def xml(*items):
    """One long bar of directions, given as elements, and of quarter notes: a step and its sign."""
    body = "".join(
        f"<direction><direction-type>{item}</direction-type></direction>"
        if item.startswith("<")
        else f"<note><pitch><step>{item[0]}</step><octave>5</octave></pitch><duration>1</duration>"
        f"<notations><ornaments>{item[1:]}</ornaments></notations></note>"
        for item in items
    )
    text = (
        '<score-partwise><part-list><score-part id="P"/></part-list><part id="P">'
        '<measure number="1"><attributes><divisions>1</divisions></attributes><sound tempo="60"/>'
        f"{body}</measure></part></score-partwise>"
    )
    return Blob("a.musicxml", text.encode())


def play(score, **options):
    return musicrules.render(score, RuleSet([]), **options).performance


def periods(score, **options):
    return np.diff(play(score, **options).notes["onset_sec"])


@pytest.mark.parametrize(
    ("word", "goal"),
    [("rit.", 1.4), ("poco rall.", 1.4**0.5), ("molto rit.", 1.4**1.5), ("accel.", 0.8)],
)
def test_the_tempo_changes_evenly_up_to_a_tempo(word, goal):
    score = xml(*"CD", f"<words>{word}</words>", *"EFGA", "<words>a tempo</words>", *"BCD")
    under = [goal ** (eighths / 8) for eighths in (1, 3, 5, 7)]
    assert periods(score) == pytest.approx([1, 1, *under, 1, 1])
    assert periods(score, marks=False) == pytest.approx([1] * 8)


def test_a_ritardando_that_nothing_ends_lasts_two_bars():
    slowed = periods(xml("<words>rit.</words>", *"CDEF" * 12)) > 1.001
    assert slowed.tolist() == [True] * 8 + [False] * 39


def test_an_accelerando_takes_up_a_ritardando_and_passes_the_basic_tempo():
    score = xml("<words>rit.</words>", *"CD", "<words>accel.</words>", *"EFGABCDE")
    expected = [1.4 * (0.8 / 1.4) ** (sixteenths / 16) for sixteenths in range(1, 15, 2)]
    assert periods(score)[2:] == pytest.approx(expected)


def test_senza_rit_is_no_ritardando():
    assert periods(xml("<words>senza rit.</words>", *"CDEF")) == pytest.approx([1, 1, 1])


def test_a_fermata_holds_the_last_note_under_it():
    score = abc("V:1\ncdef|g4|\nV:2\nHC,4|C,4|")
    onsets = np.unique(play(score).notes["onset_sec"])
    assert onsets == pytest.approx([0, 1, 2, 3, 4.6])


def hairpin(kind, steps):
    return f'<wedge type="{kind}"/>', *steps, '<wedge type="stop"/>'


def test_a_hairpin_leads_to_the_next_mark():
    soft, loud = "<dynamics><p/></dynamics>", "<dynamics><ff/></dynamics>"
    score = xml(soft, "C", *hairpin("crescendo", "DEFG"), loud, *"AB")
    assert play(score).notes["velocity"].tolist() == [56, 56, 65, 74, 83, 92, 92]
    assert set(play(score, marks=False).notes["velocity"]) == {70}


def test_hairpins_without_marks_swell_and_come_back():
    score = xml(*hairpin("crescendo", "CDE"), *hairpin("diminuendo", "FED"), *"CC")
    assert play(score).notes["velocity"].tolist() == [70, 74, 78, 82, 78, 74, 70, 70]


def test_fp_stresses_one_note_and_stays_soft():
    score = xml("C", "<dynamics><fp/></dynamics>", *"DE")
    assert play(score).notes["velocity"].tolist() == [70, 72, 56]


def test_pedal_marks_are_followed():
    down, change, up = (f'<pedal type="{kind}"/>' for kind in ("start", "change", "stop"))
    score = xml("C", down, *"EG", change, "D", up, *"FA")
    assert np.ravel(Pedal(play(score)).presses()) == pytest.approx([1.09, 3.09, 3.01, 4.01])
    assert not len(play(score, marks=False).pedals)


def test_a_pedal_before_the_first_note_starts_with_it():
    score = xml('<pedal type="start"/>', *"CE", '<pedal type="stop"/>', "G")
    rest = b"<note><rest/><duration>1</duration></note><note>"
    pedals = play(Blob(score.name, score.data.replace(b"<note>", rest, 1))).pedals
    assert pedals["time_sec"] == pytest.approx([0, 2.01])


@pytest.mark.parametrize(
    ("music", "key", "pitches"),
    [
        ("!uppermordent!e", "C", [76, 77, 76]),
        ("!uppermordent!e", "D", [76, 78, 76]),
        ("!lowermordent!c", "C", [72, 71, 72]),
        ("!turn!g/2", "G", [81, 79, 78, 79]),
        ("!invertedturn!g/2", "G", [78, 79, 81, 79]),
        ("c!turn!d2", "C", [72, 74, 76, 74, 72, 74]),
        ("^g!lowermordent!a", "C", [80, 81, 80, 81]),
        ("!trill!e/2", "C", [76, 77] * 3 + [76]),
        ("!trill![ce]/4", "C", [72, 76, 77, 76]),
    ],
)
def test_ornaments_take_their_neighbours_from_the_key(music, key, pitches):
    assert play(abc(music, key)).notes["pitch"].tolist() == pitches


@pytest.mark.parametrize(("sign", "other"), [("mordent", 71), ("inverted-mordent", 74)])
def test_the_mordent_with_a_line_goes_down(sign, other):
    assert play(xml(f"C<{sign}/>")).notes["pitch"].tolist() == [72, other, 72]


def test_tremolos_alternate_or_repeat():
    sign = "<tremolo>3</tremolo>"
    notes = play(xml(f"C{sign}", f"G{sign}", "E", f"D{sign}")).notes
    assert notes["pitch"].tolist() == [72, 79] * 8 + [76] + [74] * 8


def test_an_arpeggio_rises_to_the_beat():
    notes = play(abc("c!arpeggio![CEG]")).notes
    assert notes["pitch"].tolist() == [72, 60, 64, 67]
    assert notes["onset_sec"] == pytest.approx([0, 0.93, 0.965, 1])


def test_the_beat_waits_for_a_long_run_of_grace_notes():
    assert periods(abc("c/8{defgab}c'")) == pytest.approx([0.06] * 7)


def test_the_aligner_takes_the_ornaments_as_ornaments(tmp_path):
    score = abc("V:1\nc!trill!d!turn!e!mordent!f|g2!trill!d2|c4|\nV:2\nC,E,G,A,|G,2G,,2|C,4|")
    rendering = musicrules.render(score, RuleSet([]), tmp_path / "a.mid")
    kinds = musicrules.align(score, tmp_path / "a.mid").alignment.links["kind"]
    further = len(rendering.performance.notes) - 14
    assert further == 12 + 4 + 2 + 24
    assert sorted(kinds) == [Link.MATCH] * 14 + [Link.ORNAMENT] * further
    assert len(play(score, marks=False).notes) == 14
