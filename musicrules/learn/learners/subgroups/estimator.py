"""CN2-SD as a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.settings import taken_by
from musicrules.learn.data.task import Task
from musicrules.learn.learners.estimator import RuleClassifier
from musicrules.learn.learners.subgroups import measures
from musicrules.learn.learners.subgroups.discovery import Discovery
from musicrules.learn.learners.subgroups.settings import SubgroupSettings


@dataclass(kw_only=True, eq=False, repr=False)
class CN2SD(RuleClassifier):
    """Subgroup discovery by CN2-SD (Lavrač et al. 2004), set as in Taminau et al. (2009).

    Numeric columns become H and L at their training means. To classify a row, the rules that cover
    it vote with the class shares among their training rows. Nothing in it is random.

    Parameters
    ----------
    beam_width, max_conditions, max_rules, covering, gamma, significance, learn_thresholds
        As in :class:`~musicrules.SubgroupSettings`.
    target : optional
        The one class to describe; by default, each in turn.
    nominal : collection of str
        Columns of numbers to treat as nominal.
    random_state : optional
        Accepted so that the learners can stand in for each other.

    Attributes
    ----------
    rules_ : Subgroups

    Examples
    --------
    >>> tunes = pd.DataFrame({"metre": ["6/8", "6/8", "3/4", "3/4"], "range": [12, 20, 14, 19]})
    >>> model = CN2SD().fit(tunes, ["jig", "jig", "waltz", "waltz"])
    >>> print(model.rules_[0])
    metre = 6/8 => jig
    """

    beam_width: int = SubgroupSettings.beam_width
    max_conditions: int = SubgroupSettings().condition_limit
    max_rules: int | None = None
    covering: str = SubgroupSettings.covering
    gamma: float = SubgroupSettings.gamma
    significance: float | None = None
    learn_thresholds: bool = False

    def _learn(self, tasks: dict[str, Task], codes: np.ndarray) -> RuleSet:
        classes, frame = self._class_names(), next(iter(tasks.values())).data.frame
        targets = [classes.index(name) for name in tasks]
        settings = SubgroupSettings(**taken_by(SubgroupSettings, vars(self)))
        self._class_sizes = np.bincount(codes)
        return Discovery(frame, self.nominal, codes, classes, targets, settings).subgroups()

    def predict_proba(self, X: Any) -> np.ndarray:
        """Average the class shares of the rules that cover each row; with none, the prior."""
        frame = self._frame(X, reset=False)
        return measures.vote(self.rules_.covers(frame), self._class_counts[:-1], self._class_sizes)

    def predict(self, X: Any) -> np.ndarray:
        """Give the class that wins the vote."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def measures(self, X: Any, y: Any) -> pd.DataFrame:
        """Measure each class's rules on a table, which need not be the training table.

        The columns are those of :func:`~musicrules.learn.learners.subgroups.measures.set_measures`.
        """
        votes = self.predict_proba(X)
        covered = self.rules_.covers(self._frame(X, reset=False))
        codes = pd.Index(self.classes_).get_indexer(y) % (len(self.classes_) + 1)
        owners = np.array([rule.target for rule in self.rules_], object)
        rows = {
            name: measures.set_measures(covered[owners == name], codes, code, votes[:, code])
            for code, name in enumerate(self._class_names())
            if name in self.rules_.classes
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("class")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # it describes, and sees numbers only as H and L
        return tags
