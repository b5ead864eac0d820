"""Each tune's nearest, without aligning every pair.

All tunes are aligned with a few landmarks. Tunes that are alike resemble the same landmarks, so
those scores are a sketch, which picks the candidates. The neighbours of the best candidates are
then tried too (Dong, Charikar and Li 2011, "Efficient k-nearest neighbor graph construction").
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.folk.similarity.aligning import similarities
from musicrules.folk.similarity.lines import Lines
from musicrules.kernels import kernel
from musicrules.progress import progress

_ALL_PAIRS_UP_TO = 1000  # tunes, below which the index saves nothing
_LANDMARKS, _SKETCH_SIZE = 256, 128
_CELL_TUNES, _POOL_TUNES = 250, 12_000  # a cell's sketches are compared with those of its pool
_CANDIDATES, _CANDIDATES_A_RANK = 350, 10
_FRIENDS = 40
_BLOCK_PAIRS = 2**20  # at a time, to bound the memory


class Nearest(NamedTuple):
    """A row a tune, with the nearest first. Of two that are equally near, the earlier leads."""

    tunes: np.ndarray
    similarity: np.ndarray


def nearest_to(
    lines: Lines, asked: np.ndarray, among: np.ndarray, top: int, threads: int = 1
) -> Nearest:
    """Align each tune that is asked for with all the others."""
    found = []
    for block in _blocks(asked, len(among)):
        scores = _table(lines, block, among, threads)
        scores[block[:, None] == among] = -1
        order = np.argsort(-scores, axis=1, kind="stable")[:, :top]
        found.append((among[order], np.take_along_axis(scores, order, 1)))
    return Nearest(*map(np.concatenate, zip(*found, strict=True)))


def nearest(lines: Lines, top: int, threads: int = 1) -> Nearest:
    """Find the ``top`` nearest of every tune; there must be more tunes than that."""
    tunes = np.arange(len(lines.size))
    wanted = max(_CANDIDATES, _CANDIDATES_A_RANK * top)
    if len(tunes) <= max(_ALL_PAIRS_UP_TO, 2 * wanted):
        return nearest_to(lines, tunes, tunes, top, threads)
    shape = len(tunes), max(top, _FRIENDS)
    best = Nearest(np.full(shape, -1), np.full(shape, -1.0))
    tried = np.full((len(tunes), wanted), -1, np.int32)

    def offer(block: np.ndarray, others: np.ndarray, *, remember: bool) -> None:
        first, second = _untried(tried, block, np.sort(others, axis=1), remember)
        _keep_best(*best, first, second, similarities(lines, first, second, threads))
        advance(len(block))

    with progress(2 * len(tunes), "Aligning") as advance:
        for block, others in _candidates(_sketches(lines, threads), wanted):
            offer(block, others, remember=True)
        friends = best.tunes[:, :_FRIENDS].copy()
        for block in _blocks(tunes, _FRIENDS**2):
            offer(block, friends[friends[block]].reshape(len(block), -1), remember=False)
    return Nearest(best.tunes[:, :top], best.similarity[:, :top])


def _blocks(tunes: np.ndarray, pairs_each: int) -> list[np.ndarray]:
    step = max(_BLOCK_PAIRS // pairs_each, 1)
    return [tunes[start : start + step] for start in range(0, len(tunes), step)]


def _table(lines: Lines, rows: np.ndarray, columns: np.ndarray, threads: int) -> np.ndarray:
    first, second = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
    return similarities(lines, first, second, threads).reshape(len(rows), -1)


def _sketches(lines: Lines, threads: int) -> np.ndarray:
    """Give vectors whose products approach the similarities (Nyström's method)."""
    tunes = np.arange(len(lines.size))
    landmarks = np.random.default_rng(0).choice(tunes, _LANDMARKS, replace=False)
    blocks = _blocks(tunes, _LANDMARKS)
    scores = np.concatenate([_table(lines, b, landmarks, threads).astype("f4") for b in blocks])
    scores[landmarks, np.arange(_LANDMARKS)] = np.sort(scores[landmarks], axis=1)[:, -2]
    variances, axes = np.linalg.eigh(np.cov(scores.T))
    kept = slice(-_SKETCH_SIZE, None)
    return scores @ (axes[:, kept] / variances[kept].clip(1e-9) ** 0.25).astype("f4")


def _candidates(sketches: np.ndarray, wanted: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give some tunes at a time, each with those whose sketches are most like its own."""
    tunes = np.arange(len(sketches))
    sketches = sketches - sketches.mean(axis=0)
    sketches /= np.linalg.norm(sketches, axis=1, keepdims=True).clip(1e-9)
    centres = sketches[np.random.default_rng(0).permutation(tunes)[::_CELL_TUNES]]
    blocks = _blocks(tunes, len(centres))
    cell = np.concatenate([(sketches[block] @ centres.T).argmax(axis=1) for block in blocks])
    members = np.split(np.argsort(cell, kind="stable"), np.bincount(cell).cumsum()[:-1])
    members = [own for own in members if len(own)]
    centres = np.array([sketches[own].mean(axis=0) for own in members])
    for own, centre in zip(members, centres, strict=True):
        pool = np.concatenate([members[near] for near in np.argsort(-(centres @ centre))])
        pool = pool[: max(_POOL_TUNES, 2 * wanted)]
        pooled = sketches[pool].T
        for block in _blocks(own, len(pool) // 4):
            yield block, pool[np.argpartition(sketches[block] @ pooled, -wanted)[:, -wanted:]]


@kernel()
def _untried(
    tried: np.ndarray, block: np.ndarray, others: np.ndarray, remember: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Pair each tune once with its ``others``, unless either has ``tried`` the other.

    The rows of both tables rise. To ``remember`` is to enter ``others`` as tried.
    """
    first, second, count = np.empty(others.size, np.int64), np.empty(others.size, np.int64), 0
    for row, one in enumerate(block):
        last = -1
        for other in others[row]:
            is_new = other not in (last, one) and not _holds(tried[one], other)
            if is_new and not _holds(tried[other], one):
                first[count], second[count], count = one, other, count + 1
            last = other
        for place in range(tried.shape[1] if remember else 0):
            tried[one, place] = others[row, place]
    return first[:count], second[:count]


@kernel(inline="always")
def _holds(rising: np.ndarray, value: int) -> bool:
    low, size = 0, len(rising)
    while size > 1:
        low += size // 2 if rising[low + size // 2] <= value else 0
        size -= size // 2
    return rising[low] == value


@kernel()
def _keep_best(
    tunes: np.ndarray, best: np.ndarray, first: np.ndarray, second: np.ndarray, scores: np.ndarray
) -> None:
    """Sort each pair into the lists of both its tunes."""
    for pair in range(2 * len(scores)):
        one, other, score = first[pair // 2], second[pair // 2], scores[pair // 2]
        if pair % 2:
            one, other = other, one
        place = best.shape[1]
        while place and (score, -other) > (best[one, place - 1], -tunes[one, place - 1]):
            place -= 1
        listed = place > 0 and tunes[one, place - 1] == other
        if one != other and place < best.shape[1] and not listed:
            for later in range(best.shape[1] - 1, place, -1):
                tunes[one, later], best[one, later] = tunes[one, later - 1], best[one, later - 1]
            tunes[one, place], best[one, place] = other, score
