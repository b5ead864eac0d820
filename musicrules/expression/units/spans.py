"""Beats, bars and phrases: successive stretches of a score, and how they are played."""

from functools import cached_property

import numpy as np

from musicrules.expression.described import Described
from musicrules.expression.pedals import Pedal
from musicrules.expression.playing import Playing
from musicrules.expression.units.clock import Clock
from musicrules.model.unfolding import pass_numbers
from musicrules.theory.groups import group_means
from musicrules.theory.line import count_between
from musicrules.theory.metre import beat_ticks
from musicrules.theory.sections import Sections
from musicrules.theory.timeline import span_at


class Spans:
    """Stretches of a score as played, each up to the next. Times are in ticks.

    Attributes
    ----------
    melody, moments
        As in :class:`Described`.
    moment, bar
        Where each starts, as a place in ``moments`` and as a row of ``score.bars``.
    written_bar, bar_pass
        That bar's row in the written score, and the time that it comes round.
    opening_note, closing_note
        The latest melody note at its start, and before its end.
    beats
        Its length in beats.
    notes
        The score's notes, without the grace notes.
    """

    def __init__(self, described: Described, start: np.ndarray) -> None:
        self.score, self.melody, self.moments = described.score, described.melody, described.moments
        bars = self.score.bars
        edges = np.append(start, bars["start_tick"][-1] + bars["length_tick"][-1]).astype(float)
        self.start, self.stop = edges[:-1], np.maximum(edges[1:], edges[:-1])
        self.moment = span_at(self.moments.onset, self.start)
        self.bar = span_at(bars["start_tick"], self.start)
        route = self.score.route or range(len(bars))
        self.written_bar = np.array(route)[self.bar]
        self.bar_pass = pass_numbers(route).astype(np.int64)[self.bar]
        self.opening_note = span_at(self.melody.onset, self.start)
        self.closing_note = (np.searchsorted(self.melody.onset, self.stop) - 1).clip(0)
        self.beats = self.beats_between(self.start, self.stop)
        self.notes = self.score.notes[self.score.notes["duration_tick"] > 0]

    def __len__(self) -> int:
        return len(self.start)

    def beats_between(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return self._between(start, stop, beat_ticks(self.score))

    def bars_between(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Count in full bars, so that an upbeat is only a part of one."""
        first_moments = span_at(self.moments.onset, self.score.bars["start_tick"])
        return self._between(start, stop, self.moments.bar_length[first_moments])

    def count(self, ticks: np.ndarray) -> np.ndarray:
        """Count the sorted ticks in each."""
        return count_between(ticks, self.start, self.stop)

    def mean(self, ticks: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Average in each the known values at some ticks."""
        return mean_between(ticks, values, self.start, self.stop)

    def greatest(self, ticks: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Give the greatest of the values at some ticks; NaN where there is none."""
        found = np.full(len(self) + 1, np.nan)
        np.fmax.at(found, np.searchsorted(self.start, ticks, "right"), values.astype(float))
        return found[1:]

    def _between(self, start: np.ndarray, stop: np.ndarray, unit: np.ndarray) -> np.ndarray:
        bars = self.score.bars
        edges = np.append(bars["start_tick"], bars["start_tick"][-1] + bars["length_tick"][-1])
        so_far = np.append(0, np.cumsum(np.diff(edges) / unit))
        return (np.interp(stop, edges, so_far) - np.interp(start, edges, so_far)).round(9)


def mean_between(
    ticks: np.ndarray, values: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """Average the known values whose sorted ticks lie from each start up to its stop."""
    known = ~np.isnan(values)
    first, end = np.searchsorted(ticks[known], [start, stop])
    so_far = np.append(0, np.cumsum(values[known]))
    return (so_far[end] - so_far[first]) / np.where(end > first, end - first, np.nan)


class PlayedSpans:
    """Beats, bars or phrases in one performance: the facts that their dimensions measure."""

    def __init__(self, spans: Spans, playing: Playing, sections: Sections, clock: Clock) -> None:
        self.spans, self.playing, self.clock = spans, playing, clock
        self.pedal = Pedal(playing.alignment.performance)
        self.section = span_at(sections.start_tick, spans.start)
        self.onset_sec, self.end_sec = self.clock.at(spans.start), self.clock.at(spans.stop)
        strikes = playing.strikes
        self._velocity = np.where(strikes.counted, strikes.trusted("velocity"), np.nan)

    @cached_property
    def pace(self) -> np.ndarray:
        """Ticks a second, which compare across a passing change of metre as beats do not."""
        return self.pace_between(self.spans.start, self.spans.stop)

    @cached_property
    def loudness(self) -> np.ndarray:
        return self.loudness_between(self.spans.start, self.spans.stop)

    @property
    def section_pace(self) -> np.ndarray:
        """The median over the section, which a long ritardando does not drag down."""
        paces = np.split(self.pace, np.flatnonzero(np.diff(self.section)) + 1)
        known = (own[~np.isnan(own)] for own in paces)
        medians = [np.median(own) if len(own) else np.nan for own in known]
        return np.repeat(medians, list(map(len, paces)))

    @property
    def section_loudness(self) -> np.ndarray:
        return group_means(self.section, self.loudness)[self.section]

    def pace_between(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return (stop - start) / self.clock.taken(start, stop)

    def loudness_between(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The mean velocity of the notes that are written to start in each stretch."""
        return mean_between(self.spans.score.notes["onset_tick"], self._velocity, start, stop)
