"""Add converted tunes to a folder, without harming what is there.

A tune replaces only the file that an earlier conversion of the same source wrote. For that the
folder's record holds, for each file, a digest of where its source lies (``origin``) and the header
fields that it ``stated``, by which a user's corrections to ``ACCOUNT`` are told from ours.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from musicrules.collection.source import Source
from musicrules.errors import some, warn
from musicrules.files.atomic import check_output, write_bytes
from musicrules.files.folders import OutputFolder
from musicrules.files.gate import outside_run
from musicrules.pipelines.converted import ACCOUNT, COLUMNS, Conversion, is_converted
from musicrules.pipelines.tunes import HEADER_COLUMNS
from musicrules.tables.cells import column_key
from musicrules.tables.io import load_sheet, save_table

_UNSAFE = re.compile(r'[<>:"\\|?*\x00-\x1f]|^\.|[. ]$')


class ConversionFolder:
    """Refuses at once if a tune's name is that of an input or of a file that is not ours."""

    def __init__(self, path: Path, sources: list[Source]) -> None:
        self._folder = OutputFolder(path)
        self._rows, self._headers = self._read_account()
        check_output(path / ACCOUNT, role=ACCOUNT)
        resolved = path.resolve()
        self._origins = {source.file: _origin(source, resolved) for source in sources}
        earlier = {facts.get("origin"): name for name, facts in self._folder.files.items()}
        self._names = {file: earlier[o] for file, o in self._origins.items() if o and o in earlier}
        for name in self._names.values():
            self._check(name)
        self._taken = {name.casefold() for name in self._names.values()}
        self._occupied: dict[str, list[str]] = {}
        self._passed: dict[str, list[str]] = {}
        self._numbers: dict[str, Iterator[int]] = {}
        self._recorded = {name.casefold() for name in self._folder.files}
        for source in sources:
            if source.file not in self._names:
                self._names[source.file] = self._free_name(source)
        self._added: dict[str, dict[str, Any]] = {}
        self._renamed: list[str] = []

    def add(self, tune: Conversion) -> dict[str, Any]:
        """Write a tune unless it is there already, and give its row of the account."""
        occupied = [name for name in self._occupied.get(tune.file, ()) if name not in self._added]
        same = (name for name in occupied if (self._folder.path / name).read_bytes() == tune.midi)
        name = next(same, self._names[tune.file])
        if name not in occupied:
            write_bytes(self._folder.path / name, tune.midi)
            self._renamed += [f"{tune.file} as {name}"] * bool(occupied)
        row = {"file": name, "source": tune.file, **tune.account}
        before = self._folder.files.get(name, {})
        self._added[name] = {**row, "stated": before.get("stated", {})}
        self._folder.files[name] = {
            "sha256": hashlib.sha256(tune.midi).hexdigest(),
            "origin": before.get("origin") or self._origins[tune.file],
            "stated": {key: row[key] for key in HEADER_COLUMNS if row[key]},
        }
        return row

    def close(self) -> None:
        """Bring the account up to date, keeping its other rows and all that the user entered."""
        if not self._added:
            return
        listed: dict[str, list[dict[str, Any]]] = {}
        for row in self._rows:
            listed.setdefault(row["file"], []).append(row)
        order = {file: position for position, file in enumerate(self._origins)}
        for name, new in sorted(self._added.items(), key=lambda item: order[item[1]["source"]]):
            if name not in listed:
                self._rows.append(new)
            for row in listed.get(name, ()):
                ours = (k for k in HEADER_COLUMNS if row.get(k) in (None, new["stated"].get(k)))
                row.update({key: new[key] for key in (*ours, "notes", "repairs")})
        columns = {
            header: pa.array([_text(row.get(key)) for row in self._rows], pa.string())
            for key, header in self._headers.items()
        }
        save_table([pa.table(columns)], self._folder.path / ACCOUNT)
        self._folder.save()
        if self._renamed:
            warn(f"other tunes in the folder have these names; wrote {some(self._renamed)}")

    def _read_account(self) -> tuple[list[dict[str, Any]], dict[str, str]]:
        path = self._folder.path / ACCOUNT
        if not os.path.lexists(path):
            return [], {name: name for name in COLUMNS}
        table = outside_run(load_sheet, path).table  # it is an output, and stays one
        keys = [column_key(n) if column_key(n) in COLUMNS else n for n in table.column_names]
        if not {"file", "source"} <= set(keys) or len(set(keys)) < len(keys):
            raise self._folder.refusal(ACCOUNT, "convert")
        headers = dict(zip(keys, table.column_names, strict=True))
        lacking = {name: name for name in COLUMNS if name not in headers}
        return table.rename_columns(keys).to_pylist(), headers | lacking

    def _check(self, name: str) -> None:
        path = self._folder.path / name
        if os.path.lexists(path):
            check_output(path)
            if not self._folder.is_untouched(name):
                raise self._folder.refusal(name, "convert")

    def _free_name(self, source: Source) -> str:
        """Number the tune's name until no other tune has it, noting the files passed on the way."""
        stem = _stem(source)
        name = f"{stem}.mid"
        passed = self._occupied[source.file] = self._passed.setdefault(stem.casefold(), [])
        while True:
            path = self._folder.path / name
            if name.casefold() not in self._taken:
                self._taken.add(name.casefold())
                if os.path.lexists(path):
                    check_output(path)
                    if not is_converted(path):
                        raise self._folder.refusal(name, "convert")
                    passed.append(name)
                elif name.casefold() not in self._recorded:
                    return name
            name = f"{stem}-{next(self._numbers.setdefault(stem.casefold(), count(2)))}.mid"


def _stem(source: Source) -> str:
    """Keep the folders, and so the labels. An archive becomes a folder, and a book a prefix."""
    file, key = source.file, ""
    if source.tune and source.tune.key:
        file, key = source.file.rpartition("#")[0], f"_{source.tune.key}"
    *folders, last = file.split("/")
    parts = [re.sub(r"(?i)\.zip$", "", part) for part in folders if part]
    parts.append((last if source.found_suffix else PurePosixPath(last).stem)[:100] + key[:20])
    return "/".join(_UNSAFE.sub("_", part) or "_" for part in parts)


def _origin(source: Source, folder: Path) -> str:
    """Digest where a source lies as seen from the folder. An object lies nowhere."""
    if not source.path:
        return ""
    path = Path(os.path.realpath(source.source_file))
    seen = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    place = f"{seen.as_posix()}#{source.tune.key if source.tune else ''}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]


def _text(cell: object) -> str | None:
    return None if cell is None else str(cell)
