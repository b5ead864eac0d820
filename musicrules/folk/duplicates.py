"""Find tunes that are the same, or nearly, in any key.

Tunes are *exact* duplicates if all their intervals and note lengths agree. They are *near* ones if
they share at least half of the shorter one's distinct runs of six intervals. Each tune is compared
only with a few others, those that share its rarest runs, so the cost is not quadratic.
"""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.model.tune import Tune
from musicrules.tables.linking import linked_groups

NEAR_SIMILARITY = 0.5

_RUN, _WIDEST = 6, 15  # intervals in a run, and semitones: at five bits each, a run fits an int32
_RUN_DIGITS = (2 * _WIDEST + 2) ** np.arange(_RUN)
_LEAST_SHARED_RUNS = 10  # fewer are shared by chance, such as by scales
# Each of a tune's rarest runs votes for a few other tunes that hold it, and a pair with enough
# votes is compared in full. More runs and neighbours miss fewer pairs, and take longer.
_RARE_RUNS, _NEIGHBOURS, _LEAST_VOTES = 16, 6, 3
_BLOCK_TUNES = 2000  # or pairs of them, at a time, to save memory
_DIGEST_BYTES, _GROUP_NAME_BYTES = 16, 6
_HOLDERS = 2**32  # packs a run and the tune that holds it, or two tunes, into one number


class Fingerprint(NamedTuple):
    digest: bytes  # of all intervals, onsets and lengths
    runs: np.ndarray  # the distinct runs of intervals, each as one number
    first_pitch: int

    def to_text(self) -> str:
        """Spell it for a table's cell."""
        return b64encode(bytes([self.first_pitch]) + self.digest + self.runs.tobytes()).decode()

    @classmethod
    def from_text(cls, text: str) -> "Fingerprint":
        data, runs_start = b64decode(text), 1 + _DIGEST_BYTES
        return cls(data[1:runs_start], np.frombuffer(data[runs_start:], np.int32), data[0])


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
    digits = np.diff(pitches).clip(-_WIDEST, _WIDEST) + _WIDEST
    runs = np.convolve(digits, _RUN_DIGITS, "valid") if len(digits) >= _RUN else digits[:0]
    digest = hashlib.blake2b(shape.tobytes(), digest_size=_DIGEST_BYTES).digest()
    return Fingerprint(digest, np.unique(runs).astype(np.int32), int(pitches[0]))


def find_duplicates(
    prints: Sequence[Fingerprint], similarity: float = NEAR_SIMILARITY
) -> list[Duplicate]:
    """List, in order, each tune that repeats an earlier one."""
    found: dict[int, Duplicate] = {}
    for pair in _alike_pairs(prints, similarity):
        best = found.get(pair.position)
        if best is None or pair.similarity > best.similarity:
            found[pair.position] = pair
    return sorted(found.values())


def variant_groups(prints: Sequence[Fingerprint]) -> list[str]:
    """Give one name to tunes that are duplicates, also through others.

    The name comes from the notes of one of them, so it holds in tables that are joined later.
    """
    ranked = sorted(prints, key=lambda own: own.digest)
    pairs = np.array([pair[:2] for pair in _alike_pairs(ranked, NEAR_SIMILARITY)], int)
    groups = linked_groups(len(ranked), *pairs.reshape(-1, 2).T)
    names = {
        own.digest: f"v{ranked[first].digest[:_GROUP_NAME_BYTES].hex()}"
        for own, first in zip(ranked, groups, strict=True)
    }
    return [names[own.digest] for own in prints]


def _alike_pairs(prints: Sequence[Fingerprint], similarity: float) -> Iterator[Duplicate]:
    firsts: dict[bytes, int] = {}
    for position, own in enumerate(prints):
        if (original := firsts.setdefault(own.digest, position)) != position:
            yield Duplicate(position, original, 1.0, exact=True)
    distinct = list(firsts.values())
    runs = [prints[position].runs for position in distinct]
    for earlier, later, shared in _candidates(runs):
        share = shared / min(len(runs[earlier]), len(runs[later]))
        if share >= similarity:
            yield Duplicate(distinct[later], distinct[earlier], share, exact=False)


def _candidates(runs: list[np.ndarray]) -> Iterator[tuple[int, int, int]]:
    """Give pairs of tunes that share several rare runs, with the count of all that they share."""
    tunes = np.arange(len(runs))
    blocks = [
        _entries(runs[first : first + _BLOCK_TUNES], tunes[first : first + _BLOCK_TUNES])
        for first in range(0, len(runs), _BLOCK_TUNES)
    ]
    if not blocks:
        return
    index = np.concatenate(blocks)
    index.sort()
    for block in blocks:
        pairs, votes = np.unique(_votes(block, index), return_counts=True)
        likely = [divmod(pair, _HOLDERS) for pair in pairs[votes >= _LEAST_VOTES].tolist()]
        for first in range(0, len(likely), _BLOCK_TUNES):
            some = likely[first : first + _BLOCK_TUNES]
            for (earlier, later), shared in zip(some, _shared_runs(runs, some), strict=True):
                if shared >= _LEAST_SHARED_RUNS:
                    yield earlier, later, shared


def _shared_runs(runs: list[np.ndarray], pairs: list[tuple[int, int]]) -> list[int]:
    both = [runs[tune] for pair in pairs for tune in pair]
    entries = _entries(both, np.arange(len(both)) // 2)
    return np.bincount(entries[1:][np.diff(entries) == 0] % _HOLDERS, minlength=len(pairs)).tolist()


def _entries(runs: list[np.ndarray], holders: np.ndarray) -> np.ndarray:
    """Give each run with its holder as one number, in order."""
    holders = np.repeat(holders, [len(own) for own in runs])
    return np.sort(np.concatenate(runs).astype(np.int64) * _HOLDERS + holders)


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
