"""McKay's beat histogram, and the thirteen features of his set that describe it.

Every two notes of a tune vote for the pulse, in beats a minute, whose period is the time between
them. Votes are compared as they are counted, not as shares, so that exact ties stay ties.

McKay, pulses
-------------
Every two notes Δ ticks apart vote for the rate floor(120 q/(Δ + 1)) + 1, in beats a minute, with
the product of their velocities. The votes for 40 to 200 are scaled to sum to 1. The *peaks above θ*
are the rates with a share above θ; going upward, of two adjacent ones only the stronger is kept, or
the slower on a tie. b1 is the strongest rate, with share s1. b2 is the strongest other peak above
0.01, with share s2; both are 0 if there is none. The *main* peaks are those above 0.3 s1.

M_StrongestRhythmicPulse, M_SecondStrongestRhythmicPulse
    b1; b2.
M_HarmonicityOfTwoStrongestRhythmicPulses
    The larger of b1 and b2 over the smaller.
M_StrengthOfStrongestRhythmicPulse, M_StrengthOfSecondStrongestRhythmicPulse
    s1; s2.
M_StrengthRatioOfTwoStrongestRhythmicPulses, M_CombinedStrengthOfTwoStrongestRhythmicPulses
    s1/s2; s1 + s2.
M_NumberOfStrongPulses, M_NumberOfModeratePulses, M_NumberOfRelativelyStrongPulses
    The numbers of peaks above 0.1, above 0.01, and of main peaks.
M_RhythmicLooseness
    The mean number of rates beside a main peak that keep 30% of its height without a break.
M_Polyrhythms
    The share of main peaks more than 3 from b1 times or divided by 1, 2, 3, 4, 6 or 8.
M_RhythmicVariability
    sd of the 161 shares.
"""

import numpy as np

from musicrules.folk.features.batch import Batch
from musicrules.folk.features.definition import numeric, shared
from musicrules.folk.features.spans import Spans
from musicrules.model.sequence import DEFAULT_SEC_PER_QUARTER

_SLOWEST, _FASTEST = 40, 200
_BINS = _FASTEST + 2  # an empty bin at the end stops every run of bins
_RELATED_RATIOS = np.array([1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6, 8])
_RELATED_WITHIN_BPM = 3


@shared
class _Pulses:
    """Strong pulses have over 10% of the votes, moderate ones 1%, main ones 30% of the top's."""

    def __init__(self, batch: Batch) -> None:
        self.votes = votes = _beat_histogram(batch)
        total = votes.sum(axis=1, keepdims=True)
        self.shares = votes[:, _SLOWEST : _FASTEST + 1] / total
        self.scale = np.where(total[:, 0] > 0, total[:, 0], 1)
        self.top_rate, self.top = votes.argmax(axis=1), votes.max(axis=1)
        self.is_strong = _peaks(votes, 10 * votes > total)
        self.is_moderate = _peaks(votes, 100 * votes > total)
        others = votes * (self.is_moderate & (np.arange(_BINS) != self.top_rate[:, None]))
        self.second_rate, self.second = others.argmax(axis=1), others.max(axis=1)
        self.slower, self.faster = np.sort([self.top_rate, self.second_rate], axis=0)
        tune, self.main_rate = np.nonzero(_peaks(votes, 10 * votes > 3 * self.top[:, None]))
        self.main = Spans(tune, len(votes))


def _polyrhythms(batch: Batch) -> np.ndarray:
    pulses = _Pulses(batch)
    related = pulses.top_rate[pulses.main.owner, None] * _RELATED_RATIOS
    distance = np.abs(pulses.main_rate[:, None] - related).min(axis=1)
    return pulses.main.mean(distance > _RELATED_WITHIN_BPM)


def _ticks_per_minute(batch: Batch) -> np.ndarray:
    """Give each tune's mean speed, which is exact when it has no tempo map."""
    notes = batch.notes
    measured = np.rint(60 * (notes.range(batch.onset_tick) / notes.range(batch.onset_sec)))
    stated = batch.ticks_per_quarter[notes.first] * 60 / DEFAULT_SEC_PER_QUARTER
    return np.where([len(tune.tempos) for tune in batch.tunes], measured, stated).astype(np.int64)


