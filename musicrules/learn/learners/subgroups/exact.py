"""The provably best subgroups of up to three conditions, by branch and bound.

A rule counts only if its WRAcc is above zero and above that of every rule made from some of its
conditions. Going down from the best, a rule that nearly repeats a better one is folded into it.

The search lists and folds all rules above a floor, and lowers the floor until enough distinct
rules are above it. So a guessed floor saves time, and never changes the result.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.learn.data.bitsets import count
from musicrules.learn.data.search_space import NO_CONDITIONS, SearchSpace
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.learners.subgroups.space import gain

MAX_PROMISING = 2000
"""The most conditions (two for each H/L column) that may be left after bounding."""

# These decide the time and the memory that a search takes, never its result.
_FLOOR_STEP = 0.85  # small steps, since the triples above the floor multiply as it sinks
_LAST_FLOOR = 10  # once the floor is the best guess over this, it drops all the way
_SEED_PAIRS = 12  # the best pairs, whose extensions give the first guess at the floor
_FOLDED_AT_ONCE = 512  # folding mostly ends early, so bitsets are made for a few rules at a time
_CELLS_AT_ONCE = 2**16  # of the (pairs, conditions) matrix from which triples are listed


class _Candidates(NamedTuple):
    """Rules with their gains. A short rule repeats its last condition to fill three columns."""

    rules: np.ndarray
    gains: np.ndarray


def exact_rules(
    space: SearchSpace, codes: np.ndarray, target: int, settings: SubgroupSettings
) -> list[np.ndarray]:
    """Find one class's best distinct rules, best first. ``codes`` numbers each row's class."""
    positives = space.select(codes == target)
    totals = positives.size, space.size - positives.size
    hits, covered = (rows.count_extensions(NO_CONDITIONS)[0] for rows in (positives, space))
    best_single = gain(hits, covered - hits, *totals).max(initial=0)
    for floor in (best_single if settings.rule_limit == 1 else best_single / 2, 0):
        promising = np.flatnonzero(gain(hits, 0, *totals) >= max(floor, 1))
        if len(promising) > MAX_PROMISING:
            raise MusicRulesError(
                f"the exact search takes up to {MAX_PROMISING:,} conditions, and this table has "
                f"{len(promising):,}; use CN2-SD or fewer columns"
            )
        if not len(promising):
            return []
        best = _Search(space, positives, promising, settings).best(floor)
        if len(best.rules) == settings.rule_limit:
            break
    return [np.unique(promising[rule]) for rule in best.rules]


class _Search:
    """One class's counts for all pairs of some conditions, which bound their triples.

    Rules are written here with the places of their conditions in ``conditions``.
    """

    def __init__(
        self,
        space: SearchSpace,
        positives: SearchSpace,
        conditions: np.ndarray,
        settings: SubgroupSettings,
    ) -> None:
        self.space, self.positives = space, positives
        self.conditions, self.settings = conditions, settings
        self.totals = positives.size, space.size - positives.size
        self.hits, covered = (
            rows.count_extensions(conditions[:, None]).take(conditions, axis=1)
            for rows in (positives, space)
        )
        self.misses = covered - self.hits
        self.gains = gain(self.hits, self.misses, *self.totals)
        alone = self.gains.diagonal().clip(0)
        self.best_part = np.maximum.outer(alone, alone)
        self.to_beat = np.maximum(self.best_part, self.gains)

    def best(self, lowest: float) -> _Candidates:
        """Give the best distinct rules, of those whose gain is at least ``lowest``."""
        wanted, short = self.settings.rule_limit, self._short_rules(lowest)
        if self.settings.condition_limit < 3:
            return self._fold(short[: self.settings.condition_limit], lowest, wanted)
        seeds = self._fold(short[1:], lowest, _SEED_PAIRS).rules[:, :2]
        every = np.arange(len(self.conditions))
        grown = np.column_stack([seeds.repeat(len(every), axis=0), np.tile(every, len(seeds))])
        guess = self._fold([*short, self._rate(grown, lowest)], lowest, wanted).gains
        floor = guess[-1] if len(guess) else lowest
        while True:
            triples = [self._rate(rules, floor) for rules in self._triples(floor)]
            best = self._fold(short + triples, floor, wanted)
            if len(best.rules) == wanted or floor == lowest:
                return best
            floor = max(floor * _FLOOR_STEP, lowest) if floor > guess[0] / _LAST_FLOOR else lowest

    def _fold(self, parts: list[_Candidates], floor: float, wanted: int) -> _Candidates:
        """Keep the best rules that do not nearly repeat a better one that was kept."""
        rules, gains = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= floor)]
        kept: list[int] = []
        for start in range(0, len(order), _FOLDED_AT_ONCE):
            chunk, compared = order[start : start + _FOLDED_AT_ONCE], 0
            covers = self._cover(rules[chunk])
            while len(chunk):
                if compared == len(kept):
                    kept.append(chunk[0])
                if len(kept) == wanted:
                    return _Candidates(rules[kept], gains[kept])
                other = self._cover(rules[kept[compared], None])
                differs = count(covers & other) / count(covers | other) < self.settings.max_overlap
                chunk, covers, compared = chunk[differs], covers[differs], compared + 1
        return _Candidates(rules[kept], gains[kept])

    def _cover(self, rules: np.ndarray) -> np.ndarray:
        return self.space.cover(self.conditions[rules])

    def _short_rules(self, floor: float) -> list[_Candidates]:
        """List the rules of one condition, and those of two."""
        single = np.flatnonzero(self.gains.diagonal() > 0)
        pairs = np.nonzero(np.triu((self.gains > self.best_part) & (self.gains >= floor)))
        return [
            _Candidates(np.column_stack([first, second, second]), self.gains[first, second])
            for first, second in ((single, single), pairs)
        ]

    def _triples(self, floor: float) -> Iterator[np.ndarray]:
        """List the triples in which each pair covers enough positives to reach the floor."""
        promising = np.triu(gain(self.hits, 0, *self.totals) >= max(floor, 1), 1)
        pairs = np.argwhere(promising)
        step = max(1, _CELLS_AT_ONCE // len(promising))
        for start in range(0, len(pairs), step):
            first, second = pairs[start : start + step].T
            cells = np.flatnonzero(promising[first] & promising[second])
            pair, third = np.divmod(cells, len(promising))
            yield np.array([first[pair], second[pair], third]).T

    def _rate(self, rules: np.ndarray, floor: float) -> _Candidates:
        """Keep the triples that reach the floor and beat their parts, counting only if they may.

        A triple covers no more positives than any of its pairs. Among one condition's negatives,
        it covers at least those that the other two cannot avoid having in common.
        """
        a, b, c = rules.T
        pairs = np.array([a, a, b]) * len(self.gains) + np.array([b, c, c])
        needed = np.maximum(self.to_beat.take(pairs).max(axis=0) + 1, floor)
        misses = self.misses.take(pairs)
        slack = (misses + self.misses.diagonal().take([c, b, a])).min(axis=0)
        fewest = np.maximum(misses.sum(axis=0) - slack, 0)
        may = gain(self.hits.take(pairs).min(axis=0), fewest, *self.totals) >= needed
        rules, needed, fewest = rules[may], needed[may], fewest[may]
        hits = self.positives.count_rows(self.conditions[rules])
        may = gain(hits, fewest, *self.totals) >= needed
        rules, needed, hits = rules[may], needed[may], hits[may]
        gains = gain(hits, self.space.count_rows(self.conditions[rules]) - hits, *self.totals)
        return _Candidates(rules[gains >= needed], gains[gains >= needed])
