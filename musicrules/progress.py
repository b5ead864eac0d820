"""Progress bars for terminals and notebooks, silent when output is piped.

They are tqdm's plain text bars, since its notebook bars need ipywidgets.
"""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")

_QUIET_SEC = 0.5  # work that ends sooner shows no bar
_LAYOUT = "{desc} [{bar:20}] {n:,}/{total:,}, {remaining} left"


@contextmanager
def progress(total: int, description: str) -> Iterator[Callable[..., Any]]:
    """Show the work done and the time left, and give a function ``advance(steps=1)``.

    Examples
    --------
    >>> with progress(3, "Learning") as advance:
    ...     advance(3)
    """
    if not (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")):
        yield lambda steps=1: None  # and tqdm need not load
        return
    from tqdm import tqdm

    with tqdm(None, description, total, leave=False, delay=_QUIET_SEC, bar_format=_LAYOUT) as bar:
        yield bar.update


def track(items: Collection[Item], description: str) -> Iterator[Item]:
    """Iterate under a progress bar."""
    with progress(len(items), description) as advance:
        for item in items:
            yield item
            advance()
