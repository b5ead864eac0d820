"""The Typer application that the commands join."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from importlib import import_module
from importlib.util import find_spec
from inspect import Parameter, Signature, cleandoc, signature
from itertools import chain
from types import CodeType
from typing import Annotated, Any, get_args

import typer

import musicrules
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.cli import commands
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


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """Give the application with the command that these arguments name, or else a list of all.

    Loading every command, and building its options, would take a third of ``--help``'s time.
    """
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    named = [word for word in arguments if word in names][:1]
    others = [] if named and named[0] == arguments[0] else [n for n in names if n not in named]
    helps = {name: _help_of(name) for name in others}
    for name in [*named, *(name for name in others if helps[name] is None)]:
        import_module(f"{commands.__name__}.{name}")
    trimmed = copy(app)
    trimmed.registered_commands = [
        entry
        for entry in app.registered_commands
        if getattr(entry.callback, "__name__", "") in named
    ]
    for name, text in helps.items():
        if text is not None:
            trimmed.command(name, help=text)(lambda: None)
    return trimmed


def _help_of(name: str) -> str | None:
    """Read a command's docstring without running its module. A group of commands has none."""
    spec: Any = find_spec(f"{commands.__name__}.{name}")
    for code in spec.loader.get_code(spec.name).co_consts:
        if isinstance(code, CodeType) and code.co_name == name:
            return cleandoc(code.co_consts[0] or "")
    return None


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
