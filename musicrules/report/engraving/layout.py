"""Which staff and which voice each note of a passage is written in."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from musicrules.model.score import Mark, Score
from musicrules.report.engraving.rhythm import snap

_MIDDLE_C = 60
_BAR_TICKS = ("start_tick", "length_tick", "lead_tick")
_ONE_STAFF = (53, 67)
"""A part without staves needs two if it goes both below the first and above the second."""


@dataclass
class Chord:
    """Notes of one voice that start and end together within a bar, and the grace notes before."""

    start: Fraction
    end: Fraction
    voice: int
    rows: list[int] = field(default_factory=list)
    graces: list[int] = field(default_factory=list)
    clef: str = ""  # if the clef changes here, within the bar


class Staff(NamedTuple):
    """The rows of the notes on one staff. ``number`` counts from 1 within the part."""

    part: int
    number: int
    rows: np.ndarray


def bar_time(score: Score, bar: int, tick: int) -> Fraction:
    """Quarter notes from the bar's downbeat, kept within the bar."""
    start, length, lead = (score.bars[name].item(bar) for name in _BAR_TICKS)
    return snap(min(max(tick - start, 0), length) + lead, score.ticks_per_quarter)


def bar_span(score: Score, bars: range) -> tuple[int, int]:
    """The ticks at which some bars start and end."""
    first, last = score.bars[bars[0]], score.bars[bars[-1]]
    return int(first["start_tick"]), int(last["start_tick"] + last["length_tick"])


def bar_edges(score: Score, bar: int) -> list[Fraction]:
    """Where a bar starts and ends, in quarter notes from its downbeat."""
    return [bar_time(score, bar, tick) for tick in bar_span(score, range(bar, bar + 1))]


def find_staves(score: Score, bars: range, marked: Collection[int]) -> list[Staff]:
    """List the staves of the parts that sound in these bars. Hidden notes stay so unless marked."""
    notes, (start, end) = score.notes, bar_span(score, bars)
    onsets, visible = notes["onset_tick"], ~score.has(Mark.HIDDEN)
    visible[list(marked)] = True
    shown = visible & (onsets < end) & (onsets + notes["duration_tick"].clip(1) > start)
    staves = []
    for part in np.unique(notes["part"][shown]).tolist():
        own = notes["part"] == part
        numbers, (low, high) = notes["staff"].clip(1), np.percentile(notes["pitch"][own], (10, 90))
        if not notes["staff"][own].any() and low < _ONE_STAFF[0] and high > _ONE_STAFF[1]:
            numbers = 1 + (notes["pitch"] < _MIDDLE_C)
        for number in np.unique(numbers[own]).tolist():
            staves.append(Staff(part, number, np.flatnonzero(shown & own & (numbers == number))))
    return staves or [Staff(1, 1, np.empty(0, int))]


def find_voices(score: Score, staff: Staff, bar: int) -> list[list[Chord]]:
    """Share a bar's chords among as few voices as will hold them, the highest first."""
    strands: dict[int, list[list[Chord]]] = defaultdict(list)
    for chord in _chords(score, staff, bar):
        _place([chord], strands[chord.voice])
    voices: list[list[Chord]] = []
    for voice in sorted(strands):
        for strand in strands[voice]:
            _place(strand, voices)
    pitches = score.notes["pitch"]
    voices.sort(key=lambda chords: -np.mean([pitches[chord.rows].max() for chord in chords]))
    return [sorted(chords, key=lambda chord: chord.start) for chords in voices]


def _place(chords: list[Chord], voices: list[list[Chord]]) -> None:
    for voice in voices:
        if not any(a.start < b.end and b.start < a.end for a in chords for b in voice):
            voice += chords
            return
    voices.append(list(chords))


def _chords(score: Score, staff: Staff, bar: int) -> list[Chord]:
    start, end = bar_span(score, range(bar, bar + 1))
    chords: dict[tuple[Fraction, Fraction, int], Chord] = {}
    graces = []
    fields = score.notes[["onset_tick", "duration_tick", "voice"]][staff.rows].tolist()
    for row, (onset, duration, voice) in zip(staff.rows.tolist(), fields, strict=True):
        if onset < end and onset + max(duration, 1) > start:
            key = bar_time(score, bar, onset), bar_time(score, bar, onset + duration), voice
            if key[0] < key[1]:
                chords.setdefault(key, Chord(*key)).rows.append(row)
            elif onset >= start:
                graces.append((row, key[0], voice))
    pitches = score.notes["pitch"]
    ordered = sorted(chords.values(), key=lambda chord: (chord.start, -pitches[chord.rows].max()))
    for row, time, voice in graces if ordered else ():
        main = min(ordered, key=lambda chord: (abs(chord.start - time), chord.voice != voice))
        main.graces.append(row)
    return ordered
