"""A finding's effect in its table: as a picture, and group by group."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.errors import some
from musicrules.learn.core.dataset import as_numbers
from musicrules.learn.trust.effects import effects_alone
from musicrules.learn.trust.sources import ENOUGH_ROWS
from musicrules.report.charts import Chart, Row
from musicrules.report.findings import Finding
from musicrules.report.subject import Sheet, grouped, several
from musicrules.wording import numbers
from musicrules.wording.phrases import listed

_MOST_ROWS, _MOST_BINS, _MOST_CLASSES, _MOST_GROUPS = 48, 7, 14, 10
_MINUS = "\N{MINUS SIGN}"


class Breakdown(NamedTuple):
    """Where a rule holds among one kind of group, in words and as a chart."""

    noun: str
    words: str
    chart: Chart


def effect_chart(finding: Finding, labels: pd.Series | None) -> Chart | None:
    """Picture what the rule's rows do, beside the others."""
    if finding.sheet is None or not finding.covered.any():
        return None
    if finding.comparison:
        return _groups_chart(finding, finding.comparison.groups)
    if finding.task is None:
        return _amount_chart(finding, finding.sheet)
    return _share_chart(finding) if labels is None else _classes_chart(finding, labels)


def breakdowns(finding: Finding, group: str | None) -> list[Breakdown]:
    """Judge the rule alone by work, pianist, composer and tempo, and by the user's group."""
    if (sheet := finding.sheet) is None:
        return []
    groupings = dict(sheet.groupings)
    if group and group in sheet.frame and group not in ("work", "performer", "composer"):
        groupings[group.replace("_", " ")] = grouped(sheet.frame[group])
    found = (_breakdown(finding, noun, *groups) for noun, groups in groupings.items())
    return [each for each in found if each]


