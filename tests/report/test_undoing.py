"""Taking a rule out of nine quarter notes that are played at one a second, each held for half."""

import numpy as np
import pandas as pd
import pytest

from musicrules.expression.pedals import Pedal, sound_offsets
from musicrules.formats.sources import Blob, read_score
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, SUSTAIN, Performance
from musicrules.model.unfolding import as_played
from musicrules.report.undoing import undone


def played(music="CDEF|GABc|d4|", pedal=(), extra=()):
    score = as_played(read_score(Blob("t.abc", f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n".encode())))
    written = zip(score.onset_quarter, score.notes["pitch"], strict=True)
    notes = [(at, at + 0.5, pitch, 60) for at, pitch in written]
    links = [(Link.MATCH, row, row, 1) for row in range(len(notes))]
    links += [(Link.INSERTION, -1, len(notes) + row, 1) for row in range(len(extra))]
    moves = np.array([(at, SUSTAIN, depth) for at, depth in pedal], PEDAL)
    performance = Performance("t", np.array([*notes, *extra], PERFORMED_NOTE), moves)
    return Alignment(score, performance, np.array(links, LINK))


def without(aligned, measure, change, start, end=None, value=0):
    """Undo a change in the span from ``start`` to ``end``, or else in the note there."""
    row = {"onset_quarter": start, "onset_sec": start, "change": change, "is_shown": True}
    row |= {"score_row": start} if end is None else {"score_row": -1, "end_quarter": end}
    return undone(aligned, pd.DataFrame([row | {measure: value}]), measure).performance


def test_a_phrase_loses_its_arches_and_its_ritardando():
    gaps = np.diff(without(played(), "tempo_arch", np.log(1.21), 0, 12).notes["onset_sec"])
    assert gaps == pytest.approx([1 / 1.1] * 2 + [1.1] * 4 + [1 / 1.1] * 2)
    gaps = np.diff(without(played(), "closing_ritardando", np.log(2), 0, 12).notes["onset_sec"])
    assert gaps == pytest.approx([1] * 6 + [0.5] * 2)
    velocities = without(played(), "loudness_arch", 10, 0, 12).notes["velocity"]
    assert velocities.tolist() == [65] * 2 + [55] * 4 + [65] * 3


@pytest.mark.parametrize(("change", "share"), [(0.3, 0.3), (-0.2, 0.8)])
def test_a_beat_loses_or_regains_its_share_of_pedal(change, share):
    pedal = Pedal(without(played(pedal=[(1.1, 127), (1.7, 0)]), "pedal_share", change, 1, 2))
    starts = np.arange(3.0)
    assert pedal.share_down(starts, starts + 1) == pytest.approx([0, share, 0], abs=0.011)


def test_a_depth_or_a_change_of_pedal_becomes_its_opposite():
    assert sound_offsets(without(played(), "pedal", -5, 1))[:3] == pytest.approx(
        [0.5, 2, 2.5], abs=0.02
    )
    held = played(pedal=[(0.1, 127), (1, 0), (1.1, 127), (3, 0)])
    assert sound_offsets(without(held, "pedal", 5, 1))[1] == 1.5
    assert len(Pedal(without(held, "pedal_changes", 0.3, 1, 2)).presses()[0]) == 1
    assert len(Pedal(without(held, "pedal_changes", -0.3, 2, 3)).presses()[0]) == 3
    shorter = sound_offsets(without(held, "sounding_ratio", 0.5, 1, value=2))
    assert shorter[:3] == pytest.approx([1, 2.5, 3])


def test_an_ornament_begins_later_or_is_slower_and_ends_when_it_did():
    trill = played("CTDEF|", extra=[(1.25, 1.5, 64, 60), (1.5, 1.75, 62, 60), (1.75, 2, 64, 60)])
    own = [1, 4, 5, 6]
    later = without(trill, "ornament_lead_sec", 0.2, 1).notes
    assert later["onset_sec"][own] == pytest.approx([1.2, 1.4, 1.6, 1.8])
    slower = without(trill, "trill_rate", 2, 1, value=4).notes[own]
    assert slower["onset_sec"][slower["velocity"] > 0].tolist() == [1, 1.5]
    assert trill.performance.notes["onset_sec"][own].tolist() == [1, 1.25, 1.5, 1.75]
