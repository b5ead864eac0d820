"""RL as a scikit-learn classifier."""

from dataclasses import dataclass

from musicrules.learn.learners.estimator import RuleLearner
from musicrules.learn.learners.rl.settings import RLSettings


@dataclass(kw_only=True, eq=False, repr=False)
class SequentialCovering(RuleLearner, RLSettings):
    """RL: grow one rule at a time by FOIL gain, and remove what it covers.

    Parameters
    ----------
    min_precision, min_coverage
        As in `musicrules.RLSettings`.
    target : optional
        The one class to learn; by default each.
    nominal : collection of str
        Columns whose numbers are names.
    random_state
        Unused, since RL draws nothing at random.

    Examples
    --------
    >>> model = SequentialCovering(target="big").fit([[1], [2], [3]], ["small", "big", "big"])
    >>> print(model.rules_[0])
    x0 > 1 => big
    """
