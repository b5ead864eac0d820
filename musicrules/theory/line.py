"""The melody as parallel arrays, with the small operations that attributes are made of."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from musicrules.model.score import Mark, Score, ScoreNotes
from musicrules.theory.metre import beat_ticks, beats_per_bar, places
from musicrules.theory.timeline import distinct, span_at


class Line:
    """The notes ``rows`` of a score as played, one after another. Times are in ticks.

    With ``onset``, they are taken as at those ticks, to describe moments at which no note starts.
    """

    def __init__(self, score: Score, rows: np.ndarray, onset: np.ndarray | None = None) -> None:
        self.score, self.rows = score, rows
        self.notes = score.notes[rows]
        self.bar = self.notes["bar"] if onset is None else span_at(score.bars["start_tick"], onset)
        self.onset = (self.notes["onset_tick"] if onset is None else onset).astype(float)
        self.strand = np.zeros(len(rows), np.intp)  # numbers the voices, where there are several
        self.duration = self.notes["duration_tick"].astype(float)
        self.pitch = self.notes["pitch"].astype(float)
        self.bar_length = (beat_ticks(score) * beats_per_bar(score))[self.bar]
        self.beat, self.strength, self.beat_length = places(score, self.onset)

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, marks: Mark) -> np.ndarray:
        return (self.notes["marks"] & int(marks)) != 0

    def before(self, values: np.ndarray) -> np.ndarray:
        """Give each note the value of the one before it in its voice."""
        return previous(values)

    def after(self, values: np.ndarray) -> np.ndarray:
        return following(values)

    @cached_property
    def step_in(self) -> np.ndarray:
        """Semitones from the previous note, upwards positive."""
        return self.pitch - self.before(self.pitch)

    @cached_property
    def step_out(self) -> np.ndarray:
        return self.after(self.pitch) - self.pitch

    @cached_property
    def span(self) -> np.ndarray:
        """The time to the next note; for the last note, its duration."""
        return np.append(np.diff(self.onset), self.duration[-1])

    @cached_property
    def rest_after(self) -> np.ndarray:
        """The rest up to the next note; for the last note, up to the final bar line."""
        last_bar = self.score.bars[-1]
        until = np.append(self.onset[1:], last_bar["start_tick"] + last_bar["length_tick"])
        return (until - self.onset - self.duration).clip(0)

    @cached_property
    def others(self) -> ScoreNotes:
        """The score's notes that are neither melody nor grace notes."""
        others = np.delete(self.score.notes, self.rows)
        return others[others["duration_tick"] > 0]

    @cached_property
    def other_onsets(self) -> np.ndarray:
        return distinct(self.others["onset_tick"])


def staff_numbers(notes: ScoreNotes) -> np.ndarray:
    """Give each note its staff's number, counted from 0 at the top of the system."""
    staff = notes["part"].astype(np.int64) << 16 | notes["staff"]
    return distinct(staff).searchsorted(staff)


def previous(values: np.ndarray) -> np.ndarray:
    """Give each note the value of the one before; missing for the first."""
    shifted = _missing_like(values)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    """Give each note the value of the one after; missing for the last."""
    shifted = _missing_like(values)
    shifted[:-1] = values[1:]
    return shifted


def named(codes: np.ndarray, names: Sequence[str | None]) -> np.ndarray:
    """Turn codes from 0 into their names; NaN stays missing."""
    known = np.where(np.isnan(codes), -1, codes) if codes.dtype.kind == "f" else codes
    return np.array([*names, None], object)[known.astype(np.intp)]


def by_sign(differences: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Give negative, zero and positive differences the first, second and third name."""
    return named(np.sign(differences) + 1, names)


def pairs(first: np.ndarray, second: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Name two differences by their signs, as ``equal-longer``."""
    return named(3 * np.sign(first) + np.sign(second) + 4, paired(names))


def paired(names: Sequence[str]) -> list[str]:
    """List the names that `pairs` gives."""
    return [f"{one}-{other}" for one in names for other in names]


def first_of(cases: dict[str, np.ndarray], otherwise: str | None = None) -> np.ndarray:
    """Name each note by the first case that holds for it."""
    return named(first_case(list(cases.values())), [*cases, otherwise])


def first_case(cases: Sequence[np.ndarray]) -> np.ndarray:
    """Give each note the number of the first case that holds for it, or of all cases if none."""
    codes = np.full(len(cases[0]), len(cases), np.uint8)
    for code in reversed(range(len(cases))):
        codes[cases[code]] = code
    return codes


def count_between(ticks: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Count the sorted ``ticks`` from each start up to, but not at, its stop."""
    return np.searchsorted(ticks, stop) - np.searchsorted(ticks, start)


def expand_ranges(first: np.ndarray, stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List every index of some ranges: the number of its range, and the index itself.

    Examples
    --------
    >>> [part.tolist() for part in expand_ranges(np.array([4, 0]), np.array([6, 1]))]
    [[0, 0, 1], [4, 5, 0]]
    """
    counts = np.maximum(stop - first, 0)
    owner = np.repeat(np.arange(len(first)), counts)
    return owner, np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]


def _missing_like(values: np.ndarray) -> np.ndarray:
    if values.dtype == bool:
        return np.zeros(len(values), bool)
    return np.full(len(values), None if values.dtype == object else np.nan)
