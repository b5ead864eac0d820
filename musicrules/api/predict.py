"""Apply a rule set to a table, or to music that has no labels or recordings."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from musicrules.api.features import feature_table
from musicrules.api.rules import load_rules
from musicrules.api.tables import handed_over, open_table
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import as_list
from musicrules.collection.gathering import is_table
from musicrules.errors import MusicRulesError
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import UNITS, unit_name
from musicrules.files.atomic import PathLike
from musicrules.files.gate import one_run
from musicrules.folk.own_features import Functions, check_given, refuse_for_tables
from musicrules.formats.sources import MusicLike
from musicrules.kinds import KINDS
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.core.settings import taken_by
from musicrules.learn.problem.predicting import with_predictions
from musicrules.pipelines.performances import PerformanceSettings
from musicrules.pipelines.prediction import is_manifest, piano_rows, unit_of
from musicrules.tables.compact import joined_frames
from musicrules.tables.schema import Table


def predict(
    rules: PathLike | RuleSet,
    paths: MusicLike | pd.DataFrame | Iterable[MusicLike | pd.DataFrame],
    *,
    unit: str | None = None,
    kind: str | None = None,
    all_rules: bool = True,
    track: int | str | None = None,
    features: Functions | None = None,
    melody_part: int | str | None = None,
    melody_staff: int | None = None,
    melody_voice: int | None = None,
    melody_corrections: PathLike | None = None,
    global_tempo: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Predict each row's classes and measurements, by the rules and their counts or amounts alone.

    Parameters
    ----------
    paths
        Tables, or music as for `feature_table` and `expression_table`. Scores need no recordings.
    unit : {"melody", "note", "beat", "bar", "phrase"}, optional
        The rows to make of piano music; by default the first of these that has rules.
    kind
        As for `evaluate`.
    all_rules
        Whether the rules with the verdict ``chance`` decide too.
    track, features
        As for `feature_table`. Rules that test a feature of your own need its function again.
    melody_part, melody_staff, melody_voice, melody_corrections, global_tempo
        As for `render`.
    jobs, scheduler, timeout
        As for `expression_table`.

    Returns
    -------
    DataFrame
        The rows in their order, with ``predicted_<target>`` for each target in that column's own
        unit, and ``rules_fired``: the rules that cover the row, by their numbers from 1. Above
        250,000 rows, a table's own text comes as categories.

    Examples
    --------
    >>> from musicrules import Condition, Rule
    >>> rules = RuleSet([Rule("waltz", (Condition("beats", "=", 3),))], default="march")
    >>> predict(rules, pd.DataFrame({"beats": [2, 3]}))["predicted_label"].tolist()
    ['march', 'waltz']
    """
    melody = ExpressionSettings(**taken_by(ExpressionSettings, locals()))
    rules, given = load_rules(rules), as_list(paths)
    if not rules.classes and not rules.measures:
        raise MusicRulesError("the rule set has no rules")
    running: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "timeout": timeout}
    with one_run():
        if given and all(map(is_table, given)):
            tables = [open_table(each, kind or rules.settings.get("kind")) for each in given]
            if not any(is_manifest(table, rules) for table in tables):
                refuse_for_tables(features)
                parts = [with_predictions(rules, t, KINDS, all_rules=all_rules) for t in tables]
                return handed_over(joined_frames(parts))
        if (chosen := unit_of(rules, unit and unit_name(unit))) is None:
            check_given(rules.attributes, features)
            frame = feature_table(given, track=track, features=features, **running)
            table = open_table(frame)
        else:
            settings = PerformanceSettings(melody, False, chosen)
            frame = publish(
                piano_rows(given, settings, Runner(**running), melody_corrections), "predict"
            )
            table = Table(frame, UNITS[chosen].kind)
    predicted = handed_over(with_predictions(rules, table, KINDS, all_rules=all_rules))
    predicted.attrs = frame.attrs
    return predicted
