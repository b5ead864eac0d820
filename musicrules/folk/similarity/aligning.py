"""The similarity of two melodies: the score of their best alignment, as a share of a perfect one.

This is Gotoh's alignment with affine gaps, after the transposition under which the two tunes'
pitches overlap most. Many pairs are aligned side by side in 16-bit lanes, which the compiler
turns into vector instructions.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from musicrules.folk.similarity.lines import (
    ACCENT,
    FOUND_PLACE,
    LENGTH,
    MATCH,
    PITCH,
    PROFILE_KEYS,
    SEMITONE,
    STATED_PLACE,
    Lines,
)
from musicrules.kernels import kernel

_GAP_OPENING, _GAP_NOTE, _END_NOTE = 26, 19, 4
_WIDEST_SHIFT = 6  # semitones, once the mean pitches agree
_LANES, _TASK_PAIRS = 128, 2**14
_PLACE = 3
_short = np.int16  # Numba widens every sum, and vectors are narrow only if it is cut back


def similarities(
    lines: Lines, first: np.ndarray, second: np.ndarray, threads: int = 1
) -> np.ndarray:
    """Give each pair's similarity, from 0 to 1, whichever of the two comes first."""
    size, shape = lines.size, lines.shape
    rank = size * 2**52 + shape % 2**52
    swap = rank[first] > rank[second]
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    # The pairs that run side by side take as long as their longest.
    order = np.argsort((size[first] // 8 * 512 + size[second]).astype(np.uint16), kind="stable")
    scores = np.empty(len(order))

    def align(start: int) -> None:
        some = order[start : start + _TASK_PAIRS]
        scores[some] = _align_all(*lines[:5], first[some], second[some])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(align, range(0, len(order), _TASK_PAIRS)))
    notes = size[first] + size[second]
    shares = (scores + _END_NOTE * notes) / ((MATCH / 2 + _END_NOTE) * notes)
    return np.where(shape[first] == shape[second], 1, shares.round(4))


def most_similarity(size: np.ndarray, other_size: np.ndarray) -> np.ndarray:
    """Give the similarity of lines of these sizes if all of the shorter one matches."""
    return (2 * np.minimum(size, other_size) / (size + other_size)).round(4)


@kernel(nogil=True)
def _align_all(
    traits: np.ndarray,
    start: np.ndarray,
    size: np.ndarray,
    phrased: np.ndarray,
    profile: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    scores = np.empty(len(first), np.int64)
    for block in range(0, len(first), _LANES):
        lanes, rows, columns = min(_LANES, len(first) - block), 0, 0
        for pair in range(block, block + lanes):
            rows, columns = max(rows, size[first[pair]]), max(columns, size[second[pair]])
        notes = np.zeros((2, max(rows, columns), 4, _LANES), np.int16)
        sizes = np.zeros((2, _LANES), np.int16)
        for lane in range(lanes):
            one, other = first[block + lane], second[block + lane]
            place = STATED_PLACE if phrased[one] and phrased[other] else FOUND_PLACE
            shift = SEMITONE * _transposition(profile[one], profile[other])
            for side in range(2):
                tune = other if side else one
                own, sizes[side, lane] = traits[start[tune] :], size[tune]
                for note in range(size[tune]):
                    notes[side, note, PITCH, lane] = own[note, PITCH] + side * shift
                    notes[side, note, ACCENT, lane] = own[note, ACCENT]
                    notes[side, note, LENGTH, lane] = own[note, LENGTH]
                    notes[side, note, _PLACE, lane] = own[note, place]
        best = _align_lanes(notes[0, :rows], notes[1, :columns], sizes)
        for lane in range(lanes):
            scores[block + lane] = best[lane]
    return scores


@kernel(nogil=True, fastmath=True)
def _transposition(one: np.ndarray, other: np.ndarray) -> int:
    best, most = 0, np.float32(-1)
    for shift in range(-_WIDEST_SHIFT, _WIDEST_SHIFT + 1):
        overlap, moved = np.float32(0), one[8 + shift :]
        for key in range(PROFILE_KEYS - 16):
            overlap += moved[key] * other[8 + key]
        if overlap > most:
            best, most = shift, overlap
    return best


@kernel(nogil=True)
def _align_lanes(down: np.ndarray, across: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Give each lane's best score. Notes left over at either end cost less than a gap."""
    columns = len(across)
    # For each column: the best score so far, and the best that ends in a gap downwards.
    table = np.empty((columns + 1, 2, _LANES), np.int16)
    carried = np.empty((3, _LANES), np.int16)  # the diagonal, the left, and a gap across
    best = np.full(_LANES, -(2**20), np.int64)
    for column in range(columns + 1):
        table[column, 0], table[column, 1] = -_END_NOTE * column, -(2**14)
    for row in range(len(down)):
        own = down[row]
        edge = -_END_NOTE * (row + 1)
        carried[0], carried[1], carried[2], table[0, 0] = edge + _END_NOTE, edge, -(2**14), edge
        for column in range(columns):
            other, cell = across[column], table[column + 1]
            for lane in range(_LANES):
                cost = min(_apart(own[PITCH, lane], other[PITCH, lane]), _short(SEMITONE))
                cost = _short(cost + _apart(own[ACCENT, lane], other[ACCENT, lane]))
                cost = _short(cost + _apart(own[LENGTH, lane], other[LENGTH, lane]))
                cost = _short(cost + _apart(own[_PLACE, lane], other[_PLACE, lane]))
                paired = _short(carried[0, lane] + MATCH - min(cost, _short(2 * MATCH)))
                above, left = cell[0, lane], carried[1, lane]
                gap = _short(max(cell[1, lane], _short(above - _GAP_OPENING)) - _GAP_NOTE)
                skip = _short(max(carried[2, lane], _short(left - _GAP_OPENING)) - _GAP_NOTE)
                cell[0, lane] = carried[1, lane] = max(paired, max(gap, skip))
                cell[1, lane], carried[0, lane], carried[2, lane] = gap, above, skip
        for lane in range(_LANES):
            rest, last = sizes[0, lane] - row - 1, sizes[1, lane]
            if rest >= 0:
                for column in range(last if rest else 0, last + 1):
                    ending = table[column, 0, lane] - _END_NOTE * (rest + last - column)
                    best[lane] = max(best[lane], ending)
    return best


@kernel(inline="always")
def _apart(one: np.int16, other: np.int16) -> np.int16:
    return max(_short(one - other), _short(other - one))
