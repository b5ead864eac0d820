"""What a report is about: the rules, the tables that show them, and whose music that is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, some
from musicrules.expression.kind import NOTES
from musicrules.expression.works import work_of
from musicrules.files.atomic import PathLike
from musicrules.folk.kind import TUNES
from musicrules.kinds import KINDS
from musicrules.learn.core import habits
from musicrules.learn.core.amounts import MINOR
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.conditions import as_text
from musicrules.learn.data.dataset import as_numbers, holds_numbers
from musicrules.learn.data.limits import short_mean
from musicrules.learn.problem.predicting import with_measures
from musicrules.learn.problem.scoring import class_definitions, counting_tasks, rule_targets
from musicrules.report.names import Name, tidy, work_names
from musicrules.tables.schema import Table, TableKind
from musicrules.wording.numbers import counted
from musicrules.wording.phrases import listed
from musicrules.wording.vocabulary import in_words

_LONGEST_LIMIT = 12  # characters
_MOST_NAMED = 3
_MOST_CLASSES_NAMED = 13

Groups = tuple[np.ndarray, list[str]]
"""Each row's group, and the groups' names. Rows without one come after all."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """One of a report's tables. ``file`` is None for one that was given in memory."""

    frame: pd.DataFrame
    kind: TableKind
    file: PathLike | None = None

    @property
    def is_played(self) -> bool:
        return bool(self.kind.classes)

    @property
    def size(self) -> str:
        return several(len(self.frame), "melody note" if self.kind is NOTES else self.kind.unit)

    @cached_property
    def works(self) -> pd.Series | None:
        return work_of(self.frame) if self.is_played else None

    def column(self, name: str) -> pd.Series:
        """Give a column, which is empty if the table lacks it."""
        return self.frame[name] if name in self.frame else pd.Series(np.nan, self.frame.index)

    @cached_property
    def sources(self) -> Groups:
        return grouped(self.column("source_file"))

    def performance_rows(self, row: int) -> np.ndarray:
        return np.flatnonzero(self.sources[0] == self.sources[0][row])

    @cached_property
    def named_works(self) -> tuple[np.ndarray, list[Name]]:
        """Each row's work and the works' names, as `grouped` gives them."""
        codes, works = grouped(self.column("") if self.works is None else self.works)
        firsts = np.unique(codes, return_index=True)[1][: len(works)]
        return codes, [*work_names(self.frame.iloc[firsts], works).values()]

    def name_at(self, row: int) -> Name | None:
        codes, names = self.named_works
        return names[codes[row]] if codes[row] < len(names) else None

    @cached_property
    def tune_names(self) -> tuple[list[str], list[str]]:
        """Each row's title, and its file without the folders of one that was given by its path."""
        titles, files = (
            self.column(n).astype(object).fillna("").map(str) for n in ("title", "file")
        )
        paths = [*map(PurePath, files)]
        return (
            [title or tidy(path.name) for title, path in zip(titles, paths, strict=True)],
            [
                p.name if p.is_absolute() or ".." in p.parts else f
                for f, p in zip(files, paths, strict=True)
            ],
        )

    @cached_property
    def groupings(self) -> dict[str, Groups]:
        """The ways in which performances differ, by a noun."""
        if not self.is_played:
            return {}
        codes, names = self.named_works
        found = {"piece": (codes, [name.short for name in names])}
        nouns = {"performer": "pianist", "composer": "composer", "global_tempo": "tempo"}
        found |= {noun: grouped(self.column(name)) for name, noun in nouns.items()}
        return {noun: groups for noun, groups in found.items() if len(groups[1]) > 1}

    def names(self, column: str) -> list[str]:
        """The values of a column, if every row has one."""
        values = self.frame.get(column)
        return [] if values is None or values.isna().any() else [*map(str, values.unique())]


def grouped(values: pd.Series) -> Groups:
    codes, names = pd.factorize(values)
    return np.where(codes < 0, len(names), codes).astype(np.int32), [*map(as_text, names)]


def several(count: float, noun: str) -> str:
    return f"{count:,.0f} {counted(noun, count)}"


