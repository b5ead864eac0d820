"""The settings of a subgroup search."""

from dataclasses import dataclass

from musicrules.errors import MusicRulesError, require_number, require_whole

COVERINGS = ("exclusive", "additive", "multiplicative")
_WIDEST_BEAM = 10_000
_MOST_CONDITIONS = 20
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

    exact: bool = False
    max_conditions: int | None = None
    max_rules: int | None = None
    beam_width: int = 100
    covering: str = "exclusive"
    gamma: float = 0.7
    significance: float | None = None
    max_overlap: float = 0.7

    def __post_init__(self) -> None:
        require_whole("beam_width", self.beam_width, 1, _WIDEST_BEAM)
        if self.max_conditions is not None:
            longest = _EXACT_CONDITIONS if self.exact else _MOST_CONDITIONS
            require_whole("max_conditions", self.max_conditions, 1, longest)
        if self.max_rules is not None:
            require_whole("max_rules", self.max_rules, 1, _MOST_RULES)
        if self.significance is not None:
            require_number("significance", self.significance)
        require_number("gamma", self.gamma)
        require_number("max_overlap", self.max_overlap)
        if self.covering not in COVERINGS:
            raise MusicRulesError(
                f"covering {self.covering!r} is not one of {', '.join(COVERINGS)}"
            )

    @property
    def condition_limit(self) -> int:
        return self.max_conditions or (_EXACT_CONDITIONS if self.exact else 2)

    @property
    def rule_limit(self) -> int:
        by_covering = _MOST_RULES if self.covering == "exclusive" else _WEIGHTED_RULES
        return self.max_rules or (_EXACT_RULES if self.exact else by_covering)
