"""Run a problem's tasks side by side."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from musicrules.errors import require_whole
from musicrules.progress import track

Key = TypeVar("Key")


def threads_for(jobs: int | None) -> int:
    """Check the number of jobs that was asked for. None stands for one a core."""
    from joblib import cpu_count

    if jobs is not None:
        require_whole("jobs", jobs, 1, 1024)
    return jobs or int(cpu_count())


def run_all(calls: Mapping[Key, Callable[[], Any]], jobs: int | None) -> dict[Key, Any]:
    """Run the calls on threads, which the compiled search lets work at once, with progress."""
    from joblib import Parallel, delayed

    threads = Parallel(threads_for(jobs), backend="threading", return_as="generator")
    results = threads(delayed(call)() for call in calls.values())
    return dict(zip(track(calls, "Learning"), results, strict=True))
