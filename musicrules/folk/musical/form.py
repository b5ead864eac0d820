"""A tune's form, such as AABB: of its strains if it repeats them, else of its phrases."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.phrases import Phrases

MOST_PARTS = 8
LONG_FORM = "more than eight parts"
_SAMPLES = 12  # moments in a cell at which pitches are compared
_LEAST_CELLS, _MOST_CELLS = 4, 64  # of a strain
_MOST_PHRASES = 6  # more are lettered in twos, fours and so on
_SAME_STRAIN, _SAME_PART = 0.8, 0.7  # shares of the time at the same pitch
_STRAIN_MOMENTS = _SAMPLES * np.arange(_MOST_CELLS + 1)  # by its cells
_LEAST_MATCHED = np.ceil((_SAME_STRAIN * _STRAIN_MOMENTS).round(6)).astype(np.int16)
_SILENCE = np.iinfo(np.int8).min


def forms(outline: Outline, phrases: Phrases) -> np.ndarray:
    notes, named = outline.notes, []
    moment = outline.cell_tick / _SAMPLES
    since = outline.onset_tick - outline.onset_tick[notes.first][notes.owner]
    start = np.rint(since / moment[notes.owner]).astype(np.int64)
    held = np.diff(start, append=0)
    held[notes.last] = np.rint(outline.span_tick[notes.last] / moment).clip(1, 4 * _SAMPLES)
    heard = np.repeat(outline.height.clip(-127, 127).astype(np.int8), held)
    lines = pairwise([0, *np.cumsum(held)[notes.last].tolist()])
    phrase_starts = start[phrases.first].tolist()
    own_phrases = pairwise([0, *(phrases.spans.last + 1).tolist()])
    for moments, own in zip(lines, own_phrases, strict=True):
        line, starts = heard[slice(*moments)], phrase_starts[slice(*own)]
        if len(line) > 2 * MOST_PARTS * _MOST_CELLS * _SAMPLES:
            named.append(LONG_FORM)
            continue
        edges = _strains(line) if len(starts) > _MOST_PHRASES else []
        if not edges:
            together = 1 << ((len(starts) - 1) // _MOST_PHRASES).bit_length()
            edges = starts[::together]
        named.append(_letters(line, edges) if len(edges) <= MOST_PARTS else LONG_FORM)
    return np.array(named, object)


def _strains(line: np.ndarray) -> list[int]:
    """Give the starts of the strains, if those played twice running fill half of the tune."""
    cells = -(-len(line) // _SAMPLES)
    lags = np.arange(_LEAST_CELLS, min((cells + 1) // 2, _MOST_CELLS) + 1, dtype=np.int16)[:, None]
    matched = _matched(line, cells, lags)
    longest = ((matched >= _LEAST_MATCHED[lags]) * lags).max(axis=0, initial=0).tolist()
    edges: list[int] = []
    at = covered = end = 0
    while at < cells:
        lag = longest[at]
        # A repeat already matches well enough a little before it starts.
        if not lag or (at > end and _matches_better(matched[lag - _LEAST_CELLS], at)):
            at += 1
            continue
        edges += [end] * (at - end >= _LEAST_CELLS) + [at, at + lag]
        at = end = at + 2 * lag
        covered += 2 * lag
    edges += [end] * (cells - end >= _LEAST_CELLS)
    return [edge * _SAMPLES for edge in edges] if 2 * covered >= cells else []


def _matched(line: np.ndarray, cells: int, lags: np.ndarray) -> np.ndarray:
    """Count, for each lag and cell, the moments of so many cells that recur straight after them."""
    heard = np.full((cells + _MOST_CELLS) * _SAMPLES, _SILENCE, np.int8)
    heard[: len(line)] = line
    # Four samples fill a word, so a cell's matches are the set bits of three words.
    width, first = cells * _SAMPLES, _LEAST_CELLS * _SAMPLES
    later = np.ndarray((len(lags), width), np.int8, heard, first, (_SAMPLES, 1))
    same = np.bitwise_count((later == heard[:width]).view(np.uint32))
    so_far = np.zeros((len(lags), cells + 1), np.int16)
    (same[:, ::3] + same[:, 1::3] + same[:, 2::3]).cumsum(1, np.int16, so_far[:, 1:])
    return so_far.take(_window_ends(cells, len(lags))) - so_far[:, :cells]


@lru_cache(maxsize=256)
def _window_ends(cells: int, lags: int) -> np.ndarray:
    rows = np.arange(lags)[:, None]
    return (cells + 1) * rows + np.minimum(_LEAST_CELLS + rows + np.arange(cells), cells)


def _matches_better(matched: np.ndarray, at: int) -> bool:
    return bool(at + 1 < len(matched) and matched[at + 1] > matched[at])


def _letters(line: np.ndarray, edges: list[int]) -> str:
    kinds: list[np.ndarray] = []
    letters = ""
    for start, stop in pairwise([*edges, len(line)]):
        part = line[start:stop]
        kind = next((at for at, known in enumerate(kinds) if _alike(part, known)), len(kinds))
        kinds += [part] * (kind == len(kinds))
        letters += chr(ord("A") + kind)
    return letters


def _alike(one: np.ndarray, other: np.ndarray) -> bool:
    """Compare two parts from their starts or, as one may lack an upbeat, from their ends."""
    shared, needed = min(len(one), len(other)), _SAME_PART * max(len(one), len(other))
    return shared >= needed and bool(
        np.count_nonzero(one[:shared] == other[:shared]) >= needed
        or np.count_nonzero(one[-shared:] == other[-shared:]) >= needed
    )
