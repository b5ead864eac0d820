"""Say where a file lies as seen from a table's folder, without naming the user's other folders.

A file within that folder or beside it has a plain relative path: ``../tunes/England/a.mid``. For a
file farther off, each folder on the way is replaced by a mark of four hexadecimal digits::

    ../../[4ea1c07b-9d20e3f5]/England/a.mid

Before the hyphen are the folders that table and file share, and after it the file's own. A mark
is too short to give the name back, but enough to pick the folder from a listing. So the file is
found if both have moved together, and also if only the table has.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath, PureWindowsPath
from string import ascii_uppercase

_MARKED = re.compile(r"((?:\.\./)*)\[((?:[0-9a-f]{4})*)-((?:[0-9a-f]{4})*)\](?:/(.*))?", re.DOTALL)


class Places:
    """Turns absolute paths into those that a table in ``folder`` stores, and back."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(os.path.realpath(folder))
        self._stored: dict[tuple[str, int], str] = {}
        self._found: dict[str, list[str]] = {}

    def stored(self, path: str, shown: int = 0) -> str:
        """Spell a path for storing. The table names its last ``shown`` folders anyway."""
        if not os.path.isabs(path):  # noqa: PTH117 (for speed)
            return path
        holder, name = os.path.split(path)
        if (holder, shown) not in self._stored:
            self._stored[holder, shown] = self._way_to(PurePath(holder), shown)
        return self._stored[holder, shown] + name

    def found(self, stored: str) -> str:
        """Give the absolute path. One whose marks fit no folders is given back as it is."""
        if stored.startswith(("/", "\\")) or stored[1:3] in (":\\", ":/"):
            return stored
        holder, _, name = stored.rpartition("/")
        if holder not in self._found:
            self._found[holder] = self._folders(holder)
        paths = [os.path.join(folder, name) for folder in self._found[holder]]  # noqa: PTH118
        return next(filter(is_there, paths), paths[0]) if paths[1:] else (paths or [stored])[0]

    def if_there(self, stored: str) -> str:
        """Give the absolute path only if it leads to a file."""
        found = self.found(stored)
        return found if found == stored or is_there(found) else stored

    def _way_to(self, holder: PurePath, shown: int) -> str:
        here = self._folder.parts
        # A link may lead to the project, or from the project to the music. Stay as near as can be.
        spellings = [holder] + [
            Path(os.path.realpath(above), holder.relative_to(above))
            for above in (*holder.parents[::-1], holder)
        ]
        parts = max((spelling.parts for spelling in spellings), key=lambda p: shared_start(p, here))
        shared = shared_start(parts, here)
        up, own = "../" * (len(here) - shared), parts[shared:]
        in_archive = (at for at, part in enumerate(own) if part.lower().endswith(".zip"))
        hidden = min(max(len(own) - shown, 0), next(in_archive, len(own)))
        in_project = not is_wide(parts[:shared]) and (not up or hidden <= 1)
        if in_project or not (hidden or up):
            return up + "".join(f"{part}/" for part in own)
        marks = ["".join(map(_mark, names)) for names in (parts[:shared], own[:hidden])]
        return f"{up}[{'-'.join(marks)}]/" + "".join(f"{part}/" for part in own[hidden:])

    def _folders(self, holder: str) -> list[str]:
        if not (marked := _MARKED.fullmatch(holder)):
            return [os.path.normpath(self._folder / holder)]
        up, shared, own, rest = marked.groups("")
        beside = _follow([Path(os.path.normpath(self._folder / up))], own)
        roots = [f"{drive}:\\" for drive in ascii_uppercase] if os.name == "nt" else ["/"]
        way = shared + own
        as_before = _follow([Path(root) for root in roots if _mark(root) == way[:4]], way[4:])
        return [str(folder / rest) for folder in dict.fromkeys(beside + as_before)]


class Namesakes:
    """Finds, among some files, the one that a path of a table means."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for path in paths:
            self._by_name[_name(path)][path] = _marks_upwards(path)

    def meant_by(self, path: str) -> str | None:
        """Give the file of that name whose folders agree farthest up; None if two tie."""
        wanted = _marks_upwards(path)
        named = self._by_name.get(_name(path), {})
        fits = {other: shared_start(marks, wanted) for other, marks in named.items()}
        if not named and "#" in _name(path):
            file, _, key = path.rpartition("#")
            return (whole := self.meant_by(file)) and f"{whole}#{key}"
        best = [other for other, fit in fits.items() if fit == max(fits.values())]
        return best[0] if len(best) == 1 else None


def is_there(path: str) -> bool:
    """Tell whether a path names a file that exists, or a member or ``#piece`` of one."""
    try:
        places = Path(path), Path(path.rpartition("#")[0]), *Path(path).parents
        return any(place.is_file() for place in places)
    except (OSError, ValueError):
        return False


def is_wide(folder: Sequence[str]) -> bool:
    """Tell from its parts whether a folder holds more than a project: the home folder, or above."""
    home = PurePath(os.path.realpath(os.path.expanduser("~"))).parts  # noqa: PTH111 (it never raises)
    return len(folder) <= 1 or shared_start(folder, home) == len(folder)


def shareable(path: str, kept: int = 1) -> str:
    """Cut a typed path down to its last ``kept`` parts if it comes from afar.

    Examples
    --------
    >>> shareable("/home/anna/a.mid"), shareable("../takes/a.mid"), shareable("../../x/a.mid", 2)
    ('a.mid', '../takes/a.mid', 'x/a.mid')
    """
    typed = PureWindowsPath(path)
    parts = [part for part in typed.parts if part not in (typed.anchor, "..")]
    far = typed.anchor or path.startswith("~") or (".." in typed.parts and len(typed.parts) > 3)
    return "/".join(parts[-kept:]) if far else path


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    """Count the leading parts that two paths have in common."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def _mark(name: str) -> str:
    readable = unicodedata.normalize("NFC", name).encode(errors="replace")
    import hashlib  # loading OpenSSL would slow every command's start

    return hashlib.sha256(readable).hexdigest()[:4]


def _follow(folders: list[Path], marks: str) -> list[Path]:
    for mark in re.findall("....", marks):
        above, folders = folders, []
        for folder in above:
            with suppress(OSError):
                folders += sorted(entry for entry in folder.iterdir() if _mark(entry.name) == mark)
    return folders


def _name(path: str) -> str:
    return unicodedata.normalize("NFC", PureWindowsPath(path).name)


def _marks_upwards(path: str) -> list[str]:
    marked = _MARKED.fullmatch(path)
    hidden = re.findall("....", marked[2] + marked[3]) if marked else []
    named = PureWindowsPath(marked[4] or "" if marked else path).parts
    return [*hidden, *map(_mark, named)][::-1]