class Subject:
    """What a report is about.

    Attributes
    ----------
    rules, learned
        The rules that are shown, and all of them.
    outcome, remarks, throughout
        That nothing was found, if so; what was left out; and what holds on the whole.
    minor
        The number of rules that only serve to predict.
    main, tasks
        The sheet that has the classes, and their rows in it.
    labels
        Each of its rows' class; None in a kind of table whose rows have several, or none.
    """

    def __init__(
        self,
        rules: RuleSet,
        sheets: Sequence[Sheet],
        title: str | None,
        *,
        all_rules: bool,
        target: str | None,
        counter_examples: str | None,
    ) -> None:
        self.sheets = sheets
        self.learned = rules = with_measures(rules, KINDS)
        self.outcome, classes = rules.outcome(), set(rules.classes)
        if not rules and rules.settings.get("learner") == "discover":  # it drops chance's rules
            self.outcome = "Nothing was found that chance could not explain."
        self.main = main = next((s for s in sheets if classes & set(s.kind.classes)), sheets[0])
        shown = rules if all_rules else rules.findings()
        stated = rules.settings.get("throughout")
        self.throughout = [*map(str, stated)] if isinstance(stated, list) else []
        self.is_comparison = "compare" in rules.settings
        self.remarks = rules.remarks(shown) + habits.remarks(rules.settings, any_found=bool(shown))
        self.minor = sum(MINOR in rule.figures for rule in shown)
        known = {n: c.subject for s in sheets[::-1] for n, c in s.kind.describe(s.frame).items()}
        limits = {n: _readable(main.frame.get(n), at) for n, at in rules.thresholds.items()}
        self.rules = replace(shown, meanings=known | dict(rules.meanings), thresholds=limits)
        self.tasks, self.definitions = {}, {}
        self.labels: pd.Series | None = None
        if classes:
            table, own = Table(main.frame, main.kind), rules.without_amounts()
            targets = rule_targets(own, table, target, counter_examples)
            self.tasks = counting_tasks(main.frame, targets)
            self.definitions = class_definitions(own, table, targets.column, counter_examples)
            if targets.column and not main.is_played:
                self.labels = main.frame[targets.column].map(as_text, na_action="ignore")
        if len(shown) and not any(map(self.sheet_of, shown)):
            wanted = listed(list(dict.fromkeys(rule.kind or rule.target for rule in shown)), "and")
            raise MusicRulesError(f"the rules are for {wanted}, but the table has {main.size}")
        self.title = title or ("Nothing was found" if self.outcome else self._heading())

    def sheet_of(self, rule: Rule) -> Sheet | None:
        """Find the table of a rule's unit, or else one that no longer shows its kind."""
        if rule.amount is None:
            return self.main
        fitting = [sheet for sheet in self.sheets if rule.kind in (None, sheet.kind.name)]
        unknown = [sheet for sheet in self.sheets if not sheet.kind.columns]
        return next((s for s in fitting + unknown if rule.target in s.frame), None)

    @property
    def material(self) -> str:
        """Say whose music was studied, and how much of it."""
        main, sizes = self.main, listed([sheet.size for sheet in self.sheets], "and")
        if self.labels is not None:
            names = sorted(self.labels.dropna().unique())
            return f"{sizes} in {several(len(names), 'group')}: {some(names, _MOST_CLASSES_NAMED)}."
        if main.works is None or "piece" not in main.frame:
            return f"{sizes}."
        said = several(main.frame["piece"].nunique(), "performance")
        said += f" of {several(main.works.nunique(), 'piece')}"
        for column, noun, link in (
            ("composer", "composer", " by"),
            ("performer", "pianist", ", played by"),
        ):
            if names := main.names(column):
                few = len(names) <= _MOST_NAMED
                said += f"{link} {listed(names, 'and') if few else several(len(names), noun)}"
            elif noun in main.groupings:
                said += f"{link} {several(len(main.groupings[noun][1]), noun)} as far as stated"
        return f"{said}: {sizes}."

    def _heading(self) -> str:
        if self.main.kind.name == TUNES.name:
            return "What sets these tunes apart"
        if not self.main.is_played:
            return "Findings"
        if column := next((r.conditions[0][0] for r in self.rules if r.group and r.conditions), ""):
            return f"What sets each {in_words(column).replace('performer', 'pianist')} apart"
        pianists, composers = self.main.names("performer"), self.main.names("composer")
        music = composers[0] if len(composers) == 1 else "this music"
        if len(pianists) == 1:
            return f"How {pianists[0]} plays {music}"
        return (
            f"How {len(pianists)} pianists play {music}" if pianists else f"How {music} is played"
        )


def _readable(column: pd.Series | None, limit: float) -> float:
    """Round an H/L limit that was stored with all its digits, keeping this table's rows."""
    if column is None or not holds_numbers(column) or len(str(limit)) <= _LONGEST_LIMIT:
        return limit
    return short_mean(as_numbers(column), limit)
