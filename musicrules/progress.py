"""A one-line progress bar for terminals and notebooks, silent when output is piped.

It needs nothing but a carriage return, where rich's bars need ipywidgets in a notebook.
"""

import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

_QUIET_SEC = 0.5  # work that ends sooner shows no bar
_REDRAW_SEC = 0.1
_BAR_WIDTH = 20


@contextmanager
def progress(total: int, description: str) -> Iterator[Callable[..., None]]:
    """Show the work done and the time left, and give a function ``advance(steps=1)``.

    Examples
    --------
    >>> with progress(3, "Learning") as advance:
    ...     advance(3)
    """
    visible = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    started = time.monotonic()
    done, due, width = 0, started + _QUIET_SEC, 0

    def advance(steps: int = 1) -> None:
        nonlocal done, due, width
        done += steps
        now = time.monotonic()
        if visible and now >= due and 0 < done <= total:
            line = _line(description, done, total, now - started)
            due, width = now + _REDRAW_SEC, max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def track(items: Collection[Item], description: str) -> Iterator[Item]:
    """Iterate under a progress bar."""
    with progress(len(items), description) as advance:
        for item in items:
            yield item
            advance()


def _line(description: str, done: int, total: int, elapsed_sec: float) -> str:
    bar = "#" * (_BAR_WIDTH * done // total)
    left = timedelta(seconds=round(elapsed_sec * (total - done) / done))
    line = f"{description} [{bar:-<{_BAR_WIDTH}}] {done:,}/{total:,}, {left} left"
    return line[: shutil.get_terminal_size().columns - 1]
