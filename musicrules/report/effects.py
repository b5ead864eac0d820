"""A finding's effect in its table: as a picture, and group by group."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.learn.data.dataset import as_numbers
from musicrules.learn.trust.effects import effects_alone
from musicrules.learn.trust.evidence import within
from musicrules.learn.trust.sources import ENOUGH_ROWS
from musicrules.report.charts import Chart, Row
from musicrules.report.findings import Finding
from musicrules.report.subject import Sheet, grouped, several
from musicrules.wording import numbers
from musicrules.wording.phrases import listed

_MOST_ROWS, _MOST_BINS, _MOST_CLASSES, _MOST_GROUPS = 48, 7, 14, 10
_MOST_NAMED = 3
_NOT_AT_ENDS = (
    r"^(is played|is struck|is|gets|has its|has) "
    r"| (\(|relative to |(from|against|in|at) (its|the) ).*"
)
_MINUS = "\N{MINUS SIGN}"


class Breakdown(NamedTuple):
    """The groups of one kind in which a rule holds and fails, the plainest first."""

    noun: str
    holding: list[str]
    failing: list[str]
    chart: Chart


def effect_chart(finding: Finding, labels: pd.Series | None) -> Chart | None:
    """Picture what the rule's rows do, beside the others."""
    if finding.sheet is None or not finding.covered.any():
        return None
    if comparison := finding.evidence.comparison:
        return _groups_chart(finding, comparison.groups)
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
    rule, task, evidence = finding.rule, finding.task, finding.evidence
    if not (rows := np.isfinite(evidence.outcome) & (groups < len(names))).any():
        return None
    covered, groups, outcome = finding.covered[rows], groups[rows], evidence.outcome[rows]
    if evidence.comparison and len(rule.conditions) == 1:  # its rows are differences already
        effects = np.bincount(groups, outcome * covered) / np.bincount(groups, covered).clip(1)
    else:
        steps, among = 1.0 * evidence.steps[rows], covered if rule.grading else None
        if noun in ("composer", "tempo") and finding.sheet:  # or differences of pieces would count
            pieces = 2 * finding.sheet.named_works[0][rows] + (covered & bool(rule.grading))
            steps = within(steps, pieces)
        effects = effects_alone(steps, among, outcome, groups)
    if task:  # a group that is all of one class can show nothing
        effects[np.bincount(groups, outcome) % np.bincount(groups).clip(1) == 0] = np.nan
    judged = np.flatnonzero(np.isfinite(effects) & (np.bincount(groups, covered) >= ENOUGH_ROWS))
    if len(judged) < 2:
        return None
    way = 1 if task else np.sign(rule.scale.summand(rule.amount))
    judged = judged[np.argsort(-way * effects[judged], kind="stable")]
    sizes = 100 * effects if task else _spoken(finding, effects)
    lines = [Row(names[at], sizes[at], is_filled=way * effects[at] > 0) for at in judged]
    holding = [line.label for line in lines if line.is_filled]
    failing, title = [line.label for line in lines[::-1] if not line.is_filled], f"By {noun}"
    if len(lines) > _MOST_ROWS:
        lines = lines[: _MOST_ROWS // 2] + lines[-_MOST_ROWS // 2 :]
        title = f"The {_MOST_ROWS} {noun}s at either end"
    axis = f"against the other {finding.unit}s, " + (
        f"percentage points more {rule.target}" if task else _unit(finding) or "the difference"
    )
    if evidence.comparison:
        axis = f"against the others, {_unit(finding)}"
    if rule.grading:
        per = finding.words.slope(rule.grading.per, rule.meanings).per
        axis = f"{_unit(finding)} {'for each doubling' if rule.grading.doubling else per}"
    chart = Chart(title, lines, axis, _sayer(signed=True), 0, ends=_ends(finding))
    return Breakdown(noun, holding, failing, chart)


def whereabouts(places: list[Breakdown]) -> list[str]:
    """Say in one sentence where a rule always holds, and in one each where it does not."""
    always = [_all_of(place) for place in places if not place.failing]
    said = [f"It holds {listed(always, 'and')}."] if always else []
    for noun, holding, failing, _ in (place for place in places if place.failing):
        if noun == "tempo":
            holds = f"holds at {listed(holding, 'and')} tempi but " if holding else ""
            said.append(f"It {holds}fails at {listed(failing, 'and')} tempi.")
            continue
        share = f"{len(failing):,} of {several(len(holding) + len(failing), noun)}"
        rest = len(failing) - _MOST_NAMED
        names = "; ".join(failing[:_MOST_NAMED]) + f" and {rest:,} more" * (rest > 0)
        said.append(f"It fails {_link(noun)} {share}: {names}.")
    return said


def _all_of(place: Breakdown) -> str:
    if place.noun == "tempo":
        return f"at {listed(sorted(place.holding, reverse=True), 'and')} tempi"
    all_of = f"all {several(len(place.holding), place.noun)}".replace("all 2 ", "both ")
    return f"{_link(place.noun)} {all_of}"


def _link(noun: str) -> str:
    return "with" if noun in ("pianist", "composer") else "in"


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
    title, axis = f"{which} {len(ordered)} side by side", f"against the others, {_unit(finding)}"
    say = _sayer(signed=True)
    return Chart(title, rows, axis, say, 0, bars=True, ends=_ends(finding)) if rows else None


def _share_chart(finding: Finding) -> Chart | None:
    assert finding.task
    sides = {f"these {finding.unit}s": finding.covered, "all others": ~finding.covered}
    positive, name = finding.task.positive, finding.rule.target.replace("_", " ")
    rows = [
        Row(label, 100 * positive[own].mean(), is_filled=own is finding.covered)
        for label, own in sides.items()
        if own.any()
    ]
    return Chart(f"How many are {name}", rows, "", _sayer("%"), 0, bars=True)


def _classes_chart(finding: Finding, labels: pd.Series) -> Chart | None:
    shares = pd.Series(finding.covered).groupby(labels).mean().sort_values(ascending=False)
    empty = shares.index[(shares == 0) & (shares.index != finding.rule.target)]
    shares = shares.drop(empty) if len(empty) > _MOST_NAMED else shares
    rows = [
        Row(str(name), 100 * share, is_filled=name == finding.rule.target)
        for at, (name, share) in enumerate(shares.items())
        if at < _MOST_CLASSES or name == finding.rule.target
    ]
    if len(empty) > _MOST_NAMED:
        rows.append(Row(f"{len(empty):,} others", 0, is_filled=False))
    title = f"How many {finding.unit}s of each group are like this"
    return Chart(title, rows, "", _sayer("%"), 0, bars=True) if rows else None


def _amount_chart(finding: Finding, sheet: Sheet) -> Chart | None:
    rule, outcome = finding.rule, finding.evidence.outcome
    measured = np.isfinite(outcome)
    parts = {f"these {finding.unit}s": finding.covered, "all others": ~finding.covered}
    title = f"The mean, and the middle half of the {finding.unit}s"
    if rule.grading:
        parts = _bins(as_numbers(sheet.frame[rule.grading.per]), finding.covered & measured)
        title += f", by {finding.words.called(rule.grading.per, rule.meanings)}"
    rows = []
    for label, part in parts.items():
        if len(own := outcome[part & measured]):
            mean, *half = _spoken(finding, np.array([own.mean(), *np.percentile(own, (25, 75))]))
            rows.append(Row(label, mean, (half[0], half[1])))
    ratio, ends = rule.scale.ratio, _ends(finding)
    meaning = "" if ends else finding.words.called(rule.target, rule.meanings)
    axis, mark = ", ".join(filter(None, [meaning, _unit(finding)])), 0 if ratio else None
    return Chart(title, rows, axis, _sayer(signed=ratio), mark, ends=ends) if rows else None


def _ends(finding: Finding) -> list[str]:
    """Say what the two ends of a measurement's axis mean, in the words of its sentences."""
    if finding.task or not (change := finding.words.measures.get(finding.rule.target)):
        return []
    less, more = (re.sub(_NOT_AT_ENDS, "", said) for said in (change.less, change.more))
    return [less, more]


def _bins(values: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Divide some rows by a value, into parts of about one size. A common value stands alone."""
    say, tops = _sayer(), np.unique(values[rows])
    if len(tops) > _MOST_BINS:
        shares = np.arange(1, _MOST_BINS + 1) / _MOST_BINS
        cuts, times = np.unique(
            np.quantile(values[rows], shares, method="lower"), return_counts=True
        )
        below_common = tops[(np.searchsorted(tops, cuts[times > 1]) - 1).clip(0)]
        tops = np.union1d(cuts, below_common)
    places = np.searchsorted(tops, values)
    parts: dict[str, np.ndarray] = {}
    for at, top in reversed(list(enumerate(tops))):
        part = rows & (places == at)
        low, high = say(values[part].min()), say(top)
        ends = {0: f"{high} or less", len(tops) - 1: f"{low} or more"}
        label = low if low == high else ends.get(at, f"{low} to {high}")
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
