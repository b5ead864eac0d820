"""Write outputs so that a failed or interrupted run leaves the earlier file as it was."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from musicrules.errors import MusicRulesError

PathLike = str | os.PathLike[str]


def check_output(
    path: PathLike, *, suffixes: Collection[str] = (), inputs: Iterable[Any] = ()
) -> Path:
    """Refuse, before any long work, an output that cannot be written or would replace an input.

    Parameters
    ----------
    suffixes
        The extensions allowed, in lower case; any if empty.
    inputs
        What is being read. Those that are not paths are passed over.
    """
    target = Path(path).expanduser()
    if target.is_dir():
        raise MusicRulesError(f"{path}: this is a folder; name a file to write")
    if suffixes and target.suffix.lower() not in suffixes:
        raise MusicRulesError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise MusicRulesError(f"{path}: {folder} is not a folder")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise MusicRulesError(f"{path}: no permission to write there")
    if target.exists():
        for source in inputs:
            given = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
            if given and given.exists() and target.samefile(given):
                raise MusicRulesError(f"{path}: this is also an input; choose another name")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path to write, which becomes ``path`` if the block ends without an error.

    Missing folders are made. The temporary path has the same extension.
    """
    target = check_output(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".musicrules-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8, with the line ends as given."""
    write_bytes(path, text.encode(errors="replace"))
