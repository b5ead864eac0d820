"""The settings of the clustering."""

from dataclasses import dataclass
from math import inf

from musicrules.learn.core.settings import SHARE, check_limits, setting


@dataclass(frozen=True, kw_only=True)
class SubgenreSettings:
    """When a set of rows is divided.

    Attributes
    ----------
    min_size : int
        The fewest rows in a cluster.
    min_gap : float
        How many standard errors a valley must lie below the lower of the peaks on its two sides.
    min_explained : float
        The share of the variance of all attributes that a division must explain, beyond chance.
    max_conditions : int
        The most divisions above a cluster.
    """

    min_size: int = setting(20, "N", "the fewest tunes in a subgenre", (2, inf))
    min_gap: float = setting(
        4.0, "Z", "the depth, in standard errors, of a valley that may divide", (0, inf)
    )
    min_explained: float = setting(
        0.04, "SHARE", "of all features' variance, that a division must explain", SHARE
    )
    max_conditions: int = setting(3, "N", "the most divisions above a subgenre", (1, 20))

    def __post_init__(self) -> None:
        check_limits(self)
