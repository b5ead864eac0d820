from dataclasses import replace

import numpy as np
import pytest

from musicrules.formats.sources import Blob, read_score
from musicrules.model.score import Sign
from musicrules.model.sequence import KEY, METRE
from musicrules.model.tune import TUNE_NOTE, Tune
from musicrules.theory.bars import tune_score
from musicrules.theory.line import Line
from musicrules.theory.phrases import closes_part


def quarters(pitches, **details):
    notes = [(4 * place, 4, pitch, 80, 0, 0) for place, pitch in enumerate(pitches)]
    return Tune("tune", 4, np.array(notes, TUNE_NOTE), **details)


def test_a_tune_gets_an_upbeat_bar_and_a_bar_cut_short_by_a_new_metre():
    metres = np.array([(0, 3, 4, ""), (24, 2, 4, "")], METRE)
    score = tune_score(quarters([60] * 7, metres=metres, lead_tick=8))
    assert score.bars[["number", "start_tick", "length_tick", "lead_tick", "beats"]].tolist() == [
        ("0", 0, 4, 8, 3),
        ("1", 4, 12, 0, 3),
        ("2", 16, 8, 0, 3),
        ("3", 24, 8, 0, 2),
    ]
    assert score.notes["bar"].tolist() == [0, 1, 1, 1, 2, 2, 3]


def test_g_minor_has_b_flat_and_f_sharp(midi):
    pitches = [67, 70, 74, 66, 67]
    stated = tune_score(quarters(pitches, keys=np.array([(0, -2, "minor")], KEY)))
    unstated = read_score(Blob("minor.mid", midi(pitches)))
    assert stated.notes["alter"].tolist() == unstated.notes["alter"].tolist() == [0, -1, 0, 1, 0]


@pytest.mark.parametrize("sign", ["REPEAT_END", "DOUBLE_BAR", "FINE", "DA_CAPO", "DAL_SEGNO"])
def test_each_closing_sign_ends_a_part(sign):
    score = tune_score(quarters([60] * 12))
    bars = score.bars.copy()
    bars["signs"][0] = Sign[sign]
    closes = closes_part(Line(replace(score, bars=bars), np.arange(12)))
    assert np.flatnonzero(closes).tolist() == [3, 11]
