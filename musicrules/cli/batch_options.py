"""The options of every command that reads many files, which say where and how long it runs."""

import inspect
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypedDict

import typer

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli.app import app
from musicrules.cli.output import Jobs
from musicrules.errors import FailureWarning


class Running(TypedDict):
    jobs: int | None
    scheduler: str | None
    timeout: float


def _options(
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Run on the dask.distributed cluster at this address."
        ),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="Give up on one file after this long.")
    ] = DEFAULT_TIMEOUT_SEC,
) -> None: ...


def batch_command(function: Callable[..., None]) -> Callable[..., None]:
    """Make a command of a function whose last parameter is ``**running: Unpack[Running]``."""

    @wraps(function)
    def command(**arguments: Any) -> None:
        with warnings.catch_warnings(action="ignore", category=FailureWarning):  # it lists them
            function(**arguments)

    *own, _ = inspect.signature(function).parameters.values()
    shared = inspect.signature(_options).parameters.values()
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    return app.command()(command)
