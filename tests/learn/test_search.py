from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from musicrules.errors import MusicRulesError
from musicrules.learn import RuleSearch


def noisy_table(seed, rows=3000, columns=8):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.choice(["x", "y", "z"], (rows, columns))).add_prefix("a")
    return table, rng


def bodies(search):
    return {frozenset(map(str, rule.conditions)) for rule in search.rules_}


def test_planted_rules_are_found_without_idle_conditions():
    table, rng = noisy_table(0)
    table["n"] = rng.integers(0, 6, len(table))
    planted = table.eval("(a0 == 'x' & a1 == 'y') | (a2 == 'z' & n > 3)")
    labels = rng.random(len(table)) < np.where(planted, 0.9, 0.05)
    search = RuleSearch(target=True, max_rules=2, max_fp_rate=0.04).fit(table, labels)
    assert bodies(search) == {frozenset({"a0 = x", "a1 = y"}), frozenset({"a2 = z", "n > 3"})}


def test_the_best_set_need_not_hold_the_best_single_rule():
    # "middle" covers 60 of the 80 examples; "left" and "right" cover 40 each and all together.
    place = np.arange(160)
    table = pd.DataFrame(
        {
            "left": place < 40,
            "right": (place >= 40) & (place < 80),
            "middle": (place >= 10) & (place < 70),
        }
    )
    table.loc[80:89, "middle"] = True
    search = RuleSearch(target=True, max_rules=2, max_conditions=1, max_fp_rate=0.2)
    assert bodies(search.fit(table, place < 80)) == {
        frozenset({"left = True"}),
        frozenset({"right = True"}),
    }


def test_a_rule_that_holds_in_every_piece_beats_a_slightly_wider_one_from_one_piece():
    piece, place = np.divmod(np.arange(2000), 200)
    table = pd.DataFrame({"habit": (piece == 0) & (place >= 90), "everywhere": place < 10})
    search = RuleSearch(target=True, max_rules=1, max_conditions=1, max_fp_rate=0)
    search.fit(table, table.any(axis=1), groups=piece)
    assert bodies(search) == {frozenset({"everywhere = True"})}


def test_errors_that_vary_between_pieces_must_stay_further_below_the_limit():
    # The rule errs on 19 of 200 counter-examples, under the limit of 20, but all in one piece.
    piece, place = np.divmod(np.arange(400), 40)
    labels = place < 20
    table = pd.DataFrame({"a": labels | ((piece == 0) & (place < 39))})
    search = RuleSearch(target=True, max_fp_rate=0.1)
    assert len(search.fit(table, labels).rules_) == 1
    assert len(search.fit(table, labels, groups=piece).rules_) == 0


def test_two_rules_come_close_to_brute_force():
    table, rng = noisy_table(1, rows=4000, columns=4)
    chance = sum(rng.normal(size=3)[pd.factorize(table[name])[0]] for name in table)
    labels = chance + rng.normal(size=len(table)) > np.median(chance)
    tests = [(table[name] == value).to_numpy() for name in table for value in "xyz"]
    tests += [~test for test in tests]
    rules = np.array(tests + [a & b for a, b in combinations(tests, 2)])
    best = max(
        ((both := rules | rule)[:, labels].sum(1) * (both[:, ~labels].mean(1) <= 0.1)).max()
        for rule in rules
    )
    search = RuleSearch(target=True, max_rules=2, max_conditions=2, max_fp_rate=0.1)
    found = search.fit(table, labels).rules_.covers(table).any(axis=0)
    assert 0.97 * best <= found[labels].sum() <= best


@given(st.integers(0, 99), st.integers(1, 3), st.integers(1, 3), st.floats(0, 0.5), st.floats(0, 1))
def test_the_limits_hold(seed, max_rules, max_conditions, max_fp_rate, min_precision):
    table, rng = noisy_table(seed, rows=80, columns=3)
    table["n"] = np.where(rng.random(80) < 0.2, np.nan, rng.normal(size=80))
    labels = (table["a0"] == "x").to_numpy() ^ (rng.random(80) < 0.2)
    rules = (
        RuleSearch(
            target=True,
            max_rules=max_rules,
            max_conditions=max_conditions,
            max_fp_rate=max_fp_rate,
            min_precision=min_precision,
        )
        .fit(table, labels)
        .rules_
    )
    covered = rules.covers(table).any(axis=0)
    assert len(rules) <= max_rules
    assert all(1 <= len(rule.conditions) <= max_conditions for rule in rules)
    assert covered[~labels].mean() <= max_fp_rate + 1e-9
    assert covered[labels].sum() >= min_precision * covered.sum() - 1e-6


def test_a_percentage_given_for_a_rate_is_refused():
    with pytest.raises(MusicRulesError, match="max_fp_rate must be a number from 0 to 1"):
        RuleSearch(max_fp_rate=6).fit([[0], [1]], [0, 1])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_conventions():
    check_estimator(RuleSearch(max_rules=2, max_conditions=2, beam_width=4))
