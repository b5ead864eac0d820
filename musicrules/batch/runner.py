"""Run work on many files: here, on all cores or on a Dask cluster, with the same results.

Files go to the work in chunks. If a chunk fails, hangs or kills its worker, its files are tried
one by one, so that a bad file costs only itself.
"""

import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.batch.chunks import split, tours, weight
from musicrules.batch.result import BatchResult, Input, Item, Value, joined
from musicrules.batch.workers import Crew, TaskError, WorkerLostError, call_here, call_in_resident
from musicrules.collection.source import Source, open_archive
from musicrules.errors import BatchError, Failure, MusicRulesError
from musicrules.progress import progress
from musicrules.shortage import NO_MEMORY, ShortageError, memory_is_short

_MAX_TIMEOUT_SEC = 10**6
_SMALL_JOB_BYTES = 2**20  # one worker is done with less before a second has started
_CONNECT_SEC = 10
_FIRST_WORKER_SEC = 120
_NEXT_WORKER_SEC = 60
_LOOK_SEC = 1


Work = Callable[[Sequence[Any]], BatchResult[list[Any]]]


@dataclass(frozen=True)
class Runner:
    """Where work runs: on ``jobs`` local workers (all cores if None) or a Dask ``scheduler``."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float = DEFAULT_TIMEOUT_SEC

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs >= 1):
            raise MusicRulesError(f"jobs must be 1 or more, or None for all cores; not {self.jobs}")
        if not 0 < self.timeout <= _MAX_TIMEOUT_SEC:
            raise MusicRulesError(f"the timeout must be above 0 and at most {_MAX_TIMEOUT_SEC:,} s")

    def run(
        self, work: Work, chunks: Sequence[Sequence[Item]], description: str
    ) -> Generator[tuple[int, BatchResult[list[Any]]], None, None]:
        """Give each chunk's position and result as soon as it is done.

        ``work`` must be a function of an importable module, or a ``functools.partial`` of one.
        """
        with progress(sum(map(len, chunks)), description) as advance:
            for position, outcome in self._outcomes(work, chunks):
                advance(len(chunks[position]))
                yield position, outcome
        open_archive.cache_clear()

    def each(
        self,
        function: Callable[[Input], Value],
        items: Sequence[Input],
        description: str,
        then: Callable[[Any], Any] = lambda value: value,
    ) -> BatchResult[list[Any]]:
        """Give a row for each item that has one, in order: ``then(function(item))``.

        ``then`` runs in this process, on values that name their ``file``.
        """
        parts = {}
        with closing(self.run(partial(_each, function), split(items), description)) as done:
            for position, part in done:
                parts[position] = part.with_rows(part.attempt(then, part.rows))
        result = joined(parts[position] for position in sorted(parts))
        if not result.rows:
            raise BatchError(result.failures)
        result.inputs = items
        return result

    def _outcomes(
        self, work: Work, chunks: Sequence[Sequence[Item]]
    ) -> Iterator[tuple[int, BatchResult[list[Any]]]]:
        items = [item for chunk in chunks for item in chunk]
        # A second worker for a few performances would only load the aligner once more.
        may_be_one = (self.jobs or 1) == 1 or not any(isinstance(item, Source) for item in items)
        small = may_be_one and weight(items) <= _SMALL_JOB_BYTES
        if not items or (not self.scheduler and (small or len(items) == 1)):
            # With one file there is no other that a crash could cost.
            alone = len({item.source_file for item in items}) <= 1
            call = call_here if alone else call_in_resident
            for position in chain.from_iterable(tours(chunks)):
                yield position, _attempt(call, work, chunks[position], self.timeout)
            with suppress(TaskError):  # on Windows an open archive cannot be moved or replaced
                call(open_archive.cache_clear, self.timeout)
            return
        pool = _cluster(self.scheduler) if self.scheduler else _local_pool(self.jobs)
        with pool as (executor, call, width):
            waiting = iter(tours(chunks))
            running: dict[Future[list[BatchResult[list[Any]]]], list[int]] = {}
            while True:
                for tour in islice(waiting, max(2 * width() + 2 - len(running), 0)):
                    own = [chunks[position] for position in tour]
                    running[executor.submit(partial(_tour, call, work, own, self.timeout))] = tour
                if not running:
                    return
                for future in wait(running, _LOOK_SEC, FIRST_COMPLETED).done:
                    yield from zip(running.pop(future), future.result(), strict=True)


def _each(function: Callable[[Input], Value], items: Sequence[Input]) -> BatchResult[list[Value]]:
    result = BatchResult[list[Value]]([])
    return result.with_rows(result.attempt(function, items))


def _tour(
    call: Callable[..., Any], work: Work, chunks: Sequence[Sequence[Item]], timeout: float
) -> list[BatchResult[list[Any]]]:
    return [_attempt(call, work, chunk, timeout) for chunk in chunks]


def _attempt(
    call: Callable[..., Any], work: Work, chunk: Sequence[Item], timeout: float, again: bool = False
) -> BatchResult[list[Any]]:
    try:
        return call(partial(work, chunk), timeout)
    except TaskError as error:
        # A worker may die through no fault of its file, so every file gets a second chance.
        if again or (len(chunk) == 1 and not isinstance(error, WorkerLostError)):
            if isinstance(error, WorkerLostError) and memory_is_short():
                raise ShortageError(NO_MEMORY) from None  # workers inherit this process's limit
            return BatchResult([], [Failure(chunk[0].file, str(error))], unsettled=True)
    return joined(_attempt(call, work, [item], timeout, again=True) for item in chunk)


_Pool = tuple[Executor, Callable[..., Any], Callable[[], int]]


@contextmanager
def _local_pool(jobs: int | None) -> Iterator[_Pool]:
    if jobs is None:
        from joblib import cpu_count  # it knows of containers' and batch systems' quotas

        jobs = cpu_count()
    crew, width = Crew(), jobs
    with ThreadPoolExecutor(width) as threads:
        try:
            yield threads, crew.call, lambda: width
        finally:
            crew.close()


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    try:
        import distributed
    except ImportError:
        raise MusicRulesError("a scheduler needs Dask: pip install 'musicrules[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SEC, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MusicRulesError(f"no Dask scheduler answers at {address} ({error})") from None
    with ExitStack() as ending:
        log = logging.getLogger("distributed.client")
        ending.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)  # it would add tracebacks to the error below
        ending.enter_context(client)
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SEC)
            executor = client.get_executor(pure=False)
            # The work goes to a child of the Dask worker, since Dask cannot stop a task that hangs.
            yield executor, call_in_resident, _thread_counter(client, address)
        except MusicRulesError:
            raise
        except Exception as error:  # Dask passes on errors of the network and of remote imports
            cause = f"{type(error).__name__}: {error}"
            raise MusicRulesError(f"the cluster at {address} failed ({cause})") from None


def _thread_counter(client: Any, address: str) -> Callable[[], int]:
    """Count a cluster's threads, and give up when it has had none for long: Dask never does."""
    last_seen = time.monotonic()

    def count() -> int:
        nonlocal last_seen
        if threads := sum(client.nthreads().values()):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _NEXT_WORKER_SEC:
            raise MusicRulesError(
                f"the cluster at {address} has had no worker for {_NEXT_WORKER_SEC} s; "
                "start one, and give the same command again to resume"
            )
        return threads

    return count
