"""The ``align`` command."""

import sys
from pathlib import Path
from typing import Annotated

from musicrules.cli.app import app
from musicrules.cli.options import Score, argument, option, output_option
from musicrules.cli.output import print_table
from musicrules.files.atomic import check_output
from musicrules.formats.registry import format_names


@app.command()
def align(
    score: Score,
    performance: Annotated[
        Path, argument("PERFORMANCE", f"A {format_names('sequence', 'recording')} recording.")
    ],
    output: Annotated[
        Path | None,
        output_option(
            "FILE", "Write a .match file or a table (.csv, .tsv, .parquet, .xlsx or .arff)."
        ),
    ] = None,
    truth: Annotated[
        Path | None, option("FILE", "Score the alignment against this match file.")
    ] = None,
) -> None:
    """Match a recording's notes to its score, finding the repeats played."""
    from musicrules.api import align as api

    if output:
        check_output(output, suffixes=api.OUTPUT_SUFFIXES, inputs=(score, performance, truth))
    result = api.align(score, performance, truth=truth)
    if output:
        result.save(output)
        print(f"Wrote {output}", file=sys.stderr)
    if output or truth:
        print(result)
    else:
        print_table(result.table, shorten=True)
        print(result, file=sys.stderr)
