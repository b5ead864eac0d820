"""What the commands that learn rules share: their options, and printing or saving the rules."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from musicrules.cli.app import keyword
from musicrules.cli.options import KindName, argument, option, output_option
from musicrules.learn.core.settings import Setting, settings_of
from musicrules.learn.learners.registry import LEARNERS
from musicrules.learn.problem.options import TableOptions
from musicrules.tables import TABLE_SUFFIXES
from musicrules.wording.numbers import counted

if TYPE_CHECKING:
    from musicrules.learn.core.rules import RuleSet

RULE_SUFFIXES = (".json", *TABLE_SUFFIXES)


Table = Annotated[Path, argument("TABLE", "An expression table, a features table or another.")]
RuleOutput = Annotated[
    Path | None, output_option("FILE", "A rule file (.json), or a table of the rules.")
]
AllRules = Annotated[
    bool, typer.Option("--all-rules", help="Include the rules that chance explains.")
]
_Columns = list[str] | None
_TABLE_OPTIONS = {
    "kind": KindName,
    "include": Annotated[
        _Columns, option("COLUMN", "Add attributes: a name, a pattern (J_*), or motifs.")
    ],
    "ignore": Annotated[
        _Columns,
        option("COLUMN", "Leave attributes out: a name, a pattern, motifs, key-dependent etc."),
    ],
    "nominal": Annotated[_Columns, option("COLUMN", "Read a column's numbers as names.")],
    "attributes": Annotated[
        str, option("paper|musical|all", "Which attributes to use; only tunes have musical ones.")
    ],
    "counter_examples": Annotated[
        str,
        option("competing|opposite", "Notes of a competing class, or all that move the other way."),
    ],
    "partition": Annotated[
        str | None,
        option("N|COLUMNS", "PLCG's parts: by default tempo and metre, else 4 at random."),
    ],
    "folds": Annotated[int, option("N", "The folds behind held-out figures.")],
    "split_by": Annotated[
        str | None, option("COLUMN|rows", "What is resampled whole: by default pieces, else rows.")
    ],
    "seed": Annotated[int, option("N", "Decides all that is random.")],
}
COLUMN_OPTIONS = ("kind", "include", "ignore", "nominal")


def table_options(*names: str) -> Iterator[Parameter]:
    """Make options of some fields of `TableOptions`; by default of all."""
    for name in names or _TABLE_OPTIONS:
        default = getattr(TableOptions, name)
        yield keyword(name, _TABLE_OPTIONS[name], None if default == () else default)


def options_of(settings: type) -> Iterator[Parameter]:
    """Make an option of each setting of a class."""
    for name, own in settings_of(settings).items():
        yield _from_setting(name, own, f"{own.help[0].upper()}{own.help[1:]}.", own.default)


def learner_options() -> Iterator[Parameter]:
    """Make an option of each learner's settings. Its default is left to the learner."""
    takers: dict[str, dict[Setting, list[str]]] = {}
    for learner, settings in LEARNERS.items():
        for name, own in settings_of(settings).items():
            takers.setdefault(name, {}).setdefault(own, []).append(learner)
    for name, senses in takers.items():
        helps = (
            f"{', '.join(names)}: {own.help}{f' ({own.default})' * (own.default is not None)}."
            for own, names in senses.items()
        )
        yield _from_setting(name, next(iter(senses)), " ".join(helps), None)


def _from_setting(name: str, own: Setting, help: str, default: Any) -> Parameter:
    kind = own.type if own.default is None else type(own.default)
    flag = [f"--{name.replace('_', '-')}"] if own.default is False else []  # so, without --no-...
    described = typer.Option(*flag, metavar=own.metavar or None, help=help)
    return keyword(name, Annotated[kind, described], default)


def show_rules(rules: "RuleSet", output: Path | None, all_rules: bool = False) -> None:
    """Print the rules, and save every one if there is an ``output``."""
    if output:
        from musicrules.api.rules import save_rules

        save_rules(rules, output)
        print(f"Wrote {len(rules)} {counted('rule', len(rules))} to {output}", file=sys.stderr)
    width = shutil.get_terminal_size().columns
    for line in str(rules.show(all_rules=True) if all_rules else rules).splitlines():
        if sys.stdout.isatty():
            line = textwrap.fill(line, width, subsequent_indent=" " * 6, break_on_hyphens=False)
        print(line)
