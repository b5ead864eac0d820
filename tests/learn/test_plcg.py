from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator

from musicrules.learn import PLCG, Condition, Ripper, Rule, RuleSet, SequentialCovering
from musicrules.learn.data.conditions import simplify, subsumes
from musicrules.learn.learners.plcg.tree import distances, lgg

conjunctions = st.lists(
    st.builds(
        Condition, st.sampled_from("ab"), st.sampled_from(["<=", ">", ">="]), st.integers(0, 3)
    )
    | st.builds(Condition, st.just("c"), st.sampled_from(["=", "!="]), st.sampled_from("xy")),
    max_size=4,
).map(simplify)


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(5, size=(4000, 6)), columns=list("abcdef"))
    inside = (frame["a"] <= 1) & (frame["b"] > 2)
    return frame, random.random(4000) < np.where(inside, 0.85, 0.2), inside


@given(conjunctions, conjunctions)
def test_the_lgg_subsumes_both_rules(first, second):
    assert subsumes(lgg(first, second), first) and subsumes(lgg(first, second), second)
    assert set(lgg(first, second)) == set(lgg(second, first))


def test_distance_counts_generalisation_steps():
    a1, a2 = Condition("a", "<=", 1), Condition("a", "<=", 2)
    x, y = Condition("c", "=", "x"), Condition("c", "=", "y")
    steps = distances([(a1, x), (a2, x), (a1, y), (a1,), (a1, x)])
    assert steps[0].tolist() == [0, 1, 2, 1, 0]
    assert steps[1, 2] == 3


@pytest.mark.parametrize("learner", [None, Ripper(), [SequentialCovering(), Ripper()]])
def test_a_planted_rule_is_recovered_around_any_learner(planted, learner):
    frame, labels, inside = planted
    found = PLCG(learner, target=True).fit(frame, labels).rules_.covers(frame).any(axis=0)
    assert (found & inside).sum() / (found | inside).sum() > 0.9


def test_the_parts_rules_generalise_by_columns(planted):
    class ByPart(BaseEstimator):
        def fit(self, X, y):
            own = Condition("f", "=", int(X["f"].iloc[0]))
            self.rules_ = RuleSet(
                [Rule("True", (Condition("a", "<=", 1), Condition("b", ">", 2), own))]
            )
            return self

    model = PLCG(ByPart(), partition=["f"], target=True, min_coverage=0.2).fit(*planted[:2])
    assert len(model.trees_["True"].nodes) == 5 + 4
    assert [str(rule) for rule in model.rules_] == ["a <= 1 & b > 2 => True"]


@pytest.mark.parametrize("selection", ["laplace", "general"])
def test_selecting_again_equals_learning_again(planted, selection):
    limits = {"selection": selection, "min_precision": 0.85, "min_coverage": 0.01}
    again = PLCG(target=True).fit(*planted[:2]).select(**limits)
    assert len(again) > 1
    assert again == PLCG(target=True, **limits).fit(*planted[:2]).rules_
    assert not any(subsumes(a.conditions, b.conditions) for a, b in permutations(again, 2))


def test_clustering_and_selection_can_be_replaced(planted):
    def chain(steps):
        size = len(steps)
        return [(0, 1), *((size + leaf - 2, leaf) for leaf in range(2, size))]

    model = PLCG(linkage=chain, selection=lambda *_: [1], target=True).fit(*planted[:2])
    tree = model.trees_["True"]
    assert tree.children[:, 1].tolist() == list(range(1, len(tree.children) + 1))
    assert [rule.conditions for rule in model.rules_] == [tree.nodes[1]]
