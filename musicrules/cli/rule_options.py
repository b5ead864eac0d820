"""The options and the output that the commands which learn rules share."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from musicrules.formats.tables import TABLE_SUFFIXES

if TYPE_CHECKING:
    from musicrules.learn.rules import RuleSet

RULE_SUFFIXES = (".json", *TABLE_SUFFIXES)


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Table = Annotated[
    Path, typer.Argument(metavar="TABLE", help="An expression, features or any other table.")
]
RuleOutput = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="A rule file (.json), or a table."),
]
Attributes = Annotated[str, option("paper|all", "Which attributes of an expression table to use.")]
Include = Annotated[list[str] | None, option("COLUMN", "Add an attribute.")]
Ignore = Annotated[list[str] | None, option("COLUMN", "Leave an attribute out.")]
Nominal = Annotated[list[str] | None, option("COLUMN", "Read its numbers as names.")]
Trust = Annotated[
    bool, typer.Option(help="Add intervals, p-values, stability and held-out figures.")
]
Shuffles = Annotated[int, option("N", "The shuffles behind each p-value.")]
Folds = Annotated[int, option("N", "The folds behind held-out figures.")]
SplitBy = Annotated[
    str | None, option("COLUMN|rows", "What is resampled whole: by default pieces, else rows.")
]
Group = Annotated[
    str | None,
    option("COLUMN", "Show whether rules hold across performers, sources or other groups."),
]
Seed = Annotated[int, option("N", "Decides all that is random.")]


def show_rules(rules: "RuleSet", output: Path | None) -> None:
    """Print a rule set, and save it if there is an ``output``."""
    from musicrules.api.rules import save_rules

    if output:
        save_rules(rules, output)
    print(_fitted(str(rules)) if sys.stdout.isatty() else rules)
    if output:
        print(f"Wrote {len(rules)} rule{'s' * (len(rules) != 1)} to {output}", file=sys.stderr)


def _fitted(text: str) -> str:
    width = shutil.get_terminal_size().columns
    return "\n".join(
        textwrap.fill(line, width, subsequent_indent=" " * 6, break_on_hyphens=False)
        for line in text.splitlines()
    )
