"""Write commands.md, api.md and glossary.md from the code: ``python docs/generate.py``."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from typer.main import get_command

import musicrules
from musicrules import learn, plots
from musicrules.cli import commands
from musicrules.cli.app import app
from musicrules.cli.overview import commands_by_job
from musicrules.expression.dimensions import DIMENSIONS
from musicrules.expression.registry import COLUMNS, PAPER_ATTRIBUTES, STRUCTURAL_ATTRIBUTES
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.units.registry import EVERY_DIMENSION, UNITS
from musicrules.folk.features.registry import FEATURES, MUSICAL_FEATURES
from musicrules.folk.kind import TUNES
from musicrules.studies import bundled
from musicrules.tables.schema import Column

_NOTICE = "<!-- Written by docs/generate.py from the code. Change the code, then run it. -->"
_SECTION = re.compile(r"^(\w[\w ,]*)\n-{3,}\n", re.MULTILINE)
_DEFINITION = re.compile(r"((?:^\S.*\n)+)((?:^    .*\n?)+)", re.MULTILINE)


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    cells = [list(header), ["---" for _ in header], *rows]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


def _leaf_commands(group: Any, path: str) -> Iterator[tuple[str, Any]]:
    for name, command in sorted(group.commands.items()):
        if hasattr(command, "commands"):
            yield from _leaf_commands(command, f"{path}{name} ")
        else:
            yield f"{path}{name}", command


def _spelt(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar or parameter.name.upper()}"


def _default(parameter: Any) -> str:
    if parameter.required:
        return "required"
    if parameter.secondary_opts and parameter.default is not None:
        return f"`{(parameter.opts if parameter.default else parameter.secondary_opts)[0]}`"
    return "" if parameter.default is None or parameter.default is False else str(parameter.default)


def commands_page() -> Iterator[str]:
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}")
    found = dict(_leaf_commands(get_command(app), ""))
    yield "# Commands"
    yield (
        "`-o` picks the format by its extension; without it most commands print a table. The exit "
        "status is 0 if all was done, 1 if some inputs failed and the rest were written (the "
        "failures are in `OUTPUT.errors.csv`), and 2 if nothing could be done."
    )
    for job, names in commands_by_job({name.split()[0] for name in found}).items():
        members = (name for first in names for name in found if name.split()[0] == first)
        links = {f"[`{name}`](#{name.replace(' ', '-')})": found[name] for name in members}
        yield _table((job, "What it does"), ((a, c.help.split("\n")[0]) for a, c in links.items()))
    for name, command in found.items():
        arguments = [_spelt(p) for p in command.params if p.param_type_name == "argument"]
        yield f"## {name}"
        yield f"`{' '.join(['musicrules', name, *arguments])}`"
        yield inspect.cleandoc(command.help)
        rows = [(f"`{_spelt(p)}`", p.help or "", _default(p)) for p in command.params]
        yield _table(("Argument or option", "Meaning", "Default"), rows)


def _markdown(docstring: str) -> Iterator[str]:
    """Turn a NumPy-style docstring into Markdown."""
    text = re.sub(r":\w+:`~?", "`", docstring).replace("``", "`")
    opening, *sections = _SECTION.split(text)
    yield opening.strip()
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"*{heading}*"
        if heading == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        elif "\n    " in body:
            entries = (entry.partition("\n") for entry in re.split(r"\n+(?=\S)", body.strip()))
            yield "\n".join(
                f"- `{term}` {' '.join(rest.split())}".rstrip() for term, _, rest in entries
            )
        else:
            yield body.strip()


def _signature(name: str, function: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _members(kind: type) -> Iterator[str]:
    for name, member in vars(kind).items():
        is_method = inspect.isfunction(member)
        public = not name.startswith("_") and member.__doc__
        if public and (is_method or isinstance(member, property | cached_property)):
            summary = next(_markdown(member.__doc__)).splitlines()[0]
            yield f"- `{_signature(name, member) if is_method else name}` {summary}"


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if inspect.isfunction(thing) or hasattr(thing, "fit"):
        lines = textwrap.fill(
            _signature(name, thing), 96, subsequent_indent="    ", break_on_hyphens=False
        )
        yield f"```text\n{lines}\n```"
    yield from _markdown(inspect.cleandoc(thing.__doc__ or ""))
    members = list(_members(thing)) if inspect.isclass(thing) else []
    if members:
        yield from ("*Members*", "\n".join(members))


def api_page() -> Iterator[str]:
    yield "# Python reference"
    yield (
        "Each command has a function in `musicrules`. Tables are pandas DataFrames, and bad input "
        "raises `musicrules.MusicRulesError`."
    )
    for module, prefix in ((musicrules, ""), (plots, "plots."), (learn, "learn.")):
        yield f"## musicrules.{prefix}".rstrip(".")
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            thing = getattr(module, name)
            listed_above = prefix and name in musicrules.__all__
            if not inspect.ismodule(thing) and not listed_above:
                yield from _entry(f"{prefix}{name}", thing)
    yield "## The bundled corpora"
    for function in (bundled.write_tunes, bundled.write_performances):
        yield from _entry(f"studies.bundled.{function.__name__}", function)


def _columns(heading: str, columns: Iterable[Column]) -> Iterator[str]:
    rows = [(f"`{c.name}`", c.kind, c.meaning, ", ".join(c.depends_on)) for c in columns]
    header = ("Column", "Type", "Meaning", *["Depends on"] * any(row[-1] for row in rows))
    yield f"## {heading} ({len(rows)})"
    yield _table(header, (row[: len(header)] for row in rows))


def _definitions(package: str, *modules: str) -> Iterator[str]:
    """Give the sections of these modules' docstrings, in which they define their columns."""
    for module in modules:
        docstring = import_module(f".{module}", f"musicrules.{package}").__doc__ or ""
        _, *sections = _SECTION.split(docstring.replace("``", "`"))
        for heading, body in zip(sections[::2], sections[1::2], strict=True):
            yield f"### {heading}"
            yield from map(_defined_terms, body.strip().split("\n\n"))


