"""The search for the best small rule set, as a scikit-learn classifier."""

from dataclasses import dataclass

from musicrules.learn.learners.estimator import RuleLearner
from musicrules.learn.learners.search.settings import SearchSettings


@dataclass(kw_only=True, eq=False, repr=False)
class RuleSearch(RuleLearner, SearchSettings):
    """Find the few rules that together cover the most examples, within a limit on their errors.

    Parameters
    ----------
    max_rules, max_conditions, max_fp_rate, min_precision, beam_width
        As in `musicrules.SearchSettings`.
    target, nominal
        As for `SequentialCovering`.
    random_state : int, Generator or None

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"length": [1, 2, 3, 4] * 10})
    >>> classes = ["short", "short", "long", "long"] * 10
    >>> search = RuleSearch(target="long", max_fp_rate=0).fit(table, classes)
    >>> print(search.rules_[0])
    length > 2 => long
    """
