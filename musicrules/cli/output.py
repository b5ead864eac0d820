"""What the commands share: printed tables, the errors file and exit statuses.

A command that gives a table does its work inside :func:`reporting`::

    with reporting(output, inputs=paths) as failures:
        table = some_function(paths)
        failures += table.attrs["failures"]
        emit(table, output)
"""

import shutil
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from musicrules.cli.errors_list import ErrorsList
from musicrules.errors import BatchError, Failure, FailureWarning
from musicrules.files.atomic import check_output
from musicrules.files.gate import note_inputs
from musicrules.files.places import shareable
from musicrules.tables import TABLE_SUFFIXES
from musicrules.wording.numbers import how_many

if TYPE_CHECKING:
    import pandas as pd

ALIGNMENT_SUMMARY = ["piece", "score_matched", "doubtful_matches", "route", "doubtful_bars"]
"""The columns that are printed of each aligned performance."""
SOME_FAILED = 1
_SHOWN_FAILURES = 10
_TERMINAL_ROWS = 60
_TERMINAL_CELL = 40


@contextmanager
def reporting(
    output: Path | None,
    *,
    inputs: Iterable[Any] = (),
    suffixes: Collection[str] = TABLE_SUFFIXES,
    still_lacks: Callable[[str], bool] | None = None,
) -> Iterator[list[Failure]]:
    """Check ``output`` first; afterwards, list the inputs that failed and set the exit status.

    The command adds its result's failures to the list that it is given, before it prints. With no
    ``suffixes``, ``output`` is taken to be a folder and is left to the work to check. Where
    a run adds to its output, ``still_lacks`` says afterwards which earlier failures stay listed.
    """
    note_inputs(inputs)
    if output and suffixes:
        check_output(output, suffixes=suffixes, role="-o")
    errors = ErrorsList(output) if output else None
    failures: list[Failure] = []
    carried: list[Failure] = []
    try:
        with warnings.catch_warnings(action="ignore", category=FailureWarning):  # listed below
            yield failures
        if errors and still_lacks:
            again = {shareable(entry.file) for entry in failures}
            carried = [f for f in errors.earlier() if f.file not in again and still_lacks(f.file)]
    except BatchError as error:
        if len(error.failures) > 1:
            # An earlier output stays as it was, and so does its list.
            _list_failures(error.failures, None if errors and errors.has_earlier_output else errors)
        raise
    finally:
        if failures:
            _list_failures(failures, errors, carried)
    if failures:
        raise typer.Exit(SOME_FAILED)
    if errors and carried:
        errors.write(carried)
    elif errors:
        errors.remove()


def emit(frame: "pd.DataFrame", output: Path | None) -> None:
    """Write a table to ``output``, or print it if there is none."""
    if output is None:
        print_table(frame)
        return
    from musicrules.api.tables import write_table

    write_table(frame, output)
    _announce(len(frame), output)


def show_batch(frame: "pd.DataFrame", output: Path | None) -> None:
    """Print a batch run's table, or say how many rows it streamed to ``output``."""
    if output is None:
        print_table(frame, shorten=True)
    else:
        _announce(frame.attrs["rows"], output)


def _announce(rows: int, output: Path) -> None:
    print(f"Wrote {how_many(rows, 'row')} to {output}", file=sys.stderr)


def print_table(frame: "pd.DataFrame", *, shorten: bool = False) -> None:
    """Print aligned columns. With ``shorten``, a terminal gets only what fits on its screen.

    pandas' ``to_string`` takes twice as long over a piped table, and tabulate seven times.
    """
    shorten = shorten and sys.stdout.isatty()
    shown = frame.head(_TERMINAL_ROWS) if shorten else frame
    columns: list[list[str]] = []
    room = shutil.get_terminal_size().columns
    for name, values in shown.items():
        cells = _printed_column(str(name), values, _TERMINAL_CELL if shorten else None)
        room -= len(cells[0]) + 2
        if shorten and columns and room < -2:
            break
        columns.append(cells)
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
    if (len(shown), len(columns)) != frame.shape:
        print(f"({len(frame):,} rows and {frame.shape[1]} columns in all; -o FILE writes them)")


def _printed_column(name: str, values: "pd.Series", limit: int | None) -> list[str]:
    cells = [name] + [
        "" if missing else _printed(value)
        for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)
    ]
    if limit:
        cells = [cell if len(cell) <= limit else f"...{cell[3 - limit :]}" for cell in cells]
    width = max(map(len, cells))
    pad = str.rjust if values.dtype.kind in "iuf" else str.ljust
    return [pad(cell, width) for cell in cells]


def _printed(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.001 else f"{value:.4f}".rstrip("0").rstrip(".")
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _list_failures(
    failures: Sequence[Failure], errors: ErrorsList | None, carried: Sequence[Failure] = ()
) -> None:
    lines = [f"failed: {_printed(failure)}" for failure in failures]
    if errors:
        errors.write(
            [*carried, *failures]
        )  # first, since printing fails if a pipe's reader has left
        lines[_SHOWN_FAILURES:] = [f"{len(failures):,} failed; the list is in {errors.path}"]
    print(*lines, sep="\n", file=sys.stderr)
