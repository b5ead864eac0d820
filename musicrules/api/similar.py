"""Each tune's nearest, and families of variants."""

from collections.abc import Sequence

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.labels import Labels
from musicrules.errors import require_number, require_whole
from musicrules.files.atomic import PathLike
from musicrules.folk.similarity import USUAL_TOP, VARIANT_SIMILARITY
from musicrules.pipelines.similarity import asked_tunes, family_table, nearest_table


def similar(
    paths: Inputs,
    *,
    top: int = USUAL_TOP,
    to: Inputs | None = None,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: str | Sequence[str] | None = None,
    min_class_size: int | None = None,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Find each tune's nearest by melodic alignment, in any key and note values.

    Parameters
    ----------
    top
        How many to give for each tune.
    to
        Give only the nearest to this tune, or to these: a name as in ``file``, or a path or an
        object, which need not be in the collection.
    paths, labels, label_column, label_field, label_level, label_among, min_class_size
        As for :func:`musicrules.feature_table`.
    track, jobs, scheduler, timeout
        Likewise.

    Returns
    -------
    DataFrame
        ``file``, ``other_file``, ``rank`` from 1, ``similarity`` from 0 to 1, ``label``,
        ``other_label`` and ``other_title``. ``attrs["failures"]`` lists the inputs that failed.
    """
    require_whole("top", top, 1)
    sources = find_sources(paths)
    asked = None if to is None else asked_tunes(to, sources)
    labeller = Labels(
        sources, labels, label_field, label_column, label_level, label_among, min_class_size
    )
    result = nearest_table(sources, asked, top, labeller, track, Runner(jobs, scheduler, timeout))
    labeller.report()
    return publish(result, "similar")


def tune_families(
    paths: Inputs,
    *,
    similarity: float = VARIANT_SIMILARITY,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: str | Sequence[str] | None = None,
    min_class_size: int | None = None,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Group tunes that are variants of each other, also through other tunes.

    Parameters
    ----------
    similarity
        The least similarity of two variants. By default the families are those of ``variant_group``
        in the features table; a lower value joins more distant relatives.
    paths, labels, label_column, label_field, label_level, label_among, min_class_size
        As for :func:`musicrules.feature_table`.
    track, jobs, scheduler, timeout
        Likewise.

    Returns
    -------
    DataFrame
        One row a tune: ``file``, ``family`` (1 is the largest), ``family_size``, ``label`` and
        ``title``. ``attrs["failures"]`` lists the inputs that failed.
    """
    require_number("the similarity", similarity)
    sources = find_sources(paths)
    labeller = Labels(
        sources, labels, label_field, label_column, label_level, label_among, min_class_size
    )
    result = family_table(sources, similarity, labeller, track, Runner(jobs, scheduler, timeout))
    labeller.report()
    return publish(result, "tune_families")
