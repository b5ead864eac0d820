"""Sets of rows as bitsets of 64-bit words. A stack of bitsets has the words on its last axis."""

from typing import Any

import numpy as np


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


def count(bits: np.ndarray) -> Any:
    """Count the rows in a bitset, or in each of a stack."""
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
