"""A rule's figures as a report shows them, and the cautions that they call for."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from musicrules.learn.core.rules import Counts

_CHANCE, _STABLE, _FEW, _DOMINANT = 0.05, 0.5, 20, 0.8


class Figure(NamedTuple):
    """A figure's name, its format, a line under it, and what it means."""

    name: str
    value: str
    detail: str
    meaning: str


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
    ),
    Figure(
        "Held out",
        "{held_out_precision:.0%}",
        "precision",
        "The precision of the rule's counterparts in cross-validation, on rows they had not seen.",
    ),
    Figure(
        "Stability",
        "{stability:.0%}",
        "of the folds",
        "The share of the cross-validation folds in which much the same rule was found.",
    ),
    Figure(
        "p-value",
        "{p_value:.2g}",
        "",
        "How often a search finds a rule as good when the classes are shuffled.",
    ),
    Figure(
        "Holds in",
        "{groups_holding:.0f} of {groups:.0f}",
        "groups",
        "Of the groups, such as pianists or sources, that have enough covered rows to judge by, "
        "those in which the rule does better than no rule.",
    ),
    Figure(
        "Largest group",
        "{largest_group_share:.0%}",
        "of the hits",
        "The share of the rule's hits that comes from one group, such as one pianist or source.",
    ),
)


def measures(
    counts: Counts, learned: Counts | None, stored: Mapping[str, float]
) -> dict[str, float]:
    """Gather the defined figures: those counted in this table, and those stored with the rule."""
    found = {**stored, **counts.figures()}
    found["base_rate"] = counts.positives / max(counts.positives + counts.negatives, 1)
    if learned and learned != counts:
        found["learned_precision"] = learned.precision
        found.pop("wracc", None)
    return {name: value for name, value in found.items() if math.isfinite(value)}


def shown_figures(known: Mapping[str, float]) -> list[Figure]:
    """Fill in those of ``FIGURES`` whose numbers are known."""
    shown = []
    for name, value, detail, meaning in FIGURES:
        try:
            shown.append(Figure(name, value.format_map(known), detail.format_map(known), meaning))
        except KeyError:
            continue
    return shown


def cautions(known: Mapping[str, float]) -> list[str]:
    """Say in words what speaks against a rule."""
    covered, base = known["tp"] + known["fp"], known["base_rate"]
    checks = {
        "It covers nothing in this table.": not covered,
        f"It rests on only {covered} of the table's rows.": 0 < covered < _FEW,
        "In this table it does no better than guessing.": known.get("precision", math.inf) <= base,
        "Chance alone could give a rule this good.": known.get("p_value", 0) > _CHANCE,
        "Most other samples give a different rule.": known.get("stability", 1) < _STABLE,
        "On unseen rows it does no better than guessing.": (
            "learned_precision" not in known and known.get("held_out_precision", math.inf) <= base
        ),
        "Most of its hits come from one group.": known.get("largest_group_share", 0) > _DOMINANT,
    }
    return [caution for caution, applies in checks.items() if applies]
