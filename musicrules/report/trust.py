"""A rule's figures in the table of a report, and the cautions that they call for."""

import math
from collections.abc import Mapping

from musicrules.learn.core.counts import Counts

_CHANCE, _STABLE, _FEW, _DOMINANT = 0.05, 0.5, 20, 0.8


def measures(
    counts: Counts, learned: Counts | None, stored: Mapping[str, float]
) -> dict[str, float]:
    """Gather the defined figures: those counted in this table, and those stored with the rule."""
    found = {**stored, **counts.figures()}
    found.pop("verdict", None)
    found["base_rate"] = counts.positives / max(counts.positives + counts.negatives, 1)
    if learned and learned != counts:
        found["learned_precision"] = learned.precision
        found.pop("wracc", None)
    return {name: value for name, value in found.items() if math.isfinite(value)}


def cautions(known: Mapping[str, float], verdict: str | None) -> list[str]:
    """Say in words what speaks against a class rule, beyond its verdict."""
    covered, base = known["tp"] + known["fp"], known["base_rate"]
    has_verdict = verdict is not None  # it says as much, without a warning on every other rule
    checks = {
        "It covers nothing in this table.": not covered,
        f"It rests on only {covered} of the table's rows.": 0 < covered < _FEW,
        "In this table it does no better than guessing.": known.get("precision", math.inf) <= base,
        "Chance alone could give a rule this good.": not has_verdict
        and known.get("p_value", 0) > _CHANCE,
        "Most other samples give a different rule.": not has_verdict
        and known.get("stability", 1) < _STABLE,
        "On unseen rows it does no better than guessing.": (
            "learned_precision" not in known and known.get("held_out_precision", math.inf) <= base
        ),
        "Most of its hits come from one group.": known.get("largest_group_share", 0) > _DOMINANT,
        "It may describe the tunes' source, not their class.": known.get("follows_source", 0) > 0,
    }
    return [caution for caution, applies in checks.items() if applies]
