"""Tell when the machine lacks memory or disk space, which is no fault of the file at hand."""

import errno
import os
import sys
import traceback
from collections.abc import Iterator

from musicrules.errors import MusicRulesError

NO_MEMORY = "there is not enough memory; allow more, or close other programs"
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_RESERVE_BYTES = 2**28  # more than any one library or real piece needs
_NATIVE_LIBRARIES = ("numpy", "scipy", "pyarrow", "numba", "verovio")
_FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
_M_ARENA_MAX = -8  # from glibc's malloc.h


class ShortageError(MusicRulesError):
    """The machine lacks memory or disk space, so no other file would fare better."""


def memory_is_short() -> bool:
    """Tell whether a limit, such as that of ``ulimit -v``, leaves this process little room."""
    try:
        bytes(_RESERVE_BYTES)  # only reserved, never touched
    except MemoryError:
        return True
    return False


def fit_memory_limit() -> None:
    """Prepare a process of our own for ``ulimit -v`` or ``-d``, which count reserved memory too.

    Arrow reserves 1 GB at once, and OpenBLAS and malloc tens of megabytes for each thread.
    """
    if sys.platform != "linux":
        return
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    if all(limit == resource.RLIM_INFINITY for limit in limits):
        return
    import ctypes

    for name, value in _FRUGAL.items():
        os.environ.setdefault(name, value)
    getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)(_M_ARENA_MAX, 1)
    sys.meta_path.insert(0, _RoomToLoad())


class _RoomToLoad:
    """Refuses to import a library that would abort or hang if memory ran out while it loaded."""

    def find_spec(self, name: str, *_: object) -> None:
        if name.partition(".")[0] in _NATIVE_LIBRARIES and memory_is_short():
            raise MemoryError


def raise_if_shortage(error: BaseException) -> None:
    """Raise a ``ShortageError`` if that is what lies behind an error.

    Libraries report lack of memory in any way: a failed import, a thread that cannot start. So
    every unforeseen error counts if memory is still short once the failed work has let go of its
    own. If there is room then, one file asked for too much, and it may fail alone.
    """
    if isinstance(error, ShortageError):
        raise error
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in _DISK_FULL:
            place = f"{cause.filename}: " if cause.filename else ""
            raise ShortageError(f"{place}cannot be written ({cause.strerror})") from None
    if not isinstance(error, MusicRulesError) or any(isinstance(c, MemoryError) for c in causes):
        for cause in causes:
            traceback.clear_frames(cause.__traceback__)
        if memory_is_short():
            raise ShortageError(NO_MEMORY) from None


def may_pass(error: BaseException) -> bool:
    """Tell whether the machine had a part in an error, so that the same file may succeed later."""
    return any(
        isinstance(cause, MemoryError | ImportError) or getattr(cause, "errno", None)
        for cause in _causes(error)
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__
