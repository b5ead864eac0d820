"""What the commands that learn rules share: their options, and printing or saving the rules."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from musicrules.tables import TABLE_SUFFIXES

if TYPE_CHECKING:
    from musicrules.learn.core.rules import RuleSet

RULE_SUFFIXES = (".json", *TABLE_SUFFIXES)


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Table = Annotated[
    Path, typer.Argument(metavar="TABLE", help="An expression table, a features table or another.")
]
RuleOutput = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="A rule file (.json), or a table of the rules."
    ),
]
Attributes = Annotated[str, option("paper|all", "Which attributes of an expression table to use.")]
Include = Annotated[list[str] | None, option("COLUMN", "Add an attribute.")]
Ignore = Annotated[list[str] | None, option("COLUMN", "Leave an attribute out.")]
Nominal = Annotated[list[str] | None, option("COLUMN", "Read a column's numbers as names.")]
Trust = Annotated[
    bool, typer.Option(help="Add intervals, p-values, stability and held-out figures.")
]
Shuffles = Annotated[int, option("N", "The shuffles behind each p-value.")]
Folds = Annotated[int, option("N", "The folds behind held-out figures.")]
SplitBy = Annotated[
    str | None, option("COLUMN|rows", "What is resampled whole: by default pieces, else rows.")
]
Group = Annotated[
    str | None, option("COLUMN", "Show whether rules hold across performers, sources or the like.")
]
Seed = Annotated[int, option("N", "Decides all that is random.")]


def show_rules(rules: "RuleSet", output: Path | None) -> None:
    """Print the rules, and save them if there is an ``output``."""
    if output:
        from musicrules.api.rules import save_rules

        save_rules(rules, output)
        print(f"Wrote {len(rules)} rule{'s' * (len(rules) != 1)} to {output}", file=sys.stderr)
    width = shutil.get_terminal_size().columns
    for line in str(rules).splitlines():
        if sys.stdout.isatty():
            line = textwrap.fill(line, width, subsequent_indent=" " * 6, break_on_hyphens=False)
        print(line)
