"""From music or a table to a short, ranked list of findings."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from musicrules.api.material import read_material
from musicrules.api.rules import save_rules
from musicrules.api.tables import OpenedFrames, write_opened
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.runner import Runner
from musicrules.collection.discovery import as_list
from musicrules.errors import require_whole
from musicrules.files.atomic import PathLike, check_output
from musicrules.files.folders import OutputFolder, filling
from musicrules.files.gate import note_inputs, one_run
from musicrules.folk.own_features import Functions
from musicrules.formats.sources import MusicLike
from musicrules.learn.core.findings import Findings
from musicrules.learn.problem.options import Names, TableOptions
from musicrules.tables import TABLE_SUFFIXES

_PAGES = (".html", ".htm")
_IN_FOLDER = ("rules.json", "findings.csv", "report.html")


def discover(
    paths: MusicLike | pd.DataFrame | Iterable[MusicLike | pd.DataFrame],
    output: PathLike | None = None,
    *,
    target: Names = None,
    compare: str | None = None,
    kind: str | None = None,
    attributes: str = "musical",
    include: Names = (),
    ignore: Names = (),
    nominal: Names = (),
    split_by: str | None = None,
    seed: int = TableOptions.seed,
    labels: PathLike | pd.DataFrame | None = None,
    label_column: str | None = None,
    label_field: str | None = None,
    label_level: int | None = None,
    label_among: Names = None,
    min_class_size: int | None = None,
    track: int | str | None = None,
    features: Functions | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> Findings:
    """Find how pianists shape the music, or what sets groups of tunes apart, as ranked sentences.

    Parameters
    ----------
    paths
        Performances as for `expression_table`, tunes as for `feature_table`, or tables of any kind.
        A table among tunes gives their labels.
    output
        A report (``.html``), a rule file (``.json``), a table of the findings, or a folder for all
        three and the data.
    target
        Columns of numbers, a column of classes, or classes. By default the measurements of
        performances, and else the column ``label``, ``class`` or ``target``.
    compare
        A column such as ``performer`` or ``composer``. The findings then say what sets each of its
        groups apart in the playing.
    kind
        For music files, ``performances`` or ``tunes``; for a table, its kind.
        By default the files tell.
    attributes : {"musical", "paper", "all"}
        Only tunes have a set of musical features; other tables use all attributes in its place.
    include, ignore, nominal, split_by, seed
        As in `musicrules.TableOptions`.
    labels, label_column, label_field, label_level, label_among, min_class_size, track, features
        As for `feature_table`.
    jobs, scheduler, timeout
        As for `feature_table`.

    Returns
    -------
    Findings
        Without the rules that chance explains, so it may be empty.

    Examples
    --------
    >>> table = pd.DataFrame({"mark": ["p", "p", "f"] * 20, "velocity": [59, 61, 85] * 20})
    >>> abs(discover(table, target="velocity")[0].amount)
    25.0
    """
    from musicrules.pipelines.findings import find  # it loads Numba

    require_whole("seed", seed, 0)
    given, runner = as_list(paths), Runner(jobs, scheduler, timeout)
    labelling: dict[str, Any] = {"labels": labels, "label_column": label_column}
    labelling |= {"label_field": label_field, "label_level": label_level}
    labelling |= {"label_among": label_among, "min_class_size": min_class_size}
    labelling |= {"track": track, "features": features}
    columns: dict[str, Any] = {"include": include, "ignore": ignore, "nominal": nominal}
    with one_run(), _destination(output) as destination:
        note_inputs([*given, labels])
        material = read_material(given, kind, labelling, runner)
        data = {f"{table.kind.name}.parquet": table.frame for table in material.rows}
        if isinstance(destination, OutputFolder):
            _claim(destination, data)
        named_kind = kind and material.rows[0].kind.name
        options = TableOptions(
            target=target, kind=named_kind, attributes=attributes, split_by=split_by, seed=seed
        )
        found = find(material.rows, replace(options, **columns), jobs, compare)
        found.failures = material.failures
        if isinstance(destination, OutputFolder):
            for name, frame in data.items():
                write_opened(frame, destination.path / name)
            for name in _IN_FOLDER:
                _save(found, destination.path / name)
        elif destination:
            _save(found, destination)
    found.tables = OpenedFrames(found.tables)
    return found


@contextmanager
def _destination(output: PathLike | None) -> Iterator[Path | OutputFolder | None]:
    """Check the output before any long work. A name without an extension is a folder's."""
    if output is None:
        yield None
    elif (path := Path(output).expanduser()).suffix and not path.is_dir():
        yield check_output(output, suffixes=(*_PAGES, ".json", *TABLE_SUFFIXES), role="-o")
    else:
        with filling(path, "discover") as folder:
            _claim(folder, _IN_FOLDER)
            yield folder


def _claim(folder: OutputFolder, names: Iterable[str]) -> None:
    for name in names:
        if check_output(folder.path / name).exists() and not folder.is_untouched(name):
            raise folder.refusal(name, "discover")


def _save(found: Findings, file: Path) -> None:
    if file.suffix.lower() not in _PAGES:
        save_rules(found, file)
    else:
        from musicrules.api.report import write_report

        write_report(found, list(found.tables.values()), file)
