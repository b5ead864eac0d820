"""The ``render`` command."""

import sys
from pathlib import Path
from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Melody, Score, option, output_option
from musicrules.cli.output import emit, print_table
from musicrules.cli.rule_options import AllRules
from musicrules.files.atomic import check_output
from musicrules.tables import TABLE_SUFFIXES


@command()
def render(
    score: Score,
    rules: Annotated[Path, option("RULES", "A rule file from discover or rules.")],
    output: Annotated[
        Path | None,
        output_option(
            "FILE", "Write .mid or .wav, or a table (.csv, ...) of how each melody note is played."
        ),
    ] = None,
    tempo: Annotated[
        float | None, option("QPM", "Quarter notes a minute; by default the score's tempo.")
    ] = None,
    repeats: Annotated[bool, typer.Option(help="Play the repeats.")] = True,
    marks: Annotated[
        bool, typer.Option(help="Also follow written dynamics, tempo changes, pedal and ornaments.")
    ] = True,
    all_rules: AllRules = False,
    **melody: Unpack[Melody],
) -> None:
    """Play a score by a rule set, as MIDI or audio."""
    from musicrules.api import render as api
    from musicrules.rendering.result import SOUND_SUFFIXES

    if output:
        inputs = [score, rules, melody["melody_corrections"]]
        check_output(output, suffixes=(*SOUND_SUFFIXES, *TABLE_SUFFIXES), inputs=inputs)
    rendering = api.render(
        score, rules, tempo=tempo, repeats=repeats, marks=marks, all_rules=all_rules, **melody
    )
    if output is None:
        print_table(rendering.to_frame(), shorten=True)
    elif output.suffix.lower() in SOUND_SUFFIXES:
        rendering.save(output)
        print(f"Wrote {output}: {rendering}", file=sys.stderr)
    else:
        emit(rendering.to_frame(), output)
