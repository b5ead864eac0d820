"""Copies, variants and their families: the one notion of them, for every command.

Tunes are *copies* if all their intervals and note lengths agree, and *variants* if their similarity
reaches a threshold. A family is the tunes that are linked as either, also through others.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musicrules.folk.similarity import VARIANT_SIMILARITY
from musicrules.folk.similarity.fingerprint import Fingerprint
from musicrules.folk.similarity.runs import likely_pairs
from musicrules.tables.linking import linked_groups

_GROUP_NAME_BYTES = 6
_LOOSE_NEIGHBOURS = 20
_LEAST_NOTES = 12  # shorter melodies are alike by chance

_Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


class Duplicate(NamedTuple):
    """A tune's position, that of the earlier tune which it is most like, and their similarity."""

    position: int
    original: int
    similarity: float
    exact: bool


def find_duplicates(
    prints: Sequence[Fingerprint], similarity: float = VARIANT_SIMILARITY, threads: int = 1
) -> list[Duplicate]:
    """List, in order, each tune that repeats an earlier one."""
    firsts: dict[bytes, int] = {}
    found = {
        position: Duplicate(position, original, 1.0, exact=True)
        for position, own in enumerate(prints)
        if (original := firsts.setdefault(own.digest, position)) != position
    }
    ranked = _distinct(prints)
    positions = np.array([firsts[own.digest] for own in ranked])
    for first, second, shares in _variant_pairs(ranked, similarity, threads):
        earlier, later = np.sort([positions[first], positions[second]], axis=0).tolist()
        for original, position, share in zip(earlier, later, shares.tolist(), strict=True):
            best = found.get(position)
            if best is None or (share, best.original) > (best.similarity, original):
                found[position] = Duplicate(position, original, share, exact=False)
    return sorted(found.values())


def variant_groups(
    prints: Sequence[Fingerprint], similarity: float = VARIANT_SIMILARITY, threads: int = 1
) -> list[str]:
    """Name each tune's family.

    The name comes from the notes of one of its tunes, so it holds in tables that are joined later.
    """
    ranked = _distinct(prints)
    groups = np.arange(len(ranked))
    for first, second, _ in _variant_pairs(ranked, similarity, threads):
        groups = linked_groups(len(ranked), groups[first], groups[second])[groups]
    names = {
        own.digest: f"v{ranked[first].digest[:_GROUP_NAME_BYTES].hex()}"
        for own, first in zip(ranked, groups, strict=True)
    }
    return [names[own.digest] for own in prints]


def _distinct(prints: Sequence[Fingerprint]) -> list[Fingerprint]:
    """Give one of each set of copies, in an order that the files' names don't change."""
    chosen: dict[bytes, Fingerprint] = {}
    for own in prints:
        copy = chosen.setdefault(own.digest, own)
        if copy is not own and own.notes.tobytes() > copy.notes.tobytes():
            chosen[own.digest] = own
    return [chosen[digest] for digest in sorted(chosen)]


def _variant_pairs(prints: list[Fingerprint], similarity: float, threads: int) -> Iterator[_Pairs]:
    candidates = likely_pairs(prints)
    is_loose = similarity < VARIANT_SIMILARITY and len(prints) > 1
    if not candidates and not is_loose:
        return  # loading Numba takes longer than all the features of a few tunes
    from musicrules.folk.similarity.aligning import most_similarity, similarities
    from musicrules.folk.similarity.lines import lines_of
    from musicrules.folk.similarity.neighbours import nearest

    lines = lines_of(prints)
    if is_loose:  # such variants may share no run
        others = nearest(lines, min(_LOOSE_NEIGHBOURS, len(prints) - 1), threads).tunes
        candidates.append(
            np.array([np.arange(len(prints)).repeat(others.shape[1]), others.ravel()])
        )
    for pairs in candidates:
        sizes = lines.size[pairs]
        needed = np.where(sizes.min(axis=0) < _LEAST_NOTES, 1, similarity)
        hopeful = most_similarity(*sizes) >= needed
        first, second = pairs[:, hopeful].astype(np.int64)
        shares = similarities(lines, first, second, threads)
        alike = shares >= needed[hopeful]
        yield first[alike], second[alike], shares[alike]
