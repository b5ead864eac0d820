"""Keep to the leading voice, except in the passages where the melody lies elsewhere.

The weighted cues alone would also thin out a tune's quick, soft notes. So their best path only
decides where the leading voice is figuration or accompaniment, and a second one is the melody.
"""

from collections.abc import Mapping

import numpy as np

from musicrules.expression.melody.cues import Candidates, Cues, note_cues, running_mean
from musicrules.expression.melody.paths import Network, weighted
from musicrules.theory.timeline import span_at

# A leading note that the first path leaves out counts this much for a hidden melody, less the
# share of all leading notes that it keeps. One that it keeps counts 1 less.
_LEFT_OUT = 1.3
_BORDER = 6.0  # the cost of a passage's start or end: about a bar of notes left out
_SURE_FROM, _PER_DOUBT = 0.6, 3.0  # a first path that is less probable counts against itself
# Within the fortepiano's five octaves passagework is the tune, unless it circles on a few pitches.
_FORTEPIANO = (29, 89)
# What the second search adds to a note's score.
_LEADING, _NOT_LEADING = 3.0, -2.0  # in a plain passage
_VARIED, _FIGURATION = 0.7, -0.5  # where the melody is hidden
_SMOOTHED = 2  # melody notes on either side that share in a note's confidence


def best_melody(found: Candidates, weights: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """Give the candidates that make the melody, in time order, and the confidence in each."""
    cues = note_cues(found)
    leading = cues["leading voice"]
    line = found.by_time[leading[found.by_time]]
    network = Network(found, cues)
    of_notes, of_links = weighted(cues, weights), weighted(network.link_cues, weights)

    def chances(gains: np.ndarray) -> np.ndarray:
        # A note that two voices share is one note to the ear.
        return np.bincount(found.unison, network.chances(gains))[found.unison].clip(0, 1)

    def passages(votes: np.ndarray) -> np.ndarray:
        return stretches(votes, _BORDER)[span_at(found.onset[line], found.onset)]

    gains = network.gains(of_notes, of_links)
    first = network.best_path(gains)
    votes = _votes(found, cues, line, first)
    contested = hidden = passages(votes)
    unaided = np.ones(len(found))
    if contested.any():
        # A left hand that repeats itself bar after bar is no melody, even for want of a better.
        unaided = chances(gains) * (1 - cues["ostinato"] ** 2 * ~cues["upper staff"])
        hidden = passages(votes - _PER_DOUBT * _doubts(found, line, first, unaided))
    if_hidden = _VARIED * (1 - cues["even notes"]) + _FIGURATION * cues["figuration"] * leading
    of_notes += np.where(hidden, if_hidden, np.where(leading, _LEADING, _NOT_LEADING))
    gains = network.gains(of_notes, of_links)
    path = network.best_path(gains)
    path = path if len(path) else line
    sure = chances(gains)
    confidence = np.sqrt(np.where(contested, unaided, sure) * sure)
    return path, running_mean(confidence[path], _SMOOTHED).clip(0, 1).round(3)


def _votes(found: Candidates, cues: Cues, line: np.ndarray, path: np.ndarray) -> np.ndarray:
    """How far each note of the leading voice speaks for a melody elsewhere."""
    kept = np.isin(found.unison[line], found.unison[path])
    votes = _LEFT_OUT - kept.mean() - kept
    pitches = found.voices.notes["pitch"]
    if _FORTEPIANO[0] <= pitches.min() and pitches.max() <= _FORTEPIANO[1]:
        votes -= 1 - cues["circling"][line] ** 2
    return votes


def _doubts(found: Candidates, line: np.ndarray, path: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """How unsure the path is at each note of the leading voice; most where it is long silent."""
    if not len(path):
        return np.full(len(line), _SURE_FROM)
    onsets = found.onset[line]
    last = path[span_at(found.onset[path], onsets)]
    silent_for = np.maximum(onsets - found.end[last], found.onset[last] - onsets)
    chances = np.interp(onsets, found.onset[path], sure[path])
    return (_SURE_FROM - chances * (silent_for <= found.bar_length[line])).clip(0)


def stretches(votes: np.ndarray, cost: float) -> np.ndarray:
    """Mark the stretches whose votes have the greatest sum, less a cost for each inner border.

    Examples
    --------
    >>> stretches(np.array([3, -1, 3, -5, 1, -5]), 2).astype(int).tolist()
    [1, 1, 1, 0, 0, 0]
    """
    # How much better it is to be inside a stretch than outside, given the votes so far.
    leads = [0.0]
    for vote in votes.tolist():
        leads.append(min(max(leads[-1], -cost), cost) + vote)
    inside = [leads[-1] > 0]
    for lead in leads[-2:0:-1]:
        inside.append(lead > 0 if abs(lead) > cost else inside[-1])
    return np.array(inside[::-1])
