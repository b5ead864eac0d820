"""What the nodes of a tree cover, kept once for rows that are equal."""

from collections.abc import Sequence

import numpy as np

from musicrules.learn.data.bitsets import count, pack, unpack
from musicrules.learn.data.conditions import Conjunction
from musicrules.learn.data.task import Task


class Coverage:
    """``bits`` has each node's merged rows, of which each stands for some of a task's rows."""

    def __init__(self, task: Task, nodes: Sequence[Conjunction]) -> None:
        data, self._of_row = task.data.merged
        self.bits, self._size = data.stack(nodes), data.size
        self._sides = pack(np.array([task.positive, task.negative]))
        self._digits = [
            _binary_digits(np.bincount(self._of_row[side], minlength=data.size))
            for side in (task.positive, task.negative)
        ]

    def positives(self, bits: np.ndarray) -> np.ndarray:
        """Count the examples behind a bitset of merged rows, or behind each of a stack."""
        return _weigh(bits, self._digits[0])

    def negatives(self, bits: np.ndarray) -> np.ndarray:
        return _weigh(bits, self._digits[1])

    def of_all_rows(self) -> np.ndarray:
        """Give each node's examples and counter-examples, as bitsets of the task's own rows."""
        each = [pack(unpack(node, self._size)[self._of_row]) & self._sides for node in self.bits]
        return np.array(each, np.uint64).reshape(len(each), *self._sides.shape)


def _binary_digits(numbers: np.ndarray) -> list[np.ndarray]:
    """Give a bitset for each digit, so that counting bits sums the numbers."""
    numbers = numbers.astype(np.min_scalar_type(largest := int(numbers.max(initial=1))))
    return [pack(numbers & (1 << at) > 0) for at in range(largest.bit_length())]


def _weigh(bits: np.ndarray, digits: list[np.ndarray]) -> np.ndarray:
    total = np.zeros(bits.shape[:-1], np.int64)
    for at, digit in enumerate(digits):
        words = np.flatnonzero(digit)  # few rows have the high digits
        is_sparse = 4 * len(words) < len(digit)
        total += count(bits[..., words] & digit[words] if is_sparse else bits & digit) << at
    return total
