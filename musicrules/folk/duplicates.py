"""Find tunes that are the same, or nearly, in any key.

Tunes are *exact* duplicates if all their intervals and note lengths agree. They are *near* ones if
they share at least half of the shorter one's distinct runs of six intervals. Each tune is compared
only with a few others, those that share its rarest runs, so the cost is not quadratic.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.model.tune import Tune

NEAR_SIMILARITY = 0.5

_RUN_DIGITS = 32 ** np.arange(6)  # five bits an interval
_LEAST_SHARED_RUNS = 10  # fewer are shared by chance, such as by scales
_RARE_RUNS, _NEIGHBOURS, _LEAST_VOTES = 16, 6, 2


class Fingerprint(NamedTuple):
    digest: bytes
    runs: np.ndarray
    first_pitch: int


class Duplicate(NamedTuple):
    """A tune's position, that of the earlier tune which it is most like, and their shared runs."""

    position: int
    original: int
    similarity: float
    exact: bool


def fingerprint(tune: Tune) -> Fingerprint:
    """Reduce a quantised tune to what is needed to compare it."""
    pitches = tune.notes["pitch"].astype(np.int64)
    shape = np.array([pitches - pitches[0], tune.notes["onset_tick"], tune.notes["duration_tick"]])
    digits = np.diff(pitches).clip(-15, 15) + 15
    runs = np.convolve(digits, _RUN_DIGITS, "valid") if len(digits) >= 6 else digits[:0]
    digest = hashlib.blake2b(shape.tobytes(), digest_size=16).digest()
    return Fingerprint(digest, np.unique(runs).astype(np.int32), int(pitches[0]))


def find_duplicates(
    prints: Sequence[Fingerprint], similarity: float = NEAR_SIMILARITY
) -> list[Duplicate]:
    """List, in order, each tune that repeats an earlier one."""
    firsts: dict[bytes, int] = {}
    found: dict[int, Duplicate] = {}
    for position, own in enumerate(prints):
        if (original := firsts.setdefault(own.digest, position)) != position:
            found[position] = Duplicate(position, original, 1.0, exact=True)
    distinct = list(firsts.values())
    runs = [prints[position].runs for position in distinct]
    for earlier, later in _candidates(runs):
        shared = len(np.intersect1d(runs[earlier], runs[later], assume_unique=True))
        share = shared / min(len(runs[earlier]), len(runs[later]))
        best = found.get(distinct[later])
        is_near = shared >= _LEAST_SHARED_RUNS and share >= similarity
        if is_near and (best is None or share > best.similarity):
            found[distinct[later]] = Duplicate(distinct[later], distinct[earlier], share, False)
    return sorted(found.values())


def _candidates(runs: list[np.ndarray]) -> Iterator[tuple[int, int]]:
    """Pair each tune with those that hold several of its rarest runs."""
    count = len(runs)
    if count < 2:
        return
    every = np.concatenate(runs)
    order = np.argsort(every, kind="stable")
    holders = np.repeat(np.arange(count, dtype=np.int32), [len(own) for own in runs])[order]
    starts = np.flatnonzero(np.diff(every[order], prepend=-1))
    sizes = np.diff(starts, append=len(every))
    run = np.repeat(np.arange(len(starts), dtype=np.int32), sizes)
    places = np.flatnonzero((sizes > 1)[run])
    places = places[np.lexsort((sizes[run[places]], holders[places]))]
    rank = np.arange(len(places)) - np.searchsorted(holders[places], holders[places])
    # A tune with many variants shares most of its runs with them all, so commoner runs count too.
    places = places[(rank < _RARE_RUNS) | (rank % _RARE_RUNS == 0)]
    start, size, own = starts[run[places]], sizes[run[places]], holders[places].astype(np.int64)
    votes = []
    for back in range(1, _NEIGHBOURS + 1):
        other = holders[start + (places - start - back) % size]
        votes.append((np.minimum(own, other) * count + np.maximum(own, other))[back < size])
    pairs, tallies = np.unique(np.concatenate(votes), return_counts=True)
    for pair in pairs[tallies > _LEAST_VOTES].tolist():
        yield divmod(pair, count)