def _beat_histogram(batch: Batch) -> np.ndarray:
    """Weigh each pair of notes by the product of their velocities; one row a tune."""
    notes, onset = batch.notes, batch.onset_tick
    minute = _ticks_per_minute(batch).repeat(notes.count)
    votes, first_bin = np.zeros(notes.tunes * _BINS), notes.owner * _BINS
    earlier, lag = batch.interval_start, 1
    while len(earlier):
        later = earlier + lag
        rate = minute[earlier] // (onset[later] - onset[earlier] + 1) + 1
        weight = batch.velocity[earlier] * batch.velocity[later]
        np.add.at(votes, first_bin[earlier] + np.minimum(rate, _FASTEST + 1), weight)
        earlier = earlier[(rate >= _SLOWEST) & (notes.following[earlier] > lag)]
        lag += 1
    by_tune = votes.reshape(-1, _BINS)
    by_tune[:, :_SLOWEST] = by_tune[:, _FASTEST + 1 :] = 0
    return by_tune


def _peaks(votes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Of two neighbouring bins keep the stronger, or the slower if they are equal."""
    for slower in np.flatnonzero((present[:, :-1] & present[:, 1:]).any(axis=0)):
        both = present[:, slower] & present[:, slower + 1]
        faster_wins = votes[:, slower + 1] > votes[:, slower]
        present[both & faster_wins, slower] = False
        present[both & ~faster_wins, slower + 1] = False
    return present


def _looseness(batch: Batch) -> np.ndarray:
    """Count the bins beside each main pulse that keep 30% of its height without a break."""
    pulses = _Pulses(batch)
    votes, tune, rate = pulses.votes, pulses.main.owner, pulses.main_rate
    is_low = 10 * votes[tune] < 3 * votes[tune, rate, None]
    offset = np.arange(_BINS) - rate[:, None]
    above = (is_low & (offset > 0)).argmax(axis=1)
    below = _BINS - 1 - (is_low & (offset < 0))[:, ::-1].argmax(axis=1)
    return pulses.main.sum(above - below - 2) / pulses.main.count.clip(1)


FEATURES = (
    numeric("M_StrongestRhythmicPulse", "the rate of the strongest pulse",
            lambda batch: _Pulses(batch).top_rate),
    numeric("M_SecondStrongestRhythmicPulse", "the rate of the second strongest pulse",
            lambda batch: _Pulses(batch).second_rate),
    numeric("M_HarmonicityOfTwoStrongestRhythmicPulses",
            "the ratio of the faster to the slower of the two strongest pulses",
            lambda batch: _Pulses(batch).faster / _Pulses(batch).slower),
    numeric("M_StrengthOfStrongestRhythmicPulse", "the strength of the strongest pulse",
            lambda batch: _Pulses(batch).top / _Pulses(batch).scale),
    numeric("M_StrengthOfSecondStrongestRhythmicPulse", "the strength of the second pulse",
            lambda batch: _Pulses(batch).second / _Pulses(batch).scale),
    numeric("M_StrengthRatioOfTwoStrongestRhythmicPulses",
            "the lead of the strongest pulse over the second",
            lambda batch: _Pulses(batch).top / _Pulses(batch).second),
    numeric("M_CombinedStrengthOfTwoStrongestRhythmicPulses",
            "the joint strength of the two strongest pulses",
            lambda batch: (_Pulses(batch).top + _Pulses(batch).second) / _Pulses(batch).scale),
    numeric("M_NumberOfStrongPulses", "the number of strong pulses",
            lambda batch: _Pulses(batch).is_strong.sum(axis=1)),
    numeric("M_NumberOfModeratePulses", "the number of pulses of at least moderate strength",
            lambda batch: _Pulses(batch).is_moderate.sum(axis=1)),
    numeric("M_NumberOfRelativelyStrongPulses", "the number of pulses that rival the strongest",
            lambda batch: _Pulses(batch).main.count),
    numeric("M_RhythmicLooseness", "the looseness of the main pulses", _looseness),
    numeric("M_Polyrhythms", "the share of main pulses that are unrelated to the strongest",
            _polyrhythms),
    numeric("M_RhythmicVariability", "the concentration of the rhythm on a few pulses",
            lambda batch: _Pulses(batch).shares.std(axis=1, ddof=1)),
)  # fmt: skip
