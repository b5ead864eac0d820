"""Write outputs so that a failed or interrupted run leaves the earlier file as it was."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from musicrules.errors import MusicRulesError
from musicrules.files.gate import current_run

PathLike = str | os.PathLike[str]


def check_output(
    path: PathLike, *, suffixes: Collection[str] = (), inputs: Iterable[Any] = (), role: str = ""
) -> Path:
    """Refuse, before any long work, an output that cannot be written or would replace an input.

    Parameters
    ----------
    suffixes
        The extensions allowed, in lower case; any if empty.
    inputs
        What is being read, besides all that the run under way has found or will find.
    role
        What a message calls this output, in a run that has several.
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
    run = current_run()
    run.reads(inputs)
    run.will_write(target, role)
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path to write, which becomes ``path`` if the block ends without an error.

    Missing folders are made. The temporary path has the same extension. An ``OSError`` names
    ``path``.
    """
    target = check_output(path).resolve()
    draft = target.with_name(f".musicrules-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        current_run().replace(target, draft)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        is_elsewhere = error.filename and Path(os.fsdecode(error.filename)).parent != draft.parent
        raise OSError(error.errno, cause, error.filename if is_elsewhere else str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8, with the line ends as given."""
    write_bytes(path, text.encode(errors="replace"))
