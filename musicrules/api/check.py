"""What is wrong with a collection of tunes, before it is mined."""

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.result import publish
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import Inputs, find_sources
from musicrules.collection.labels import Labels
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike
from musicrules.folk.duplicates import NEAR_SIMILARITY
from musicrules.pipelines.checking import check_tunes


def check_corpus(
    paths: Inputs,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    similarity: float = NEAR_SIMILARITY,
    track: int | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> pd.DataFrame:
    """Report class sizes, unreadable files, duplicates, and missing labels, metres and keys.

    Parameters
    ----------
    similarity
        The share of the shorter tune's runs of six intervals that makes a near duplicate.
    paths, labels, label_column, label_field, label_level, track, jobs, scheduler, timeout
        As for :func:`musicrules.feature_table`.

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
    labeller = Labels(labels, label_field, label_column, label_level, sources=sources)
    result = check_tunes(sources, labeller, track, similarity, Runner(jobs, scheduler, timeout))
    return publish(result, "check_corpus", tunes=len(result.inputs) - len(result.failures))
