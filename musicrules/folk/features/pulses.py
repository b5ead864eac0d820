"""McKay's beat histogram, and the thirteen features of his set that describe it.

Every two notes of a tune vote for the pulse, in beats a minute, whose period is the time between
them. Votes are compared as they are counted, not as shares, so that exact ties stay ties.
"""

import numpy as np

from musicrules.folk.features.batch import Batch, Values, numeric
from musicrules.folk.features.spans import Spans
from musicrules.model.sequence import DEFAULT_SEC_PER_QUARTER

COLUMNS = (
    numeric("M_StrongestRhythmicPulse", "the rate of the strongest pulse"),
    numeric("M_SecondStrongestRhythmicPulse", "the rate of the second strongest pulse"),
    numeric(
        "M_HarmonicityOfTwoStrongestRhythmicPulses",
        "the ratio of the faster to the slower of the two strongest pulses",
    ),
    numeric("M_StrengthOfStrongestRhythmicPulse", "the strength of the strongest pulse"),
    numeric("M_StrengthOfSecondStrongestRhythmicPulse", "the strength of the second pulse"),
    numeric(
        "M_StrengthRatioOfTwoStrongestRhythmicPulses",
        "the lead of the strongest pulse over the second",
    ),
    numeric(
        "M_CombinedStrengthOfTwoStrongestRhythmicPulses",
        "the joint strength of the two strongest pulses",
    ),
    numeric("M_NumberOfStrongPulses", "the number of strong pulses"),
    numeric("M_NumberOfModeratePulses", "the number of pulses of at least moderate strength"),
    numeric("M_NumberOfRelativelyStrongPulses", "the number of pulses that rival the strongest"),
    numeric("M_RhythmicLooseness", "the looseness of the main pulses"),
    numeric("M_Polyrhythms", "the share of main pulses that are unrelated to the strongest"),
    numeric("M_RhythmicVariability", "the concentration of the rhythm on a few pulses"),
)

_SLOWEST, _FASTEST = 40, 200
_BINS = _FASTEST + 2  # an empty bin at the end stops every run of bins
_RELATED_RATIOS = np.array([1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6, 8])
_RELATED_WITHIN_BPM = 3


def compute(batch: Batch) -> Values:
    """Give the features of ``COLUMNS``."""
    votes = _beat_histogram(batch)
    total = votes.sum(axis=1, keepdims=True)
    top_rate, top = votes.argmax(axis=1), votes.max(axis=1)
    strong = _peaks(votes, 10 * votes > total)
    moderate = _peaks(votes, 100 * votes > total)
    main = _peaks(votes, 10 * votes > 3 * top[:, None])
    others = votes * (moderate & (np.arange(_BINS) != top_rate[:, None]))
    second_rate, second = others.argmax(axis=1), others.max(axis=1)
    scale = np.where(total[:, 0] > 0, total[:, 0], 1)
    tune, rate = np.nonzero(main)
    pulses = Spans(tune, len(votes))
    distance = np.abs(rate[:, None] - top_rate[tune, None] * _RELATED_RATIOS).min(axis=1)
    slower, faster = np.sort([top_rate, second_rate], axis=0)
    return {
        "M_StrongestRhythmicPulse": top_rate,
        "M_SecondStrongestRhythmicPulse": second_rate,
        "M_HarmonicityOfTwoStrongestRhythmicPulses": faster / slower,
        "M_StrengthOfStrongestRhythmicPulse": top / scale,
        "M_StrengthOfSecondStrongestRhythmicPulse": second / scale,
        "M_StrengthRatioOfTwoStrongestRhythmicPulses": top / second,
        "M_CombinedStrengthOfTwoStrongestRhythmicPulses": (top + second) / scale,
        "M_NumberOfStrongPulses": strong.sum(axis=1),
        "M_NumberOfModeratePulses": moderate.sum(axis=1),
        "M_NumberOfRelativelyStrongPulses": pulses.count,
        "M_RhythmicLooseness": pulses.sum(_widths(votes, tune, rate)) / pulses.count.clip(1),
        "M_Polyrhythms": pulses.mean(distance > _RELATED_WITHIN_BPM),
        "M_RhythmicVariability": (votes[:, _SLOWEST : _FASTEST + 1] / total).std(axis=1, ddof=1),
    }


def _ticks_per_minute(batch: Batch) -> np.ndarray:
    """Give each tune's mean speed, which is exact when it has no tempo map."""
    notes = batch.notes
    measured = np.rint(60 * (notes.range(batch.onset_tick) / notes.range(batch.onset_sec)))
    stated = batch.ticks_per_quarter[notes.first] * 60 / DEFAULT_SEC_PER_QUARTER
    return np.where([len(tune.tempos) for tune in batch.tunes], measured, stated).astype(np.int64)


def _beat_histogram(batch: Batch) -> np.ndarray:
    """Weigh each pair of notes by the product of their velocities; one row a tune."""
    notes, onset = batch.notes, batch.onset_tick
    minute = _ticks_per_minute(batch)[notes.owner]
    votes = np.zeros(notes.tunes * _BINS)
    earlier, lag = batch.interval_start, 1
    while len(earlier):
        rate = minute[earlier] // (onset[earlier + lag] - onset[earlier] + 1) + 1
        in_reach = rate >= _SLOWEST
        counted = in_reach & (rate <= _FASTEST)
        voter = earlier[counted]
        weight = batch.velocity[voter] * batch.velocity[voter + lag]
        np.add.at(votes, notes.owner[voter] * _BINS + rate[counted], weight)
        earlier = earlier[in_reach & (notes.following[earlier] > lag)]
        lag += 1
    return votes.reshape(-1, _BINS)


def _peaks(votes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Of two neighbouring bins keep the stronger, or the slower if they are equal."""
    for slower in np.flatnonzero((present[:, :-1] & present[:, 1:]).any(axis=0)):
        both = present[:, slower] & present[:, slower + 1]
        faster_wins = votes[:, slower + 1] > votes[:, slower]
        present[both & faster_wins, slower] = False
        present[both & ~faster_wins, slower + 1] = False
    return present


def _widths(votes: np.ndarray, tune: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Count the bins beside each peak that keep 30% of its height without a break."""
    is_low = 10 * votes[tune] < 3 * votes[tune, rate, None]
    offset = np.arange(_BINS) - rate[:, None]
    above = (is_low & (offset > 0)).argmax(axis=1)
    below = _BINS - 1 - (is_low & (offset < 0))[:, ::-1].argmax(axis=1)
    return above - below - 2
