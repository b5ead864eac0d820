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

from musicrules.folk.kind import TUNES
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.data.dataset import holds_numbers
from musicrules.learn.learners.subgroups.measures import probabilities, wracc
from musicrules.learn.problem.scoring import full_counts
from musicrules.report import trust
from musicrules.report.findings import Finding
from musicrules.report.subject import Subject
from musicrules.tables.frames import TEXT

MAX_DISTRIBUTIONS = 12
_MOST_PLOTTED_CLASSES = 24
_MOST_NUMBERED = 40
_LABEL_SIZE = (0.06, 0.03)  # of the axes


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
    from musicrules.report import plots  # matplotlib is slow to load, and amounts do without it

    here = RuleSet([replace(finding.rule, counts=counts) for finding, counts in counted.items()])
    is_played = subject.main.is_played

    def plot(ax: Any) -> None:
        (plots.coverage_precision if is_played else plots.roc)(here, all_rules=True, ax=ax)
        if not is_played:  # good rules crowd along the left edge
            widest = max(counts.fp / max(counts.negatives, 1) for counts in counted.values())
            ax.set(aspect="auto", xlim=(-0.03 * widest - 0.001, min(1.2 * widest + 0.01, 1.03)))
        every = counted.values()
        places = [
            (c.coverage, c.precision) if is_played else (c.fp_rate, c.coverage) for c in every
        ]
        _number(ax, [finding.number for finding in counted], np.nan_to_num(places))

    return picture(plot, (7, 4.6))


def _number(ax: Any, numbers: list[int], places: np.ndarray) -> None:
    """Points that lie on top of each other share one label, which lists their numbers."""
    cells = places / np.abs([np.diff(ax.get_xlim())[0], np.diff(ax.get_ylim())[0]]) / _LABEL_SIZE
    labels: dict[int, list[int]] = {}
    for at, number in enumerate(numbers[:_MOST_NUMBERED]):
        near = (first for first in labels if np.abs(cells[first] - cells[at]).max() < 1)
        labels.setdefault(next(near, at), []).append(number)
    for at, own in labels.items():
        ax.annotate(",".join(map(str, own)), places[at], (5, 3), textcoords="offset points", size=7)


def distributions(subject: Subject, findings: list[Finding]) -> dict[str, str]:
    if subject.labels is None or subject.labels.nunique() > _MOST_PLOTTED_CLASSES:
        return {}
    from musicrules.report import plots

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
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    saved = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure = Figure(figsize=size, layout="constrained")
        plot(ax=figure.subplots())
        figure.savefig(saved, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(saved.getvalue()).decode()}"
