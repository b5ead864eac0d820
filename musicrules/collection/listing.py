"""List every file in a folder or a zip archive, whatever its kind."""

import os
import stat
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from musicrules.collection.source import Source, open_archive, storable
from musicrules.errors import failure, some, warn

_LITTER_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir")


def folder_files(root: str) -> Iterator[Source]:
    """List the files below a folder. A folder counts once, under its own name before a link's."""
    unlisted: list[OSError] = []
    visited: set[str] = set()
    tops, repeated = deque([root]), []
    while tops:
        for folder, subfolders, names in os.walk(tops.popleft(), onerror=unlisted.append):
            prefix = Path(folder).relative_to(root).as_posix()
            if (place := os.path.realpath(folder)) in visited:
                repeated.append(storable(prefix))
                subfolders.clear()
                continue
            visited.add(place)
            subfolders[:] = sorted(filter(_is_kept, subfolders))
            tops += filter(os.path.islink, (str(Path(folder, name)) for name in subfolders))
            for name in names:
                if not name.startswith("._"):
                    relative = name if prefix == "." else f"{prefix}/{name}"
                    yield on_disk(relative, os.path.join(folder, name))  # noqa: PTH118 (for speed)
    if repeated:
        warn(f"passed over links to folders that are read under another name: {some(repeated)}")
    for error in unlisted:
        relative = Path(error.filename).relative_to(Path(root).parent).as_posix()
        yield Source(storable(relative), problem=failure("", error).error)


def on_disk(name: str, path: str) -> Source:
    file = unicodedata.normalize("NFC", storable(name))
    try:
        status = os.stat(path)  # noqa: PTH116 (for speed)
    except OSError as error:
        return Source(file, path, problem=failure("", error).error)
    if not stat.S_ISREG(status.st_mode):
        return Source(file, path, problem="not a regular file")
    stamp = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    return Source(file, path, size=status.st_size, stamp=stamp)


def archive_files(archive: Source) -> list[Source]:
    """List an archive's members, without ``.`` and ``..`` in their names, and namesakes apart."""
    try:
        entries = open_archive(archive.path, archive.stamp).infolist()
    except Exception as error:  # zipfile has no one error for a damaged index
        cause = failure("", error).error if isinstance(error, OSError) else error
        return [replace(archive, problem=f"not a zip archive, or damaged ({cause})")]
    members: dict[str, Source] = {}
    numbers: dict[str, Iterator[int]] = {}
    for position, entry in enumerate(entries):
        *steps, name = entry.filename.replace("\\", "/").split("/")
        folders = [step for step in steps if step not in ("", ".", "..")]
        if name and not name.startswith("._") and all(map(_is_kept, folders)):
            member = stated = "/".join([*folders, name])
            while (file := unicodedata.normalize("NFC", f"{archive.file}/{member}")) in members:
                stem, suffix = os.path.splitext(stated)  # noqa: PTH122 (it is no path of this system)
                member = f"{stem} ({next(numbers.setdefault(stated, count(2)))}){suffix}"
            members[file] = replace(
                archive, file=file, member=member, entry=position, size=entry.file_size
            )
    return list(members.values())


def _is_kept(folder: str) -> bool:
    return not folder.startswith(".") and folder not in _LITTER_FOLDERS
