"""Find the subgenres within each class of a table, and a short rule for each."""

import pandas as pd

from musicrules.api.tables import handed_over, open_table
from musicrules.files.atomic import PathLike
from musicrules.learn.learners.subgenres.result import Subgenres
from musicrules.learn.learners.subgenres.settings import SubgenreSettings
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.learn.runs.subgenres import run_subgenres
from musicrules.tables.schema import Table


def find_subgenres(
    table: PathLike | pd.DataFrame,
    target: Names = None,
    *,
    by: Names = None,
    min_size: int = SubgenreSettings.min_size,
    min_gap: float = SubgenreSettings.min_gap,
    min_explained: float = SubgenreSettings.min_explained,
    max_conditions: int = SubgenreSettings.max_conditions,
    kind: str | None = None,
    attributes: str = TableOptions.attributes,
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
) -> Subgenres:
    """Cluster each class's rows on their own. The data choose the number of clusters.

    Parameters
    ----------
    target
        Classes, a column of classes, or ``COLUMN=CLASS``. By default every class in the column
        ``label``, ``class`` or ``target``; without such a column, the whole table is one class.
    by
        Columns whose values never share a subgenre, or ``none``. By default the metre.
    min_size, min_gap, min_explained, max_conditions
        As in `musicrules.SubgenreSettings`.
    kind, attributes, include, ignore, nominal
        As in `musicrules.TableOptions`.

    Returns
    -------
    Subgenres
        The rules, with each row's subgenre in ``members``.
    """
    settings = SubgenreSettings(
        min_size=min_size,
        min_gap=min_gap,
        min_explained=min_explained,
        max_conditions=max_conditions,
    )
    options = TableOptions(
        target=target,
        kind=kind,
        attributes=attributes,
        include=include,
        ignore=ignore,
        nominal=nominal,
    )
    frame, own = open_table(table, kind)
    return run_subgenres(Table(handed_over(frame), own), options, settings, by)
