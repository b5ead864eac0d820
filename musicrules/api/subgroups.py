"""Find the subgroups of each class of a table."""

from typing import Unpack

import pandas as pd

from musicrules.api.keywords import SubgroupKeywords, spelt_out
from musicrules.api.tables import open_table
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.learn.core.settings import taken_by
from musicrules.learn.learners.subgroups.result import Subgroups
from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.problem.attributes import check_grouping
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.problem.scoring import accounted
from musicrules.learn.runs.subgroups import run_subgroups
from musicrules.learn.trust.settings import TrustSettings


@spelt_out
def find_subgroups(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    *,
    trust: bool = TrustSettings.trust,
    shuffles: int = TrustSettings.shuffles,
    group: str | None = None,
    jobs: int | None = None,
    **options: Unpack[SubgroupKeywords],
) -> Subgroups:
    """Find short rules that pick out rows in which a class is unusually common.

    By default this is CN2-SD as Taminau et al. (2009) set it. Numeric columns become H (above
    their mean) and L.

    Parameters
    ----------
    target
        A column of classes, some classes, or ``COLUMN=CLASS``. By default every class in the column
        ``label``, ``class`` or ``target``. Rows without a class take no part.
    kind, attributes, include, ignore, nominal, folds, split_by, seed
        As in `musicrules.TableOptions`.
    trust
        Add p-values, intervals, stability and held-out figures. The rules stay the same.
    shuffles
        The shuffles behind the p-values, of which the smallest is 1 / (shuffles + 1).
    group
        A column such as ``source``: count the groups in which each rule holds.
    jobs
        Threads for the folds; all cores by default. It never changes a result.
    learn_thresholds
        Let the search choose thresholds, as in ``M_Range > 19``, instead of H and L.
    exact, max_conditions, max_rules, beam_width, covering, gamma, significance, max_overlap
        As in `musicrules.SubgroupSettings`.

    Returns
    -------
    Subgroups
        A rule set; ``to_frame()`` gives the columns of the paper's Table 2.

    Examples
    --------
    >>> tunes = pd.DataFrame({"notes": [90, 200, 110] * 9, "label": ["song", "reel", "song"] * 9})
    >>> find_subgroups(tunes, "reel")[0].sentence
    'Rows whose value for notes is above 133.3 are labelled reel.'
    """
    known = SubgroupKeywords.__annotations__
    if unknown := [name for name in options if name not in known]:
        raise MusicRulesError(f"there is no option {unknown[0]}; choose from {', '.join(known)}")
    search = SubgroupSettings(**taken_by(SubgroupSettings, options))
    search.refuse_unused()
    settings = TableOptions(target=target, **taken_by(TableOptions, options))
    figures = TrustSettings(trust=trust, shuffles=shuffles, group=group)
    opened = open_table(table, settings.kind, settings.needs(group))
    check_grouping(opened.frame, group)
    return accounted(run_subgroups(opened, settings, search, figures, jobs), opened)
