"""The report: one HTML file with every picture, sound and script inside it."""

import base64
import hashlib
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from musicrules import __version__
from musicrules.errors import some
from musicrules.folk.kind import TUNES
from musicrules.learn.core import figures, layout
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.dataset import holds_numbers
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.learners.subgroups.measures import probabilities, wracc
from musicrules.learn.problem.scoring import full_counts
from musicrules.progress import track
from musicrules.report import plots, trust
from musicrules.report.examples import Examples
from musicrules.report.excerpts import Excerpt
from musicrules.report.markup import template
from musicrules.report.originals import WHERE_NOW
from musicrules.report.subject import Subject
from musicrules.tables.frames import TEXT

MAX_EXCERPTS = 240
MAX_DISTRIBUTIONS = 12
_MOST_PLOTTED_CLASSES = 24


@dataclass
class _Entry:
    """One rule on the page. ``number`` counts from 1 within its class."""

    rule: Rule
    anchor: str
    number: int
    covered: np.ndarray
    counts: Counts
    hits: list[Excerpt] = field(default_factory=list)
    misses: list[Excerpt] = field(default_factory=list)

    @property
    def known(self) -> dict[str, float]:
        neither = int(self.covered.sum()) - self.counts.tp - self.counts.fp
        figures = {**self.rule.figures, "neither": neither}
        return trust.measures(self.counts, self.rule.counts, figures)


def report_html(subject: Subject, examples: Examples | None, count: int) -> str:
    """Write the page, with ``count`` hits and as many misses for each rule."""
    classes = {name: _entries(subject, name) for name in subject.learned.classes}
    entries = [entry for own in classes.values() for entry in own]
    notices = _illustrate(subject, entries, examples, count) if examples and entries else []
    excerpts = [excerpt for entry in entries for excerpt in entry.hits + entry.misses]
    ruled = [own for own in classes.values() if own]
    script = template("player.js").render()
    return template("report.html").render(
        subject=subject,
        classes=classes,
        totals={name: _total(subject, name, own) for name, own in classes.items()},
        table_2=[_table_2_row(subject, own) for own in ruled if subject.kind.name == TUNES.name],
        overview=_overview(subject, entries),
        distributions=_distributions(subject, entries),
        anchors={name: f"attribute-{at}" for at, name in enumerate(subject.rules.attributes, 1)},
        glyphs={name: path for e in excerpts for name, path in e.drawing.glyphs.items()},
        notices=notices,
        trust=trust,
        figures=figures,
        layout=layout,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def source_notices(examples: Examples, name: Callable[[str], str] = str) -> list[str]:
    """Say which source files could not be used, spelling their paths through ``name``."""
    notices = []
    if not examples.files:
        notices.append("The table does not name its source files, so there are no excerpts.")
    if examples.moved:
        notices.append(
            f"{len(examples.moved):,} of the {len(examples.files):,} source files "
            f"{'have' if len(examples.moved) > 1 else 'has'} moved since the table was made "
            f"({some([name(path) for path in examples.moved])}), so excerpts are missing or come "
            f"from the others. To have them all, {WHERE_NOW}."
        )
    if examples.problems:
        causes = [f"{name(path)} ({cause})" for path, cause in examples.problems.items()]
        notices.append(f"No excerpt could be taken from {some(causes)}.")
    return notices


def _entries(subject: Subject, target: str) -> list[_Entry]:
    places = [at for at, rule in enumerate(subject.rules) if rule.target == target]
    masks, task = subject.covered, subject.tasks[target]
    return [
        _Entry(subject.rules[at], f"rule-{at + 1}", number, masks[at], Counts.of(masks[at], task))
        for number, at in enumerate(places, 1)
    ]


def _total(subject: Subject, target: str, entries: list[_Entry]) -> dict[str, float]:
    masks = [np.zeros(len(subject.frame), bool), *(entry.covered for entry in entries)]
    covered, task = np.logical_or.reduce(masks), subject.tasks[target]
    stored = {**subject.rules.summary.get(target, {}), **full_counts(covered, task)}
    return trust.measures(Counts.of(covered, task), None, stored)


def _leading_first(entries: list[_Entry]) -> list[_Entry]:
    """Every class's first rule, then every second one, so that a limit falls evenly."""
    return sorted(entries, key=lambda entry: entry.number)


def _illustrate(
    subject: Subject, entries: list[_Entry], examples: Examples, count: int
) -> list[str]:
    chosen = _leading_first(entries)[: MAX_EXCERPTS // (2 * count)]
    for entry in track(chosen, "Engraving"):
        target, task = entry.rule.target, subject.tasks[entry.rule.target]
        entry.hits = examples.find(entry.covered & task.positive, target, count)
        entry.misses = examples.find(entry.covered & task.negative, target, count)
    notices = source_notices(examples, lambda path: PurePath(path).name)
    if len(chosen) < len(entries):
        notices.append(
            f"To keep this file small, {len(chosen)} of the {len(entries):,} rules have excerpts: "
            "the first of each class."
        )
    return notices


def _table_2_row(subject: Subject, entries: list[_Entry]) -> tuple[_Entry, dict[str, float]]:
    entry = max(entries, key=lambda entry: wracc(entry.counts))
    rule = entry.rule
    parts = [replace(rule, conditions=(test,)) for test in rule.conditions] or [rule]
    masks = np.array([part.covers(subject.frame) for part in parts])
    task = subject.tasks[rule.target]
    labelled = task.positive | task.negative
    return entry, probabilities(masks[:, labelled], task.positive[labelled])


def _overview(subject: Subject, entries: list[_Entry]) -> str:
    if not entries or len(subject.tasks) > _MOST_PLOTTED_CLASSES:
        return ""
    here = RuleSet([replace(entry.rule, counts=entry.counts) for entry in entries])
    plot = plots.coverage_precision if subject.kind.classes else plots.roc
    return _picture(partial(plot, here, all_rules=True), (5.6, 3.9))


def _distributions(subject: Subject, entries: list[_Entry]) -> dict[str, str]:
    if subject.labels is None or subject.labels.nunique() > _MOST_PLOTTED_CLASSES:
        return {}
    names = RuleSet([entry.rule for entry in _leading_first(entries)]).attributes
    size, pictures = (4.6, max(0.9 + 0.27 * subject.labels.nunique(), 2.1)), {}
    for name in names[:MAX_DISTRIBUTIONS]:
        table = pd.DataFrame({name: subject.frame[name], f"{name} by": subject.labels}).dropna()
        if name in subject.rules.settings.get("nominal", ()) and holds_numbers(table[name]):
            table[name] = table[name].astype(TEXT)
        if len(table):
            limit = subject.rules.thresholds.get(name)
            plot = partial(plots.distribution, table, name, by=f"{name} by", threshold=limit)
            pictures[name] = _picture(plot, size)
    return pictures


def _picture(plot: Callable[..., Any], size: tuple[float, float]) -> str:
    """Draw a plot as the address of an SVG image, whose text the browser sets."""
    saved = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        figure = Figure(figsize=size, layout="constrained")
        plot(ax=figure.subplots())
        figure.savefig(saved, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(saved.getvalue()).decode()}"
