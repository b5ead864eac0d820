"""The command line: it parses arguments, calls the public API and prints."""

import atexit
import gc
import io
import os
import sys
import warnings
from contextlib import suppress

from musicrules.errors import MusicRulesError, MusicRulesWarning
from musicrules.shortage import NO_MEMORY, ShortageError, fit_memory_limit, raise_if_shortage

NOTHING_DONE = 2


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit. A user's error is one line, never a traceback."""
    atexit.register(gc.freeze)  # a last collection of pandas's objects would take 0.1 s
    gc.set_threshold(50_000)  # by default, loading the libraries alone collects hundreds of times
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every title
    _house_matplotlib()
    try:
        try:
            fit_memory_limit()
            _run(arguments)
        except Exception as error:
            raise_if_shortage(error)
            raise
    except ShortageError as error:
        sys.unraisablehook = lambda _: None  # half-written files fail again as they are closed
        _fail(str(error))
    except MusicRulesError as error:
        _fail(str(error))
    except MemoryError:
        _fail(NO_MEMORY)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _run(arguments: list[str] | None) -> None:
    from musicrules.cli.app import app_for  # here, since memory may not even suffice for this

    given = sys.argv[1:] if arguments is None else arguments
    with warnings.catch_warnings():
        warnings.simplefilter("always", MusicRulesWarning)
        warnings.showwarning = _show_note
        app_for(given)(arguments, prog_name="musicrules")


def _house_matplotlib() -> None:
    """Without a home to write to, matplotlib complains and lists all fonts anew in every run."""
    homeless = not os.access(os.path.expanduser("~"), os.W_OK)  # noqa: PTH111 (it does not raise)
    if homeless and "MPLCONFIGDIR" not in os.environ:
        from musicrules.files.caches import private_cache

        if folder := private_cache("matplotlib"):
            os.environ["MPLCONFIGDIR"] = str(folder)


def _show_note(message: object, *_: object, **__: object) -> None:
    with suppress(BrokenPipeError):  # a reader that has left, such as head, must not stop the work
        print(f"note: {message}", file=sys.stderr)


def _fail(message: str) -> None:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(NOTHING_DONE)
