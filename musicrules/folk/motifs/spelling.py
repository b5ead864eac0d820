"""Spell melodies as lines of words, so that a table alone is enough to find their motifs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from musicrules.folk.features.spans import Spans
from musicrules.folk.motifs.lines import DEGREES, LINES, interval_word, length_word
from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.phrases import Phrases
from musicrules.tables.motifs import PHRASE_END

_LONGEST_CELL = 32_767  # characters; a spreadsheet would cut a longer line short


def spell(outline: Outline) -> dict[str, list[str]]:
    """Give each tune's lines by their name. Word ``i`` of each starts at note ``i``.

    Examples
    --------
    >>> from musicrules.model.tune import TUNE_NOTE, Tune
    >>> notes = [(0, 720, 65, 80, 0, 0), (720, 240, 64, 80, 0, 0), (960, 960, 62, 80, 0, 0)]
    >>> spell(Outline([Tune("three notes", 480, np.array(notes, TUNE_NOTE))]))
    {'degrees': ['b3 2 1'], 'intervals': ['-1 -2'], 'rhythm': ['3/4 1/4 1']}
    """
    notes = outline.notes
    ends_phrase = np.zeros(len(notes.owner), bool)
    ends_phrase[Phrases(outline).last] = True
    ends_phrase[notes.last] = False
    intervals, start = notes.pairs()
    cents = np.diff(outline.cents)[start]
    semitones = np.sign(cents) * ((np.abs(cents) + 49) // 100)
    beats = outline.span_tick / _beat_tick(outline)[notes.owner]
    return {
        "degrees": _lines(notes, outline.degree, DEGREES.__getitem__, ends_phrase),
        "intervals": _lines(intervals, semitones, interval_word, ends_phrase[start + 1]),
        "rhythm": _lines(notes, beats.round(9), length_word, ends_phrase),
    }


def line_columns(outline: Outline) -> dict[str, list[str | None]]:
    """Give the lines as a features table has them; one too long for a cell is missing."""
    spelt = spell(outline)
    return {
        line.column: [text if len(text) <= _LONGEST_CELL else None for text in spelt[line.name]]
        for line in LINES
    }


def _beat_tick(outline: Outline) -> np.ndarray:
    """Where beats are unequal, as in 2+2+3, count in the short one, which gives plain fractions."""
    of_mean = [min(g) * len(g) / sum(g) if g else 1 for g in outline.barring.groups]
    return outline.beat_tick * of_mean


def _lines(
    items: Spans, values: np.ndarray, word: Callable[[Any], str], marked: np.ndarray
) -> list[str]:
    distinct, codes = np.unique(values, return_inverse=True)
    vocabulary = [word(value) + mark for value in distinct.tolist() for mark in ("", PHRASE_END)]
    words = np.array(vocabulary, object)[2 * codes + marked].tolist()
    spans = zip(items.first.tolist(), items.count.tolist(), strict=True)
    return [" ".join(words[first : first + count]) for first, count in spans]
