"""Tunes without what their transcriber chose: key, note values, tempo and times through."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from musicrules.folk.features.batch import all_notes
from musicrules.folk.features.spans import Spans, ranked
from musicrules.folk.musical.barring import Barring
from musicrules.model.tune import Tune

OCTAVE_CENTS = 1200
STEP_OF_DEGREE = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])
"""The scale steps above the final that 0 to 11 semitones are; the tritone counts as a fourth."""


def one_period(tune: Tune) -> Tune:
    """Give the shortest stretch that makes the tune when it is played over and over.

    The times through have the same pitches and onsets. The pause between them is free, and so is
    the length of their last note, which is taken from the last time. The result has no ``bars``.
    """
    notes, count = tune.notes, len(tune.notes)
    pitches = notes["pitch"].tobytes()
    size = notes["pitch"].itemsize
    shortest = -(-(pitches + pitches).find(pitches, size) // size)
    for period in range(shortest, count // 2 + 1, shortest):
        if period < 3 or count % period:
            continue
        times = notes.reshape(-1, period)
        onsets = times["onset_tick"] - times["onset_tick"][:, :1]
        if (onsets == onsets[0]).all() and (times["detune"] == times["detune"][0]).all():
            once = times[0].copy()
            once["duration_tick"][-1] = notes["duration_tick"][-1]
            last = max(once["onset_tick"][-1], 0)
            return replace(
                tune,
                notes=once,
                metres=tune.metres[: max(np.count_nonzero(tune.metres["tick"] <= last), 1)],
                syllables=tune.syllables[:period],
                bars=tune.bars[:0],
                route=(),
            )
    return tune


class Outline:
    """One period of each of some tunes, end to end, as arrays over ``notes``.

    Note ``i`` of a tune is note ``i`` of its period.

    Attributes
    ----------
    tunes
        The periods.
    final
        Each tune's last pitch, exactly, as a MIDI number.
    cents
        Each note's whole cents above the final; negative below it.
    height
        The same in the nearest semitones. A quarter tone counts as the semitone below it.
    span_tick
        The time from each note to the next; the last note's own length.

    Examples
    --------
    >>> from musicrules.model.tune import TUNE_NOTE
    >>> notes = [(960 * at, 960, pitch, 80, 0, 0) for at, pitch in enumerate([62, 71, 67] * 2)]
    >>> outline = Outline([Tune("twice", 480, np.array(notes, TUNE_NOTE))])
    >>> outline.final, outline.height, outline.degree, outline.step, outline.onset_beat
    (array([67.]), array([-5,  4,  0]), array([7, 4, 0]), array([-3,  2,  0]), array([0., 1., 2.]))
    """

    def __init__(self, tunes: Sequence[Tune]) -> None:
        self.tunes = [one_period(tune) for tune in tunes]
        sizes = [len(tune.notes) for tune in self.tunes]
        self.notes = notes = Spans(np.repeat(np.arange(len(sizes)), sizes), len(sizes))
        joined = all_notes(self.tunes)
        self.onset_tick, self.duration_tick, pitch, detune, self.stated_phrase = (
            joined[name].copy()
            for name in ("onset_tick", "duration_tick", "pitch", "detune", "phrase")
        )
        last = notes.last[notes.owner]
        self.final = (pitch + detune)[notes.last]
        fine = np.rint(100 * (detune - detune[last])).astype(np.int64)
        self.cents = 100 * (pitch.astype(np.int64) - pitch[last]) + fine
        self.height = (self.cents + 49) // 100
        self.span_tick = np.diff(self.onset_tick, append=0)
        self.span_tick[notes.last] = self.duration_tick[notes.last]

    @cached_property
    def degree(self) -> np.ndarray:
        """Each note's semitones above the final in any octave, from 0 to 11."""
        return self.height % 12

    @cached_property
    def step(self) -> np.ndarray:
        """Each note's scale steps above the final: 0 on it, 7 an octave up, -3 a fourth down."""
        return 7 * (self.height // 12) + STEP_OF_DEGREE[self.degree]

    @cached_property
    def usual_tick(self) -> np.ndarray:
        """Each tune's median time from note to note, which needs no metre."""
        notes = self.notes
        spans, codes = ranked(self.span_tick)
        return spans[notes.sort(codes)[notes.first + notes.count // 2]]

    @cached_property
    def barring(self) -> Barring:
        return Barring(self.tunes, self.notes, self.onset_tick, self.span_tick)

    @cached_property
    def beat_tick(self) -> np.ndarray:
        """Each tune's mean beat in its main metre; in free metre, its usual note."""
        barring = self.barring
        return np.where(barring.is_free, self.usual_tick, barring.bar_tick / barring.beats.clip(1))

    @cached_property
    def onset_beat(self) -> np.ndarray:
        """Each note's beats since its tune's first note."""
        notes = self.notes
        since = self.onset_tick - self.onset_tick[notes.first][notes.owner]
        return since / self.beat_tick[notes.owner]

    @cached_property
    def mean_tick(self) -> np.ndarray:
        """Each tune's mean time from note to note."""
        notes = self.notes
        return (self.onset_tick[notes.last] - self.onset_tick[notes.first]) / (notes.count - 1)

    @cached_property
    def cell_tick(self) -> np.ndarray:
        """Each tune's bar, halved or doubled until it holds three to six notes on average.

        Phrases and strains are sought in these cells, so they stay the same if a tune's values are
        doubled within its old time signature. In free metre the usual note stands for the bar.
        """
        bar = np.where(self.barring.is_free, self.usual_tick, self.barring.bar_tick)
        return self.holding(bar, 3)

    def holding(self, ticks: np.ndarray, least: int) -> np.ndarray:
        """Halve or double each tune's length until it holds ``least`` notes to twice as many."""
        return np.ldexp(ticks.astype(float), 1 - np.frexp(ticks / (least * self.mean_tick))[1])

    @cached_property
    def rests_after(self) -> np.ndarray:
        return self.duration_tick < self.span_tick
