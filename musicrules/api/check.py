"""What is wrong with a collection of tunes, before it is mined."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.runner import each, run_batch
from musicrules.collection.discovery import find_sources
from musicrules.collection.labels import Labels
from musicrules.errors import Failure, MusicRulesError, report_failures
from musicrules.files.atomic import PathLike
from musicrules.folk.duplicates import NEAR_SIMILARITY, find_duplicates
from musicrules.pipelines.tune_jobs import Inspection, inspect_tune
from musicrules.pipelines.tunes import TuneSettings

_COLUMNS = {
    **dict.fromkeys(("finding", "file", "label", "other_file", "other_label"), "str"),
    "similarity": "float64",
    "tunes": "Int64",
    "detail": "str",
}


class _Read(NamedTuple):
    file: str
    label: str | None
    inspection: Inspection


def check_corpus(
    paths: Any,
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
    work = each(partial(inspect_tune, TuneSettings(track, label_field=labeller.field)))
    results = run_batch(
        work, sources, description="Checking", jobs=jobs, scheduler=scheduler, timeout=timeout
    )
    tunes, failures = [], []
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, Failure):
            failures.append(result)
        else:
            tunes.append(_Read(source.file, labeller.label(source, result.stated_label), result))
    report_failures(failures, any_result=bool(tunes))
    sizes = Counter(tune.label for tune in tunes if tune.label).most_common()
    rows = [
        *({"finding": "class_size", "label": label, "tunes": size} for label, size in sizes),
        *({"finding": "unreadable", "file": file, "detail": error} for file, error in failures),
        *_duplicates(tunes, similarity),
        *_gaps(tunes),
        *({"finding": "unused_label_row", "file": name} for name in labeller.unused_rows),
    ]
    frame = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    frame.attrs.update(failures=failures, tunes=len(tunes))
    return frame


def _duplicates(tunes: list[_Read], similarity: float) -> Iterator[dict[str, Any]]:
    found = find_duplicates([tune.inspection.fingerprint for tune in tunes], similarity)
    for duplicate in sorted(found, key=lambda duplicate: not duplicate.exact):
        tune, other = tunes[duplicate.position], tunes[duplicate.original]
        shift = tune.inspection.fingerprint.first_pitch - other.inspection.fingerprint.first_pitch
        remarks = [f"transposed by {shift:+} semitones"] * bool(duplicate.exact and shift)
        remarks += ["the labels differ"] * (tune.label != other.label)
        yield {
            "finding": "duplicate" if duplicate.exact else "near_duplicate",
            "file": tune.file,
            "label": tune.label,
            "other_file": other.file,
            "other_label": other.label,
            "similarity": round(duplicate.similarity, 3),
            "detail": "; ".join(remarks) or None,
        }


def _gaps(tunes: list[_Read]) -> Iterator[dict[str, Any]]:
    for finding, lacking in (
        ("no_label", [tune for tune in tunes if not tune.label]),
        ("no_metre", [tune for tune in tunes if not tune.inspection.has_metre]),
        ("no_key", [tune for tune in tunes if not tune.inspection.has_key]),
    ):
        yield from ({"finding": finding, "file": t.file, "label": t.label} for t in lacking)
