"""The Typer application that the commands join."""

from collections.abc import Callable, Collection, Iterable
from copy import copy
from inspect import Parameter, Signature, getdoc, signature
from itertools import chain
from typing import Annotated, Any, get_args

import typer

import musicrules
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli.overview import Overview
from musicrules.expression.settings import ExpressionSettings
from musicrules.files.gate import one_run

_DEFAULTS = {"timeout": DEFAULT_TIMEOUT_SEC, **vars(ExpressionSettings())}  # the others are None

app = typer.Typer(
    cls=Overview,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # loading rich would double the time of --help
    context_settings={"help_option_names": ["-h", "--help"]},
)


def command(*groups: Iterable[Parameter]) -> Callable[[Any], Any]:
    """Add a command that ends in ``**keywords``: the options of ``groups``, or of its own type."""

    def add(function: Any) -> Any:
        *own, rest = signature(function).parameters.values()
        typed = (
            keyword(name, annotation, _DEFAULTS.get(name))
            for group in get_args(rest.annotation)
            for name, annotation in group.__annotations__.items()
        )
        function.__signature__ = Signature([*own, *chain(typed, *groups)])
        return app.command()(function)

    return add


def app_for(arguments: Collection[str]) -> typer.Typer:
    """Give the application with options only for the commands that these arguments name.

    Typer builds every command's options at each start, which takes a quarter of ``--help``'s time.
    """
    trimmed = copy(app)
    trimmed.registered_commands = []
    for entry in app.registered_commands:
        assert entry.callback
        name = entry.name or entry.callback.__name__.replace("_", "-")
        if name in arguments:
            trimmed.registered_commands.append(entry)
        else:
            trimmed.command(name, help=getdoc(entry.callback))(lambda: None)
    return trimmed


def keyword(name: str, annotation: Any, default: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"musicrules {musicrules.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find short, readable rules in piano performances and folk tunes."""
    context.with_resource(one_run())
