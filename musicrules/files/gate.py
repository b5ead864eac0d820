"""What one run reads and writes, so that no output takes the place of an input or another output.

A run is a command, or a Python function that both reads and writes. Whatever finds or opens a file
calls :func:`note_inputs`, and :mod:`musicrules.files.atomic` asks here before every write. Files
are known by device and inode, so links and other spellings of a name make no difference.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, TypeVar

from musicrules.errors import MusicRulesError

_Identity = tuple[int, int]
_Value = TypeVar("_Value")


class Run:
    """The files of one run. ``guards`` see each target and its finished draft, and may refuse."""

    def __init__(self) -> None:
        self.guards: list[Callable[[Path, Path], None]] = []
        self._unchecked: list[Any] = []
        self._inputs: set[_Identity] = set()
        self._doomed: dict[_Identity, Path] = {}
        self._written: set[_Identity | None] = set()
        self._roles: dict[object, str] = {}

    def reads(self, paths: Iterable[Any]) -> None:
        self._unchecked += (path for path in paths if isinstance(path, str | os.PathLike))
        if not self._doomed:
            return  # most runs replace nothing, and need not look at each input twice
        unchecked, self._unchecked = self._unchecked, []
        self._inputs.update(filter(None, set(map(_identity, unchecked)) - self._written))
        for identity in self._inputs & self._doomed.keys():
            raise _also_an_input(self._doomed[identity])

    def will_write(self, target: Path, role: str = "") -> None:
        """Refuse an input, or a file that has another ``role``, such as ``--summary``."""
        identity = _identity(target)
        place = identity or os.path.normcase(os.path.realpath(target))
        if role and self._roles.setdefault(place, role) != role:
            raise MusicRulesError(f"{target}: {role} and {self._roles[place]} need different files")
        if identity in self._inputs:
            raise _also_an_input(target)
        if identity and identity not in self._written:
            self._doomed[identity] = target
            if self._unchecked:
                self.reads(())

    def replace(self, target: Path, draft: Path) -> None:
        for guard in self.guards:
            guard(target, draft)
        if earlier := _identity(target):
            self._doomed.pop(earlier, None)  # its inode is free for the next new file
        draft.replace(target)
        self._written.add(written := _identity(target))
        self._inputs -= {written}


_current: ContextVar[Run | None] = ContextVar("run", default=None)


def current_run() -> Run:
    """Give the run under way. Outside one, each reading and writing stands alone."""
    return _current.get() or Run()


@contextmanager
def one_run() -> Iterator[Run]:
    """Make one run of all that the block reads and writes, or join the run under way."""
    run = current_run()
    token = _current.set(run)
    try:
        yield run
    finally:
        _current.reset(token)


def note_inputs(paths: Iterable[Any]) -> None:
    """Keep these files from being replaced in this run. What is no path is passed over."""
    current_run().reads(paths)


def outside_run(function: Callable[[Any], _Value], argument: Any) -> _Value:
    """Call a function without making inputs of the files that it finds or reads."""
    context = copy_context()
    context.run(_current.set, None)
    return context.run(function, argument)


def _identity(path: Any) -> _Identity | None:
    try:
        status = os.stat(os.path.expanduser(path))  # noqa: PTH111, PTH116 (for speed)
    except (OSError, ValueError):
        return None
    # Some network drives give every file the inode 0.
    return status.st_dev, status.st_ino or hash(os.path.normcase(os.path.realpath(path)))


def _also_an_input(target: Path) -> MusicRulesError:
    return MusicRulesError(f"{target}: this is also an input; choose another name")
