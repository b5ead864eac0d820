"""From tables to ranked findings: what to learn of each, and by which learner."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.expression.kind import NOTES
from musicrules.folk.kind import TUNES
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.core.findings import Findings
from musicrules.learn.core.joining import joined
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.dataset import as_numbers, holds_numbers
from musicrules.learn.learners.amounts.fitting import fit_rules
from musicrules.learn.learners.amounts.settings import AmountSettings
from musicrules.learn.learners.short.settings import ShortSettings
from musicrules.learn.problem.attributes import find_column, holds_amounts, select_columns
from musicrules.learn.problem.measures import AmountProblem, pose_amounts
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.problem.scoring import accounted
from musicrules.learn.runs.amounts import run_amounts
from musicrules.learn.runs.rules import run_learner
from musicrules.learn.trust.amounts import STEADY
from musicrules.learn.trust.settings import TrustSettings
from musicrules.pipelines.habits import compare_tables
from musicrules.pipelines.manner import manner
from musicrules.pipelines.ranking import CHIEF, ranked
from musicrules.rendering.payload import rendering_payload
from musicrules.tables.cells import column_key
from musicrules.tables.schema import USUAL_TARGETS, Table
from musicrules.wording.numbers import how_many

# What a finer unit measures as well, in tables that are studied together.
_MEASURED_ALREADY = {
    "beats": ("tempo_change", "loudness_change"),
    "phrases": ("relative_tempo", "relative_loudness", "pedal_share"),
}
_COMPOUND = "sounding_ratio"  # the key and the pedal together, each of which has its own rules
_LARGEST_CODE = 6
_SEVERAL_CLASSES = 3
_ONE_LABEL = (
    "the tunes all have one label, so there is nothing to tell apart; put each group in a folder "
    "of its own, or give --labels, --label-field or --target. If they are scores of performances, "
    "give the recordings too"
)
# The share of its variance that a rule on a further measurement must explain for each condition.
# The slighter ones stay in the set, since dropping one in some samples would upset its neighbours.
_KEPT, _LISTED = 0.01, 0.02


def find(
    tables: Sequence[Table], options: TableOptions, jobs: int | None, compare: str | None = None
) -> Findings:
    """Learn the measurements of each table, or else the classes of the first.

    With ``compare``, learn instead how the groups of that column differ.
    """
    frames = {table.kind.name: table.frame for table in tables}
    if compare is not None:
        options = _options(tables[0], tables[:1], options)
        rules = compare_tables(tables, compare, options)
        settings = {**rules.settings, "material": _compared(tables[0], rules.settings["compare"])}
        return Findings(**vars(replace(rules, settings=settings)), tables=frames)
    if not options.target and _have_one_label(tables[0]):
        warnings.warn(_ONE_LABEL, MusicRulesWarning, stacklevel=3)
        settings = {
            "learner": "discover",
            "table_kind": TUNES.name,
            "material": material(tables[0]),
        }
        return Findings((), settings=settings, tables=frames)
    problems = [
        pose_amounts(table, _options(table, tables, options, names), _performers(table))
        for table, names in _measures(tables, options)
    ]
    sets = [_amounts(problem, options, jobs) for problem in problems]
    rules = joined(sets or [_classes(tables[0], options, jobs)])
    run = rules.run
    assert run is not None
    settings = {name: value for name, value in rules.settings.items() if name not in run.options}
    settings |= {"learner": "discover", "material": material(tables[0])}
    if options.target and problems:
        settings["target"] = list(dict.fromkeys(measure.name for measure in rules.measures))
    if throughout := [sentence for problem in problems for sentence in manner(problem)]:
        settings["throughout"] = throughout
    in_order = replace(rules, rules=ranked(rules, frames), settings=settings)
    return Findings(**vars(in_order), tables=frames)


def _have_one_label(table: Table) -> bool:
    return table.kind is TUNES and "label" in table.frame and table.frame["label"].nunique() < 2


def _measures(tables: Sequence[Table], options: TableOptions) -> list[tuple[Table, list[str]]]:
    """List each table's columns of numbers to explain: those named, or else its kind's own."""
    if not options.target and (usual := _usual_measures(tables)):
        return usual
    given = [options.target] if isinstance(options.target, str) else list(options.target or ())
    keys = {column_key(name) for table in tables for name in table.frame}
    words = [w for e in map(str, given) for w in ([e] if column_key(e) in keys else e.split(","))]
    wanted = [*map(column_key, words)] or [name for name in USUAL_TARGETS if name in keys][:1]
    nominal = _own_columns(tables[0], tables, options.nominal, to_add=False)
    found = [
        (
            table,
            [n for n in table.frame if column_key(n) in wanted and _is_amount(table, n, nominal)],
        )
        for table in tables
    ]
    taken = {column_key(name) for _, names in found for name in names}
    rest = [word for word in words if column_key(word) not in taken]
    classes = tables[0].kind.classes
    for word in rest if classes else ():
        if "=" not in word and column_key(word) not in classes:
            find_column(tables[0].frame, word)  # it names a near miss
    if taken and rest:
        name = rest[0] if column_key(rest[0]) in classes else find_column(tables[0].frame, rest[0])
        raise MusicRulesError(f"{name} holds classes, which need a run apart from numbers")
    return [(table, names) for table, names in found if names]


def _usual_measures(tables: Sequence[Table]) -> list[tuple[Table, list[str]]]:
    found = []
    for table in tables:
        passed = (_COMPOUND, *_MEASURED_ALREADY.get(table.kind.name, ()) * (len(tables) > 1))
        columns = table.kind.describe(table.frame).values()
        usual = [column.name for column in columns if column.scale and column.name not in passed]
        found.append((table, [name for name in usual if table.frame[name].notna().any()]))
    varying = [(t, [name for name in names if t.frame[name].nunique() > 1]) for t, names in found]
    return [each for each in varying if each[1]] or [each for each in found if each[1]]


def _is_amount(table: Table, name: str, nominal: list[str]) -> bool:
    """Numbers are amounts, unless they may well be codes for a few classes."""
    column, known = table.frame[name], table.kind.by_name.get(name)
    if name in nominal or not holds_numbers(column):
        return False
    if known and known.role == "measurement":
        return True
    values = as_numbers(column.dropna())
    if column_key(name) in USUAL_TARGETS or abs(values).max(initial=0) <= _LARGEST_CODE:
        return holds_amounts(name, column)
    return len(set(values)) > 2


def _amounts(problem: AmountProblem, options: TableOptions, jobs: int | None) -> RuleSet:
    """Slight rules are kept only for the chief measurements, and for those that were named."""
    asides = [] if options.target else [name for name in problem.outcomes if name not in CHIEF]
    trust = TrustSettings(group=problem.group)
    rules = run_amounts(problem, AmountSettings(), trust, jobs, least=dict.fromkeys(asides, _KEPT))
    if _is_beyond_doubt(rules):
        return replace(rules, rules=_weighed(rules, asides))
    plain = [
        fit_rules([], [], m, problem.data, problem.outcomes[m.name], problem.units).measure
        for m in problem.measures
    ]
    return replace(rules, rules=(), measures=plain)


def _weighed(rules: RuleSet, asides: Sequence[str]) -> list[Rule]:
    """Mark the rules that other music of the same kind would often not give.

    One that the folds lack is listed only for want of a better on a wanted measurement. One on a
    further measurement is minor below its limit, and not solid if its interval reaches below.
    """
    major = [rule for rule in rules if MINOR not in rule.figures]
    unsteady = [rule for rule in major if rule.figures.get("stability", 1) < STEADY]
    served = {*asides, *(rule.target for rule in major if rule not in unsteady)}
    weighed = []
    for rule in rules:
        figures, limit = dict(rule.figures), _LISTED * rule.term.size * (rule.target in asides)
        if figures["explained"] < limit or (rule in unsteady and rule.target in served):
            figures[MINOR] = 1
        if limit and _least_explained(rule) < limit:
            figures["verdict"] = "tentative"
        weighed.append(replace(rule, figures=figures))
    return weighed


def _least_explained(rule: Rule) -> float:
    """Give the share of the variance that a rule explains at the weak end of its interval."""
    size, figures = rule.scale.summand, rule.figures
    weakest = min(abs(size(figures[end])) for end in ("amount_low", "amount_high"))
    return float(figures["explained"] * (weakest / size(rule.amount)) ** 2)


def _classes(table: Table, options: TableOptions, jobs: int | None) -> RuleSet:
    problem = pose_problem(table, _options(table, [table], options), None)
    every = accounted(run_learner(problem, ShortSettings(), TrustSettings(), jobs), table)
    if not _is_beyond_doubt(every):
        return replace(every, rules=(), summary={name: {} for name in every.classes}, default=None)
    rules = every.findings()
    if problem.own_classes and table.kind is NOTES:
        return replace(rules, rendering=rendering_payload(rules, problem.frame))
    return rules


def _is_beyond_doubt(rules: RuleSet) -> bool:
    """A table yields findings only if some rule beats every shuffle, as noise does once in 100.

    One lucky shuffle does not silence several classes, which noise matches far more seldom.
    """
    least = 1 / (TrustSettings.shuffles + 1)
    nearly = [rule for rule in rules if rule.figures.get("p_value", 1) <= 2 * least]
    classes = {rule.target for rule in nearly if not rule.measure}
    return len(classes) >= _SEVERAL_CLASSES or any(r.figures["p_value"] <= least for r in nearly)


def _options(
    table: Table, tables: Sequence[Table], options: TableOptions, measures: Sequence[str] = ()
) -> TableOptions:
    """Fit the options to one table: its own columns, and its musical features if it has any."""
    musical = table.kind.attribute_sets.get("musical", ())
    if options.attributes == "musical" and not any(name in table.frame for name in musical):
        options = replace(options, attributes="all")
    named: dict[str, Any] = {
        option: _own_columns(table, tables, getattr(options, option), to_add=option == "include")
        for option in ("include", "ignore", "nominal")
        if len(tables) > 1
    }
    return replace(options, target=measures or options.target, **named)


def _own_columns(table: Table, tables: Sequence[Table], given: Names, *, to_add: bool) -> list[str]:
    """Pass over the columns that only the other tables have."""
    columns = dict.fromkeys(name for each in tables for name in each.frame)
    together = table._replace(frame=table.frame.head(0).reindex(columns=list(columns)))
    return [name for name in select_columns(together, given, to_add=to_add) if name in table.frame]


def _performers(table: Table) -> str | None:
    """Rules are counted by performer if there are several."""
    frame, kind = table
    if "performer" not in kind.by_name or "performer" not in frame:
        return None
    return "performer" if frame["performer"].nunique() > 1 else None


def material(table: Table) -> str:
    """Say what was studied, as in "88 performances of 4 pieces"."""
    frame, kind = table
    if not kind.columns or not {"piece", "work"} <= set(frame):
        return how_many(len(frame), kind.unit)
    pieces, works = frame[["piece", "work"]].nunique()
    return f"{how_many(pieces, 'performance')} of {how_many(works, 'piece')}"


def _compared(table: Table, column: str) -> str:
    named = table.frame[column].astype("string").str.strip().fillna("") != ""
    said = material(table._replace(frame=table.frame[named]))
    return said if named.all() else f"{said} (leaving out those with no {column})"
