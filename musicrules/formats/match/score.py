"""Rebuild the score that a match file's lines describe.

Onsets come from the time in beats, a beat being the time signature's denominator. That time is a
rounded decimal, so it is snapped back to the simplest fraction nearby. Bar lines come from each
note's ``bar:beat,offset``.
"""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from musicrules.errors import MAX_BARS, MAX_TICK
from musicrules.formats.match.lines import ACCIDENTALS, Lines, Property
from musicrules.formats.match.listing import Listing
from musicrules.model.content import KEPT_SCORES
from musicrules.model.score import BAR, MARKING, Detail, Mark, Score, blank_notes, upbeat_leads
from musicrules.theory.spelling import LINE_OF_FIFTHS
from musicrules.theory.timeline import span_at

_TICKS = 2**8 * 3**2 * 5 * 7 * 11  # a quarter; every one of the grids divides it
_GRIDS = (48, 80, 112, 144, 176, 256, 240, 768)  # parts of a quarter, the likeliest first
_ROUNDING = 2.5e-4  # quarters; four decimals of a whole-note beat
_CLEAR_ERROR = 8 * _ROUNDING  # more than the rounding of a note's two ends can explain
_BEAT_STEPS = 16  # a beat is a whole number of sixty-fourth notes
_KINDS = ("timesignature", "keysignature", "tempoindication")
_KEY = re.compile(r"([a-g])[ ,]?([#b]?)(?:n?[ ,]?(maj|m))?", re.IGNORECASE)


class ScoreError(ValueError):
    """The lines can each be read, but make no score."""


def score_properties(lines: Lines) -> tuple[Property, ...]:
    """What the header states holds from the start."""
    opening = [Property(kind, value, -(2**31), -np.inf) for kind, value in lines.info.items()]
    return tuple(stated for stated in opening + lines.properties if stated.kind in _KINDS)


def listed_score(
    listing: Listing, entries: np.ndarray, properties: tuple[Property, ...]
) -> tuple[Score, np.ndarray]:
    """Give the nameless score as played, and the entry of each of its notes.

    ``entries`` are in the file's order, which a chord's notes keep. But ASAP's files each have
    an order of their own. There they go by id, so that all pianists have the same score.
    """
    if (np.diff(listing.onset_beats[entries]) < 0).any():
        entries = listing.by_onset_and_id
    kept = _built(listing, entries.tobytes(), properties)
    # Where rows hold objects, ``copy`` takes twenty times as long as this.
    notes, bars, markings = (
        np.concatenate([own]) for own in (kept.notes, kept.bars, kept.markings)
    )
    return replace(kept, notes=notes, bars=bars, markings=markings), entries


@lru_cache(KEPT_SCORES)
def _built(listing: Listing, order: bytes, properties: tuple[Property, ...]) -> Score:
    entries = np.frombuffer(order, np.intp)
    offsets, durations = listing.offset[entries], listing.duration[entries]
    if np.isnan(offsets + durations).any():
        raise ScoreError("a score note's offset or duration is not a fraction")
    beats, end_beats = listing.onset_beats[entries], listing.end_beats[entries]
    metres = _metres(properties, beats[0])
    if len(metres) == 1:
        metres[0, 3] = _beat_from_durations(end_beats - beats, durations) or metres[0, 3]
    quarters = _to_quarters(beats, metres)
    durations = _unrounded(durations, _to_quarters(end_beats, metres) - quarters)
    if np.abs(quarters).max() + durations.max() + offsets.max() > MAX_TICK / _TICKS / 1000:
        raise ScoreError("a score note's time is out of range")
    notes = _spelt_notes(listing, entries)
    notes["onset_tick"], notes["duration_tick"] = _snap(np.array([quarters, durations]))
    notes["duration_tick"][notes["marks"] & Mark.GRACE != 0] = 0
    notes["marks"][notes["duration_tick"] == 0] |= Mark.GRACE
    beat_lengths = metres[span_at(metres[:, 0], beats), 3]
    bars = _bar_table(*_bar_lines(listing, entries, notes, beat_lengths), notes, metres)
    notes["bar"] = span_at(bars["start_tick"], notes["onset_tick"])
    origin = bars["start_tick"][0]
    notes["onset_tick"] -= origin
    bars["start_tick"] -= origin
    markings, route = _apply_properties(properties, bars), tuple(range(len(bars)))
    return Score("", _TICKS, notes, bars, markings, route=route, untold=Detail.DIRECTIONS)


def _spelt_notes(listing: Listing, entries: np.ndarray) -> np.ndarray:
    notes = blank_notes(len(entries))
    for name in ("id", "pitch", "alter", "staff", "voice", "marks"):
        notes[name] = getattr(listing, name)[entries]
    if notes["voice"].any():
        notes["voice"][notes["voice"] == 0] = notes["voice"].max() + 1
    notes["part"], notes["pass"] = 1, listing.turn[entries]
    return notes


def _snap(quarters: np.ndarray) -> np.ndarray:
    snapped = quarters
    for grid in reversed(_GRIDS):
        nearest = np.rint(quarters * grid) / grid
        snapped = np.where(np.abs(nearest - quarters) <= _ROUNDING, nearest, snapped)
    return np.rint(snapped * _TICKS).astype(np.int64)


def _metres(properties: tuple[Property, ...], first_beat: float) -> np.ndarray:
    """One row a time signature: start in beats, numerator, denominator, quarters a beat."""
    metres = {}
    for kind, value, _, beats in sorted(properties, key=lambda item: item.beats):
        found = re.match(r"([1-9]\d{0,2})/([1-9]\d{0,2})\b", value)
        if kind == "timesignature" and found:
            start = max(beats, first_beat)
            metres[start] = (start, int(found[1]), int(found[2]), 4 / int(found[2]))
    return np.array(list(metres.values()) or [(first_beat, 0, 0, 1.0)], float)


