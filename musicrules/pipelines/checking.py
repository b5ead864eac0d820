"""The findings about a collection of tunes: class sizes, duplicates and gaps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from musicrules.batch.result import BatchResult
from musicrules.batch.runner import Runner
from musicrules.collection.source import Source
from musicrules.files.places import shareable
from musicrules.folk.similarity.fingerprint import Fingerprint, fingerprint
from musicrules.folk.similarity.variants import find_duplicates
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


class Summary(NamedTuple):
    """A worker gives the ``label`` that the header states; the labeller then decides."""

    file: str
    label: str | None
    title: str | None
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

    result = summarise_tunes(sources, labeller, track, runner)
    tunes = result.rows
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


def summarise_tunes(
    sources: Sequence[Source],
    labeller: "Labels",
    track: int | str | None,
    runner: Runner,
    guests: Sequence[Source] = (),
) -> BatchResult[list[Summary]]:
    """Read and label the tunes. The ``guests`` come last, and belong to no class."""
    settings = TuneSettings(track, label_field=labeller.field)
    result = runner.each(partial(_inspect, settings), [*sources, *guests], "Reading")
    named = {source.file: source for source in sources}
    labels = labeller.assign((named[t.file], t.label) for t in result.rows if t.file in named)
    return result.with_rows([t._replace(label=own) for t, own in zip_longest(result.rows, labels)])


def _inspect(settings: TuneSettings, source: Source) -> Summary:
    tune = read_tune(source, settings)
    label = tune.metadata.get(settings.label_field or "")
    has_metre = bool(tune.metres["beats"].any())
    title = tune.metadata.get("title") or None
    return Summary(source.file, label, title, has_metre, len(tune.keys) > 0, fingerprint(tune))


def _duplicates(tunes: list[Summary], similarity: float) -> Iterator[dict[str, Any]]:
    found = find_duplicates([tune.fingerprint for tune in tunes], similarity)
    for duplicate in sorted(found, key=lambda duplicate: not duplicate.exact):
        tune, other = tunes[duplicate.position], tunes[duplicate.original]
        shift = int(tune.fingerprint.notes["pitch"][0]) - int(other.fingerprint.notes["pitch"][0])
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


def _gaps(tunes: list[Summary]) -> Iterator[dict[str, Any]]:
    for finding, lacking in (
        ("no_label", [tune for tune in tunes if not tune.label]),
        ("no_metre", [tune for tune in tunes if not tune.has_metre]),
        ("no_key", [tune for tune in tunes if not tune.has_key]),
    ):
        yield from ({"finding": finding, "file": t.file, "label": t.label} for t in lacking)