def _breakdown(
    finding: Finding, noun: str, groups: np.ndarray, names: list[str]
) -> Breakdown | None:
    rule, task = finding.rule, finding.task
    if task:
        rows, steps, outcome = task.positive | task.negative, finding.covered, task.positive
    else:
        rows, steps, outcome = np.isfinite(finding.outcome), finding.steps, finding.outcome
    if not (rows := rows & (groups < len(names))).any():
        return None
    covered, groups = finding.covered[rows], groups[rows]
    among = covered if rule.grading else None
    effects = effects_alone(1.0 * steps[rows], among, 1.0 * outcome[rows], groups)
    if task:  # a group that is all of one class can show nothing
        effects[np.bincount(groups, outcome[rows]) % np.bincount(groups).clip(1) == 0] = np.nan
    judged = np.flatnonzero(np.isfinite(effects) & (np.bincount(groups, covered) >= ENOUGH_ROWS))
    if len(judged) < 2:
        return None
    way = 1 if task else np.sign(rule.scale.summand(rule.amount))
    judged = judged[np.argsort(-way * effects[judged], kind="stable")]
    sizes = 100 * effects if task else _spoken(finding, effects)
    lines = [Row(names[at], sizes[at], is_filled=way * effects[at] > 0) for at in judged]
    words, title = _where(noun, lines, len(names), finding.unit), f"By {noun}"
    if len(lines) > _MOST_ROWS:
        lines = lines[: _MOST_ROWS // 2] + lines[-_MOST_ROWS // 2 :]
        title = f"The {_MOST_ROWS} {noun}s at either end"
    axis = f"against the other {finding.unit}s, " + (
        f"percentage points more {rule.target}" if task else _unit(finding) or "the difference"
    )
    if finding.comparison:
        axis = f"against the others {_unit(finding)}"
    if rule.grading:
        per = finding.words.slope(rule.grading.per, rule.meanings).per
        axis = f"{_unit(finding)} {'for each doubling' if rule.grading.doubling else per}"
    return Breakdown(noun, words, Chart(title, lines, axis, _sayer(signed=True), 0))


def _where(noun: str, lines: list[Row], total: int, unit: str) -> str:
    holding = [line.label for line in lines if line.is_filled]
    failing = [line.label for line in lines[::-1] if not line.is_filled]
    if noun == "tempo":
        said = [f"holds at {listed(holding, 'and')} tempi"] * bool(holding)
        said += [f"fails at {listed(failing, 'and')} tempi"] * bool(failing)
        return f"It {' but '.join(said)}."
    link = "with" if noun in ("pianist", "composer") else "in"
    share = f"{len(holding):,} of" if failing else "all"
    words = f"It holds {link} {share} {several(len(lines), noun)}".replace("all 2 ", "both ")
    words += f", and fails {link} {some(failing, 4)}." if failing else "."
    if rest := total - len(lines):
        words += f" For {rest:,} more there are too few {unit}s to tell."
    return words


def _groups_chart(finding: Finding, contrasts: dict[str, float]) -> Chart | None:
    """Set the groups side by side. Of many, show the rule's own and some from end to end."""
    ordered = sorted(contrasts, key=contrasts.__getitem__, reverse=True)
    shown = np.linspace(0, len(ordered) - 1, _MOST_GROUPS).round()
    sizes = _spoken(finding, np.array([contrasts[name] for name in ordered]))
    rows = [
        Row(name, sizes[at], is_filled=name == finding.rule.group)
        for at, name in enumerate(ordered)
        if at in shown or name == finding.rule.group
    ]
    which = "All" if len(rows) == len(ordered) else f"{len(rows)} of the"
    title, axis = f"{which} {len(ordered)} side by side", f"against the others {_unit(finding)}"
    return Chart(title, rows, axis, _sayer(signed=True), 0, bars=True) if rows else None


def _share_chart(finding: Finding) -> Chart | None:
    assert finding.task
    sides = {f"these {finding.unit}s": finding.covered, "all others": ~finding.covered}
    positive, name = finding.task.positive, finding.rule.target.replace("_", " ")
    rows = [Row(label, 100 * positive[own].mean()) for label, own in sides.items() if own.any()]
    return Chart(f"How many are {name}", rows, "", _sayer("%"), 0, bars=True)


def _classes_chart(finding: Finding, labels: pd.Series) -> Chart | None:
    shares = pd.Series(finding.covered).groupby(labels).mean().sort_values(ascending=False)
    rows = [
        Row(str(name), 100 * share, is_filled=name == finding.rule.target)
        for at, (name, share) in enumerate(shares.items())
        if at < _MOST_CLASSES or name == finding.rule.target
    ]
    title = f"How many {finding.unit}s of each group are like this"
    return Chart(title, rows, "", _sayer("%"), 0, bars=True) if rows else None


def _amount_chart(finding: Finding, sheet: Sheet) -> Chart | None:
    rule, measured = finding.rule, np.isfinite(finding.outcome)
    parts = {f"these {finding.unit}s": finding.covered, "all others": ~finding.covered}
    title = "The mean, and the middle half"
    if rule.grading:
        parts = _bins(as_numbers(sheet.frame[rule.grading.per]), finding.covered & measured)
        title += f", by {finding.words.called(rule.grading.per, rule.meanings)}"
    rows = []
    for label, part in parts.items():
        if len(own := finding.outcome[part & measured]):
            mean, *half = _spoken(finding, np.array([own.mean(), *np.percentile(own, (25, 75))]))
            rows.append(Row(label, mean, (half[0], half[1])))
    meaning, ratio = finding.words.called(rule.target, rule.meanings), rule.scale.ratio
    axis = ", ".join(filter(None, [meaning, "difference in %" if ratio else _unit(finding)]))
    return Chart(title, rows, axis, _sayer(signed=ratio), 0 if ratio else None) if rows else None


def _bins(values: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Divide some rows by a value, into parts of about one size."""
    say, tops = _sayer(), np.unique(values[rows])
    if len(tops) > _MOST_BINS:
        shares = np.arange(1, _MOST_BINS + 1) / _MOST_BINS
        tops = np.unique(np.quantile(values[rows], shares, method="lower"))
    places = np.searchsorted(tops, values)
    parts: dict[str, np.ndarray] = {}
    for at, top in reversed(list(enumerate(tops))):
        part = rows & (places == at)
        label = " to ".join(dict.fromkeys([say(values[part].min()), say(top)]))
        parts[label] = part | parts.get(label, False)
    return parts


def _spoken(finding: Finding, summands: np.ndarray) -> np.ndarray:
    """Give outcomes, or their differences, in the unit of the rule's sentence."""
    if finding.rule.scale.ratio:
        return np.asarray(100 * np.expm1(summands))
    return finding.words.change(finding.rule.target).factor * summands


def _unit(finding: Finding) -> str:
    unit = "{}%" if finding.rule.scale.ratio else finding.words.change(finding.rule.target).unit
    said = unit.format("").strip().removeprefix("in ")
    return said and f"in {said}"


def _sayer(suffix: str = "", *, signed: bool = False) -> Callable[[float], str]:
    def say(value: float) -> str:
        size = numbers.plain(abs(round(value, 1 if suffix else 6)))
        return ("" if size == "0" else _MINUS if value < 0 else "+" * signed) + size + suffix

    return say
