"""The ``rules`` command."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from musicrules.cli.app import app
from musicrules.cli.output import Jobs, emit, reporting
from musicrules.errors import MusicRulesError
from musicrules.formats.tables import TABLE_SUFFIXES


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


@app.command()
def rules(
    context: typer.Context,
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="An expression, features or any other table.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="A rule file (.json), or a table."),
    ] = None,
    target: Annotated[
        list[str] | None,
        _option(
            "CLASS",
            "Classes, a column of classes, or COLUMN=CLASS. By default the six expressive "
            "classes, or all in the column label or class.",
        ),
    ] = None,
    learner: Annotated[
        str, _option("NAME", "plcg, rl, ripper, plcg-ripper, plcg-both or search.")
    ] = "plcg",
    attributes: Annotated[
        str, _option("paper|all", "Which attributes of an expression table to use.")
    ] = "paper",
    counter_examples: Annotated[
        str,
        _option(
            "competing|opposite", "Notes of a competing class, or all that move the other way."
        ),
    ] = "competing",
    include: Annotated[list[str] | None, _option("COLUMN", "Add an attribute.")] = None,
    ignore: Annotated[list[str] | None, _option("COLUMN", "Leave an attribute out.")] = None,
    nominal: Annotated[list[str] | None, _option("COLUMN", "Read its numbers as names.")] = None,
    min_precision: Annotated[
        float | None, _option("SHARE", "Of each rule (PLCG 0.7, rl 0.9), or of the set (search).")
    ] = None,
    min_coverage: Annotated[
        float | None, _option("SHARE", "Of the examples, for each rule (PLCG 0.02, rl 0.01).")
    ] = None,
    partition: Annotated[
        str | None,
        _option("N|COLUMNS", "PLCG's parts: by default tempo and metre, else 4 at random."),
    ] = None,
    selection: Annotated[
        str | None,
        _option("laplace|general", "PLCG: greedy (the default), or all the most general rules."),
    ] = None,
    linkage: Annotated[
        str | None, _option("NAME", "PLCG: single (the default), complete, average or weighted.")
    ] = None,
    rl_precision: Annotated[float | None, _option("SHARE", "Of RL inside PLCG (0.9).")] = None,
    rl_coverage: Annotated[float | None, _option("SHARE", "Of RL inside PLCG (0.01).")] = None,
    pruning: Annotated[float | None, _option("FACTOR", "RIPPER's pruning strength (1).")] = None,
    optimizations: Annotated[int | None, _option("N", "RIPPER's optimisation passes (2).")] = None,
    max_rules: Annotated[int | None, _option("N", "search: the most rules for a class.")] = None,
    max_conditions: Annotated[int | None, _option("N", "search: the most in a rule.")] = None,
    max_fp_rate: Annotated[
        float | None, _option("SHARE", "search: of the counter-examples that may be covered.")
    ] = None,
    trust: Annotated[
        bool, typer.Option(help="Add intervals, p-values, stability and held-out figures.")
    ] = True,
    shuffles: Annotated[int, _option("N", "The shuffles behind each p-value.")] = 99,
    folds: Annotated[int, _option("N", "The folds behind held-out figures.")] = 5,
    split_by: Annotated[
        str | None, _option("COLUMN|rows", "What is resampled whole: by default pieces, else rows.")
    ] = None,
    group: Annotated[
        str | None,
        _option("COLUMN", "Show whether rules hold across performers, sources or other groups."),
    ] = None,
    cross_validate: Annotated[
        bool,
        _flag(
            "--cross-validate",
            "Give held-out results instead of rules; compare with --learner plcg,ripper.",
        ),
    ] = False,
    per_fold: Annotated[
        bool, _flag("--per-fold", "Cross-validate, with results for each fold.")
    ] = False,
    curve: Annotated[
        bool,
        _flag("--curve", "Give coverage against precision, from PLCG's tree, instead of rules."),
    ] = False,
    seed: Annotated[int, _option("N", "Decides all that is random.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Learn readable rules for each class of a table."""
    options = dict(context.params)  # all but these go to the API under their own names
    for name in ("output", "trust", "shuffles", "group", "cross_validate", "per_fold", "curve"):
        del options[name]
    if not (cross_validate or per_fold or curve):
        _learn(output, trust=trust, shuffles=shuffles, group=group, **options)
        return
    if curve and (cross_validate or per_fold or group):
        raise MusicRulesError("--curve cannot be combined with --cross-validate or --group")
    from musicrules.api import comparisons

    with reporting(output, inputs=[table]):
        if curve:
            emit(comparisons.precision_curve(trust=trust, **options), output)
        else:
            emit(comparisons.cross_validate(by=group, per_fold=per_fold, **options), output)


def _learn(output: Path | None, table: Path, **options: Any) -> None:
    from musicrules.api.rules import learn_rules, save_rules

    with reporting(output, inputs=[table], suffixes=(".json", *TABLE_SUFFIXES)):
        learned = learn_rules(table, **options)
        if output:
            save_rules(learned, output)
        print(_fitted(str(learned)) if sys.stdout.isatty() else learned)
        if output:
            print(
                f"Wrote {len(learned)} rule{'s' * (len(learned) != 1)} to {output}", file=sys.stderr
            )


def _fitted(text: str) -> str:
    width = shutil.get_terminal_size().columns
    return "\n".join(
        textwrap.fill(line, width, subsequent_indent=" " * 6, break_on_hyphens=False)
        for line in text.splitlines()
    )
