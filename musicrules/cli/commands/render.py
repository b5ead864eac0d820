"""The ``render`` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from musicrules.cli.app import app
from musicrules.cli.melody_options import GlobalTempo, MelodyPart, MelodyStaff, MelodyVoice
from musicrules.cli.output import emit, print_table
from musicrules.cli.tune_options import number_or_name
from musicrules.files.atomic import check_output
from musicrules.formats.registry import format_names
from musicrules.tables import TABLE_SUFFIXES


@app.command()
def render(
    score: Annotated[
        Path,
        typer.Argument(metavar="SCORE", help=f"{format_names('notation')}, or quantised MIDI."),
    ],
    rules: Annotated[
        Path, typer.Option("--rules", metavar="RULES", help="A rule file from the rules command.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write .mid or .wav, or a table (.csv, ...) of how each melody note is played.",
        ),
    ] = None,
    tempo: Annotated[
        float | None,
        typer.Option(metavar="QPM", help="Quarter notes a minute; by default the score's tempo."),
    ] = None,
    repeats: Annotated[bool, typer.Option(help="Play the repeats.")] = True,
    marks: Annotated[
        bool, typer.Option(help="Also follow written dynamics, accents, dots and fermatas.")
    ] = True,
    melody_part: MelodyPart = None,
    melody_staff: MelodyStaff = None,
    melody_voice: MelodyVoice = None,
    global_tempo: GlobalTempo = None,
) -> None:
    """Play a score by a rule set, as MIDI or audio."""
    from musicrules.api import render as api
    from musicrules.rendering.result import SOUND_SUFFIXES

    if output:
        check_output(output, suffixes=(*SOUND_SUFFIXES, *TABLE_SUFFIXES), inputs=[score, rules])
    rendering = api.render(
        score,
        rules,
        tempo=tempo,
        repeats=repeats,
        marks=marks,
        melody_part=number_or_name(melody_part),
        melody_staff=melody_staff,
        melody_voice=melody_voice,
        global_tempo=global_tempo,
    )
    if output is None:
        print_table(rendering.to_frame(), shorten=True)
    elif output.suffix.lower() in SOUND_SUFFIXES:
        rendering.save(output)
        print(f"Wrote {output}: {rendering}", file=sys.stderr)
    else:
        emit(rendering.to_frame(), output)
