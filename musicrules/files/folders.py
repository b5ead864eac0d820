"""A folder that a command fills, in which it replaces only what it wrote there itself.

The hidden file ``RECORD`` is a JSON object. For each file written, by its path within the folder,
it holds an object with the file's ``sha256`` and whatever else the command wants to remember.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from musicrules.errors import MusicRulesError
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.gate import one_run

RECORD = ".musicrules.json"


class OutputFolder:
    """``files`` is the record: what earlier runs and this one have written."""

    def __init__(self, path: PathLike) -> None:
        self.path = check_output(Path(path) / RECORD).parent
        self.files: dict[str, dict[str, Any]] = {}
        if (self.path / RECORD).exists():
            try:
                record = json.loads((self.path / RECORD).read_bytes())
                self.files = {name: dict(facts) for name, facts in record.items()}
            except (ValueError, TypeError, AttributeError):
                raise MusicRulesError(f"{self.path / RECORD}: damaged; delete it") from None

    def is_untouched(self, name: str) -> bool:
        """Tell whether a file is there, as it was written."""
        file = self.path / name
        return file.is_file() and self.files.get(name, {}).get("sha256") == digest(file)

    def refusal(self, name: str, command: str) -> MusicRulesError:
        cause = f"{command} did not write this, or it has been changed"
        return MusicRulesError(f"{self.path / name}: {cause}; move it, or choose another folder")

    def save(self) -> None:
        if self.files:
            write_text(self.path / RECORD, json.dumps(self.files, indent=0, sort_keys=True))


@contextmanager
def filling(path: PathLike, command: str, *, from_release: bool = False) -> Iterator[OutputFolder]:
    """Let the block replace nothing below a folder but what ``command`` left there.

    ``from_release`` says that the command has filled it before, if only in the first release,
    which kept no record.
    """
    folder = OutputFolder(path)
    unrecorded, top = from_release and not folder.files, folder.path.resolve()

    def guard(target: Path, draft: Path) -> None:
        if target.is_relative_to(top):
            name, new = target.relative_to(top).as_posix(), digest(draft)
            replaceable = unrecorded or not target.exists() or folder.is_untouched(name)
            if not replaceable and digest(target) != new:
                raise folder.refusal(name, command)
            folder.files[name] = {"sha256": new}

    for name in folder.files:
        if (folder.path / name).exists() and not folder.is_untouched(name):
            raise folder.refusal(name, command)
    with one_run() as run:
        run.guards.append(guard)
        try:
            yield folder
        finally:
            run.guards.remove(guard)
            folder.save()


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
