"""CN2-SD, the exact search and their p-values, against hand arithmetic and brute force."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from musicrules.errors import MusicRulesError
from musicrules.learn import CN2SD
from musicrules.learn.learners.subgroups.discovery import Discovery
from musicrules.learn.learners.subgroups.measures import likelihood_ratio
from musicrules.learn.learners.subgroups.settings import SubgroupSettings


def discovery(frame, labels, **settings):
    codes, classes = pd.factorize(np.asarray(labels), sort=True)
    names = [str(name) for name in classes]
    return Discovery(frame, (), codes, names, range(len(names)), SubgroupSettings(**settings))


def random_table(seed, rows, columns):
    """Related columns with three values and some missing, and a class that leans on them."""
    random = np.random.default_rng(seed)
    base = random.integers(3, size=(rows, 1))
    cells = np.where(
        random.random((rows, columns)) < 0.4, base, random.integers(3, size=(rows, columns))
    )
    frame = pd.DataFrame(np.array(["x", "y", "z"])[cells]).add_prefix("c")
    labels = (cells[:, 0] + cells[:, -1] + random.integers(3, size=rows)) // 3
    return frame.mask(random.random((rows, columns)) < 0.05), labels


def all_rules(frame, longest):
    """Map every conjunction to the set of its rows."""
    tests = {
        (name, value): frozenset(np.flatnonzero(column == value))
        for name, column in frame.items()
        for value in column.dropna().unique()
    }
    return {
        frozenset(rule): frozenset.intersection(*map(tests.get, rule))
        for length in range(1, longest + 1)
        for rule in combinations(tests, length)
    }


def key(rule):
    return frozenset((test.attribute, test.value) for test in rule.conditions)


def scaled_wracc(rows, positive, weights):
    """WRAcc times the squared total weight."""
    rows = list(rows)
    hits = (weights * positive)[rows].sum()
    return hits * weights.sum() - weights[rows].sum() * weights[positive].sum()


tables = st.builds(random_table, st.integers(0, 10**6), st.integers(2, 150), st.integers(1, 5))


@given(tables, st.sampled_from(["exclusive", "additive", "multiplicative"]))
def test_each_rule_is_the_best_on_the_weights_left_by_those_before(table, covering):
    frame, labels = table
    rules, cover = discovery(frame, labels, covering=covering).subgroups(), all_rules(frame, 2)
    weigh = {"exclusive": lambda i: 0.0**i, "additive": lambda i: 1 / (i + 1)}
    for name in rules.classes:
        positive, times, used = labels == int(name), np.zeros(len(frame)), set()
        useful = {r for r in cover.values() if scaled_wracc(r, positive, times + 1) > 0}
        assert bool(useful) == bool(rules.for_class(name))
        for rule in rules.for_class(name):
            weights = weigh.get(covering, lambda i: 0.7**i)(times * positive)
            best = max(scaled_wracc(rows, positive, weights) for rows in useful - used)
            assert scaled_wracc(cover[key(rule)], positive, weights) == pytest.approx(best)
            assert cover[key(rule)] not in used
            used.add(cover[key(rule)])
            times[list(cover[key(rule)])] += 1


@given(tables, st.integers(1, 3), st.sampled_from([1, 5, 30]), st.sampled_from([0.4, 0.7, 1]))
def test_the_exact_search_agrees_with_brute_force(table, longest, wanted, max_overlap):
    frame, labels = table
    options = {"max_conditions": longest, "max_rules": wanted, "max_overlap": max_overlap}
    rules = discovery(frame, labels, exact=True, **options).subgroups()
    cover, ones = all_rules(frame, longest), np.ones(len(frame), int)
    for name in rules.classes:
        gain = {r: scaled_wracc(rows, labels == int(name), ones) for r, rows in cover.items()}
        left = {
            rule
            for rule in cover
            if gain[rule]
            > max(
                0,
                0,
                *(
                    gain[frozenset(part)]
                    for n in range(1, len(rule))
                    for part in combinations(rule, n)
                ),
            )
        }
        for rule in rules.for_class(name):
            assert key(rule) in left
            assert gain[key(rule)] == max(map(gain.get, left))
            assert rule.figures["wracc"] == pytest.approx(gain[key(rule)] / len(frame) ** 2)
            rows = cover[key(rule)]
            left = {r for r in left if len(cover[r] & rows) / len(cover[r] | rows) < max_overlap}
        assert not left or len(rules.for_class(name)) == wanted


@pytest.fixture
def dances():
    """Ten tunes. Of the five jigs three are quick and in 6/8, and one more is short."""
    frame = pd.DataFrame(
        {
            "metre": ["6/8"] * 3 + ["2/4"] * 2 + ["6/8"] + ["2/4"] * 4,
            "speed": [9, 9, 9, 1, 1, 1, 9, 1, 1, 1],
            "form": ["long"] * 3 + ["short"] + ["long"] * 6,
        }
    )
    return frame, np.array(["jig"] * 5 + ["reel"] * 5)


def test_the_table_has_the_columns_of_the_papers_table_2(dances):
    rules = CN2SD(target="jig").fit(*dances).rules_
    assert [rule.body for rule in rules] == ["metre = 6/8 & speed = H", "form = short"]
    assert rules.thresholds == {"speed": 4.2}
    expected = {"wracc": 0.15, "covered": 3, "positives": 3, "p(A)": 0.4, "p(A|C)": 0.6}
    expected |= {"p(B)": 0.4, "p(B|C)": 0.6, "p(A,B)": 0.3, "p(A,B|C)": 0.6, "p(C|A,B)": 1}
    assert rules.to_frame().iloc[0, 2:13].to_dict() == pytest.approx(expected | {"against": 0})


def test_rule_set_measures(dances):
    measured = CN2SD(target="jig").fit(*dances).measures(*dances).loc["jig"].to_dict()
    expected = {
        "size": 2,
        "support": 0.4,
        "mean_coverage": 0.2,
        "mean_significance": (2 * 3 * math.log(2) + 2 * math.log(2)) / 2,
        "unusualness": (0.15 + 0.05) / 2,
        "auc_hull": 0.8,  # through (0, 0.6)
        "auc_vote": 0.8 + 0.2 / 2,
    }
    assert measured == pytest.approx(expected)


def test_votes_are_the_mean_of_the_covering_rules_shares():
    frame, labels = random_table(1, 200, 4)
    model = CN2SD(max_rules=2).fit(frame, labels)
    shares = [
        np.bincount(labels[r.covers(frame)], minlength=3) / r.covers(frame).sum()
        for r in model.rules_
    ]
    covered, votes = model.rules_.covers(frame), model.predict_proba(frame)
    for row in range(len(frame)):
        voters = np.array(shares)[covered[:, row]]
        expected = voters.mean(axis=0) if len(voters) else np.bincount(labels) / len(labels)
        assert votes[row] == pytest.approx(expected)
    area = model.measures(frame, labels).loc["1", "auc_vote"]
    assert area == pytest.approx(roc_auc_score(labels == 1, votes[:, 1]))


def test_the_significance_test_drops_weak_rules(dances):
    # Three jigs of three give 4.16 and one of one 1.39; the cut-offs are 3.84 and 6.63.
    assert likelihood_ratio(np.array([[3, 0]]), np.array([5, 5])) == pytest.approx(4.1589, abs=1e-4)
    sizes = [len(CN2SD(target="jig", significance=s).fit(*dances).rules_) for s in (0.05, 0.01)]
    assert sizes == [1, 0]


def test_a_narrow_beam_misses_what_a_wide_one_finds():
    frame = pd.DataFrame({"a": list("yyyynnnn"), "b": list("yynnyynn"), "c": list("ynnnnnnn")})
    labels = [1, 1, 0, 0, 0, 0, 1, 1]
    found = [CN2SD(beam_width=w, target=1).fit(frame, labels).rules_[0].counts.tp for w in (1, 9)]
    assert found == [1, 2]


@pytest.mark.parametrize(
    "settings",
    [{"beam_width": 0}, {"gamma": 2}, {"covering": "x"}, {"exact": True, "max_conditions": 4}],
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(MusicRulesError, match=list(settings)[-1]):
        SubgroupSettings(**settings)


@parametrize_with_checks([CN2SD()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
