"""Start a worker before pandas loads, since a short run spends most of its time on loading."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from pathlib import Path

from musicrules.batch.workers import early_worker

_GLANCE = 200  # files
_ROWS, _ALIGNER = "musicrules.pipelines.performances", "musicrules.alignment.aligner"


def head_start(paths: list[Path]) -> AbstractContextManager[None]:
    """Guess from the first files what a worker will need. A wrong guess only wastes its start."""
    suffixes = [Path(name).suffix.lower() for name in islice(_names(paths), _GLANCE)]
    if suffixes.count(".match") > 1:
        return early_worker(_ROWS)
    is_aligned = ".match" not in suffixes and suffixes.count(".mid") > 1
    return early_worker(_ROWS, _ALIGNER) if is_aligned else nullcontext()


def _names(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        yield path.name
        for _, _, names in islice(os.walk(path), _GLANCE):
            yield from names
