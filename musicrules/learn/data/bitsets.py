"""Sets of rows as bitsets of 64-bit words. A stack of bitsets has the words on its last axis."""

from typing import Any

import numpy as np

_CACHED_BYTES = 2**19
_PLACES = np.arange(8, dtype=np.uint64)[:, None]


def pack(masks: np.ndarray) -> np.ndarray:
    """Turn Boolean masks into bitsets, along the last axis."""
    packed = np.packbits(masks, axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(bits: np.ndarray, size: int) -> np.ndarray:
    """Turn bitsets over ``size`` rows into Boolean masks."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(bool)


def transposed(bits: np.ndarray, size: int) -> np.ndarray:
    """Give ``pack(unpack(bits, size).T)``, several times as fast and in little memory."""
    turned = np.zeros((size, -(-len(bits) // 64)), np.uint64)
    width = 64 * bits.shape[1]
    step = 8 * (1 + _CACHED_BYTES // (8 * width + 1))
    for start in range(0, len(bits), step):
        some = bits[start : start + step]
        if len(some) % 8:
            some = np.vstack([some, np.zeros((-len(some) % 8, bits.shape[1]), np.uint64)])
        # A word holds the marks of eight rows, so one shift moves eight of them into place.
        marks = unpack(some, width).view(np.uint64).reshape(len(some) // 8, 8, width // 8)
        marks <<= _PLACES
        octets = np.bitwise_or.reduce(marks, axis=1).view(np.uint8)[:, :size]
        turned.view(np.uint8)[:, start // 8 : start // 8 + len(octets)] = octets.T
    return turned


def count(bits: np.ndarray) -> Any:
    """Count the rows in a bitset, or in each of a stack."""
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
