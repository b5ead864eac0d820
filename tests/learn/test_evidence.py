import numpy as np
import pytest

from musicrules import expression_table, learn_rules
from musicrules.learn.trust.evidence import _weighted_means

TWO_PIANISTS = np.array([0, 1, 2, 3] * 2)


@pytest.mark.parametrize(
    ("second", "weighted"),
    [
        ([1, -1, 1, -1], [1, -1, 1, -1]),  # they agree, so they are worth one
        ([1, -1, -1, 1], [2, -2, 0, 0]),  # averaging halves the variance
        ([-0.5, 0.5, -0.5, 0.5], [0.5, -0.5, 0.5, -0.5]),  # never worth more than two
    ],
)
def test_a_work_weighs_as_its_independent_performances(second, weighted):
    values = np.array([1, -1, 1, -1, *second], float)
    assert _weighted_means(values, TWO_PIANISTS, np.zeros(4, int)).tolist() == weighted


def test_large_and_precise_rules_on_romantic_music_beat_chance(data):
    rules = learn_rules(expression_table(data / "asap-more", jobs=1), folds=2, jobs=1).to_frame()
    large = rules[(rules["tp"] >= 500) & (rules["precision"] >= 0.8)]
    assert len(large) >= 5
    assert (large["p_value"] <= 0.05).mean() >= 0.9
