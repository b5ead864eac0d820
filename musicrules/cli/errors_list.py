"""The list of inputs that failed, which lies beside an output and belongs to that output alone."""

import csv
from collections.abc import Sequence
from itertools import chain, count, islice
from pathlib import Path

from musicrules.errors import Failure
from musicrules.files.atomic import check_output
from musicrules.files.gate import outside_run
from musicrules.files.places import shareable
from musicrules.tables import TABLE_SUFFIXES

_HEADER = [*Failure._fields, "output"]
_SAME_RUN_SEC = 10


class ErrorsList:
    """The list of ``f.csv`` is ``f.errors.csv`` or, if that is another's, ``f.csv.errors.csv``."""

    def __init__(self, output: Path) -> None:
        self._output = output.expanduser() if output.stem.strip(".") else output.resolve()
        self.has_earlier_output = self._output.exists()
        name = self._output.name
        stems = dict.fromkeys([name if self._output.is_dir() else self._output.stem, name])
        endless = (f"{name}.{number}" for number in count(2))
        paths = (self._output.with_name(f"{stem}.errors.csv") for stem in chain(stems, endless))
        self._earlier: list[Path] = []
        free: list[Path] = []
        for position, path in enumerate(paths):
            if not path.exists() and not path.is_symlink():
                free.append(path)
                if position + 1 >= len(stems):
                    break
            elif self._is_ours(path):
                self._earlier.append(path)
        self.path = check_output((self._earlier + free)[0], role="the list of errors")

    def earlier(self) -> list[Failure]:
        """Give the failures that an earlier run listed."""
        if not self._earlier:
            return []
        from musicrules.tables.io import load_sheet

        rows = outside_run(load_sheet, self.path).table.to_pylist()
        return [Failure(row["file"], row["error"]) for row in rows]

    def write(self, failures: Sequence[Failure]) -> None:
        import pandas as pd

        from musicrules.api.tables import write_table

        rows = [(shareable(file), error, self._output.name) for file, error in failures]
        write_table(pd.DataFrame(rows, columns=_HEADER), self.path)

    def remove(self) -> None:
        """Remove an earlier run's list, which is no longer true."""
        if self._earlier:
            check_output(self.path).unlink(missing_ok=True)

    def _is_ours(self, path: Path) -> bool:
        try:
            with path.open(encoding="utf-8", newline="") as file:
                header, first = islice(csv.reader(file), 2)
        except (OSError, ValueError, csv.Error):
            return False
        if header == _HEADER:
            return first[2:] in ([self._output.name], [f"'{self._output.name}"])
        return header == _HEADER[:2] and self.has_earlier_output and self._was_made_with(path)

    def _was_made_with(self, path: Path) -> bool:
        """The first release named no output in a list, but wrote it just after its own."""
        tables = (self._output.with_suffix(suffix) for suffix in TABLE_SUFFIXES)
        delays = {
            output: path.stat().st_mtime - output.stat().st_mtime
            for output in (self._output, *filter(Path.exists, tables))
        }
        return [o for o, delay in delays.items() if 0 <= delay < _SAME_RUN_SEC] == [self._output]
