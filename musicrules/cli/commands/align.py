"""The ``align`` command."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

from musicrules.cli.app import command
from musicrules.cli.options import BarOffset, Running, argument, option, output_option
from musicrules.cli.output import ALIGNMENT_SUMMARY, print_table, reporting
from musicrules.errors import MusicRulesError
from musicrules.files.atomic import check_output
from musicrules.formats.registry import format_names
from musicrules.tables import TABLE_SUFFIXES
from musicrules.wording.numbers import how_many


@command()
def align(
    paths: Annotated[
        list[Path],
        argument(
            "PATH...",
            f"A score ({format_names('notation', 'sequence')}) and then its recording "
            f"({format_names('sequence', 'recording')}); or folders, archives or a manifest.",
        ),
    ],
    output: Annotated[
        Path | None,
        output_option(
            "FILE|DIR",
            "Write a .match file or a table (.csv, .tsv, .parquet, .xlsx or .arff), "
            "or fill a folder with a table for each recording.",
        ),
    ] = None,
    truth: Annotated[
        Path | None, option("FILE", "Score the alignment against this match file or table.")
    ] = None,
    bar_offset: BarOffset = 0,
    **running: Unpack[Running],
) -> None:
    """Match played notes with written ones, and find the repeats."""
    from musicrules.api.align import OUTPUT_SUFFIXES

    to_folder = output and (output.is_dir() or not output.suffix) and not truth
    if len(paths) == 2 and not any(map(_holds_many, paths)) and not to_folder:
        _align_one(paths[0], paths[1], output, truth, bar_offset)
    elif truth:
        raise MusicRulesError("--truth needs one score and one recording")
    elif output is None or (output.suffix.lower() in OUTPUT_SUFFIXES and not output.is_dir()):
        raise MusicRulesError("give a score and its recording, or a collection and -o FOLDER")
    else:
        _align_many(paths, output, bar_offset, running)


def _holds_many(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".zip", *TABLE_SUFFIXES)


def _align_one(
    score: Path, performance: Path, output: Path | None, truth: Path | None, bar_offset: int
) -> None:
    from musicrules.api import align as api

    if output:
        check_output(output, suffixes=api.OUTPUT_SUFFIXES, inputs=(score, performance, truth))
    result = api.align(score, performance, truth=truth, bar_offset=bar_offset)
    if output:
        result.save(output)
        print(f"Wrote {output}", file=sys.stderr)
    if output or truth:
        print(result)
    else:
        print_table(result.table, shorten=True)
        print(result, file=sys.stderr)


def _align_many(paths: list[Path], output: Path, bar_offset: int, running: Running) -> None:
    from musicrules.api.align import align_collection

    with reporting(output, inputs=paths, suffixes=()) as failures:
        pieces = align_collection(paths, output, bar_offset=bar_offset, **running)
        failures += pieces.attrs["failures"]
        kept = pieces.loc[pieces["kept"], "alignment"]
        count = len(pieces) - len(kept)
        print(f"Wrote {how_many(count, 'alignment')} to {output}", file=sys.stderr)
        for name in kept:
            print(f"Kept {name}, which has been edited", file=sys.stderr)
        print_table(pieces[ALIGNMENT_SUMMARY], shorten=True)
