"""Commands that read many files, and the options that they share, each declared once."""

import warnings
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args

from typer import Option

from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli.app import app
from musicrules.cli.output import Jobs
from musicrules.errors import FailureWarning

_DEFAULTS = {"timeout": DEFAULT_TIMEOUT_SEC}  # the other shared options are None unless given


class Running(TypedDict):
    """Where the work runs, and for how long."""

    jobs: Jobs
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on the dask.distributed cluster at this address."),
    ]
    timeout: Annotated[
        float, Option(min=0.1, metavar="SECONDS", help="Give up on one file after this long.")
    ]


class Labelling(Running):
    """Also where the tunes' labels come from."""

    labels: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="A table that gives each file's label. By default the label is the folder's name.",
        ),
    ]
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of --labels that holds the labels.")
    ]
    label_field: Annotated[
        str | None,
        Option(
            metavar="FIELD",
            help="Take labels from the tunes' headers: origin (O), type (R) and so on.",
        ),
    ]
    label_level: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Take labels from the folders N levels below PATH."),
    ]


def batch_command(function: Callable[..., None]) -> Callable[..., None]:
    """Make a command of a function that ends in ``**shared: Unpack[Running]`` or a subclass."""

    @wraps(function)
    def command(**arguments: Any) -> None:
        with warnings.catch_warnings(action="ignore", category=FailureWarning):  # it lists them
            function(**arguments)

    *own, last = signature(function).parameters.values()
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name), annotation=option)
        for name, option in get_args(last.annotation)[0].__annotations__.items()
    ]
    vars(command)["__signature__"] = Signature([*own, *shared])
    return app.command()(command)
