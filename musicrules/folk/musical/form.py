"""A tune's form, such as AABB: of its strains if it repeats them, else of its phrases."""

from itertools import pairwise

import numpy as np

from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.phrases import Phrases

MOST_PARTS = 8
LONG_FORM = "more than eight parts"
_SAMPLES = 12  # moments in a cell at which pitches are compared
_ONES = np.ones(_SAMPLES, np.float32)
_LEAST_CELLS, _MOST_CELLS = 4, 64  # of a strain
_MOST_PHRASES = 6  # more are lettered in twos, fours and so on
_SAME_STRAIN, _SAME_PART = 0.8, 0.7  # shares of the time at the same pitch
_STRAIN_MOMENTS = _SAMPLES * np.arange(_MOST_CELLS + 1)  # by its cells
_LEAST_MATCHED = np.ceil((_SAME_STRAIN * _STRAIN_MOMENTS).round(6)).astype(np.int16)
_SILENCE = np.iinfo(np.int16).min


def forms(outline: Outline, phrases: Phrases) -> np.ndarray:
    notes, named = outline.notes, []
    moment = outline.cell_tick / _SAMPLES
    since = outline.onset_tick - outline.onset_tick[notes.first][notes.owner]
    start = np.rint(since / moment[notes.owner]).astype(np.int64)
    held = np.diff(start, append=0)
    held[notes.last] = np.rint(outline.span_tick[notes.last] / moment).clip(1, 4 * _SAMPLES)
    heard = np.repeat(outline.height.astype(np.int16), held)
    lines = np.split(heard, np.cumsum(notes.sum(held)).astype(np.int64)[:-1])
    phrase_starts = np.split(start[phrases.first], phrases.spans.first[1:])
    for line, starts in zip(lines, phrase_starts, strict=True):
        if len(line) > 2 * MOST_PARTS * _MOST_CELLS * _SAMPLES:
            named.append(LONG_FORM)
            continue
        edges = _strains(line) if len(starts) > _MOST_PHRASES else []
        if not edges:
            together = 1 << ((len(starts) - 1) // _MOST_PHRASES).bit_length()
            edges = starts[::together].tolist()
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
    grid = np.full((cells + _MOST_CELLS, _SAMPLES), _SILENCE, np.int16)
    grid.ravel()[: len(line)] = line
    later = lags + np.arange(cells)
    so_far = np.zeros((len(lags), cells + 1), np.int16)
    same = (grid.take(later, axis=0) == grid[:cells]).reshape(-1, _SAMPLES).astype(np.float32)
    (same @ _ONES).astype(np.int16).reshape(-1, cells).cumsum(axis=1, out=so_far[:, 1:])
    rows = (cells + 1) * np.arange(len(lags))[:, None]
    return so_far.take(rows + np.minimum(later, cells)) - so_far[:, :cells]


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
