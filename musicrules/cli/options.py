"""The arguments and options that several commands share, each declared once.

A command takes a group of them as ``**shared: Unpack[Group]``, and hands it on to the API.
"""

from pathlib import Path
from typing import Annotated, Any, TypedDict

import typer

from musicrules.formats.registry import TUNE_CONTENTS, format_names


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help)


def option(metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, **more)


def output_option(metavar: str, help: str) -> Any:
    return typer.Option("-o", "--output", metavar=metavar, help=help)


def _number_or_name(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


Score = Annotated[Path, argument("SCORE", f"{format_names('notation')}, or quantised MIDI.")]
RuleFile = Annotated[Path, argument("RULES", "A JSON rule file.")]
TunePaths = Annotated[
    list[Path],
    argument("PATH...", f"{format_names(*TUNE_CONTENTS)} files, folders or zip archives."),
]
_FORMATS = ".csv, .tsv, .parquet, .xlsx or .arff"
Output = Annotated[
    Path | None, output_option("FILE", f"Write the table here ({_FORMATS}) instead of printing it.")
]
_JOBS_HELP = "Workers; all cores by default. It never changes a result."
Jobs = Annotated[int | None, typer.Option("-j", "--jobs", min=1, metavar="N", help=_JOBS_HELP)]
BarOffset = Annotated[int, option("N", "Add N to every bar number, to agree with your edition.")]
Repeats = Annotated[bool, typer.Option(help="Play repeats and jumps.")]
_TRACK_HELP = "The melody's track or part, by number from 1 or by name."
Track = Annotated[str | None, option("N|NAME", _TRACK_HELP, callback=_number_or_name)]
_KIND_HELP = (
    "The kind of table, if its columns mislead: notes (of the melody), all-notes, beats, bars, "
    "phrases, tunes or other. In 'other', every column is an attribute."
)
KindName = Annotated[str | None, option("KIND", _KIND_HELP)]


class Running(TypedDict):
    """Where the work on many files runs, and for how long."""

    jobs: Jobs
    scheduler: Annotated[
        str | None, option("ADDRESS", "Run on the dask.distributed cluster at this address.")
    ]
    timeout: Annotated[float, option("SECONDS", "Give up on one file after this long.", min=0.1)]


class Labelling(Running):
    """Also where the tunes' labels come from."""

    labels: Annotated[
        Path | None,
        option(
            "TABLE",
            "A table that gives each file's label. By default the label is the folder's name.",
        ),
    ]
    label_column: Annotated[
        str | None, option("NAME", "The column of --labels that holds the labels.")
    ]
    label_field: Annotated[
        str | None,
        option("FIELD", "Take labels from the tunes' headers: origin (O), type (R) and so on."),
    ]
    label_level: Annotated[
        int | None,
        option("N", "Take the folder N levels below PATH, or a field's Nth part.", min=1),
    ]
    label_among: Annotated[
        str | None, option("A,B,...", "Label a tune by the first of these that its field names.")
    ]
    min_class_size: Annotated[
        int | None, option("N", "Leave the tunes of smaller classes without a label.", min=1)
    ]


class Melody(TypedDict):
    """Where a score's melody is, and whether its tempo is slow or fast."""

    melody_part: Annotated[
        str | None, option("N|NAME", "The part that has the melody.", callback=_number_or_name)
    ]
    melody_staff: Annotated[int | None, option("N", "The staff that has the melody.", min=1)]
    melody_voice: Annotated[int | None, option("N", "The voice that has the melody.", min=1)]
    melody_corrections: Annotated[
        Path | None, option("PATH", "A table of notes or bars that are, or are not, the melody.")
    ]
    global_tempo: Annotated[
        str | None, option("TEMPO", "slow, fast, or from bar numbers on: 1=slow,33=fast.")
    ]


class Scoring(TypedDict):
    """How a rule file's classes are found in a table."""

    target: Annotated[str | None, option("COLUMN", "The column of classes; by default as learned.")]
    kind: KindName
    counter_examples: Annotated[
        str | None, option("competing|opposite", "By default as the rules were learned.")
    ]
