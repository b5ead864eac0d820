"""Spell melodies as lines of words, so that a table alone is enough to find their motifs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from musicrules.folk.features.spans import Spans, ranked
from musicrules.folk.motifs.lines import DEGREES, interval_word, length_word, proportion_word
from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.phrases import phrases_of
from musicrules.tables.motifs import PHRASE_END

_LONGEST_CELL = 32_767  # characters; a spreadsheet would cut a longer line short


class Words(NamedTuple):
    """One line of some tunes, as an array over an outline's notes.

    A word covers ``reach`` notes after its own: an interval reaches the next one.
    """

    values: np.ndarray
    word: Callable[[Any], str]
    reach: int = 0

    def spelt(self, marked: np.ndarray | int = 0) -> np.ndarray:
        """Give each note's word, and after the ``marked`` ones the end of a phrase."""
        distinct, codes = ranked(self.values)
        words = [self.word(value) + end for value in distinct.tolist() for end in ("", PHRASE_END)]
        return np.array(words, object)[2 * codes + marked]


def words_of(outline: Outline) -> dict[str, Words]:
    """Give the lines by their name. As for degrees, a quarter tone does not reach the semitone."""
    cents = np.diff(outline.cents, append=0)
    # Where beats are unequal, as in 2+2+3, counting in the short one gives plain fractions.
    of_mean = [min(g) * len(g) / sum(g) if g else 1 for g in outline.barring.groups]
    beats = outline.span_tick / (outline.beat_tick * of_mean)[outline.notes.owner]
    following = np.where(outline.notes.following, np.roll(outline.span_tick, -1), outline.span_tick)
    return {
        "degrees": Words(outline.degree, DEGREES.__getitem__),
        "intervals": Words(np.sign(cents) * ((np.abs(cents) + 49) // 100), interval_word, 1),
        "proportions": Words(outline.span_tick / following, proportion_word, 1),
        "rhythm": Words(beats.round(9), length_word),
    }


def phrase_ends(outline: Outline) -> np.ndarray:
    """Mark the last note of each phrase."""
    return np.append(phrases_of(outline).starts[1:], True)


def line_columns(outline: Outline) -> dict[str, list[str | None]]:
    """Give the lines as a features table has them; one too long for a cell is missing.

    Examples
    --------
    >>> from musicrules.model.tune import TUNE_NOTE, Tune
    >>> notes = [(0, 720, 65, 80, 0, 0), (720, 240, 64, 80, 0, 0), (960, 960, 62, 80, 0, 0)]
    >>> [*line_columns(Outline([Tune("three notes", 480, np.array(notes, TUNE_NOTE))])).values()]
    [['b3 2 1'], ['-1 -2'], ['3:1 1:4'], ['3/4 1/4 1']]
    """
    marked = phrase_ends(outline) & (outline.notes.following > 0)
    return {
        f"melody_{name}": _joined(
            outline.notes, line.spelt(np.roll(marked, -line.reach)), line.reach
        )
        for name, line in words_of(outline).items()
    }


def _joined(notes: Spans, words: np.ndarray, reach: int) -> list[str | None]:
    listed, spans = words.tolist(), zip(notes.first.tolist(), notes.last.tolist(), strict=True)
    lines = (" ".join(listed[first : last + 1 - reach]) for first, last in spans)
    return [line if len(line) <= _LONGEST_CELL else None for line in lines]
