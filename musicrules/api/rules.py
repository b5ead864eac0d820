"""Learn, load and save rule sets."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from musicrules.api.keywords import LearnerKeywords, spelt_out
from musicrules.api.tables import open_table, write_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.text import decode
from musicrules.formats.sources import read_bytes
from musicrules.kinds import KINDS
from musicrules.learn.core.findings import Findings
from musicrules.learn.core.rules import RuleSet, rules_from_json
from musicrules.learn.core.run import FUNCTIONS
from musicrules.learn.learners.learner import Learner
from musicrules.learn.learners.registry import USUAL_LEARNER, choose_learners
from musicrules.learn.learners.subgenres.result import Subgenres
from musicrules.learn.learners.subgroups.result import Subgroups
from musicrules.learn.problem.attributes import check_grouping
from musicrules.learn.problem.options import Names
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.problem.predicting import with_measures
from musicrules.learn.problem.scoring import accounted
from musicrules.learn.trust.settings import TrustSettings
from musicrules.tables import TABLE_SUFFIXES

_RESULTS = {"find_subgroups": Subgroups, "find_subgenres": Subgenres, "discover": Findings}


@spelt_out
def learn_rules(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    learner: str | Learner = USUAL_LEARNER,
    *,
    trust: bool = TrustSettings.trust,
    shuffles: int = TrustSettings.shuffles,
    group: str | None = None,
    jobs: int | None = None,
    **options: Unpack[LearnerKeywords],
) -> RuleSet:
    """Learn rules for each class of an expression table, a features table or any other table.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default the six expressive classes,
        or every class in the column ``label``, ``class`` or ``target``.
    learner
        ``plcg``, ``rl``, ``ripper``, ``plcg-ripper``, ``plcg-both``, ``search`` or ``short``;
        settings such as ``RipperSettings(pruning=2)``; or an estimator such as
        ``Ripper(pruning=2)``.
    trust
        Add intervals, p-values, stability and held-out figures. The rules stay the same.
    shuffles
        The shuffles behind the p-values, of which the smallest is 1 / (shuffles + 1).
    group
        A column such as ``performer``: count the groups in which each rule holds.
    jobs
        Threads; all cores by default. It never changes a result.
    kind, attributes, counter_examples, include, ignore, nominal, partition, split_by, folds, seed
        As in `musicrules.TableOptions`.
    min_precision, min_coverage, selection, linkage, rl_precision, rl_coverage
        As in `musicrules.PLCGSettings`; the first two also as in `musicrules.RLSettings`.
    pruning, optimizations, min_positives
        As in `musicrules.RipperSettings`.
    max_rules, max_conditions, max_fp_rate, beam_width
        As in `musicrules.SearchSettings`, which has ``min_precision`` too.

    Returns
    -------
    RuleSet
        Every rule. Printed, it leaves out those that chance explains; see `RuleSet.show`.

    Examples
    --------
    >>> table = pd.DataFrame({"beats": [2, 3, 4] * 20, "label": ["march", "waltz", "march"] * 20})
    >>> print(learn_rules(table, "waltz")[0])
    beats > 2 & beats <= 3 => waltz
    """
    # These load Numba, which a rule file does not need.
    from musicrules.learn.runs.rules import run_learner
    from musicrules.rendering.payload import rendering_payload

    figures = TrustSettings(trust=trust, shuffles=shuffles, group=group)
    (chosen,), settings = choose_learners([learner], {**options, "target": target})
    opened = open_table(table, settings.kind, settings.needs(group))
    check_grouping(opened.frame, group)
    problem = pose_problem(opened, settings, group)
    rules = accounted(run_learner(problem, chosen, figures, jobs), opened)
    if problem.own_classes:
        return replace(rules, rendering=rendering_payload(rules, problem.frame))
    return rules


def load_rules(rules: PathLike | RuleSet) -> RuleSet:
    """Read a JSON rule file, as the kind of set that was saved. A RuleSet is given back."""
    if isinstance(rules, RuleSet):
        return with_measures(rules, KINDS)
    if not isinstance(rules, str | os.PathLike):
        raise MusicRulesError(f"rules are a path or a RuleSet, not a {type(rules).__name__}")
    found = rules_from_json(decode(read_bytes(Path(rules).expanduser())), str(rules))
    function = FUNCTIONS.get(str(found.settings.get("learner")), "")
    return with_measures(_RESULTS.get(function, RuleSet)(**vars(found)), KINDS)


def save_rules(rules: RuleSet, path: PathLike) -> None:
    """Write a rule file (``.json``), or a table with one row a rule, which is for reading only."""
    if check_output(path, suffixes=(".json", *TABLE_SUFFIXES)).suffix.lower() == ".json":
        write_text(path, rules.to_json())
    else:
        write_table(rules.to_frame(), path)
