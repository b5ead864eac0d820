"""PLCG (Widmer's Figures 2 to 4): partition, learn, cluster, generalise, select."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError, require_number
from musicrules.learn.core.counts import Counts, laplace
from musicrules.learn.data.conditions import Condition, Conjunction, simplify, subsumes
from musicrules.learn.data.task import Task, at_least
from musicrules.learn.learners.learner import Context, FindRules
from musicrules.learn.learners.plcg.coverage import Coverage
from musicrules.learn.trust.resampling import assign_folds

Linkage = str | Callable[[np.ndarray], np.ndarray]
Selection = Callable[["RuleTree", float, float], list[int]]

LINKAGES = ("single", "complete", "average", "weighted")
MAX_LEAVES = 10_000


class Limits(NamedTuple):
    """How nodes are selected from a tree. See `PLCGSettings`."""

    selection: str | Selection
    min_precision: float
    min_coverage: float


@dataclass(frozen=True, repr=False)
class RuleTree:
    """The generalisation tree of one class. Selecting from it again costs no learning.

    Attributes
    ----------
    nodes : list of conjunctions
        The distinct rules of the parts, then the lgg of each cluster; the root is last.
    children : integers of shape (clusters, 2)
        The two nodes that each cluster joins.
    positives, negatives : int
        How many training examples and counter-examples there are.
    limits : Limits
        The selection and the limits with which it was grown.
    """

    nodes: list[Conjunction]
    children: np.ndarray
    _coverage: Coverage
    positives: int
    negatives: int
    limits: Limits

    @cached_property
    def covered(self) -> np.ndarray:
        """The examples and counter-examples of each node: bitsets of shape (nodes, 2, words)."""
        return self._coverage.of_all_rows()

    def counts(self, nodes: Sequence[int]) -> Counts:
        """Count the training rows that some nodes cover together."""
        rows = self._coverage
        bits = np.bitwise_or.reduce(rows.bits[list(nodes)])
        tp, fp = int(rows.positives(bits)), int(rows.negatives(bits))
        return Counts(tp, self.positives, fp, self.negatives)

    def select(
        self,
        selection: str | Selection | None = None,
        min_precision: float | None = None,
        min_coverage: float | None = None,
    ) -> list[int]:
        """Choose nodes, of which none subsumes another; by default within the tree's ``limits``."""
        selection = selection or self.limits.selection
        min_precision = self.limits.min_precision if min_precision is None else min_precision
        min_coverage = self.limits.min_coverage if min_coverage is None else min_coverage
        require_number("min_precision", min_precision)
        require_number("min_coverage", min_coverage)
        if not callable(selection) and selection not in SELECTIONS:
            raise MusicRulesError(f"selection must be laplace or general, not {selection!r}")
        choose = selection if callable(selection) else SELECTIONS[selection]
        kept: list[int] = []
        for node in choose(self, min_precision, min_coverage):
            if not any(subsumes(self.nodes[other], self.nodes[node]) for other in kept):
                kept = [k for k in kept if not subsumes(self.nodes[node], self.nodes[k])] + [node]
        return kept

    def rules(
        self,
        selection: str | Selection | None = None,
        min_precision: float | None = None,
        min_coverage: float | None = None,
    ) -> list[Conjunction]:
        """Give the conditions of the nodes that `select` chooses."""
        return [self.nodes[node] for node in self.select(selection, min_precision, min_coverage)]


def _is_precise(tp: np.ndarray, fp: np.ndarray, precision: float) -> np.ndarray:
    return (tp > 0) & (tp >= precision * (tp + fp) - 1e-9)


def _describing(tree: RuleTree) -> np.ndarray:
    """Number the nodes with conditions. One without describes nothing, and would subsume all."""
    return np.flatnonzero([*map(len, tree.nodes)])


def select_by_laplace(tree: RuleTree, min_precision: float, min_coverage: float) -> list[int]:
    """Figure 4: of the nodes that meet both limits on the uncovered rows, keep adding the best."""
    least, rows, nodes = at_least(min_coverage, tree.positives), tree._coverage, _describing(tree)
    left = rows.bits[nodes]
    chosen: list[int] = []
    while True:
        tp = rows.positives(left)
        nodes, left, tp = (each[tp >= least] for each in (nodes, left, tp))  # it can only fall
        fp = rows.negatives(left)
        if not (allowed := _is_precise(tp, fp, min_precision)).any():
            return chosen
        best = np.argmax(allowed * laplace(tp, fp))
        chosen.append(int(nodes[best]))
        left &= ~left[best]


