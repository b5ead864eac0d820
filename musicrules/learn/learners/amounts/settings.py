"""The settings of the learner of amounts."""

from dataclasses import dataclass

from musicrules.learn.core.settings import setting

NAME = "amounts"


@dataclass(kw_only=True, eq=False)
class AmountSettings:
    """Find the few rules whose amounts add up to a measurement.

    Attributes
    ----------
    max_rules : int
        The most rules a measurement.
    max_conditions : int
        The most conditions a rule. The attribute of a graded rule counts as one.
    """

    max_rules: int = setting(12, "N", "the most rules a measurement", (1, 50))
    max_conditions: int = setting(3, "N", "the most conditions a rule", (1, 6))
