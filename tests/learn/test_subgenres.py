"""Clusters are found where rows come apart, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.learn.data.dataset import Dataset
from musicrules.learn.learners.subgenres.clustering import cluster_rules


def blobs(clusters, seed=0, size=150):
    """Clusters far apart in three columns, and ten columns of noise."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(clusters), size)
    values = random.normal(size=(len(truth), 13))
    values[:, :3] += 12 * truth[:, None]
    return pd.DataFrame(values).add_prefix("c"), truth


@pytest.mark.parametrize("clusters", [1, 2, 3, 4])
def test_the_number_of_clusters_comes_from_the_data(clusters):
    frame, truth = blobs(clusters)
    found = [tuple(np.flatnonzero(Dataset(frame).mask(rule))) for rule in cluster_rules(frame)]
    assert sorted(found) == [tuple(np.flatnonzero(truth == n)) for n in range(clusters)]


def test_continua_counts_and_piles_of_zeros_stay_whole():
    random = np.random.default_rng(0)
    trend = random.random(2000)
    columns = {"even": trend, "skewed": np.exp(4 * trend), "count": np.rint(25 * trend)}
    assert cluster_rules(pd.DataFrame(columns | {"zeros": trend * (trend > 0.4)})) == [()]


def test_a_gap_that_goes_with_nothing_else_is_no_subgenre():
    frame, truth = blobs(2)
    others = np.random.default_rng(1).normal(size=(len(truth), 60))
    assert cluster_rules(pd.DataFrame(others).assign(gap=frame.c0)) == [()]


def test_a_nominal_value_can_divide():
    frame, truth = blobs(2)
    table = (frame / 12).add(np.random.default_rng(1).normal(size=frame.shape))
    rules = cluster_rules(table.assign(form=np.array(["air", "dance"])[truth]))
    assert [str(test) for (test,) in rules] == ["form = air", "form != air"]


def test_by_divides_first_and_leaves_rare_values_out():
    frame, _ = blobs(1)
    rules = cluster_rules(
        frame.assign(metre=["3/4"] * 45 + ["6/8"] * 100 + ["5/4"] * 5), by=["metre"]
    )
    assert [str(test) for (test,) in rules] == ["metre = 6/8", "metre = 3/4"]


@given(st.integers(1, 4), st.integers(0, 1000), st.integers(1, 80))
def test_no_row_is_in_two_clusters_and_rules_are_short(clusters, seed, size):
    frame, _ = blobs(clusters, seed, size)
    frame = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.02)
    rules, data = cluster_rules(frame), Dataset(frame)
    assert sum(data.mask(rule).astype(int) for rule in rules).max() == 1
    assert max(map(len, rules)) <= 3
