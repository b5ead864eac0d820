"""A rule set as the sections of a listing, and as the rows of a table."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from musicrules.learn.core import layout
from musicrules.learn.core.counts import Counts

if TYPE_CHECKING:
    from musicrules.learn.core.amounts import Measure
    from musicrules.learn.core.rules import Rule, RuleSet


def class_section(rules: "RuleSet", target: str, learned: int) -> layout.Section:
    figures, own = rules.summary.get(target, {}), rules.for_class(target)
    counted = all(math.isfinite(figures.get(name, math.nan)) for name in Counts._fields)
    counts = Counts(*(int(figures[name]) for name in Counts._fields)) if counted else None
    heading = layout.heading(target, len(own), learned, _in_words(counts, figures), figures)
    return layout.Section(heading, rules.definitions.get(target, ""), [*map(item, own)])


def measure_section(rules: "RuleSet", measure: "Measure", learned: int) -> layout.Section:
    own, figures = rules.for_measure(measure), measure.figures
    learned += int(figures.get("left_out", 0))
    baseline = f"baseline {measure.baseline:.3g}"
    heading = layout.heading(measure.name, len(own), learned, baseline, figures)
    return layout.Section(heading, measure.meaning, [*map(item, own)])


def item(rule: "Rule") -> layout.Item:
    figures = {**rule.figures, "coverage": rule.coverage, "precision": rule.precision}
    said = f"{rule.sentence} {rule.extent}".rstrip()
    return layout.Item(str(rule), said, _in_words(rule.counts, figures), figures)


def record(rule: "Rule") -> dict[str, Any]:
    """Give a rule's row of a table, without its words."""
    if rule.amount is not None:
        head = {"measure": rule.target, "kind": rule.kind, "rule": rule.body, "per": rule.per}
        head = {"group": rule.group} | head if rule.group else head
        return head | {"amount": rule.amount} | dict(rule.figures)
    return (
        {"class": rule.target, "rule": rule.body}
        | (rule.counts._asdict() if rule.counts else {})
        | {name: rule.figures[name] for name in rule.figures.keys() & {"neither"}}
        | (rule.counts.figures() if rule.counts else {})
        | dict(rule.figures)
    )


def _in_words(counts: Counts | None, figures: Mapping[str, Any]) -> str:
    return f"{counts}; {layout.tally({**figures, **counts._asdict()})}" if counts else ""
