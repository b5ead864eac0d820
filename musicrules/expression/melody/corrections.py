"""Corrections of the melody by hand, and how they change the one that was found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError, warn
from musicrules.expression.melody.voices import Place, highest_line, melody_notes
from musicrules.model.renumbering import bar_number
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played

_PASS_SUFFIX = re.compile(r"(.+)-(\d{1,6})")


class Correction(NamedTuple):
    """A note, or the notes of some bars and a place, that are or are not the melody.

    ``bars`` are pairs of first and last number, and without any it is the whole piece. A ``turn``
    of 0 is every time that the notes come round. ``origin`` names the row, for messages.
    """

    origin: str
    is_melody: bool
    id: str = ""
    bars: tuple[tuple[int, int], ...] = ()
    place: Place = Place()
    turn: int = 0


def corrected(score: Score, found: np.ndarray, corrections: Sequence[Correction]) -> np.ndarray:
    """Change each note's confidence, which is NaN outside the melody. An added note has 1.

    Passages come first, in their order, and then single notes.

    Raises
    ------
    MusicRulesError
        If a correction names nothing in the score, or two add different notes at one onset.
    """
    confidence, onsets = found.copy(), score.notes["onset_tick"]
    scores = _Lookup(score), _Lookup(as_played(score.written or score, repeats=False))
    added: dict[int, tuple[int, str]] = {}
    for correction in sorted(corrections, key=lambda correction: bool(correction.id)):
        try:
            span, rows = _named(correction, *scores)
        except MusicRulesError as error:
            raise MusicRulesError(f"{correction.origin}: {error}") from None
        if not correction.is_melody:
            confidence[rows] = np.nan
            continue
        for row in rows.tolist() if correction.id else ():
            other, origin = added.setdefault(onsets[row], (row, correction.origin))
            if other != row:
                cause = f"the melody has one note at a time, and {origin} adds another there"
                raise MusicRulesError(f"{correction.origin}: {cause}")
        confidence[span] = np.nan
        confidence[rows] = 1.0
    if np.isnan(confidence).all():
        raise MusicRulesError(f"{score.name}: the corrections leave no melody")
    return confidence


class _Lookup:
    """A score's notes by id and by bar number."""

    def __init__(self, score: Score) -> None:
        self.score, self.onsets = score, score.notes["onset_tick"]
        self.rows_of: dict[str, list[int]] = {}
        for row, name in enumerate(score.notes["id"].tolist()):
            self.rows_of.setdefault(name, []).append(row)
        # A bar without a number, such as the second half of a divided one, goes with the last.
        numbers = [0]
        for text in score.bars["number"].tolist():
            number = bar_number(text)
            numbers.append(numbers[-1] if number is None else number)
        self.numbers = np.array(numbers[1:])

    def note(self, correction: Correction) -> tuple[np.ndarray, np.ndarray]:
        name, turn = correction.id, correction.turn
        if name not in self.rows_of and (suffixed := _PASS_SUFFIX.fullmatch(name)):
            name, turn = suffixed[1], int(suffixed[2])
        if name not in self.rows_of:
            raise MusicRulesError(f"no note {correction.id!r} is struck in the score")
        rows = self._in_turn(np.array(self.rows_of[name]), turn)
        if correction.is_melody and not self.score.notes["duration_tick"][rows].all():
            raise MusicRulesError(f"{name} is a grace note, which cannot be melody")
        return np.flatnonzero(np.isin(self.onsets, self.onsets[rows])), rows

    def passage(self, correction: Correction) -> tuple[np.ndarray, np.ndarray]:
        in_bars = np.full(len(self.numbers), not correction.bars)
        for first, last in correction.bars:
            inside = (self.numbers >= first) & (self.numbers <= last)
            if not inside.any():
                known = f"{self.numbers.min()} to {self.numbers.max()}"
                raise MusicRulesError(f"the score has no bar {first}; it has {known}")
            in_bars |= inside
        span = np.flatnonzero(in_bars[self.score.notes["bar"]])
        rows = melody_notes(self.score, correction.place, among=span)
        if correction.is_melody:
            rows = rows[highest_line(self.score.notes[rows])]
        return self._in_turn(span, correction.turn), self._in_turn(rows, correction.turn)

    def _in_turn(self, rows: np.ndarray, turn: int) -> np.ndarray:
        return rows[self.score.notes["pass"][rows] == turn] if turn else rows


def _named(
    correction: Correction, played: _Lookup, whole: _Lookup
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose melody a correction replaces, and those that it names."""
    find = _Lookup.note if correction.id else _Lookup.passage
    try:
        span, rows = find(played, correction)
    except MusicRulesError:
        find(whole, correction)  # it raises, unless this pianist merely left the notes out
        span = rows = np.empty(0, np.int64)
    if not len(rows):
        warn(f"{correction.origin} is not used where its notes are not played")
    return span, rows
