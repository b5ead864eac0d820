"""The table of all notes, and the pedal and chord dimensions, worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy import nan

from musicrules.expression.attributes import voices
from musicrules.expression.attributes.definition import FAMILIES
from musicrules.expression.pedals import sound_offsets
from musicrules.expression.units.melody_rows import MELODY
from musicrules.expression.units.note_rows import ALL_NOTES
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, SOSTENUTO, SUSTAIN, Performance


def same(values, expected):
    np.testing.assert_allclose(np.asarray(values, float), expected, atol=1e-5)


def words(values):
    return " ".join(values.fillna("-"))


def pedalled(aligned, *moves):
    pedals = np.array([(second, SUSTAIN, depth) for second, depth in moves], PEDAL)
    return replace(aligned, performance=replace(aligned.performance, pedals=pedals))


def test_a_note_is_set_against_the_others_of_its_moment(compose, play):
    score = compose("E5:1 D5 C5", "C3+G3:1 r C3")
    onsets, velocities = [0.96, 1, 1.02, 1.5, 2, None], [80, 50, 60, 70, 70, 70]
    aligned = play(score, onsets, velocities=velocities)
    table = ALL_NOTES.table(aligned)
    same(table["asynchrony_sec"], [-0.05, 0.01, 0.04, nan, nan, nan])
    same(table["balance"], [25, -20, -5, nan, nan, nan])
    assert words(table["asynchrony"]) == "leading synchronous lagging - - -"
    assert words(table["voicing"]) == "brought_out subdued blended - - -"
    assert table["is_melody"].tolist() == [True, False, False, True, True, False]
    same(MELODY.table(aligned)["balance"], [25, nan, nan])


def test_a_unison_is_one_strike_and_a_doubtful_match_none(compose, play):
    score = compose("C4:1 E4", "C3+C4:1 C3")
    aligned = play(score, [1, 1.02, None, 2, 2.1], confidence=[1, 1, 1, 1, 0.2])
    same(ALL_NOTES.table(aligned)["asynchrony_sec"], [-0.02, 0.02, -0.02, nan, nan])


def test_each_voice_has_its_own_timing_and_dynamics(compose, play):
    score = compose("C5:1 D5 E5 F5 G5", "C3+G3:2 B2+G3 C3")
    onsets = [0, 0, 0, 0.5, 1, 1, 1, 1.75, 2.5, 2.5]
    table = ALL_NOTES.table(play(score, onsets, 0.25, [60, 40, 30, 60, 60, 45, 20, 60, 60, 50]))
    left = table[table["staff"] == 2]
    same(left["tempo_ratio"], [nan, nan, 1.5, 1.5, nan])
    same(left["velocity_change"], [nan, nan, 5, -10, 30])  # the last follows the top note
    same(left["articulation_ratio"], [0.25, 0.25, 1 / 6, 1 / 6, nan])


def test_a_voice_is_not_followed_across_a_long_rest(compose, play):
    table = ALL_NOTES.table(play(compose("C5:4 D5 E5 F5", "C3:1 r:11 G2:4")))
    assert table.loc[table["staff"] == 2, "velocity_change"].isna().all()


def test_the_pedal_holds_a_note_until_it_is_lifted(compose, play):
    aligned = play(compose("C5:1 D5 E5 F5 G5 A5"), held=0.2)
    table = ALL_NOTES.table(pedalled(aligned, (0.1, 127), (0.9, 0), (1.4, 40), (2.1, 0)))
    same(table["pedal"], [0, 127, 0, 40, 40, 0])
    assert words(table["pedalling"][:4]) == "unpedalled pedalled unpedalled half_pedalled"
    same(table["sound_offset_sec"], [0.9, 0.9, 1.2, 1.7, 2.2, 2.7])
    # The half pedal may or may not hold the fourth note.
    same(table["sounding_ratio"], [1.8, 0.8, 0.4, nan, 0.4, nan])
    assert words(table["sounding_articulation"][:3]) == "ringing_on full_length cut_short"


@pytest.mark.parametrize("moves", [(), ((0, 0),)])
def test_a_recording_without_pedal_has_no_pedal_values(compose, play, moves):
    table = ALL_NOTES.table(pedalled(play(compose("C5:1 D5 E5")), *moves))
    assert table[["pedal", "pedalling", "sounding_ratio"]].isna().all(axis=None)
    same(table["sound_offset_sec"], table["offset_sec"])


def test_the_sostenuto_holds_only_the_keys_that_were_down_and_a_new_strike_ends_a_note():
    notes = [(0, 1, 36, 64), (1.2, 1.4, 60, 64), (2.5, 2.9, 62, 64), (3.5, 3.6, 62, 64)]
    pedals = [(0.5, SOSTENUTO, 127), (2.8, SUSTAIN, 127), (3, SOSTENUTO, 0), (4, SUSTAIN, 0)]
    played = Performance("test", np.array(notes, PERFORMED_NOTE), np.array(pedals, PEDAL))
    same(sound_offsets(played), [4, 1.4, 3.5, 4])


def test_grace_notes_are_timed_against_their_note_and_the_other_hand(compose, play):
    score = compose("C5:1 E5!grace D5!grace C5 D5!grace C5", "C3:1 C3 C3")
    table = ALL_NOTES.table(play(score, [0, 0, 0.8, 0.9, 1, 1, 2, 2.1, 2]))
    graces = table[table["note_kind"] == "grace"]
    same(graces["grace_lead_sec"], [0.2, 0.1, 0.1])
    same(graces["grace_rate"], [10, nan, nan])
    assert words(graces["ornament_timing"]) == "before_the_beat - on_the_beat"
    assert graces[["asynchrony_sec", "tempo_ratio", "articulation_ratio"]].isna().all(axis=None)


@pytest.mark.parametrize(("kind", "owner"), [(Link.ORNAMENT, 2), (Link.INSERTION, -1)])
def test_a_trill_has_its_rate(compose, play, kind, owner):
    aligned = play(compose("C5:1 D5!trill C5", "C3:1 G2 C3"), [0, 0, 1.1, 1, 2, 2])
    extra = [(second, second + 0.1, pitch, 60) for second, pitch in [(1, 76), (1.2, 76), (1.3, 74)]]
    notes = np.concatenate([aligned.performance.notes, np.array(extra, PERFORMED_NOTE)])
    order = np.argsort(notes["onset_sec"], kind="stable")
    links = np.append(aligned.links, np.array([(kind, owner, row, 1) for row in (6, 7, 8)], LINK))
    links["performance_row"] = np.argsort(order)[links["performance_row"]]
    trill = ALL_NOTES.table(Alignment(aligned.score, Performance("t", notes[order]), links)).loc[2]
    same(
        trill[["trill_strikes", "trill_rate", "ornament_lead_sec", "asynchrony_sec"]],
        [4, 10, 0, nan],
    )
    assert trill["trill_speed"] == "slow_trill"


# By onset: E5 C3 G3 | E3 | grace A5, G5, C4 || D5 B2 F3 G3 || C5 C3
WORKED = {
    "texture_role": "melody bass inner bass melody melody bass melody bass inner inner melody bass",
    "hand": "upper lower lower lower upper upper lower upper lower lower lower upper lower",
    "chord_position": "top bottom middle alone alone top bottom "
    "top bottom middle middle top bottom",
    "chord_size": [3, 3, 3, 1, 1, 2, 2, 4, 4, 4, 4, 2, 2],
    "hand_stretch": [0, 7, 7, 0, 0, 0, 0, 0, 8, 8, 8, 0, 0],
    "octave": [5, 3, 3, 3, 5, 5, 4, 5, 2, 3, 3, 5, 3],
    "chord_member": "third root fifth third foreign fifth root fifth third seventh root root root",
    "harmony_change": "new new new" + " unchanged" * 4 + " new" * 6,
    "note_kind": "plain " * 4 + "grace after-grace plain trill" + " plain" * 5,
    "grace_group": [0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0],
    "accent_mark": "present" + " absent" * 12,
    "pedal_mark": "new new new held" + " none" * 9,
    "int_prev": [nan, nan, nan, 3, nan, 3, 8, 5, 13, 7, 5, 2, 7],
    "dynamic_level": [3] * 7 + [6] * 6,
    "link_next": "slurred unmarked unmarked unmarked unmarked unmarked unmarked unmarked unmarked "
    "unmarked unmarked rest rest",
}


@pytest.fixture(scope="module")
def worked(compose):
    marks = [
        ("pedal", "", 0, 2),
        ("slur", "", 0, 2),
        ("dynamic", "p", 0, 0),
        ("dynamic", "f", 4, 0),
    ]
    right, left = "E5:2!accent A5!grace G5 D5:4!trill C5", "C3+G3:1 E3 C4:2 B2+F3+G3:4 C3"
    return ALL_NOTES.unplayed(compose(right, left, markings=marks))


@pytest.mark.parametrize("name", WORKED)
def test_attributes_worked_by_hand(worked, name):
    if isinstance(WORKED[name], str):
        assert words(worked[name]) == WORKED[name]
    else:
        same(worked[name], WORKED[name])


def test_each_attribute_of_its_own_has_a_worked_case():
    assert {c.name for c in FAMILIES[voices.__name__]} <= set(WORKED)
