"""The rows of the tables that the compiled search works on.

Numba takes NumPy records, so these classes have no instances: each gives a table its layout, and
tells mypy the fields. A field of *pitches* is a set, as in :mod:`musicrules.alignment.chords`.
"""

from typing import Any

import numpy as np

PREVIEW = 12
"""The notes that must look alike before a landing is tried."""


class Note:
    """A performed note."""

    sec: float
    bit: int  # its pitch, as a set of one
    octaves: int  # the written pitches an octave away that it may stand for, if any
    preview: int  # the pitches of the ``PREVIEW`` notes from here
    preview_sec: float  # the time that those take
    # The slice of ``by_pitch`` that lists the chords which hold its pitch.
    first_chord: int
    end_chord: int
    leap: float  # the further cost of landing out of turn; infinite where no leap is allowed


class Chord:
    """The notes written at one moment."""

    notes_before: int  # in all earlier chords
    pitches: int
    required: int  # the pitches whose absence counts against a route
    ornaments: int  # the pitches that a sounding ornament may strike
    tremolos: int  # and those of the tremolos just before and after
    recent: int  # the pitches of the last few chords, which may still come late
    gap_quarter: float  # from the chord written before
    strictness: float  # how much its timing counts, up to 1
    preview: int  # the pitches of the ``PREVIEW`` notes from here
    preview_quarter: float  # the written time that those take
    # The slice of the jumps that leave from here or from a chord within reach.
    first_jump: int
    end_jump: int
    # What it costs to...
    passing: float  # leave it out
    straight: float  # come from the chord written before
    begin: float  # start the recording here
    land: float  # come in here after a leap
    leave: float  # go outside the score after it


class Jump:
    """A move from the end of one bar to the start of another, which the score's signs allow."""

    from_bar: int
    to_bar: int
    source: int  # the last chord before it
    target: int  # and the first chord after it
    quarters: float  # the written time between them


class Hypothesis:
    """One account of the notes so far."""

    cost: float
    slot: int  # its row among the offers
    chord: int  # where it stands; one past the last chord is outside the score
    move: int  # what the latest note did
    parent: int  # its latest step in the trace, or -1
    struck: int  # the pitches played since it reached the chord
    owed: int  # the pitches of recent chords that are yet to come
    since_sec: float  # when the chord's first note was played
    last_sec: float  # and its latest
    sec_per_quarter: float
    next: int  # the next slot in the list of this note's offers, or -1
    # Outside only: the notes written, and played, before it left the score.
    left_written: int
    left_played: int


def table(record: type, **columns: Any) -> Any:
    """Make a table of such records, as long as the first column. One that is not given is 0."""
    rows = np.zeros(len(next(iter(columns.values()))), list(record.__annotations__.items()))
    for name, column in columns.items():
        rows[name] = column
    return rows
