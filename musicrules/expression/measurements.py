"""What the pianist did with each melody note, and the labels that follow (Widmer, section 2.2)."""

from typing import NamedTuple

import numpy as np

from musicrules.expression.interruptions import find_interruptions
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.alignment import Alignment
from musicrules.model.score import Mark
from musicrules.theory.line import Line, first_of, following, previous

_DECIMALS = 6  # so that rounding error in the seconds never carries a note over a threshold


class Strikes(NamedTuple):
    """How each melody note was played. The numbers are NaN for a note that was left out."""

    onset_sec: np.ndarray
    offset_sec: np.ndarray
    velocity: np.ndarray
    confidence: np.ndarray
    interrupted: np.ndarray  # whether the playing breaks off before the next note


def find_strikes(alignment: Alignment, line: Line) -> Strikes:
    """Look up the melody in the performance. Two voices in unison share their one strike."""
    matches = alignment.matches
    notes = alignment.score.notes
    matches = matches[notes["duration_tick"][matches["score_row"]] > 0]
    _, unison = np.unique(notes["onset_tick"] * 256 + notes["pitch"], return_inverse=True)
    own, shared = np.full((2, len(notes)), -1)
    own[matches["score_row"]] = shared[unison[matches["score_row"]]] = np.arange(len(matches))
    link = np.where(own >= 0, own, shared[unison])[line.rows]
    played = alignment.performance.notes[matches["performance_row"]]
    columns = played["onset_sec"], played["offset_sec"], played["velocity"], matches["confidence"]
    onset, offset, velocity, confidence = (np.append(column, np.nan)[link] for column in columns)
    return Strikes(onset, offset, velocity, confidence, find_interruptions(alignment, line, onset))


def measure(
    line: Line, strikes: Strikes, section: np.ndarray, settings: ExpressionSettings
) -> dict[str, np.ndarray]:
    """Compute the measurement and label columns; ``section`` numbers each note's section."""
    trusted = strikes.confidence >= settings.min_confidence
    onset, offset, velocity = (np.where(trusted, column, np.nan) for column in strikes[:3])
    elapsed = following(onset) - onset
    unbroken = (elapsed > 0) & (following(section) == section) & ~strikes.interrupted
    period = np.where(unbroken, elapsed / line.span, np.nan)
    on_note, in_rest = _fermatas(line)
    steady = np.where(on_note | in_rest, np.nan, period)
    tempo_ratio = (steady / previous(steady)).round(_DECIMALS)
    change = (velocity - previous(velocity)).round(_DECIMALS)
    held = ((offset - onset) / (line.duration * period)).round(_DECIMALS)
    held[line.has(Mark.ORNAMENT) | in_rest] = np.nan
    slower = faster = np.ones(len(line), bool)
    if settings.running_tempo:
        running = _running_period(steady, line.span, section, int(settings.running_tempo))
        against_running = (steady / running).round(_DECIMALS)
        slower, faster = against_running > 1, against_running < 1
    limit, step = 1 + settings.timing_threshold, settings.velocity_threshold
    mean = velocity[trusted].mean() if trusted.any() else np.nan
    timing = {
        "ritardando": (tempo_ratio > limit) & slower,
        "accelerando": (tempo_ratio < round(1 / limit, _DECIMALS)) & faster,
    }
    dynamics = {
        "crescendo": (change > step) & (velocity > mean),
        "diminuendo": (change < -step) & (velocity < mean),
    }
    articulation = {
        "staccato": held < settings.staccato_below,
        "legato": held > settings.legato_above,
        "portato": ~np.isnan(held),
    }
    return {
        "velocity": strikes.velocity,
        "confidence": strikes.confidence,
        "beat_period_sec": (steady * line.beat_length).round(_DECIMALS),
        "tempo_ratio": tempo_ratio,
        "velocity_change": change,
        "articulation_ratio": held,
        "timing": first_of(timing),
        "dynamics": first_of(dynamics),
        "articulation": first_of(articulation),
    }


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


def _running_period(
    period: np.ndarray, span: np.ndarray, section: np.ndarray, count: int
) -> np.ndarray:
    """Seconds a tick over the ``count`` notes before each note, within its section."""
    seconds = np.append(0, np.nancumsum(period * span))
    ticks = np.append(0, np.cumsum(span * ~np.isnan(period)))
    here = np.arange(len(period))
    start = np.maximum(here - count, np.searchsorted(section, section))
    written = ticks[here] - ticks[start]
    return (seconds[here] - seconds[start]) / np.where(written > 0, written, np.nan)
