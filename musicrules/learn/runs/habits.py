"""One run of the comparison of groups, over the measurements of one or more tables."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules import __version__
from musicrules.errors import MusicRulesError, require_whole
from musicrules.learn.core.amounts import Measure
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.core.run import Run
from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.dataset import Dataset, require_groups
from musicrules.learn.learners.amounts.vocabulary import Vocabulary
from musicrules.learn.learners.habits.algorithm import Habit, Question, find_habits
from musicrules.learn.learners.habits.contrasts import Panel, Terms
from musicrules.learn.learners.habits.design import (
    Design,
    find_designs,
    less_the_others,
    placed_rows,
)
from musicrules.learn.problem.attributes import choose_attributes, find_column, select_columns
from musicrules.learn.problem.measures import outcome_of
from musicrules.learn.problem.options import TableOptions
from musicrules.learn.trust.verdicts import LEVEL
from musicrules.tables.schema import Table

SHUFFLES = 399
MOST_GROUPS = 2000
_MOST_A_GROUP = 5
_SOLID_WORKS, _SOLID_HOLDING = 3, 0.8


class Compared(NamedTuple):
    """A table and its measures to compare.

    Those named in ``levels`` are tried under no condition, and those in ``relative`` only under
    one. Those in ``same_works`` mean nothing between different works.
    """

    table: Table
    measures: Sequence[Measure]
    levels: Collection[str] = ()
    relative: Collection[str] = ()
    same_works: Collection[str] = ()


class _Source:
    """A table made ready."""

    def __init__(self, compared: Compared, column: str, options: TableOptions) -> None:
        table, self.compared = compared.table, compared
        self.rows = placed_rows(table, column)
        ignore = [*select_columns(table, options.ignore), column]
        self.choice = choose_attributes(table, None, replace(options, ignore=ignore))
        data = Dataset(table.frame[self.choice.names], self.choice.nominal)
        self.terms = Terms(Vocabulary(data, table.kind.plainness), data.size)
        self.outcomes = {own.name: outcome_of(table.frame, own) for own in compared.measures}

    def questions(self, design: Design, cells: np.ndarray) -> Iterator[tuple[Measure, Question]]:
        groups, places = np.append(design.members, -1)[cells], self.rows["place"].to_numpy()
        for measure in self.compared.measures:
            if measure.name in self.compared.same_works and not design.same_works:
                continue
            plain = self.outcomes[measure.name]
            outcome = less_the_others(plain, groups, places) if design.same_works else plain
            rows = np.flatnonzero((cells >= 0) & np.isfinite(outcome))
            if len(rows) and np.ptp(outcome[rows]):
                last = 1 if measure.name in self.compared.levels else len(self.terms.conditions)
                terms = np.arange(int(measure.name in self.compared.relative), last)
                from_neutral = plain[rows] - measure.scale.summand(measure.scale.neutral)
                panel = Panel(design, self.terms, rows, cells[rows], places[rows])
                yield measure, Question(panel, outcome[rows], from_neutral, terms)

    def measured(self, rules: Sequence[Rule]) -> Iterator[Measure]:
        """Give each measure the baseline at which the predictions are right on average."""
        for measure in self.compared.measures:
            own = [r for r in rules if (r.target, r.kind) == (measure.name, measure.kind)]
            amounts = measure.scale.summand(np.array([rule.amount for rule in own], float))
            left = self.outcomes[measure.name]
            left = left - amounts @ RuleSet(own).covers(self.compared.table.frame) if own else left
            baseline = float(measure.scale.natural(np.nanmean(left)))
            yield replace(measure, baseline=baseline, figures={"n": int(np.isfinite(left).sum())})


def run_habits(tables: Sequence[Compared], column: str, options: TableOptions) -> RuleSet:
    """Find what sets each group of a column apart, in one test over all the tables."""
    require_whole("seed", options.seed, 0)
    if options.split_by is not None:
        raise MusicRulesError("--compare counts by works, so it does not go with --split-by")
    column = find_column(tables[0].table.frame, column)
    require_groups(tables[0].table.frame, [column])
    sources = [_Source(each, column, options) for each in tables if column in each.table.frame]
    names = _group_names([source.rows for source in sources], column)
    designs = find_designs([source.rows for source in sources], names)
    found: list[tuple[float, Rule]] = []
    judged: set[str] = set()
    for design in designs:
        parts = zip(sources, design.cells, strict=True)
        asked = [each for source, cells in parts for each in source.questions(design, cells)]
        if not asked:
            continue
        judged |= {names[group] for group in design.judged}
        habits = find_habits(design, [q for _, q in asked], len(designs), SHUFFLES, options.seed)
        for (measure, question), own in zip(asked, habits, strict=True):
            found += [(h.strength, _rule(h, measure, question.panel, column, names)) for h in own]
    rules = _strongest(found)
    settings = _record(tables[0].table, column, options)
    settings["alike"] = sorted(judged - {rule.group for rule in rules})
    settings["unjudged"] = [name for name in names if name not in judged]
    measures = [measure for source in sources for measure in source.measured(rules)]
    meanings = {name: said for source in sources for name, said in source.choice.meanings.items()}
    return RuleSet(rules, measures=measures, settings=settings).explained(meanings)


def _group_names(tables: list[pd.DataFrame], column: str) -> list[str]:
    names = sorted({name for rows in tables for name in rows["group"].dropna().unique()})
    if len(names) < 2:
        raise MusicRulesError(
            f"the column {column} has only the value {names[0]!r}, so there is nothing to compare"
        )
    if len(names) > MOST_GROUPS:
        raise MusicRulesError(
            f"the column {column} has {len(names):,} values, but at most {MOST_GROUPS:,} groups "
            "can be compared"
        )
    return names


def _rule(habit: Habit, measure: Measure, panel: Panel, column: str, names: list[str]) -> Rule:
    design, natural = panel.design, measure.scale.natural
    name, is_own = names[design.groups[habit.member]], design.members[panel.cells] == habit.member
    works, holding = (1, 1) if design.one_work else (int(habit.cells), int(habit.holding))
    is_solid = habit.sure_p <= LEVEL and works >= _SOLID_WORKS and holding >= _SOLID_HOLDING * works
    figures = {
        "amount_low": float(natural(habit.amount - habit.reach)),
        "amount_high": float(natural(habit.amount + habit.reach)),
        "n": int((panel.terms.covers(habit.term)[panel.rows] & is_own).sum()),
        "works": works,
        "works_holding": holding,
        "others": int(design.peers[habit.member].sum()) - 1,
        "same_works": int(design.same_works),
        "p_value": habit.p_value,
        "verdict": "solid" if is_solid else "tentative",
    }
    conditions = (Condition(column, "=", name), *panel.terms.conditions[habit.term])
    amount = float(natural(habit.amount))
    return Rule(
        measure.name, conditions, None, figures, amount=amount, kind=measure.kind, group=name
    )


def _strongest(found: list[tuple[float, Rule]]) -> list[Rule]:
    """Keep a few rules for each group, the best first, and rank the groups by their best."""
    by_group: dict[str | None, list[Rule]] = {}
    for _, rule in sorted(found, key=lambda each: (each[1].verdict != "solid", -each[0])):
        by_group.setdefault(rule.group, []).append(rule)
    kept = [rule for own in by_group.values() for rule in own[:_MOST_A_GROUP]]
    return [replace(rule, figures={**rule.figures, "rank": n}) for n, rule in enumerate(kept, 1)]


def _record(table: Table, column: str, options: TableOptions) -> dict[str, Any]:
    run = Run(
        version=__version__,
        learner="discover",
        options={"compare": column} | ({"target": options.target} if options.target else {}),
        attributes=options.attributes,
        include=select_columns(table, options.include, to_add=True),
        ignore=select_columns(table, options.ignore),
        nominal=select_columns(table, options.nominal),
        seed=options.seed,
        labels=table.kind.label_settings(table.frame),
    )
    return run.stored()
