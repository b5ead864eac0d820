"""Learn, load and save rule sets."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from musicrules.api.tables import write_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.text import decode
from musicrules.formats.sources import read_bytes
from musicrules.learn.core.rule_file import rules_from_json
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.problem.options import Names
from musicrules.tables import TABLE_SUFFIXES


def learn_rules(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str = "plcg",
    *,
    trust: bool = True,
    shuffles: int = 99,
    group: str | None = None,
    jobs: int | None = None,
    **options: Any,
) -> RuleSet:
    """Learn rules for each class of an expression table, a features table or any other table.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default the six expressive classes,
        or every class in the column ``label``, ``class`` or ``target``.
    learner : {"plcg", "rl", "ripper", "plcg-ripper", "plcg-both", "search"}
    trust
        Add intervals, p-values, stability and held-out figures. The rules stay the same.
    shuffles
        The shuffles behind the p-values, of which the smallest is 1 / (shuffles + 1).
    group
        A column such as ``performer``: count the groups in which each rule holds.
    jobs
        Threads; all cores by default. It never changes a result.
    **options
        Those of `musicrules.TableOptions` (``attributes``, ``counter_examples``,
        ``include``, ``ignore``, ``nominal``, ``partition``, ``split_by``, ``folds``, ``seed``)
        and the learner's own in `musicrules.api.learners.LEARNERS`.

    Examples
    --------
    >>> table = pd.DataFrame({"beats": [2, 3, 4] * 20, "label": ["march", "waltz", "march"] * 20})
    >>> print(learn_rules(table, "waltz")[0])
    beats <= 3 & beats > 2 => waltz
    """
    from musicrules.api.learning import (
        run_learner,  # it loads Numba, which a rule file does not need
    )

    options["target"] = target
    return run_learner(
        table, learner, options, trust=trust, shuffles=shuffles, group=group, jobs=jobs
    )


def load_rules(rules: PathLike | RuleSet) -> RuleSet:
    """Read a JSON rule file. A RuleSet is given back as it is."""
    if isinstance(rules, RuleSet):
        return rules
    if not isinstance(rules, str | os.PathLike):
        raise MusicRulesError(f"rules are a path or a RuleSet, not a {type(rules).__name__}")
    return rules_from_json(decode(read_bytes(Path(rules).expanduser())), str(rules))


def save_rules(rules: RuleSet, path: PathLike) -> None:
    """Write a rule file (``.json``), or a table with one row a rule, which is for reading only."""
    if check_output(path, suffixes=(".json", *TABLE_SUFFIXES)).suffix.lower() == ".json":
        write_text(path, rules.to_json())
    else:
        write_table(rules.to_frame(), path)
