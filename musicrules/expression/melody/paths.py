"""Every possible melody as a path through one network, and the best of them.

The nodes are the candidates, and a rest before each onset and at the end. A melody steps from a
note to one that starts by a beat after its end, or else goes through the rests. Its score is the
sum of its notes' and steps' weighted cues, and its probability is proportional to ``exp(score)``.
"""

from collections.abc import Mapping
from math import exp, inf, log1p
from typing import Any

import numpy as np

from musicrules.expression.melody.cues import Candidates, Cues, link_cues
from musicrules.kernels import count_bytes, late_kernel
from musicrules.theory.line import expand_ranges

_MOST_STEPS = 32  # from one note; later notes are reached through the rests
_NEGLIGIBLE = 10.0  # a path that scores this much less than another adds nothing to it


class Network:
    """The steps from node ``source`` to node ``target``, sorted so that time never runs back.

    Candidate ``k`` is node ``k``. The first ``len(found)`` nodes are thus notes, the next is the
    start and the last is the end. The steps ``links`` lead from a note to a note.
    """

    def __init__(self, found: Candidates, cues: Cues) -> None:
        self.start, self.size = len(found), len(found) + len(found.ticks) + 1
        notes = found.by_time
        moment, moments = found.moment[notes], np.arange(len(found.ticks))
        first = np.searchsorted(moment, moment, "right")
        reach = np.searchsorted(found.ticks, (found.end + found.beat_length)[notes])
        reach = np.minimum(
            reach, np.append(moment, len(moments)).take(first + _MOST_STEPS, mode="clip")
        )
        reach = np.maximum(reach, moment + 1)
        before, after = expand_ranges(first, np.searchsorted(moment, reach))
        rests = self.start + moments
        source = np.concatenate((notes[before], notes, rests[moment], rests))
        target = np.concatenate((notes[after], self.start + reach, notes, rests + 1))
        time = np.concatenate((2 * found.moment + 1, 2 * moments))
        order = np.argsort(time[source], kind="stable")
        self.source, self.target = source[order], target[order]
        count_bytes(len(order) // 4)  # four steps take about as long as a byte of MIDI
        self.links = np.flatnonzero(order < len(before))
        self.link_cues = link_cues(found, cues, self.source[self.links], self.target[self.links])

    def gains(self, of_notes: np.ndarray, of_links: np.ndarray) -> np.ndarray:
        """What each step adds to a melody's score."""
        gains = np.append(of_notes, np.zeros(self.size - self.start))[self.target]
        gains[self.links] += of_links
        return gains

    def best_path(self, gains: np.ndarray) -> np.ndarray:
        """The notes of the melody with the highest score, in time order."""
        came_from = _best_steps(*_views(self.source, self.target, gains), self.size)
        path = [self.size - 1]
        while path[-1] != self.start:
            path.append(came_from[path[-1]])
        return np.array([node for node in path[::-1] if node < self.start], np.int64)

    def chances(self, gains: np.ndarray) -> np.ndarray:
        """The probability that the melody passes through each note."""
        ahead = sum_paths(*_views(self.source, self.target, gains), self.size)
        behind = sum_paths(*_views(self.target[::-1], self.source[::-1], gains[::-1]), self.size)
        return np.exp(np.add(ahead[: self.start], behind[: self.start]) - ahead[-1])


def _views(*arrays: np.ndarray) -> list[memoryview]:
    return [np.ascontiguousarray(array).data for array in arrays]


@late_kernel()
def _best_steps(sources: Any, targets: Any, gains: Any, size: int) -> list[int]:
    """Give each node the one before it on the best path that leads there."""
    best, came_from = [-inf] * size, [sources[0]] * size
    best[sources[0]] = 0.0
    for source, target, gain in zip(sources, targets, gains):  # noqa: B905 (Numba has no strict)
        if best[source] + gain > best[target]:
            best[target], came_from[target] = best[source] + gain, source
    return came_from


@late_kernel()
def sum_paths(sources: Any, targets: Any, gains: Any, size: int) -> list[float]:
    """Give each node the logarithm of the summed ``exp(score)`` of the paths up to it."""
    totals, above, below = [-inf] * size, _NEGLIGIBLE, -_NEGLIGIBLE
    totals[sources[0]] = 0.0
    for source, target, gain in zip(sources, targets, gains):  # noqa: B905
        new = totals[source] + gain
        lead = new - totals[target]
        if lead > above:
            totals[target] = new
        elif lead > below:
            totals[target] += log1p(exp(lead))
    return totals


def weighted(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    total = np.zeros(len(next(iter(cues.values()))))
    for name, values in cues.items():
        total += weights[name] * values
    return total
