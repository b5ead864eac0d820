"""An index of runs of intervals, which names the few pairs of tunes that may be close variants.

It costs far less than the search for each tune's nearest, and needs no Numba.
"""

from collections.abc import Sequence

import numpy as np

from musicrules.folk.similarity.fingerprint import BLOCK_TUNES, Fingerprint, joined_notes

_RUN, _WIDEST = 6, 15  # intervals in a run, and semitones: at five bits each, a run fits an int32
_RUN_DIGITS = (2 * _WIDEST + 2) ** np.arange(_RUN)
# Each of a tune's rarest runs votes for a few other tunes that hold it, and a pair with enough
# votes is aligned. More runs and neighbours miss fewer pairs, and take longer.
_RARE_RUNS, _NEIGHBOURS, _LEAST_VOTES = 16, 6, 2
_HOLDERS = 2**32  # packs a run and the tune that holds it, or two tunes, into one number


def likely_pairs(prints: Sequence[Fingerprint]) -> list[np.ndarray]:
    """Give the earlier and the later of tunes that share rare runs, as the rows of some tables."""
    starts = range(0, len(prints), BLOCK_TUNES)
    index, filled = np.empty(sum(len(own.notes) for own in prints), np.int64), 0
    for first in starts:
        block = _entries(prints, first)
        index[filled : filled + len(block)] = block
        filled += len(block)
    index[:filled].sort()
    found = []
    for first in reversed(starts):  # only the last block is still at hand, to save memory
        block = block if first == starts[-1] else _entries(prints, first)
        pairs, votes = np.unique(_votes(block, index[:filled]), return_counts=True)
        if (likely := pairs[votes >= _LEAST_VOTES]).size:
            found.append(np.array(np.divmod(likely, _HOLDERS), np.int32))
    return found


def _entries(prints: Sequence[Fingerprint], first: int) -> np.ndarray:
    """Give each distinct run of each tune of a block, with its holder, as one number; in order."""
    notes, sizes = joined_notes(prints[first : first + BLOCK_TUNES])
    holders, pitches = first + np.arange(len(sizes)).repeat(sizes), notes["pitch"].astype(np.int64)
    if len(pitches) <= _RUN:
        return holders[:0]
    runs = np.convolve(np.diff(pitches).clip(-_WIDEST, _WIDEST) + _WIDEST, _RUN_DIGITS, "valid")
    entries = np.sort((runs * _HOLDERS + holders[_RUN:])[holders[_RUN:] == holders[:-_RUN]])
    return entries[np.diff(entries, prepend=-1) > 0]  # np.unique hashes, which takes much longer


def _votes(block: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Give a pair of tunes, as one number, each time that they are neighbours in the index."""
    holders = block % _HOLDERS
    places, starts = index.searchsorted(block), index.searchsorted(block - holders)
    sizes = index.searchsorted(block - holders + _HOLDERS) - starts
    rows = np.flatnonzero(sizes > 1)
    rows = rows[np.argsort(holders[rows] * _HOLDERS + sizes[rows], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(holders[rows], holders[rows])
    # A tune with many variants shares most of its runs with them all, so commoner runs count too.
    rows = rows[(rank < _RARE_RUNS) | (rank % _RARE_RUNS == 0)]
    start, size, own = starts[rows], sizes[rows], holders[rows]
    back = np.arange(1, _NEIGHBOURS + 1)[:, None]
    others = index[start + (places[rows] - start - back) % size] % _HOLDERS
    return (np.minimum(own, others) * _HOLDERS + np.maximum(own, others))[back < size]
