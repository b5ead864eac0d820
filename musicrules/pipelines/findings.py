"""From tables to ranked findings: what to learn of each, and by which learner."""

from collections.abc import Sequence
from dataclasses import replace

from musicrules.errors import MusicRulesError
from musicrules.expression.kind import NOTES
from musicrules.folk.kind import TUNES
from musicrules.learn.core.findings import Findings
from musicrules.learn.core.joining import joined
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.learners.amounts.settings import AmountSettings
from musicrules.learn.learners.short.settings import ShortSettings
from musicrules.learn.problem.attributes import find_columns, holds_amounts
from musicrules.learn.problem.measures import pose_amounts
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.problem.scoring import accounted
from musicrules.learn.runs.amounts import run_amounts
from musicrules.learn.runs.rules import run_learner
from musicrules.learn.trust.settings import TrustSettings
from musicrules.pipelines.habits import compare_tables
from musicrules.pipelines.ranking import ranked
from musicrules.rendering.payload import rendering_payload
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Table

# What a finer unit measures as well, in tables that are studied together.
_MEASURED_ALREADY = {
    "beats": ("tempo_change", "loudness_change"),
    "phrases": ("relative_tempo", "relative_loudness", "pedal_share"),
}
_COMPOUND = "sounding_ratio"  # the key and the pedal together, each of which has its own rules


def find(
    tables: Sequence[Table], options: TableOptions, jobs: int | None, compare: str | None = None
) -> Findings:
    """Learn the measurements of each table, or else the classes of the first.

    With ``compare``, learn instead how the groups of that column differ.
    """
    frames = {table.kind.name: table.frame for table in tables}
    if compare is not None:
        options = replace(options, attributes=_attributes(tables[0], options))
        rules = compare_tables(tables, compare, options)
        settings = {**rules.settings, "material": material(tables[0])}
        return Findings(**vars(replace(rules, settings=settings)), tables=frames)
    measured = [(table, _measures(table, options.target, len(tables) > 1)) for table in tables]
    if any(names for _, names in measured):
        sets = [_amounts(table, names, options, jobs) for table, names in measured if names]
    else:
        sets = [_classes(tables[0], options, jobs)]
    rules = joined(sets)
    run = rules.run
    assert run is not None
    settings = {name: value for name, value in rules.settings.items() if name not in run.options}
    settings |= {"learner": "discover", "material": material(tables[0])}
    if options.target and not run.target_column:
        settings["target"] = options.target
    in_order = replace(rules, rules=ranked(rules, frames), settings=settings)
    return Findings(**vars(in_order), tables=frames)


def _measures(table: Table, target: Names, among_others: bool) -> list[str]:
    """List the columns of numbers to explain: those named, or by default the kind's own."""
    frame, kind = table
    known = kind.describe(frame)
    if not target and any(column.scale for column in known.values()):
        passed = (_COMPOUND, *_MEASURED_ALREADY.get(kind.name, ()) * among_others)
        usual = [name for name, column in known.items() if column.scale and name not in passed]
        return [name for name in usual if frame[name].nunique() > 1] or usual[:1]
    keys = set(map(column_key, frame))
    if not target:
        words = [usual for usual in USUAL_TARGETS if usual in keys][:1]
    else:
        given = [target] if isinstance(target, str) else list(target)
        words = [w for e in given for w in ([e] if column_key(e) in keys else e.split(","))]
    named = find_columns(frame, [word for word in words if column_key(word) in keys])
    return [
        name
        for name in named
        if (name in known and known[name].role == "measurement") or holds_amounts(name, frame[name])
    ]


def _amounts(table: Table, names: list[str], options: TableOptions, jobs: int | None) -> RuleSet:
    group = _performers(table)
    options = replace(options, target=names, attributes=_attributes(table, options))
    problem = pose_amounts(table, options, group)
    return run_amounts(problem, AmountSettings(), TrustSettings(group=group), jobs)


def _classes(table: Table, options: TableOptions, jobs: int | None) -> RuleSet:
    labels = table.frame.get("label") if table.kind is TUNES and not options.target else None
    if labels is not None and labels.nunique() < 2:
        raise MusicRulesError(
            "the tunes all have one label, so nothing sets them apart; put each group in a "
            "folder of its own, or give --labels, --label-field or --target. If they are "
            "scores of performances, give the recordings too"
        )
    options = replace(options, attributes=_attributes(table, options))
    problem = pose_problem(table, options, None)
    rules = accounted(
        run_learner(problem, ShortSettings(), TrustSettings(), jobs), table
    ).findings()
    if problem.own_classes and table.kind is NOTES:
        return replace(rules, rendering=rendering_payload(rules, problem.frame))
    return rules


def _attributes(table: Table, options: TableOptions) -> str:
    """By default the musical features, of a table that has them."""
    if options.attributes != "musical":
        return options.attributes
    musical = table.kind.attribute_sets.get("musical", ())
    return "musical" if any(name in table.frame for name in musical) else "all"


def _performers(table: Table) -> str | None:
    """Rules are counted by performer if there are several."""
    frame, kind = table
    if "performer" not in kind.by_name or "performer" not in frame:
        return None
    return "performer" if frame["performer"].nunique() > 1 else None


def material(table: Table) -> str:
    """Say what was studied, as in "88 performances of 4 works"."""
    frame, kind = table
    if not kind.columns or not {"piece", "work"} <= set(frame):
        return _counted(len(frame), kind.unit)
    pieces, works = frame[["piece", "work"]].nunique()
    return f"{_counted(pieces, 'performance')} of {_counted(works, 'work')}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
