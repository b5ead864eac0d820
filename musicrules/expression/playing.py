"""What the pianist did with each note: the facts that dimensions measure."""

from typing import NamedTuple

import numpy as np

from musicrules.expression.interruptions import find_interruptions
from musicrules.expression.pedals import DOWN, sound_offsets
from musicrules.expression.settings import ExpressionSettings
from musicrules.expression.strikes import Strikes
from musicrules.model.score import Mark, Score
from musicrules.theory.line import Line

TOGETHER_SEC = 0.03  # notes closer than this are heard as struck together
DECIMALS = 6  # so that rounding error in the seconds never carries a note over a threshold


class PlayedNotes(NamedTuple):
    """How each note was played. The numbers are NaN for a note that was left out."""

    onset_sec: np.ndarray
    offset_sec: np.ndarray
    velocity: np.ndarray
    confidence: np.ndarray
    interrupted: np.ndarray  # whether the playing breaks off before the next note


def played_notes(strikes: Strikes, rows: np.ndarray, interrupted: np.ndarray) -> PlayedNotes:
    """Look up some rows of the score's notes in the performance."""
    played = strikes.alignment.performance.notes
    onset, offset, velocity = (
        strikes.of_notes(played[name])[rows] for name in PlayedNotes._fields[:3]
    )
    return PlayedNotes(onset, offset, velocity, strikes.confidence[rows], interrupted)


def played_melody(strikes: Strikes, line: Line) -> PlayedNotes:
    onset_sec = strikes.of_notes(strikes.alignment.performance.notes["onset_sec"])[line.rows]
    return played_notes(strikes, line.rows, find_interruptions(strikes.alignment, line, onset_sec))


class Playing:
    """The melody, or all voices, within a performance. Each array has one value for each note.

    Attributes
    ----------
    alignment, strikes
        Every written and played note, and the pedals.
    line
        The notes as written.
    melody
        The playing of the melody, which is this one unless the line is all voices.
    section
        The number of the note's section.
    onset_sec, offset_sec, velocity
        The strike; NaN if the note was left out or its match is doubtful.
    period
        Seconds a tick, up to the next note; NaN across a section break or an interruption, and
        where the two notes are struck together.
    steady_period
        The same, and NaN at a fermata too.
    fermata_in_rest
        Whether there is a fermata in the rest after the note.
    """

    def __init__(
        self,
        strikes: Strikes,
        line: Line,
        played: PlayedNotes,
        section: np.ndarray,
        settings: ExpressionSettings,
        melody: "Playing | None" = None,
    ) -> None:
        self.strikes, self.line, self.section, self.settings = strikes, line, section, settings
        self.alignment, self.interrupted = strikes.alignment, played.interrupted
        self._melody = melody
        trusted = played.confidence >= settings.min_confidence
        self.onset_sec, self.offset_sec, self.velocity = np.where(trusted, played[:3], np.nan)
        elapsed = line.after(self.onset_sec) - self.onset_sec
        unbroken = (
            (elapsed >= TOGETHER_SEC) & (line.after(section) == section) & ~played.interrupted
        )
        self.period = np.where(unbroken, elapsed / line.span, np.nan)
        on_note, self.fermata_in_rest = _fermatas(line)
        self.steady_period = np.where(on_note | self.fermata_in_rest, np.nan, self.period)

    @property
    def melody(self) -> "Playing":
        return self._melody or self

    def sound_offset_sec(self, down: float = DOWN) -> np.ndarray:
        """When each note is damped, if the sustain pedal holds it from this depth on."""
        return self.strikes.of_notes(sound_offsets(self.alignment.performance, down))[
            self.line.rows
        ]


def fermata_ends(score: Score) -> np.ndarray:
    """The ticks, in order, at which a fermata ends, on a note of any voice or on a rest."""
    held = score.notes[score.has(Mark.FERMATA)]
    signs = score.markings[score.markings["kind"] == "fermata"]
    ends = [part["onset_tick"] + part["duration_tick"] for part in (held, signs)]
    return np.sort(np.concatenate(ends))


def _fermatas(line: Line) -> tuple[np.ndarray, np.ndarray]:
    """Mark the notes during which a fermata ends, and those with one in their rest.

    A fermata on a long note under a moving melody holds up the last melody note above it.
    """
    times = [line.onset, line.onset + line.duration, line.onset + line.span]
    at_start, at_end, at_next = np.searchsorted(fermata_ends(line.score), times, "right")
    return line.has(Mark.FERMATA) | (at_next > at_start), at_next > at_end
