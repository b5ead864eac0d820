"""A rule's trust figures in one word."""

from collections.abc import Mapping

LEVEL = 0.05
STABLE = 0.5


def verdict(figures: Mapping[str, float], holds: bool, least_p: float = 0.0) -> str:
    """Call a rule ``solid``, ``tentative`` or ``chance``.

    Parameters
    ----------
    holds
        Whether the rows that were held out bear it out.
    least_p
        The smallest p-value that the test could give. Reaching it is no sign of chance.

    Examples
    --------
    >>> verdict({"p_value": 0.01, "stability": 0.8}, True)
    'solid'
    >>> verdict({"p_value": 0.01, "stability": 0.2}, True), verdict({"p_value": 0.3}, True)
    ('tentative', 'chance')
    """
    if figures["p_value"] > max(LEVEL, least_p):
        return "chance"
    comes_back = figures.get("stability", 0) >= STABLE
    return "solid" if figures["p_value"] <= LEVEL and comes_back and holds else "tentative"
