"""The ``motif`` command."""

import sys
from typing import Annotated, Unpack

from musicrules.cli.app import command
from musicrules.cli.options import Output, Running, Track, TunePaths, option
from musicrules.cli.output import emit, reporting
from musicrules.wording.numbers import how_many


@command()
def motif(
    paths: TunePaths,
    output: Output = None,
    notes: Annotated[str | None, option("NOTES", 'In any key, as "G A Bb" or "G4 F#4 D5".')] = None,
    intervals: Annotated[str | None, option("SEMITONES", 'As "+2 +2 -4".')] = None,
    degrees: Annotated[str | None, option("DEGREES", 'From the final, as "5 4 b3".')] = None,
    motif: Annotated[
        str | None, option("NAME", 'As a rule names it: "closing_degrees(3 2 1)".')
    ] = None,
    rhythm: Annotated[
        str | None, option("LENGTHS", "In any note values, as 3:1:2; alone or with the pitches.")
    ] = None,
    at: Annotated[
        str | None, option("opening|cadence|closing", "Where it must stand; by default anywhere.")
    ] = None,
    track: Track = None,
    **running: Unpack[Running],
) -> None:
    """Find where a motif occurs in a collection of tunes."""
    from musicrules.api.motifs import find_motif

    with reporting(output, inputs=paths) as failures:
        found = find_motif(
            paths,
            motif,
            notes=notes,
            intervals=intervals,
            degrees=degrees,
            rhythm=rhythm,
            at=at,
            track=track,
            **running,
        )
        failures += found.attrs["failures"]
        if output or len(found):
            emit(found, output)
        places, tunes = len(found), found["file"].nunique()
        where = f"{how_many(places, 'place')} in {how_many(tunes, 'tune')}"
        print(f"Found at {where}." if places else "No tune has this motif.", file=sys.stderr)
