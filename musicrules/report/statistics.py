"""The class rules of a report together: their totals, the folk paper's table, and plots."""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from musicrules.folk.kind import TUNES
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.dataset import holds_numbers
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.learners.subgroups.measures import probabilities, wracc
from musicrules.learn.problem.scoring import full_counts
from musicrules.report import plots, trust
from musicrules.report.findings import Finding
from musicrules.report.subject import Subject
from musicrules.tables.frames import TEXT

MAX_DISTRIBUTIONS = 12
_MOST_PLOTTED_CLASSES = 24
_MOST_NUMBERED = 40


def totals(subject: Subject, findings: list[Finding]) -> dict[str, dict[str, float]]:
    """Count what each class's rules cover together."""
    found = {}
    for name, task in subject.tasks.items():
        masks = [finding.covered for finding in findings if finding.task is task]
        covered = np.logical_or.reduce([np.zeros(len(task.positive), bool), *masks])
        stored = {**subject.rules.summary.get(name, {}), **full_counts(covered, task)}
        found[name] = trust.measures(Counts.of(covered, task), None, stored) | {"rules": len(masks)}
    return found


def table_2(subject: Subject, findings: list[Finding]) -> list[tuple[Finding, dict[str, float]]]:
    """Give each class of tunes its best rule, with the shares that Taminau et al. print."""
    lines = []
    for task in subject.tasks.values() if subject.main.kind.name == TUNES.name else ():
        if own := [finding for finding in findings if finding.task is task]:
            best = max(own, key=lambda finding: wracc(Counts.of(finding.covered, task)))
            rule, labelled = best.rule, task.positive | task.negative
            parts = [replace(rule, conditions=(test,)) for test in rule.conditions] or [rule]
            masks = np.array([part.covers(subject.main.frame) for part in parts])
            lines.append((best, probabilities(masks[:, labelled], task.positive[labelled])))
    return lines


def overview(subject: Subject, findings: list[Finding]) -> str:
    """Plot each class rule as a point with its number."""
    counted = {finding: finding.counts for finding in findings if finding.counts}
    if not counted or len(subject.tasks) > _MOST_PLOTTED_CLASSES:
        return ""
    here = RuleSet([replace(finding.rule, counts=counts) for finding, counts in counted.items()])
    is_played = subject.main.is_played

    def plot(ax: Axes) -> None:
        (plots.coverage_precision if is_played else plots.roc)(here, all_rules=True, ax=ax)
        for finding, counts in list(counted.items())[:_MOST_NUMBERED]:
            in_roc = counts.fp / max(counts.negatives, 1), counts.coverage
            place = (counts.coverage, counts.precision) if is_played else in_roc
            ax.annotate(str(finding.number), place, (4, 3), textcoords="offset points", size=7)
        if not is_played:  # good rules crowd along the left edge
            widest = max(counts.fp / max(counts.negatives, 1) for counts in counted.values())
            ax.set(aspect="auto", xlim=(-0.03 * widest - 0.001, min(1.2 * widest + 0.01, 1.03)))

    return picture(plot, (5.6, 3.9))


def distributions(subject: Subject, findings: list[Finding]) -> dict[str, str]:
    if subject.labels is None or subject.labels.nunique() > _MOST_PLOTTED_CLASSES:
        return {}
    names = RuleSet([finding.rule for finding in findings]).attributes
    size, pictures = (4.6, max(0.9 + 0.27 * subject.labels.nunique(), 2.1)), {}
    for name in names[:MAX_DISTRIBUTIONS]:
        table = pd.DataFrame(
            {name: subject.main.frame[name], f"{name} by": subject.labels}
        ).dropna()
        if name in subject.rules.settings.get("nominal", ()) and holds_numbers(table[name]):
            table[name] = table[name].astype(TEXT)
        if len(table):
            limit = subject.rules.thresholds.get(name)
            plot = partial(plots.distribution, table, name, by=f"{name} by", threshold=limit)
            pictures[name] = picture(plot, size)
    return pictures


def picture(plot: Callable[..., Any], size: tuple[float, float]) -> str:
    """Draw a plot as the address of an SVG image, whose text the browser sets."""
    saved = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure = Figure(figsize=size, layout="constrained")
        plot(ax=figure.subplots())
        figure.savefig(saved, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(saved.getvalue()).decode()}"
