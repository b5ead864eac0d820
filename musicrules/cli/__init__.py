"""The command line: it parses arguments, calls the public API and prints."""

import atexit
import gc
import io
import pkgutil
import sys
import warnings
from contextlib import suppress
from importlib import import_module

from musicrules.cli import commands
from musicrules.cli.app import app
from musicrules.errors import MusicRulesError, MusicRulesWarning

NOTHING_DONE = 2


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit. A user's error is one line, never a traceback."""
    atexit.register(gc.freeze)  # a last collection of pandas's objects would take 0.1 s
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every title
    with warnings.catch_warnings():
        warnings.simplefilter("always", MusicRulesWarning)
        warnings.showwarning = _show_note
        try:
            app(arguments, prog_name="musicrules")
        except MusicRulesError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _show_note(message: object, *_: object, **__: object) -> None:
    with suppress(BrokenPipeError):  # a reader that has left, such as head, must not stop the work
        print(f"note: {message}", file=sys.stderr)


def _fail(message: str) -> None:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(NOTHING_DONE)
