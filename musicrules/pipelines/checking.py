"""The findings about a collection of tunes: class sizes, duplicates and gaps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.source import Source
from musicrules.files.places import shareable
from musicrules.folk.duplicates import Fingerprint, find_duplicates, fingerprint
from musicrules.pipelines.tunes import TuneSettings, read_tune

if TYPE_CHECKING:
    import pandas as pd

    from musicrules.collection.labels import Labels

_COLUMNS = {
    **dict.fromkeys(("finding", "file", "label", "other_file", "other_label"), None),
    "similarity": "float64",
    "tunes": "Int64",
    "detail": None,
}


class _Read(NamedTuple):
    """A worker gives the ``label`` that the header states; the labeller then decides."""

    file: str
    label: str | None
    has_metre: bool
    has_key: bool
    fingerprint: Fingerprint


def check_tunes(
    sources: Sequence[Source],
    labeller: "Labels",
    track: int | str | None,
    similarity: float,
    runner: Runner,
) -> "BatchResult[pd.DataFrame]":
    import pandas as pd  # workers load this module, and need no pandas

    from musicrules.tables.frames import TEXT

    settings = TuneSettings(track, label_field=labeller.field)
    result = runner.each(partial(_inspect, settings), sources, "Checking")
    named = {source.file: source for source in sources}
    tunes = [t._replace(label=labeller.label(named[t.file], t.label)) for t in result.rows]
    sizes = Counter(tune.label for tune in tunes if tune.label).most_common()
    rows = [
        *({"finding": "class_size", "label": label, "tunes": size} for label, size in sizes),
        *(
            {"finding": "unreadable", "file": shareable(f.file), "detail": f.error}
            for f in result.failures
        ),
        *_duplicates(tunes, similarity),
        *_gaps(tunes),
        *({"finding": "unused_label_row", "file": name} for name in labeller.unused_rows),
    ]
    dtypes = {name: dtype or TEXT for name, dtype in _COLUMNS.items()}
    return result.with_rows(pd.DataFrame(rows, columns=list(dtypes)).astype(dtypes))


def _inspect(settings: TuneSettings, source: Source) -> _Read:
    tune = read_tune(source, settings)
    label = tune.metadata.get(settings.label_field or "")
    has_metre = bool(tune.metres["beats"].any())
    return _Read(source.file, label, has_metre, len(tune.keys) > 0, fingerprint(tune))


def _duplicates(tunes: list[_Read], similarity: float) -> Iterator[dict[str, Any]]:
    found = find_duplicates([tune.fingerprint for tune in tunes], similarity)
    for duplicate in sorted(found, key=lambda duplicate: not duplicate.exact):
        tune, other = tunes[duplicate.position], tunes[duplicate.original]
        shift = tune.fingerprint.first_pitch - other.fingerprint.first_pitch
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
        ("no_metre", [tune for tune in tunes if not tune.has_metre]),
        ("no_key", [tune for tune in tunes if not tune.has_key]),
    ):
        yield from ({"finding": finding, "file": t.file, "label": t.label} for t in lacking)
