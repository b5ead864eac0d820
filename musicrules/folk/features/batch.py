"""A batch of tunes laid end to end, with the quantities that several feature sets share."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from musicrules.folk.features.spans import Spans
from musicrules.model.score import Metre
from musicrules.model.sequence import DEFAULT_SEC_PER_QUARTER, ticks_to_seconds
from musicrules.model.tune import TUNE_NOTE, Tune
from musicrules.theory.keys import key_correlations
from musicrules.theory.metre import COMMON_TIME

PITCHES = 128
_MAX_UNITS = 2**24  # keeps whole-number arithmetic on lengths exact; a note of days


def all_notes(tunes: Sequence[Tune]) -> np.ndarray:
    """Join the tunes' notes. ``np.concatenate`` would compare the fields of every one."""
    return np.frombuffer(b"".join(tune.notes.tobytes() for tune in tunes), TUNE_NOTE)


class Batch:
    """The notes of several tunes, as arrays over ``notes``, and their ``intervals``.

    Times in seconds follow a tune's tempo map, which is 120 bpm when it is empty.
    """

    def __init__(self, tunes: Sequence[Tune]) -> None:
        self.tunes = tunes
        sizes = [len(tune.notes) for tune in tunes]
        self.notes = Spans(np.repeat(np.arange(len(tunes)), sizes), len(tunes))
        joined = all_notes(tunes)
        self.onset_tick, self.duration_tick, self.pitch = (
            joined[name].astype(np.int64) for name in ("onset_tick", "duration_tick", "pitch")
        )
        self.velocity = joined["velocity"].copy()
        self.ticks_per_quarter = np.repeat([tune.ticks_per_quarter for tune in tunes], sizes)
        self.onset_sec, self.duration_sec = self._seconds()
        self.intervals, self.interval_start = self.notes.pairs()
        self.interval = self.change(self.pitch)
        self.interval_size = np.abs(self.interval)
        self._pitch_class = self.pitch % 12
        self.pitch_class_counts = self.notes.histogram(self._pitch_class, 12)

    def change(self, values: np.ndarray) -> np.ndarray:
        """Subtract each note's value from the next note's, giving an array over ``intervals``."""
        return np.diff(values)[self.interval_start]

    def lengths(self, units_per_quarter: int) -> np.ndarray:
        """Round the notes' lengths to whole units, at least one."""
        exact = self.duration_tick * float(units_per_quarter) / self.ticks_per_quarter
        return np.rint(exact).clip(1, _MAX_UNITS).astype(np.int64)

    @cached_property
    def signatures(self) -> list[list[Metre]]:
        """Each tune's time signatures in order: MIDI's 4/4 by default, and none in free metre."""
        stated = (tune.metres.tolist() or [(0, *COMMON_TIME, "")] for tune in self.tunes)
        return [[Metre(*row[1:]) for row in rows if row[1]] for rows in stated]

    def of_metre(self, describe: Callable[[Metre], str]) -> np.ndarray:
        """Describe each tune's first time signature; None in free metre."""
        return np.array([describe(own[0]) if own else None for own in self.signatures], object)

    @cached_property
    def changes_metre(self) -> np.ndarray:
        """Flag the tunes that have two different signatures; None in free metre."""
        counts = (len({metre[:2] for metre in own}) for own in self.signatures)
        return np.array([(None, "0", "1")[min(count, 2)] for count in counts], object)

    @cached_property
    def key_correlations(self) -> np.ndarray:
        """A row a tune: how well C major ... B major, C minor ... B minor fit its pitch classes."""
        return key_correlations(self.notes.histogram(self._pitch_class, 12, self.lengths(24)))

    def _seconds(self) -> tuple[np.ndarray, np.ndarray]:
        onset = self.onset_tick * DEFAULT_SEC_PER_QUARTER / self.ticks_per_quarter
        duration = self.duration_tick * DEFAULT_SEC_PER_QUARTER / self.ticks_per_quarter
        for tune, first in zip(self.tunes, self.notes.first, strict=True):
            if len(tune.tempos):
                span = slice(first, first + len(tune.notes))
                ticks = self.onset_tick[span] + [[0], [1]] * self.duration_tick[span]
                start, end = ticks_to_seconds(ticks, tune.tempos, tune.ticks_per_quarter)
                onset[span], duration[span] = start, end - start
        return onset, duration
