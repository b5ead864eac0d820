"""Make one table from many files: in memory, or streamed to a file and able to resume."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.batch.resume import (
    Part,
    Spool,
    common_schema,
    conform,
    make_part,
    part_key,
    telling_schema,
)
from musicrules.batch.rows import Rows
from musicrules.batch.runner import Runner, split
from musicrules.errors import Failure, MusicRulesError, report_failures, warn_of
from musicrules.files.atomic import PathLike, check_output
from musicrules.tables import TABLE_SUFFIXES
from musicrules.tables.io import save_table

_BATCH_BYTES = 2**24

Finish = Callable[[Iterator[pa.Table]], Iterable[pa.Table]]


@dataclass(frozen=True)
class Recipe:
    """How to make one kind of table.

    ``work(settings, items)`` gives a chunk's :class:`Rows`, in a worker. The ``repr`` of
    ``settings`` must show all that decides the result. ``finish`` goes over the rows in order, in
    the calling process, before they are written. The ``records`` of all rows go into the result's
    ``attrs`` under ``records_name``.
    """

    description: str
    work: Callable[[Any, Sequence[Any]], Rows]
    settings: Any
    finish: Finish = iter
    records_name: str = ""


def checked_destination(stream_to: PathLike | None, inputs: Iterable[Any]) -> Path | None:
    if stream_to is None:
        return None
    return check_output(stream_to, suffixes=TABLE_SUFFIXES, inputs=inputs)


def tabulate(
    recipe: Recipe, items: Sequence[Any], runner: Runner, destination: Path | None
) -> pd.DataFrame:
    """Give the table or, with a ``destination``, write it there and give only its columns.

    ``attrs["failures"]`` lists the inputs that failed, and ``attrs["rows"]`` counts rows written.
    """
    spool = Spool(destination)
    chunks = split(items)
    keys = [part_key(f"{recipe.work.__name__} {recipe.settings!r}", chunk) for chunk in chunks]
    _compute_missing(recipe, chunks, keys, spool, runner)
    account: dict[str, list[Any]] = {"failures": [], "records": [], "remarks": []}
    schemas: list[dict[str, Any]] = []
    rows = 0
    for part in _parts(spool, keys):
        rows += part.table.num_rows
        if (schema := telling_schema(part.table)) not in schemas[-8:]:
            schemas.append(schema)
        for name, entries in part.account.items():
            account[name] += entries
    failures = [Failure(*entry) for entry in account["failures"]]
    if not rows:
        spool.discard()
        report_failures(failures, any_result=False)
        raise MusicRulesError("the files hold no notes")
    tables = recipe.finish(_batches(_parts(spool, keys), common_schema(schemas)))
    frame = _deliver(tables, destination)
    spool.discard()
    frame.attrs["failures"] = _SharedList(failures)
    if destination:
        frame.attrs["rows"] = rows
    if recipe.records_name:
        frame.attrs[recipe.records_name] = _SharedList(account["records"])
    warn_of(account["remarks"])
    report_failures(failures, any_result=True)
    return frame


class _SharedList(list[Any]):
    """A list that is shared, not copied, when pandas copies ``attrs`` at each step of its work."""

    def __deepcopy__(self, memo: object) -> "_SharedList":
        return self


def _compute_missing(
    recipe: Recipe, chunks: list[list[Any]], keys: list[str], spool: Spool, runner: Runner
) -> None:
    missing = [position for position, key in enumerate(keys) if spool.get(key) is None]
    to_do = [chunks[position] for position in missing]
    if done := sum(map(len, chunks)) - sum(map(len, to_do)):
        warn_of([f"resuming: {done:,} of {sum(map(len, chunks)):,} inputs were already done"])
    work = partial(recipe.work, recipe.settings)
    with closing(runner.run(work, to_do, recipe.description)) as outcomes:
        for position, outcome in outcomes:
            spool.put(keys[missing[position]], make_part(outcome))


def _parts(spool: Spool, keys: list[str]) -> Iterator[Part]:
    for key in keys:
        if (part := spool.get(key)) is None:
            raise MusicRulesError("finished work has vanished; is another run writing this file?")
        yield part


def _batches(parts: Iterable[Part], schema: pa.Schema) -> Iterator[pa.Table]:
    """Join small parts, since each batch becomes a row group of a Parquet file."""
    waiting, size = [], 0
    for part in parts:
        waiting.append(conform(part.table, schema))
        size += waiting[-1].nbytes
        if size >= _BATCH_BYTES:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, size = [], 0
    if size:
        yield pa.concat_tables(waiting).combine_chunks()


def _deliver(tables: Iterable[pa.Table], destination: Path | None) -> pd.DataFrame:
    if destination is None:
        return pa.concat_tables(tables).to_pandas()
    rest = iter(tables)
    first = next(rest)
    save_table(chain([first], rest), destination)
    return first.schema.empty_table().to_pandas()
