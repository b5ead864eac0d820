"""The phrases of tunes: those that the file states, or else found from the notes."""

import numpy as np

from musicrules.folk.features.definition import shared
from musicrules.folk.musical.outline import Outline

WEIGHTS = {
    # Of the note that would end the phrase, and what follows it.
    "length": 1.8,
    "longer than the next": 0.7,
    "rest": 0.8,
    "leap": 1.5,
    "opening comes back": 0.4,
    "whole cells into the tune": 0.4,
    "end of the tune": 4.8,
    "few notes left": -2.2,
    # Of the phrase.
    "whole cells": -0.3,
    "two, four or eight cells": 1.7,
    "as long as the last": 1.3,
    "unusual size": -5.7,
    "size": -0.9,
}
"""Log odds for where a phrase ends. ``benchmarks/musical_quality.py --fit`` fits them anew."""

SIZES = np.arange(3, 33)
"""The numbers of notes that a found phrase can have."""
_USUAL_SIZE = 9
_OFF_THE_SQUARE = -24.0  # not fitted: enough to outweigh the liking for short phrases
_LEAST_NOTES = 3  # fewer notes outside the stated phrases belong to the phrase before them


class Phrases:
    """The phrases of an outline's tunes, end to end.

    They are the stated ones if those hold half of a tune's notes or more, and ``stated`` is true.

    Attributes
    ----------
    starts
        For each note, whether a phrase starts with it.
    first, last
        For each phrase, the indices of its first and last note.
    spans
        Which tune each phrase belongs to.
    """

    def __init__(self, outline: Outline, *, stated: bool = True) -> None:
        notes = outline.notes
        is_stated = (notes.mean(outline.stated_phrase > 0) >= 0.5) & stated
        self.starts = (notes.position == 0) | (_stated_starts(outline) & is_stated[notes.owner])
        self.starts[_found_starts(outline, np.flatnonzero(~is_stated))] = True
        self.first = np.flatnonzero(self.starts)
        self.last = np.append(self.first[1:], len(self.starts)) - 1
        self.spans = notes.select(self.first)


phrases_of = shared(Phrases)
"""An outline's phrases, found once for its features and its lines of words."""


def _stated_starts(outline: Outline) -> np.ndarray:
    number = outline.stated_phrase
    starts = (np.diff(number, prepend=-1) != 0) | (outline.notes.position == 0)
    runs = np.flatnonzero(starts)
    sizes = np.diff(runs, append=len(starts))
    starts[runs[(number[runs] == 0) & (sizes < _LEAST_NOTES)]] = False
    return starts


def _found_starts(outline: Outline, tunes: np.ndarray) -> np.ndarray:
    """End one phrase after another at its likeliest place, in all tunes at once."""
    if not len(tunes):
        return tunes
    endings, found = Endings(outline), []
    first, before = outline.notes.first[tunes], np.zeros(len(tunes))
    note_odds = sum(WEIGHTS[name] * cue for name, cue in endings.note_cues.items())
    note_odds = note_odds + _OFF_THE_SQUARE * _off_the_square(outline)
    while len(first):
        last, length, cues = endings.after(first, before)
        odds = np.take(note_odds, last) + sum(WEIGHTS[name] * cue for name, cue in cues.items())
        chosen = np.arange(len(first)), odds.argmax(axis=1)
        goes_on = outline.notes.following[last[chosen]] > 0
        first, before = last[chosen][goes_on] + 1, length[chosen][goes_on]
        found.append(first)
    return np.concatenate(found)


def _off_the_square(outline: Outline) -> np.ndarray:
    """Say how far each note ends from the end of a regular phrase, as a share of one.

    A tune is square if it is an even number of regular phrases, and eight or more, as dance tunes
    are. Running notes seldom show where those end. In any other tune the share is 0.
    """
    notes = outline.notes
    regular = outline.holding(outline.cell_tick, _USUAL_SIZE)[notes.owner]
    start = outline.onset_tick[notes.first][notes.owner]
    end = (outline.onset_tick + outline.span_tick - start) / regular
    pairs = np.rint(end[notes.last] / 2)
    is_square = (pairs >= 4) & (np.abs(end[notes.last] - 2 * pairs) <= 1 / 4)
    return np.abs(end - np.rint(end)) * (is_square[notes.owner] & (notes.following > 0))


class Endings:
    """What speaks for a phrase's ending on a note. Nothing here depends on the bar lines."""

    def __init__(self, outline: Outline) -> None:
        notes, span, height = outline.notes, outline.span_tick, outline.height
        self._notes, first = notes, notes.first[notes.owner]
        self._cell = outline.cell_tick[notes.owner]
        self._onset = outline.onset_tick - outline.onset_tick[first]
        self._end = self._onset + span
        inside = notes.following > 0
        opens = [np.roll(height, -1 - at) == height[first + at] for at in range(3)]
        inner_cues = {
            "length": np.log2(span / outline.usual_tick[notes.owner]).clip(-1, 3),
            "longer than the next": np.log2(span / np.roll(span, -1)).clip(-2, 2),
            "rest": outline.rests_after,
            "leap": np.abs(np.roll(height, -1) - height).clip(0, 7) / 7,
            "opening comes back": np.all(opens, axis=0) & (notes.following >= 3),
            "whole cells into the tune": self._end % (2 * self._cell) == 0,
            "few notes left": notes.following < 5,
        }
        self.note_cues = {name: cue * inside for name, cue in inner_cues.items()}
        self.note_cues["end of the tune"] = ~inside

    def after(
        self, first: np.ndarray, before: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """List the possible last notes, lengths and cues of phrases, a row for each first note.

        ``before`` is the length of the phrase before each, in ticks.
        """
        first = first[:, None]
        sizes = np.minimum(SIZES, self._notes.following[first] + 1)
        last = first + sizes - 1
        length = self._end[last] - self._onset[first]
        cells, inside = length / self._cell[first], self._notes.following[last] > 0
        size = np.log2(sizes / _USUAL_SIZE)
        cues = {
            "whole cells": inside & (cells == np.rint(cells)),
            "two, four or eight cells": inside & ((cells == 2) | (cells == 4) | (cells == 8)),
            "as long as the last": inside & (length == before[:, None]),
            "unusual size": size**2,
            "size": size,
        }
        return last, length, cues
