"""A rule's trust figures in one word."""

from collections.abc import Mapping

LEVEL = 0.05
STABLE = 0.5


def verdict(figures: Mapping[str, float], share: float, least_p: float = 0.0) -> str:
    """Call a rule ``solid``, ``tentative`` or ``chance``.

    Parameters
    ----------
    share
        The class's share of the rows, which the rule must beat where it was held out.
    least_p
        The smallest p-value that the test could give. Reaching it is no sign of chance.

    Examples
    --------
    >>> verdict({"p_value": 0.01, "stability": 0.8, "held_out_precision": 0.7}, 0.4)
    'solid'
    >>> verdict({"p_value": 0.01, "stability": 0.2}, 0.4), verdict({"p_value": 0.3}, 0.4)
    ('tentative', 'chance')
    """
    if figures["p_value"] > max(LEVEL, least_p):
        return "chance"
    comes_back = figures.get("stability", 0) >= STABLE
    holds = figures.get("held_out_precision", 0) > share
    return "solid" if figures["p_value"] <= LEVEL and comes_back and holds else "tentative"
