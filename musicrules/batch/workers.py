"""Worker processes that can hang or die one at a time without harm to the others.

The pools of multiprocessing and joblib break as a whole when one worker dies, and cannot stop one
that hangs. These workers are plain child interpreters that exchange pickles over pipes. They never
import the caller's ``__main__``, and they end when their parent does, however it ends: see
:func:`_end_with_parent`.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

from musicrules.errors import MusicRulesError, failure
from musicrules.shortage import ShortageError, fit_memory_limit, raise_if_shortage

_START_UP_SEC = 15
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_early: list[Any] = []


class TaskError(MusicRulesError):
    """A task raised an error, ran out of time or lost its worker."""


class WorkerLostError(TaskError):
    """The worker died, whether of its task or of something else."""


class _Overdue(BaseException):
    """Not an ``Exception``, so that no reader takes it for a fault in its file."""


class Crew:
    """Runs each task in a child process; there are as many children as threads calling at once."""

    def __init__(self) -> None:
        self._idle: list[Any] = []
        self._all: set[Any] = set()
        self._lock = threading.Lock()
        self._closed = False

    def call(self, task: Callable[[], Any], timeout: float) -> Any:
        child = self._take()
        started = time.monotonic()
        # The child ends itself when time is up, unless it has been stopped from outside.
        backstop = threading.Timer(timeout + _START_UP_SEC, child.kill)
        backstop.start()
        try:
            _send((pickle.dumps(task, pickle.HIGHEST_PROTOCOL), timeout), child.stdin)
            result, error = pickle.load(child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end(child)
            if time.monotonic() - started >= timeout:
                raise _overdue(timeout) from None
            cause = f"its worker died (status {child.returncode}), perhaps for lack of memory"
            raise WorkerLostError(cause) from None
        except KeyboardInterrupt:
            self._end(child)
            raise
        finally:
            backstop.cancel()
        self._idle.append(child)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            children = list(self._all)
        for child in children:
            self._end(child)

    def _take(self) -> Any:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._idle:
                return self._idle.pop()
            child = _early.pop() if _early else _start_child()
            self._all.add(child)
        return child

    def _end(self, child: Any) -> None:
        _end_child(child)
        with self._lock:
            self._all.discard(child)


@contextmanager
def early_worker(*modules: str) -> Iterator[None]:
    """Have the first worker load its modules while this process still loads its own."""
    _early.append(_start_child(*modules))
    try:
        yield
    finally:
        while _early:
            _end_child(_early.pop())


def _end_child(child: Any) -> None:
    child.kill()
    child.wait()
    for pipe in (child.stdin, child.stdout, child.lifeline):
        with suppress(OSError):
            pipe.close()


def _start_child(*modules: str) -> Any:
    module_path = os.pathsep.join(map(str, sys.path))
    watched, held = os.pipe()
    lifeline = os.fdopen(held, "wb")
    passed = [watched] if os.name == "posix" else []
    try:
        child: Any = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from {__name__} import serve; serve(*{passed})",
                *modules,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # its errors come as answers, and its death as a status
            pass_fds=passed,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": module_path},
            start_new_session=True,  # Ctrl-C is for the parent, which then ends its children
        )
    finally:
        os.close(watched)
    child.lifeline = lifeline
    return child


def call_in_resident(task: Callable[[], Any], timeout: float) -> Any:
    """Run a task in a worker that stays for later tasks, which then need not wait for its start."""
    return _resident_crew(os.getpid(), *sys.path).call(task, timeout)


@cache
def _resident_crew(*owner: object) -> Crew:
    """A fork must not share its parent's workers, and a worker must find its caller's modules."""
    crew = Crew()
    atexit.register(crew.close)
    return crew


def call_here(task: Callable[[], Any], timeout: float) -> Any:
    """Run a task in this process, as :meth:`Crew.call` would; the time limit needs a free alarm."""

    def ring(*_: object) -> None:
        raise _Overdue

    timed = (
        hasattr(signal, "setitimer")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
    )
    try:
        if timed:
            signal.signal(signal.SIGALRM, ring)
            signal.setitimer(signal.ITIMER_REAL, timeout)
        return task()
    except _Overdue:
        raise _overdue(timeout) from None
    except Exception as error:
        raise _reported(error) from error
    finally:
        if timed:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)


def serve(lifeline: int | None = None) -> None:
    """Answer the parent's tasks until it closes the pipe."""
    if lifeline is not None:
        _end_with_parent(lifeline)
    fit_memory_limit()
    gc.set_threshold(50_000)  # as in the command
    answers = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # whatever a library prints must not get among the answers
    for module in sys.argv[1:]:
        with suppress(Exception):  # the task that needs it will report this
            import_module(module)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            task, timeout = pickle.load(sys.stdin.buffer)
            try:
                function = pickle.loads(task)  # its imports don't count towards the time limit
                # This watchdog is a C thread, so it ends even a task that holds on to the GIL.
                faulthandler.dump_traceback_later(timeout, exit=True, file=nowhere)
                answer: tuple[Any, Exception | None] = function(), None
            except Exception as error:
                answer = None, _reported(error)
            faulthandler.cancel_dump_traceback_later()
            _send(answer, answers)
    os._exit(0)


def _end_with_parent(lifeline: int) -> None:
    """Have the system end this process as soon as the pipe closes, which the parent holds open.

    A thread that watched the pipe would have to wait for a task that holds on to the GIL.
    """
    import fcntl

    # Linux's default for this signal is to end the process; other systems ignore it.
    handler: Any = signal.SIG_DFL if sys.platform == "linux" else lambda *_: os._exit(1)
    signal.signal(signal.SIGIO, handler)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        os.read(lifeline, 1)
        os._exit(1)  # the pipe closed while this process was starting


def _reported(error: Exception) -> MusicRulesError:
    """Put a task's error in a form that can be pickled, and that says whether to go on."""
    try:
        raise_if_shortage(error)
    except ShortageError as shortage:
        return shortage
    return TaskError(failure("", error).error)


def _send(message: object, pipe: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _overdue(timeout: float) -> TaskError:
    return TaskError(f"gave up after {timeout:g} s; a higher --timeout allows more")
