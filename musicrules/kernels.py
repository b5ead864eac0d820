"""Compile a loop with Numba, and keep its machine code for other workers and later runs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import config, njit

from musicrules.files.caches import private_cache


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Stand in for ``njit(cache=True, ...)``, which fails in a read-only install and home."""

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