def select_most_general(tree: RuleTree, min_precision: float, min_coverage: float) -> list[int]:
    """Section 5.3: all maximally general nodes that are precise enough, whatever they cover."""
    rows, nodes = tree._coverage, _describing(tree)
    tp, fp = rows.positives(rows.bits[nodes]), rows.negatives(rows.bits[nodes])
    precise = _is_precise(tp, fp, min_precision)
    return nodes[precise][np.argsort(-tp[precise], kind="stable")].tolist()


SELECTIONS: dict[str, Selection] = {"laplace": select_by_laplace, "general": select_most_general}


def _slots(rule: Conjunction) -> dict[tuple[object, ...], Condition]:
    """Key each condition by what it must share with another rule's condition to be widened."""
    return {
        (test.attribute, test.op[0]) if test.op[0] in "<>" else tuple(test): test for test in rule
    }


def lgg(first: Conjunction, second: Conjunction) -> Conjunction:
    """Give the least general generalisation: shared tests stay, and limits widen to hold both.

    Examples
    --------
    >>> one = (Condition("a", "<=", 1), Condition("b", "=", "x"))
    >>> lgg(one, (Condition("a", "<=", 3), Condition("b", "=", "y")))
    (Condition(attribute='a', op='<=', value=3),)
    """
    others = _slots(second)
    return tuple(
        others[slot] if test.implies(others[slot]) else test
        for slot, test in _slots(first).items()
        if slot in others
    )


def distances(rules: Sequence[Conjunction]) -> np.ndarray:
    """Count, for each pair, the conditions that their lgg drops from either or has to widen."""
    holders: dict[object, list[int]] = {}
    for index, rule in enumerate(rules):
        for slot, test in _slots(rule).items():
            holders.setdefault(("slot", slot), []).append(index)
            holders.setdefault(("test", test), []).append(index)
    lengths = np.array([len(rule) for rule in rules], np.int16)
    steps = lengths[:, None] + lengths
    for sharing in holders.values():  # a shared slot saves one step, an equal test another
        if len(sharing) > 1:
            steps[np.ix_(sharing, sharing)] -= 1
    np.fill_diagonal(steps, 0)
    return steps


def grow_tree(
    task: Task, context: Context, learners: Sequence[FindRules], linkage: Linkage, limits: Limits
) -> RuleTree:
    """Learn on each part with each learner, cluster the rules, and generalise each cluster."""
    if not callable(linkage) and linkage not in LINKAGES:
        raise MusicRulesError(f"linkage must be one of {', '.join(LINKAGES)}, not {linkage!r}")
    seed, parts = context.seed, context.parts
    if not isinstance(parts, np.ndarray):
        parts = assign_folds(task.data.size, parts, seed)
    leaves: dict[frozenset[Condition], Conjunction] = {}
    for part in np.flatnonzero(np.bincount(parts[task.positive])).tolist():
        subset = task.within(parts == part)
        for learn in learners:
            for rule in map(simplify, learn(subset)):
                leaves.setdefault(frozenset(rule), task.data.rounded(rule))
    nodes = list(leaves.values())
    if len(nodes) > MAX_LEAVES:
        raise MusicRulesError(
            f"the parts gave {len(nodes):,} rules and PLCG clusters at most {MAX_LEAVES:,}; "
            "use fewer parts or a higher coverage"
        )
    children = _cluster(distances(nodes), linkage) if len(nodes) > 1 else np.zeros((0, 2), int)
    for left, right in children:
        nodes.append(lgg(nodes[left], nodes[right]))
    positives, negatives = (int(np.count_nonzero(side)) for side in (task.positive, task.negative))
    return RuleTree(nodes, children, Coverage(task, nodes), positives, negatives, limits)


def _cluster(steps: np.ndarray, linkage: Linkage) -> np.ndarray:
    if callable(linkage):
        merges = linkage(steps)
    else:
        from scipy.cluster import hierarchy

        merges = hierarchy.linkage(steps[np.triu_indices(len(steps), 1)], linkage)
    return np.asarray(merges)[:, :2].astype(int)
