"""A quantised MIDI file, such as a notation program exports, as a score.

Times are only rounded here, and a file that was played is refused. ``folk.melody`` does quantise
played files, since it has one voice to follow; its methods would not do for several.
"""

from dataclasses import replace
from itertools import islice
from math import lcm

import numpy as np

from musicrules.errors import MAX_BARS, ReadError
from musicrules.formats.drafts import PartDraft, assemble
from musicrules.model.score import Detail, Metre, Score
from musicrules.model.sequence import MidiSequence
from musicrules.theory.bars import bars_until
from musicrules.theory.metre import COMMON_TIME
from musicrules.theory.spelling import respelled
from musicrules.theory.timeline import span_at

_GRIDS = (8, 12)
"""Steps a quarter note: thirty-seconds and their triplets."""
_TOLERANCE_QUARTER = 1 / 120  # four ticks in 480: an export's rounding, not a player's hand
_MIN_SHARE_ON_GRID = 0.5
"""About a quarter of a live performance's onsets fall on the grid by chance."""
_MAX_GAP = 0.21
"""Programs release a note up to this share early; a longer silence is a rest."""


def sequence_to_score(sequence: MidiSequence) -> Score:
    """Take each track as a part, with bars from the time signatures (4/4 without any)."""
    notes = sequence.pitched
    if not len(notes):
        raise ReadError(sequence.name, "it has no pitched notes, so it cannot serve as a score")
    quarter = lcm(sequence.ticks_per_quarter, 16, *_GRIDS)
    scale = quarter // sequence.ticks_per_quarter
    starts, metres = _bars(sequence, quarter, int(notes["offset_tick"].max()) * scale)
    onsets, on_grid = _snap(notes["onset_tick"] * scale, quarter)
    if on_grid.mean() < _MIN_SHARE_ON_GRID:
        cause = "its notes are not on the beat, so it is a recording; a score must be quantised"
        raise ReadError(sequence.name, cause)
    durations = _written_ends(onsets, notes["offset_tick"] * scale, quarter) - onsets

    def locate(ticks: np.ndarray) -> tuple[list[int], list[int]]:
        bars = span_at(starts[:-1], ticks)
        return bars.tolist(), (ticks - starts[bars]).tolist()

    keys, parts = sequence.keys, []
    pitches = notes["pitch"] + notes["detune"] if notes["detune"].any() else notes["pitch"]
    for track in np.unique(notes["track"]).tolist():
        own = notes["track"] == track
        values = (column[own].tolist() for column in (durations, pitches))
        rows = zip(*locate(onsets[own]), *values, strict=True)
        name = "".join(sequence.track_names[track : track + 1])
        drafts: list = [("", *row, 0, 0, 0, 0) for row in rows]
        parts.append(PartDraft(name, notes=drafts))
    first = parts[0]
    first.leave_out("drum strokes on channel 10", len(sequence.notes) - len(notes))
    first.lengths, first.metres = np.diff(starts).tolist(), metres
    upbeat = metres[0][0] * 4 * quarter > first.lengths[0] * metres[0][1]
    first.numbers = [str(bar + 1 - upbeat) for bar in range(len(first.lengths))]
    for bar, (_, sharps, mode) in zip(locate(keys["tick"] * scale)[0], keys.tolist(), strict=True):
        first.keys[bar] = (sharps, mode)
    tempos = sequence.tempos[sequence.tempos["sec_per_quarter"] > 0]
    places = zip(*locate(tempos["tick"] * scale), strict=True)
    for place, period in zip(places, tempos["sec_per_quarter"].tolist(), strict=True):
        first.add_words("", place, tempo=60 / period)
    score = assemble(sequence.name, parts, quarter, {}, sequence.repairs)
    return respelled(replace(score, untold=Detail.ALL))


def _snap(ticks: np.ndarray, quarter: int) -> tuple[np.ndarray, np.ndarray]:
    """Move times that are nearly on a grid onto it, and tell which are on it."""
    ticks, on_grid = ticks.copy(), np.zeros(len(ticks), bool)
    for steps in _GRIDS:
        step = quarter // steps
        nearest = (ticks + step // 2) // step * step
        close = ~on_grid & (np.abs(nearest - ticks) <= _TOLERANCE_QUARTER * quarter)
        ticks[close] = nearest[close]
        on_grid |= close
    return ticks, on_grid


def _written_ends(onsets: np.ndarray, releases: np.ndarray, quarter: int) -> np.ndarray:
    """Lengthen a note to an onset or a beat just after its release, or else to the grid."""
    releases = np.maximum(releases - int(_TOLERANCE_QUARTER * quarter), onsets + 1)
    struck = np.append(np.unique(onsets), releases.max() + quarter)
    marks = np.minimum(struck[np.searchsorted(struck, releases)], -(-releases // quarter) * quarter)
    step = quarter // _GRIDS[0]
    rounded = np.minimum(marks, -(-releases // step) * step)
    return np.where(marks - releases <= _MAX_GAP * (marks - onsets), marks, rounded)


def _bars(sequence: MidiSequence, quarter: int, end: int) -> tuple[np.ndarray, dict[int, Metre]]:
    """The bar lines, the last one included, and the signatures by bar."""
    scale = quarter // sequence.ticks_per_quarter
    rows = [(0, *COMMON_TIME, ""), *sequence.metres.tolist()]
    last_at_tick = {tick: (tick * scale, *metre) for tick, *metre in rows}
    laid = bars_until(max(end, 1), list(last_at_tick.values()), quarter)
    bars = list(islice(laid, MAX_BARS + 1))
    if len(bars) > MAX_BARS:
        raise ReadError(sequence.name, f"more than the limit of {MAX_BARS:,} bars")
    metres = {row: bar[2] for row, bar in enumerate(bars)}
    # An upbeat is exported as one bar with a short signature of its own.
    if len(bars) > 1 and bars[0][1] < bars[1][1] and metres[0].beats:
        metres[0] = metres[1]
    return np.cumsum([0, *(bar[1] for bar in bars)]), metres
