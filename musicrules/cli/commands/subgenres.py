"""The ``subgenres`` command."""

from pathlib import Path
from typing import Annotated, Any

from musicrules.cli import rule_options as shared
from musicrules.cli.app import command
from musicrules.cli.options import argument, option, output_option
from musicrules.cli.output import emit, reporting
from musicrules.learn.learners.subgenres.settings import SubgenreSettings


@command(
    shared.options_of(SubgenreSettings), shared.table_options(*shared.COLUMN_OPTIONS, "attributes")
)
def subgenres(
    table: Annotated[Path, argument("TABLE", "A features table or another.")],
    output: Annotated[
        Path | None,
        output_option("FILE", "A table of the tunes with their subgenres, or a rule file (.json)."),
    ] = None,
    target: Annotated[
        list[str] | None,
        option("CLASS", "Classes, a column of classes, or COLUMN=CLASS. By default every label."),
    ] = None,
    by: Annotated[
        list[str] | None,
        option("COLUMN|none", "Divide by this column first; by default the time signature."),
    ] = None,
    **options: Any,
) -> None:
    """Divide each class of tunes into kinds, each with a short rule."""
    from musicrules.api.subgenres import find_subgenres

    with reporting(output, inputs=[table], suffixes=shared.RULE_SUFFIXES):
        found = find_subgenres(table, target, by=by, **options)
        as_table = output is not None and output.suffix.lower() != ".json"
        shared.show_rules(found, None if as_table else output)
        if as_table:
            emit(found.members, output)
