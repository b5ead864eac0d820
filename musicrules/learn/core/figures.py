"""How each figure of a rule is named, written and explained, wherever it is shown."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple


class Figure(NamedTuple):
    """The words for one figure. ``value``, ``detail`` and ``phrase`` name its numbers in braces.

    Attributes
    ----------
    name, value, detail
        A report's heading, the number, and a line under it.
    meaning
        Its explanation.
    phrase
        Its form in a line of text; empty if it is not printed there.
    """

    name: str
    value: str
    detail: str
    meaning: str
    phrase: str = ""


FIGURES = (
    Figure(
        "Precision",
        "{precision:.0%}",
        "against {base_rate:.0%} without the rule",
        "Of the covered rows that count for or against the class, the share that belongs to it.",
    ),
    Figure(
        "Coverage",
        "{coverage:.1%}",
        "{tp:,} of {positives:,}",
        "The share of the class's rows that the rule covers.",
    ),
    Figure(
        "WRAcc",
        "{wracc:.3f}",
        "",
        "Weighted relative accuracy: the share of all rows covered, times the gain in precision.",
        "WRAcc {wracc:.4f}",
    ),
    Figure(
        "When learned",
        "{learned_precision:.0%}",
        "precision",
        "The precision on the table that the rule was learned from, which is not this one.",
    ),
    Figure(
        "95% interval",
        "{precision_low:.0%}–{precision_high:.0%}",
        "of the precision",
        "Where the precision would lie in other samples like the one that the rule came from.",
        "95% interval {precision_low:.2f} to {precision_high:.2f}",
    ),
    Figure(
        "p-value",
        "{p_value:.2g}",
        "",
        "How often a search finds a rule as strong when chance deals the classes anew.",
        "p = {p_value:.2g}",
    ),
    Figure(
        "Stability",
        "{stability:.0%}",
        "of the folds",
        "The share of the cross-validation folds in which much the same rule was found.",
        "stability {stability:.0%}",
    ),
    Figure(
        "Held out",
        "{held_out_precision:.0%}",
        "precision",
        "The precision of the rule's counterparts in cross-validation, on rows they had not seen.",
        "held out: coverage {held_out_coverage:.1%}, precision {held_out_precision:.3f}",
    ),
    Figure(
        "Holds in",
        "{groups_holding:.0f} of {groups:.0f}",
        "groups",
        "Of the groups, such as pianists or sources, that have enough covered rows to judge by, "
        "those in which the rule does better than no rule.",
        "holds in {groups_holding:.0f} of {groups:.0f} groups",
    ),
    Figure(
        "Largest group",
        "{largest_group_share:.0%}",
        "of the hits",
        "The share of the rule's hits that comes from one group, such as one pianist or source.",
        "{largest_group_share:.0%} of its examples from one group",
    ),
    Figure(
        "Source",
        "{source_doubt}",
        "",
        "Within one source, such as a book, the rule hardly picks out the class.",
        "{source_doubt}",
    ),
)


def shown_figures(numbers: Mapping[str, float]) -> list[Figure]:
    """Fill in those of `FIGURES` whose numbers are all known."""
    known: dict[str, float | str] = {
        name: value for name, value in numbers.items() if name != "verdict" and math.isfinite(value)
    }
    if known.get("follows_source"):
        known["source_doubt"] = "may describe the source"
    shown = []
    for figure in FIGURES:
        with suppress(KeyError):
            shown.append(Figure(*(words.format_map(known) for words in figure)))
    return shown
