"""What is wrong with a collection of tunes, before it is mined."""

from collections.abc import Sequence

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.labels import Labels
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.folk.similarity import VARIANT_SIMILARITY
from musicrules.pipelines.checking import check_tunes


def check_corpus(
    paths: Inputs,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: str | Sequence[str] | None = None,
    min_class_size: int | None = None,
    similarity: float = VARIANT_SIMILARITY,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Report class sizes, unreadable files, duplicates, and missing labels, metres and keys.

    Parameters
    ----------
    similarity
        The least similarity of a near duplicate, as :func:`musicrules.similar` measures it.
    paths, labels, label_column, label_field, label_level, label_among, min_class_size
        As for :func:`musicrules.feature_table`.
    track, jobs, scheduler, timeout
        Likewise.

    Returns
    -------
    DataFrame
        One row a ``finding``: ``class_size``, ``unreadable``, ``duplicate``, ``near_duplicate``,
        ``no_label``, ``no_metre``, ``no_key`` or ``unused_label_row``. A duplicate's
        ``other_file`` is the earlier tune that it is most like.
    """
    if not 0 < similarity <= 1:
        raise MusicRulesError("the similarity is a share above 0 and at most 1")
    sources = find_sources(paths)
    labeller = Labels(
        sources, labels, label_field, label_column, label_level, label_among, min_class_size
    )
    result = check_tunes(sources, labeller, track, similarity, Runner(jobs, scheduler, timeout))
    return publish(result, "check_corpus", tunes=len(result.inputs) - len(result.failures))
