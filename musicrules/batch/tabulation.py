"""Make one table from many files: in memory, or streamed to a file and able to resume."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from musicrules.batch.chunks import split
from musicrules.batch.result import BatchResult, Block, Item
from musicrules.batch.resume import Part, Spool, part_key
from musicrules.batch.runner import Runner
from musicrules.batch.schemas import common_schema, conform, join_tables
from musicrules.errors import BatchError, MusicRulesError, warn
from musicrules.files.atomic import PathLike, check_output
from musicrules.tables import TABLE_SUFFIXES
from musicrules.tables.frames import to_frame
from musicrules.tables.io import save_table

_BATCH_BYTES = 2**24

Tables = Callable[[], Iterator[pa.Table]]
"""Goes through a run's rows in order, each time that it is called."""
Finish = Callable[[Tables], Iterable[pa.Table]]


@dataclass(frozen=True)
class Recipe:
    """How to make one kind of table.

    ``work(settings, items)`` gives a chunk's rows, in a worker. Its name and the ``repr`` of
    ``settings`` go into the keys of a resumable run: they must show all that decides the result,
    and a run that was stored under others starts anew. ``finish`` goes over the rows in order, in
    the calling process, before they are written.
    """

    description: str
    work: Callable[[Any, Sequence[Any]], BatchResult[list[Block]]]
    settings: Any
    finish: Finish = operator.call


def checked_destination(stream_to: PathLike | None, inputs: Iterable[Any]) -> Path | None:
    if stream_to is None:
        return None
    return check_output(stream_to, suffixes=TABLE_SUFFIXES, inputs=inputs)


def tabulate(
    recipe: Recipe, items: Sequence[Item], runner: Runner, destination: Path | None
) -> BatchResult[pd.DataFrame]:
    """Give the table or, with a ``destination``, write it there and give only its columns."""
    spool, chunks = Spool(destination), split(items)
    keys = [part_key(f"{recipe.work.__name__} {recipe.settings!r}", chunk) for chunk in chunks]
    _compute_missing(recipe, chunks, keys, spool, runner)
    result = BatchResult(0, inputs=items)

    def counted(part: Part) -> pa.Table:
        result.rows += part.rows.num_rows
        result.add_account(part)
        return part.rows

    schema = common_schema(map(counted, _parts(spool, keys)))
    if not result.rows:
        spool.discard()
        failed = result.failures
        raise BatchError(failed) if failed else MusicRulesError("the files hold no notes")
    finished = recipe.finish(lambda: batches((part.rows for part in _parts(spool, keys)), schema))
    frame = _deliver(finished, destination)
    spool.discard()
    result.streamed = result.rows if destination else 0
    return result.with_rows(frame)


def _compute_missing(
    recipe: Recipe, chunks: list[list[Item]], keys: list[str], spool: Spool, runner: Runner
) -> None:
    missing = [position for position, key in enumerate(keys) if not spool.has_settled(key)]
    to_do = [chunks[position] for position in missing]
    if done := sum(map(len, chunks)) - sum(map(len, to_do)):
        warn(f"resuming: {done:,} of {sum(map(len, chunks)):,} inputs were already done")
    work = partial(recipe.work, recipe.settings)
    with closing(runner.run(work, to_do, recipe.description)) as outcomes:
        for position, part in outcomes:
            spool.put(keys[missing[position]], part.with_rows(join_tables(part.rows)))


def _parts(spool: Spool, keys: list[str]) -> Iterator[Part]:
    for key in keys:
        if (part := spool.get(key)) is None:
            raise MusicRulesError("finished work has vanished; is another run writing this file?")
        yield part


def batches(parts: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    """Join small parts, since each batch becomes a row group of a Parquet file."""
    waiting, size = [], 0
    for part in parts:
        waiting.append(conform(part, schema))
        size += waiting[-1].get_total_buffer_size()
        if size >= _BATCH_BYTES:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, size = [], 0
    if size:
        yield pa.concat_tables(waiting).combine_chunks()


def _deliver(tables: Iterable[pa.Table], destination: Path | None) -> pd.DataFrame:
    if destination is None:
        return to_frame(pa.concat_tables(tables))
    rest = iter(tables)
    first = next(rest)
    save_table(chain([first], rest), destination)
    return to_frame(first.schema.empty_table())
