"""List the motifs that recur in a table's lines. No label is looked at here."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from musicrules.learn.data.task import at_least
from musicrules.tables.motifs import PHRASE_END, PLACES, Line, Motif, as_lines

_FEWEST_ROWS, _SMALLEST_SHARE = 4, 0.01
_MOST_OF_A_SORT = 2000  # of one line, place and length; the commonest are kept


class _Words:
    """All rows' words end to end, as their places in a sorted vocabulary."""

    def __init__(self, column: pd.Series) -> None:
        lines = pc.split_pattern(as_lines(column), " ")
        encoded = lines.flatten().dictionary_encode()
        marked, places = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        bare = np.array([word.removesuffix(PHRASE_END) for word in marked], object)
        self.vocabulary, ranks = np.unique(bare, return_inverse=True)
        self.codes = ranks[places]
        self.rows = pc.list_parent_indices(lines).to_numpy()
        self.first = np.diff(self.rows, prepend=-1) > 0
        self.last = np.diff(self.rows, append=len(column)) > 0
        commas = np.array([word.endswith(PHRASE_END) for word in marked], bool)
        self.ends_phrase = commas[places] | self.last

    def runs(self, longest: int, fewest: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length, give where the runs start that are common enough, and number them."""
        starts, numbers = np.arange(len(self.codes)), self.codes
        for length in range(1, longest + 1):
            common = np.bincount(numbers)[numbers] >= fewest
            starts, numbers = starts[common], numbers[common]
            yield length, starts, numbers
            goes_on = ~self.last[starts + length - 1]
            starts = starts[goes_on]
            longer = numbers[goes_on] * len(self.vocabulary) + self.codes[starts + length]
            numbers = pd.factorize(longer, sort=True)[0]


def recurring_motifs(column: pd.Series, line: Line) -> Iterator[tuple[list[Motif], np.ndarray]]:
    """Give the motifs that some rows have and some lack, shortest first, and their rows' bitsets.

    Examples
    --------
    >>> lines = pd.Series(["a b c", "b c", "b c, a", "a a b c"] + ["c b"] * 3 + ["c a"])
    >>> line = Line("degrees", range(2, 4), str, str)
    >>> [str(motif) for motifs, _ in recurring_motifs(lines, line) for motif in motifs]
    ['degrees(b c)', 'cadence_degrees(b c)']
    """
    if not line.lengths:
        return
    words, size = _Words(column), len(column)
    fewest = max(_FEWEST_ROWS, at_least(_SMALLEST_SHARE, size))
    for length, starts, numbers in words.runs(line.lengths[-1], fewest):
        if length not in line.lengths or not len(starts):
            continue
        ends, example = starts + length - 1, np.zeros(numbers.max() + 1, np.intp)
        example[numbers] = starts
        placed = (slice(None), words.first[starts], words.ends_phrase[ends], words.last[ends])
        for place, here in zip(PLACES, placed, strict=True):
            kept, bits = _commonest(numbers[here], words.rows[starts[here]], size, fewest)
            spelt = words.vocabulary[words.codes[example[kept, None] + np.arange(length)]]
            yield [Motif(line.name, tuple(run), place) for run in spelt.tolist()], bits


def _commonest(
    numbers: np.ndarray, rows: np.ndarray, size: int, fewest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give the runs that ``fewest`` rows have and as many lack, and the bitset of each."""
    pairs = np.sort(numbers * size + rows)
    numbers, rows = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
    support = np.bincount(numbers)
    usable = np.flatnonzero((support >= fewest) & (support <= size - fewest))
    kept = usable[np.argsort(-support[usable], kind="stable")[:_MOST_OF_A_SORT]]
    places = np.full(len(support), -1)
    places[kept] = np.arange(len(kept))
    places, rows = places[numbers], rows.astype(np.uint64)
    bits, rows = np.zeros((len(kept), -(-size // 64)), np.uint64), rows[places >= 0]
    np.add.at(bits, (places[places >= 0], rows >> 6), np.uint64(1) << (rows & 63))
    return kept, bits
