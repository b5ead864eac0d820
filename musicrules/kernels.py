"""Compile a loop with Numba, and keep its machine code for other workers and later runs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any

from musicrules.files.caches import private_cache

_INTERPRETED_BYTES = 2**18
_bytes_read = 0


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Stand in for ``njit(cache=True, ...)``, which fails in a read-only install and home."""
    from numba import config, njit

    def compiled(function: Callable[..., Any]) -> Any:
        usual = config.CACHE_DIR
        with suppress(RuntimeError):  # Numba can write to none of its folders
            return njit(cache=True, **options)(function)
        try:
            config.CACHE_DIR = str(private_cache("numba") or "")
            return njit(cache=True, **options)(function)
        except RuntimeError:
            return njit(**options)(function)
        finally:
            config.CACHE_DIR = usual

    return compiled


def late_kernel(*steps: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Mark a loop over a file's contents that runs as plain Python until much has been read.

    Loading Numba takes longer than all the work on a few files. The same function is compiled, with
    the ``steps`` that it calls and with checked bounds, once :func:`count_bytes` has heard enough.
    Give it flat memoryviews, which are quick to index in either way.
    """

    def late(function: Callable[..., Any]) -> Any:
        @cache
        def compiled() -> Any:
            from numba.extending import register_jitable

            for step in steps:
                register_jitable(boundscheck=True)(step)
            return kernel(boundscheck=True)(function)

        @wraps(function)
        def either(*arguments: Any) -> Any:
            return (compiled() if _bytes_read > _INTERPRETED_BYTES else function)(*arguments)

        return either

    return late


def count_bytes(size: int) -> None:
    """Say that this process is about to take so many more bytes through its late kernels."""
    global _bytes_read
    _bytes_read += size