def _defined_terms(paragraph: str) -> str:
    """Turn terms with indented definitions into a table, and leave any other paragraph."""
    entries = ([" ".join(part.split()) for part in e] for e in _DEFINITION.findall(paragraph))
    rows = [(re.sub(", | to ", r"`\g<0>`", f"`{term}`"), text) for term, text in entries]
    return _table(("Term", "Definition"), rows) if rows else paragraph


def glossary_page() -> Iterator[str]:
    yield "# Glossary"
    yield (
        "Every column of an expression table and of a features table. Only attributes and features "
        "become conditions of rules. Exact definitions follow the lists. Those of the measurements "
        "are in [expression.md](expression.md) and [units.md](units.md)."
    )
    yield from _columns("The paper's note attributes", PAPER_ATTRIBUTES)
    yield from _columns("Further note attributes, with `--attributes all`", STRUCTURAL_ATTRIBUTES)
    yield from _definitions("expression.attributes", "cues")
    yield from _columns("Other columns of a note", (c for c in COLUMNS if c.role != "attribute"))
    for name, unit in list(UNITS.items())[1:]:
        own = (c for c in unit.kind.columns if c not in COLUMNS)
        yield from _columns(f"Columns of `--unit {name}` that differ from the melody's", own)
    yield "## Classes"
    classes = [
        (f"`{c.name}`", f"`{d.name}`", c.defined(ExpressionSettings()))
        for d in {d.name: d for d in (*EVERY_DIMENSION, *DIMENSIONS)}.values()
        for c in d.classes
    ]
    yield _table(("Class", "Column", "Meaning, with the default settings"), classes)
    yield from _columns("Tune features", FEATURES)
    yield from _definitions(
        "folk.features", "", "alicante", "fantastic", "jesser", "pulses", "mckay"
    )
    yield from _columns("Musical features of a tune, with `--attributes musical`", MUSICAL_FEATURES)
    yield from _definitions("folk", "musical")
    others = (c for c in TUNES.columns if c.role != "attribute")
    yield from _columns("Other columns of a tune", others)


def pages() -> dict[str, str]:
    """Give each generated page's text by its file name."""
    writers = {"commands.md": commands_page, "api.md": api_page, "glossary.md": glossary_page}
    return {name: "\n\n".join([_NOTICE, *write()]) + "\n" for name, write in writers.items()}


if __name__ == "__main__":
    for file_name, page in pages().items():
        Path(__file__).with_name(file_name).write_text(page, encoding="utf-8")
