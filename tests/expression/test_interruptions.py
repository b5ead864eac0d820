import numpy as np
import pytest

from musicrules.alignment.aligner import align_notes
from musicrules.expression.units.melody_rows import MELODY
from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import Sign
from musicrules.model.unfolding import unfold

TUNE = "C5 D5 E5 F5 G5 B4 A5 E4 D4 B5 F4 A4 C6 G4 D6 C4"


def test_a_bar_played_twice_is_no_ritardando(compose):
    score = compose(TUNE)
    pitches = score.notes["pitch"][np.r_[0:8, 4:16]]
    strikes = [(at / 2, at / 2 + 0.45, pitch, 64) for at, pitch in enumerate(pitches)]
    table = MELODY.table(align_notes(score, Performance("p", np.array(strikes, PERFORMED_NOTE))))
    assert table["timing"].isna().all()
    assert table["tempo_ratio"].count() >= 8
    assert set(table["articulation"].dropna()) == {"portato"}


@pytest.mark.parametrize(("sign", "labelled"), [(0, 0), (Sign.REPEAT_END, 2)])
def test_timing_is_measured_across_a_leap_only_if_it_is_written(sign, labelled, compose, play):
    score = compose(TUNE)
    score.bars["signs"][1] = sign
    onsets = np.arange(24) / 2 + 3 * (np.arange(24) >= 8)
    table = MELODY.table(play(unfold(score, [0, 1, 0, 1, 2, 3]), onsets))
    assert table["timing"].count() == labelled


@pytest.mark.parametrize(
    ("gap_sec", "missing"),
    [(0.02, [0, 5, 6, 15]), (5.0, [0, 5, 6, 15]), (0.25, [0, 15])],
    ids=["struck together", "ten times as long", "twice as quick"],
)
def test_a_gap_that_is_no_tempo_gives_no_ratio(gap_sec, missing, compose, play):
    gaps = np.full(15, 0.5)
    gaps[5] = gap_sec
    table = MELODY.table(play(unfold(compose(TUNE), range(4)), np.append(0, gaps.cumsum())))
    assert np.flatnonzero(table["tempo_ratio"].isna()).tolist() == missing
    assert table["articulation_ratio"].isna().iloc[5] == (gap_sec < 0.03)
