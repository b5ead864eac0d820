"""The ``convert`` command."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Repeats, Running, Track, TunePaths, output_option
from musicrules.cli.output import reporting
from musicrules.wording.numbers import how_many


@command()
def convert(
    paths: TunePaths,
    output: Annotated[Path, output_option("DIR", "The folder for the MIDI files.")],
    track: Track = None,
    repeats: Repeats = True,
    file_tempo: Annotated[
        bool, typer.Option("--file-tempo", help="Keep each file's own tempo.")
    ] = False,
    **running: Unpack[Running],
) -> None:
    """Write tunes as clean, quantised, monophonic MIDI."""
    from musicrules.api.convert import convert_tunes
    from musicrules.files.folders import OutputFolder
    from musicrules.pipelines.converted import ACCOUNT

    def still_lacks(file: str) -> bool:
        """A failure may be another collection's if the folder holds more than this run's tunes."""
        return has_others and file not in converted

    with reporting(output, inputs=paths, suffixes=(), still_lacks=still_lacks) as failures:
        written = convert_tunes(
            paths, output, track=track, repeats=repeats, file_tempo=file_tempo, **running
        )
        failures += written.attrs["failures"]
        converted = set(written["source"])
        has_others = len(OutputFolder(output).files) > len(written)
        count = how_many(len(written), "tune")
        print(f"Wrote {count} to {output}; {ACCOUNT} there says what was done", file=sys.stderr)
