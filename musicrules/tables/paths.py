"""The columns that say where a row's music is: absolute in memory, and relative on disk."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import pyarrow as pa

from musicrules.files.places import Places

if TYPE_CHECKING:
    import pandas as pd

PATH_COLUMNS = ("source_file", "score_file", "alignment_file")


def with_stored_paths(table: pa.Table, places: Places) -> pa.Table:
    shown: dict[str | None, int] = {}
    if _is_text(table, "source_file") and _is_text(table, "file"):
        pairs = table.group_by(["source_file", "file"], use_threads=False).aggregate([])
        for path, file in zip(
            *(pairs[n].to_pylist() for n in ("source_file", "file")), strict=True
        ):
            shown[path] = (file or "").count("/")
    here = Places(".")  # from pandas' own readers a table comes with its stored paths
    return _respelt(table, lambda path: places.stored(here.if_there(path), shown.get(path, 0)))


def with_found_paths(table: pa.Table, places: Places, *, is_ours: bool) -> pa.Table:
    """In a table that may be anyone's, change only the cells that lead to a file."""
    return _respelt(table, places.found if is_ours else places.if_there)


def with_found_categories(frame: "pd.DataFrame", places: Places, *, is_ours: bool) -> None:
    """Do in place to a compact frame as `with_found_paths` does."""
    spell = places.found if is_ours else places.if_there
    texts = [name for name, values in frame.items() if values.dtype == "category"]
    for name in _path_columns(frame.columns, texts):
        paths = {path: path and spell(path) for path in frame[name].cat.categories}
        found = frame[name].cat.categories.map(paths).astype("category")
        frame[name] = found.array.take(frame[name].cat.codes, allow_fill=True)


def _respelt(table: pa.Table, spell: Callable[[str], str]) -> pa.Table:
    """Change each path once."""
    texts = [name for name in PATH_COLUMNS if _is_text(table, name)]
    for name in _path_columns(table.column_names, texts):
        cells = table[name].combine_chunks().dictionary_encode()
        paths = pa.array([p and spell(p) for p in cells.dictionary.to_pylist()], pa.string())
        changed = paths.take(cells.indices).cast(table[name].type)
        table = table.set_column(table.column_names.index(name), name, changed)
    return table


def _path_columns(header: Collection[str], texts: Collection[str]) -> list[str]:
    """Name the columns of paths, but none in what may be a user's own manifest."""
    is_ours = "source_file" in texts or {"score_id", "onset_quarter"} <= set(header)
    return [name for name in PATH_COLUMNS if is_ours and name in texts]


def _is_text(table: pa.Table, name: str) -> bool:
    return name in table.column_names and table[name].type in (pa.string(), pa.large_string())
