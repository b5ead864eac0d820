"""What the pianist did with each melody note: the facts that dimensions measure."""

from typing import NamedTuple

import numpy as np

from musicrules.expression.interruptions import find_interruptions
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.alignment import Alignment
from musicrules.model.score import Mark
from musicrules.theory.line import Line, following

_TOGETHER_SEC = 0.03  # notes closer than this are heard as struck together
DECIMALS = 6  # so that rounding error in the seconds never carries a note over a threshold


class PlayedMelody(NamedTuple):
    """How each melody note was played. The numbers are NaN for a note that was left out."""

    onset_sec: np.ndarray
    offset_sec: np.ndarray
    velocity: np.ndarray
    confidence: np.ndarray
    interrupted: np.ndarray  # whether the playing breaks off before the next note


def played_melody(alignment: Alignment, line: Line) -> PlayedMelody:
    """Look up the melody in the performance. Two voices in unison share their one strike."""
    matches = alignment.matches
    notes = alignment.score.notes
    matches = matches[notes["duration_tick"][matches["score_row"]] > 0]
    _, unison = np.unique(alignment.score.unison_key, return_inverse=True)
    own, shared = np.full((2, len(notes)), -1)
    own[matches["score_row"]] = shared[unison[matches["score_row"]]] = np.arange(len(matches))
    link = np.where(own >= 0, own, shared[unison])[line.rows]
    played = alignment.performance.notes[matches["performance_row"]]
    columns = played["onset_sec"], played["offset_sec"], played["velocity"], matches["confidence"]
    onset, offset, velocity, confidence = (np.append(column, np.nan)[link] for column in columns)
    interrupted = find_interruptions(alignment, line, onset)
    return PlayedMelody(onset, offset, velocity, confidence, interrupted)


class Playing:
    """A melody within its whole performance. Each array has one value for each melody note.

    Attributes
    ----------
    alignment
        Every written and played note, and the pedals.
    line
        The melody as written.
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
        alignment: Alignment,
        line: Line,
        played: PlayedMelody,
        section: np.ndarray,
        settings: ExpressionSettings,
    ) -> None:
        self.alignment, self.line, self.section, self.settings = alignment, line, section, settings
        trusted = played.confidence >= settings.min_confidence
        self.onset_sec, self.offset_sec, self.velocity = np.where(trusted, played[:3], np.nan)
        elapsed = following(self.onset_sec) - self.onset_sec
        unbroken = (
            (elapsed >= _TOGETHER_SEC) & (following(section) == section) & ~played.interrupted
        )
        self.period = np.where(unbroken, elapsed / line.span, np.nan)
        on_note, self.fermata_in_rest = _fermatas(line)
        self.steady_period = np.where(on_note | self.fermata_in_rest, np.nan, self.period)


def _fermatas(line: Line) -> tuple[np.ndarray, np.ndarray]:
    """Mark the notes during which a fermata, in any voice, ends, and those with one in their rest.

    A fermata on a long note under a moving melody holds up the last melody note above it.
    """
    score = line.score
    held = score.notes[score.has(Mark.FERMATA)]
    signs = score.markings[score.markings["kind"] == "fermata"]
    ends = np.concatenate([part["onset_tick"] + part["duration_tick"] for part in (held, signs)])
    ends = ends[ends > line.onset[0]]
    note = np.searchsorted(line.onset, ends) - 1
    on_note, in_rest = line.has(Mark.FERMATA), np.zeros(len(line), bool)
    on_note[note] = True
    in_rest[note[ends > (line.onset + line.duration)[note]]] = True
    return on_note, in_rest
