"""Learn rules that say by how much."""

import pandas as pd

from musicrules.api.tables import open_table
from musicrules.files.atomic import PathLike
from musicrules.learn.core.rules import RuleSet
from musicrules.learn.learners.amounts.settings import AmountSettings
from musicrules.learn.problem.attributes import check_grouping
from musicrules.learn.problem.measures import pose_amounts
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.trust.settings import TrustSettings


def learn_amounts(
    table: PathLike | pd.DataFrame,
    measure: Names = None,
    *,
    max_rules: int = AmountSettings.max_rules,
    max_conditions: int = AmountSettings.max_conditions,
    kind: str | None = None,
    attributes: str = "all",
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
    split_by: str | None = None,
    folds: int = TableOptions.folds,
    seed: int = TableOptions.seed,
    trust: bool = TrustSettings.trust,
    shuffles: int = TrustSettings.shuffles,
    group: str | None = None,
    all_rules: bool = False,
    jobs: int | None = None,
) -> RuleSet:
    """Learn rules with amounts for the measurements of an expression table, or for any numbers.

    Parameters
    ----------
    measure
        Columns of numbers. By default each expressive measurement that the table has.
    max_rules, max_conditions
        The most rules a measurement, and the most conditions a rule.
    kind, attributes, include, ignore, nominal, split_by, folds, seed
        As in `musicrules.TableOptions`.
    trust, shuffles, jobs
        As for `learn_rules`.
    group
        A column such as ``performer``: count the groups in which each rule holds.
    all_rules
        Keep the rules that chance explains.

    Returns
    -------
    RuleSet
        Its ``measures`` have the baselines, and each rule has an ``amount``.

    Examples
    --------
    >>> table = pd.DataFrame({"mark": ["p", "mf", "f"] * 20, "velocity": [60, 60, 85] * 20})
    >>> print(learn_amounts(table, "velocity")[0])
    mark = f => velocity + 25
    """
    from musicrules.learn.runs.amounts import run_amounts  # it loads Numba

    figures = TrustSettings(trust=trust, shuffles=shuffles, group=group)
    settings = AmountSettings(max_rules=max_rules, max_conditions=max_conditions)
    options = TableOptions(
        target=measure,
        kind=kind,
        attributes=attributes,
        include=include,
        ignore=ignore,
        nominal=nominal,
        split_by=split_by,
        folds=folds,
        seed=seed,
    )
    opened = open_table(table, kind, options.needs(group))
    check_grouping(opened.frame, group)
    return run_amounts(
        pose_amounts(opened, options, group), settings, figures, jobs, all_rules=all_rules
    )
