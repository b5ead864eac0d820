"""The settings of a subgroup search."""

from dataclasses import dataclass

from musicrules.errors import MusicRulesError, require_whole
from musicrules.learn.core.settings import SHARE, check_limits, setting

COVERINGS = ("exclusive", "additive", "multiplicative")
_EXACT_CONDITIONS = 3
_EXACT_RULES = 5
_WEIGHTED_RULES = 10  # weights never reach zero, so these coverings need a limit
_MOST_RULES = 1000


@dataclass(frozen=True, kw_only=True)
class SubgroupSettings:
    """How to search. The defaults are those of Taminau et al. (2009).

    Attributes
    ----------
    exact : bool
        Find each class's provably best rules instead of running CN2-SD.
    learn_thresholds : bool
        Let the search choose each number's threshold, instead of H and L at the mean.
    max_conditions : int, optional
        The longest rule: 2 by default, and 3 for the exact search, which allows no more.
    max_rules : int, optional
        The most rules a class: by default 5 for the exact search, 10 for weighted covering, and
        for exclusive covering as many as it finds, up to 1,000.
    beam_width : int
        How many rules of each length CN2-SD extends.
    covering : {"exclusive", "additive", "multiplicative"}
        A row of the class that i rules cover weighs 0, 1/(i + 1) or ``gamma`` to the power i.
    gamma : float
    significance : float, optional
        The level, such as 0.05, of the likelihood-ratio test that CN2-SD's rules must pass.
    max_overlap : float
        The exact search folds a rule into a better one if they share at least this part of the
        rows that either covers.
    """

    exact: bool = setting(False, "", "find the provably best rules instead of CN2-SD's")
    learn_thresholds: bool = setting(False, "", "choose each threshold, instead of H and L")
    max_conditions: int | None = setting(
        None, "N", "the most conditions in a rule: 2, or 3 with --exact", (1, 20)
    )
    max_rules: int | None = setting(
        None, "N", "the most a class: 5 with --exact, 10 with weighted covering", (1, _MOST_RULES)
    )
    beam_width: int = setting(100, "N", "how many rules of each length CN2-SD extends", (1, 10_000))
    covering: str = setting(
        "exclusive", "NAME", "what a covered row weighs: exclusive, additive or multiplicative"
    )
    gamma: float = setting(0.7, "FACTOR", "the factor of multiplicative covering", SHARE)
    significance: float | None = setting(
        None, "LEVEL", "keep rules that pass CN2's likelihood-ratio test, as 0.05", SHARE
    )
    max_overlap: float = setting(
        0.7, "SHARE", "with --exact, fold together rules that share this much of their rows", SHARE
    )

    def __post_init__(self) -> None:
        if self.exact and self.max_conditions is not None:
            require_whole("max_conditions", self.max_conditions, 1, _EXACT_CONDITIONS)
        check_limits(self)
        if self.covering not in COVERINGS:
            raise MusicRulesError(
                f"covering {self.covering!r} is not one of {', '.join(COVERINGS)}"
            )

    @property
    def name(self) -> str:
        return "exact" if self.exact else "cn2sd"

    @property
    def condition_limit(self) -> int:
        return self.max_conditions or (_EXACT_CONDITIONS if self.exact else 2)

    @property
    def rule_limit(self) -> int:
        by_covering = _MOST_RULES if self.covering == "exclusive" else _WEIGHTED_RULES
        return self.max_rules or (_EXACT_RULES if self.exact else by_covering)

    def refuse_unused(self) -> None:
        """Refuse a changed setting that this search would ignore."""
        cn2sd_only = dict.fromkeys(("beam_width", "covering", "significance"), "CN2-SD")
        unused = cn2sd_only if self.exact else {"max_overlap": "the exact search"}
        if self.covering != "multiplicative":
            unused["gamma"] = "multiplicative covering"
        for name, user in unused.items():
            if getattr(self, name) != getattr(SubgroupSettings, name):
                raise MusicRulesError(f"{name} applies only to {user}")
