"""Keep the finished parts of a table: in memory, or on disk so that a run can be resumed.

On disk each part is an Arrow file named after a digest of the release, the settings and its files'
names, sizes and times. A part that another release or other settings made is never picked up.
Its schema's metadata has the ``account`` of those files, as JSON.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

import musicrules
from musicrules.batch.result import BatchResult, Item
from musicrules.errors import Failure
from musicrules.files.atomic import replacing

Part = BatchResult[pa.Table]

_PART_OR_DRAFT = re.compile(r"(\.musicrules-)?[0-9a-f]{12,32}\.arrow")
_ACCOUNT = ("failures", "repairs", "records", "remarks", "unsettled")


def part_key(settings: str, items: Sequence[Item]) -> str:
    stamps = [(item.file, item.source_file, item.stamp) for item in items]
    described = json.dumps([musicrules.__version__, settings, stamps])
    return hashlib.sha256(described.encode()).hexdigest()[:32]


class Spool:
    """Holds parts by key, in a hidden folder beside ``output`` or, without one, in memory."""

    def __init__(self, output: Path | None) -> None:
        self._folder = output and output.with_name(f".{output.name}.resume")
        self._held: dict[str, Part] = {}

    def get(self, key: str) -> Part | None:
        if not self._folder:
            return self._held.get(key)
        try:
            table = pa.ipc.open_file((self._folder / f"{key}.arrow").read_bytes()).read_all()
            account = json.loads(table.schema.metadata[b"account"])
        except (OSError, pa.ArrowInvalid):
            return None  # not made yet, or cut short by a power failure
        account["failures"] = [Failure(*entry) for entry in account["failures"]]
        return BatchResult(table.replace_schema_metadata(), **account)

    def has_settled(self, key: str) -> bool:
        """Tell whether a part is there, and would come out the same if it were made again."""
        part = self.get(key)
        return part is not None and not part.unsettled

    def put(self, key: str, part: Part) -> None:
        if not self._folder:
            self._held[key] = part
            return
        account = {name: getattr(part, name) for name in _ACCOUNT}
        table = part.rows.combine_chunks().replace_schema_metadata({"account": json.dumps(account)})
        with (
            replacing(self._folder / f"{key}.arrow") as draft,
            draft.open("wb") as stream,
            pa.ipc.new_file(stream, table.schema) as writer,
        ):
            writer.write_table(table)

    def discard(self) -> None:
        """Remove the parts of this and of any earlier run, and the folder if that empties it."""
        if self._folder:
            with suppress(OSError):
                for file in self._folder.iterdir():
                    if _PART_OR_DRAFT.fullmatch(file.name):
                        file.unlink()
                self._folder.rmdir()
