"""The ``predict`` command."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import (
    KindName,
    Melody,
    Output,
    RuleFile,
    Running,
    Track,
    argument,
    option,
)
from musicrules.cli.output import emit, print_table, reporting

_NAMING_COLUMNS = ("file", "title", "piece", "score_id", "bar", "pitch")


class Predicting(Melody, Running):
    """How the rows of music files are made."""


@command()
def predict(
    rules: RuleFile,
    paths: Annotated[list[Path], argument("PATH...", "Tables, or scores, performances or tunes.")],
    output: Output = None,
    unit: Annotated[
        str | None,
        option("melody|note|beat|bar|phrase", "The rows of piano music; by default as the rules."),
    ] = None,
    kind: KindName = None,
    all_rules: Annotated[
        bool, typer.Option(help="Let the rules that chance explains decide too.")
    ] = True,
    track: Track = None,
    **shared: Unpack[Predicting],
) -> None:
    """Apply rules to new music or to a table."""
    from musicrules.api.predict import predict as apply_rules
    from musicrules.learn.problem.predicting import FIRED, PREFIX

    with reporting(output, inputs=[rules, *paths, shared["melody_corrections"]]) as failures:
        table = apply_rules(
            rules, paths, unit=unit, kind=kind, all_rules=all_rules, track=track, **shared
        )
        failures += table.attrs.get("failures", ())
        if output:
            emit(table, output)
        else:  # a screen has no room for the attributes
            naming = [
                name for name in _NAMING_COLUMNS if name in table and table[name].notna().any()
            ]
            predicted = [name for name in table if name.startswith(PREFIX)]
            print_table(table[[*(naming or table.columns[:1]), *predicted, FIRED]], shorten=True)
