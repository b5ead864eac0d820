"""The choice of trust figures."""

from dataclasses import dataclass

from musicrules.learn.core.settings import check_limits, setting


@dataclass(frozen=True, kw_only=True)
class TrustSettings:
    """Which figures a run adds to its rules. They never change the rules."""

    trust: bool = setting(True, "", "add intervals, p-values, stability and held-out figures")
    shuffles: int = setting(99, "N", "the shuffles behind each p-value", (1, 100_000))
    group: str | None = setting(
        None, "COLUMN", "show whether rules hold across performers, sources or the like"
    )

    def __post_init__(self) -> None:
        check_limits(self)