def _beat_from_durations(lengths: np.ndarray, quarters: np.ndarray) -> float:
    """Quarters a beat as the notes show it, for files that count otherwise or state no metre."""
    usable = (lengths > 1e-3) & (quarters > 0)
    if not usable.any():
        return 0.0
    return round(float(np.median(quarters[usable] / lengths[usable])) * _BEAT_STEPS) / _BEAT_STEPS


def _unrounded(stated: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Some files round a tuplet to a plain fraction; its span in beats is still right."""
    error = np.abs(spans - stated)
    return np.where((error > _CLEAR_ERROR) & (error < stated / 2), spans, stated)


def _to_quarters(beats: np.ndarray, metres: np.ndarray) -> np.ndarray:
    starts, lengths = metres[:, 0], metres[:, 3]
    elapsed = starts[0] * lengths[0] + np.r_[0, np.cumsum(np.diff(starts) * lengths[:-1])]
    span = span_at(starts, beats)
    return elapsed[span] + (beats - starts[span]) * lengths[span]


def _bar_lines(
    listing: Listing, entries: np.ndarray, notes: np.ndarray, beat_lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The number and first tick of each bar in which a note starts."""
    sounding = notes["duration_tick"] > 0
    keep = sounding if sounding.any() else ~sounding
    numbers, offsets = listing.bar[entries[keep]].astype(np.int64), listing.offset[entries[keep]]
    counts = (listing.beat[entries[keep]] - 1).clip(-1000, 1000)
    onsets = notes["onset_tick"][keep]
    # The format counts the beat of ``bar:beat`` in denominators; partitura writes quarters.
    readings = [onsets - _snap(counts * beat + offsets) for beat in (beat_lengths[keep], 1)]
    starts = min(readings, key=lambda reading: np.count_nonzero(np.diff(reading)))
    firsts = np.flatnonzero(np.r_[True, (np.diff(numbers) != 0) & (np.diff(onsets) > 0)])
    middles = (firsts + np.r_[firsts[1:], len(numbers)] - 1) // 2
    bar_of = np.searchsorted(firsts, np.arange(len(numbers)), "right")
    medians = starts[np.lexsort((starts, bar_of))][middles]
    possible = (medians <= onsets[firsts]) & np.r_[True, medians[1:] > onsets[firsts[1:] - 1]]
    starts = np.where(possible, medians, onsets[firsts])
    starts[0] = min(starts[0], notes["onset_tick"][0])
    return numbers[firsts], starts


def _bar_table(
    numbers: np.ndarray, starts: np.ndarray, notes: np.ndarray, metres: np.ndarray
) -> np.ndarray:
    """Add the bars that no note starts in, and give each bar its length and time signature."""
    changes = _snap(_to_quarters(metres[:, 0], metres))
    ends = [*starts[1:].tolist(), int((notes["onset_tick"] + notes["duration_tick"]).max()) + 1]
    spans = span_at(changes, starts)
    following = [*numbers[1:].tolist(), numbers[-1] + MAX_BARS]
    rows: list[tuple] = []
    for number, start, end, span, upto in zip(
        numbers.tolist(), starts.tolist(), ends, spans.tolist(), following, strict=True
    ):
        beats, unit = int(metres[span, 1]), int(metres[span, 2])
        full = 4 * _TICKS * beats // max(unit, 1)
        if not rows and end - start == full and notes["onset_tick"][0] < 0 <= end:
            start = int(notes["onset_tick"][0])  # older files count an upbeat from a whole bar
        count = max(1, min(upto - number, -((start - end + 1) // full))) if full else 1
        if len(rows) + count > MAX_BARS:
            raise ScoreError(f"too long: the limit is {MAX_BARS:,} bars")
        rows += [
            (str(number + k), start + k * full, 0, 0, beats, unit, 0, None, 0, 0, 0, "")
            for k in range(count)
        ]
    bars = np.array(rows, BAR)
    bars["length_tick"] = np.diff(bars["start_tick"], append=max(ends[-1] - 1, rows[-1][1] + 1))
    if len(bars) > 1:
        bars["lead_tick"][:-1] = upbeat_leads(bars[:-1], _TICKS)
    return bars


def _apply_properties(properties: tuple[Property, ...], bars: np.ndarray) -> np.ndarray:
    """Set the keys and return the tempo markings.

    Both are placed by bar number, since partitura writes a wrong time for them.
    """
    numbers = np.maximum.accumulate(bars["number"].astype(np.int64))
    tempi = {}
    for kind, value, number, _ in sorted(properties, key=lambda item: item.bar):
        row = min(int(np.searchsorted(numbers, number)), len(bars) - 1)
        if kind == "tempoindication" and value:
            tempi[row] = ("tempo", value, np.nan, row, bars["start_tick"][row], 0, 1, 0, 0)
        elif kind == "keysignature" and (key := _KEY.match(value)):
            minor = (key[3] or "").lower() == "m"
            place = LINE_OF_FIFTHS.index(key[1].upper()) + 7 * ACCIDENTALS[key[2].lower()]
            bars["fifths"][row:] = place - (4 if minor else 1)
            # Exporters name the major key when the score gives no mode, so only minor is a claim.
            bars["mode"][row:] = "minor" if minor else ""
    return np.array(list(tempi.values()), MARKING)
