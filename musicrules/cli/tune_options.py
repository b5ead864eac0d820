"""The options of the commands that read a collection of tunes."""

from pathlib import Path
from typing import Annotated

import typer

from musicrules.formats.registry import TUNE_CONTENTS, format_names

TunePaths = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", help=f"{format_names(*TUNE_CONTENTS)} files, folders or zip archives."
    ),
]
Repeats = Annotated[bool, typer.Option(help="Play repeats and jumps.")]
Track = Annotated[
    str | None,
    typer.Option(metavar="N|NAME", help="The melody's track or part, by number from 1 or by name."),
]


def number_or_name(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text
