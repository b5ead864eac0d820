"""Rebuild the score that a match file's lines describe.

Onsets come from the time in beats, a beat being the time signature's denominator. That time is a
rounded decimal, so it is snapped back to the simplest fraction nearby. Bar lines come from each
note's ``bar:beat,offset``.
"""

import re
from functools import lru_cache, reduce
from operator import truediv
from typing import NamedTuple

import numpy as np

from musicrules.errors import MAX_BARS, MAX_TICK, ReadError
from musicrules.model.score import BAR, MARKING, Detail, Mark, Score, blank_notes, upbeat_leads
from musicrules.theory.spelling import LINE_OF_FIFTHS, SEMITONES
from musicrules.theory.timeline import span_at

DOUBTFUL = "doubtful"
"""The score attribute with which our own files keep a doubtful match doubtful."""
ACCIDENTALS = {"n": 0, "#": 1, "b": -1, "x": 2, "bb": -2, "##": 2, "###": 3, "bbb": -3, "": 0}
MARK_WORDS = {
    Mark.GRACE: ("grace",),
    Mark.STACCATO: ("staccato", "stacc", "stac"),
    Mark.STACCATISSIMO: ("staccatissimo",),
    Mark.TENUTO: ("tenuto",),
    Mark.ACCENT: ("accent", "strong-accent"),
    Mark.FERMATA: ("fermata",),
    Mark.TRILL: ("trill-mark", "trill", "wavy-line", "shake"),
    Mark.TURN: ("turn", "inverted-turn", "delayed-turn", "delayed-inverted-turn"),
    Mark.MORDENT: ("mordent", "inverted-mordent", "mord"),
    Mark.TREMOLO: ("tremolo",),
    Mark.ARPEGGIO: ("arpeggiate", "arp"),
    Mark.HIDDEN: ("hidden",),
    Mark.CUE: ("cue",),
}

_TICKS = 2**8 * 3**2 * 5 * 7 * 11  # a quarter; every one of the grids divides it
_GRIDS = (48, 80, 112, 144, 176, 256, 240, 768)  # parts of a quarter, the likeliest first
_ROUNDING = 2.5e-4  # quarters; four decimals of a whole-note beat
_CLEAR_ERROR = 8 * _ROUNDING  # more than the rounding of a note's two ends can explain
_BEAT_STEPS = 16  # a beat is a whole number of sixty-fourth notes
_MARK_OF_WORD = {word: int(mark) for mark, words in MARK_WORDS.items() for word in words}
_PASS = re.compile(r"[1-9][0-9]{0,5}")  # fits 32 bits
_KEY = re.compile(r"([a-g])[ ,]?([#b]?)(?:n?[ ,]?(maj|m))?", re.IGNORECASE)


class ScoreLine(NamedTuple):
    """The fields of one ``snote(...)``, as text."""

    anchor: str
    step: str
    accidental: str
    octave: str
    bar: str
    beat: str
    offset: str
    duration: str
    onset_beats: str
    end_beats: str
    attributes: str


class Property(NamedTuple):
    """A key, time signature or tempo, from a bar number and a time in beats onward."""

    kind: str
    value: str
    bar: int
    beats: float


@lru_cache(4096)
def spell(step: str, accidental: str, octave: str) -> tuple[int, int]:
    """Give the MIDI pitch and the alteration of a spelt note.

    >>> spell("B", "b", "3")
    (58, -1)
    """
    alter = ACCIDENTALS.get(accidental.lower())
    if alter is None or step.upper() not in SEMITONES or octave == "-":
        raise ValueError("cannot read the pitch")
    pitch = 12 * (int(octave) + 1) + SEMITONES[step.upper()] + alter
    if not 0 <= pitch <= 127:
        raise ValueError("a pitch is outside MIDI's range")
    return pitch, alter


def build_score(
    name: str, lines: list[ScoreLine], properties: list[Property], metadata: dict[str, str]
) -> tuple[Score, list[ScoreLine]]:
    """Return the score as played, and the lines in the order of its notes."""
    lines = sorted(lines, key=lambda line: float(line.onset_beats))
    try:
        offsets = 4 * np.array([_whole(line.offset) for line in lines])
        durations = 4 * np.array([_whole(line.duration) for line in lines])
    except (ValueError, ZeroDivisionError, OverflowError):
        raise ReadError(name, "a score note's offset or duration is not a fraction") from None
    beats = np.array([float(line.onset_beats) for line in lines])
    end_beats = np.array([float(line.end_beats) for line in lines])
    metres = _metres(properties, beats[0])
    if len(metres) == 1:
        metres[0, 3] = _beat_from_durations(end_beats - beats, durations) or metres[0, 3]
    quarters = _to_quarters(beats, metres)
    durations = _unrounded(durations, _to_quarters(end_beats, metres) - quarters)
    if np.abs(quarters).max() + durations.max() + offsets.max() > MAX_TICK / _TICKS / 1000:
        raise ReadError(name, "a score note's time is out of range")
    notes = _spelt_notes(lines)
    notes["onset_tick"], notes["duration_tick"] = _snap(quarters), _snap(durations)
    notes["duration_tick"][notes["marks"] & Mark.GRACE != 0] = 0
    notes["marks"][notes["duration_tick"] == 0] |= Mark.GRACE
    beat_lengths = metres[span_at(metres[:, 0], beats), 3]
    numbers, starts = _bar_lines(lines, notes, offsets, beat_lengths)
    bars = _bar_table(name, numbers, starts, notes, metres)
    notes["bar"] = span_at(bars["start_tick"], notes["onset_tick"])
    origin = bars["start_tick"][0]
    notes["onset_tick"] -= origin
    bars["start_tick"] -= origin
    markings = _apply_properties(properties, bars)
    route = tuple(range(len(bars)))
    score = Score(
        name,
        _TICKS,
        notes,
        bars,
        markings,
        route=route,
        metadata=metadata,
        untold=Detail.DIRECTIONS,
    )
    return score, lines


@lru_cache(4096)
def _whole(text: str) -> float:
    """Whole notes in ``3/16``, ``1/8/3`` (a triplet) or ``1/4+1/16`` (a tie)."""
    total = sum(reduce(truediv, map(float, term.split("/"))) for term in text.split("+"))
    if not 0 <= abs(total) < 1e6:
        raise ValueError(text)
    return max(total, 0.0)


def _snap(quarters: np.ndarray) -> np.ndarray:
    snapped = quarters
    for grid in reversed(_GRIDS):
        nearest = np.rint(quarters * grid) / grid
        snapped = np.where(np.abs(nearest - quarters) <= _ROUNDING, nearest, snapped)
    return np.rint(snapped * _TICKS).astype(np.int64)


def _metres(properties: list[Property], first_beat: float) -> np.ndarray:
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


@lru_cache(4096)
def _attributes(text: str) -> tuple[int, int, int]:
    """Staff, voice and marks. Old files mark the melody with ``s``, which is voice 1 here."""
    staff = voice = marks = 0
    for word in text.lower().split(","):
        marks |= _MARK_OF_WORD.get(word, 0)
        if found := re.fullmatch(r"staff(\d{1,3})|(?:voice|v)?(\d{1,3})|s", word):
            staff = int(found[1] or staff)
            voice = voice if found[1] else int(found[2] or voice or 1)
    return staff, voice, marks


def _spelt_notes(lines: list[ScoreLine]) -> np.ndarray:
    notes = blank_notes(len(lines))
    spellings = (spell(line.step, line.accidental, line.octave) for line in lines)
    notes["pitch"], notes["alter"] = zip(*spellings, strict=True)
    attributes = (_attributes(line.attributes) for line in lines)
    notes["staff"], notes["voice"], notes["marks"] = zip(*attributes, strict=True)
    if notes["voice"].any():
        notes["voice"][notes["voice"] == 0] = notes["voice"].max() + 1
    notes["part"] = 1
    notes["id"], notes["pass"] = zip(*_ids_and_passes(lines, notes["pitch"].tolist()), strict=True)
    return notes


def _ids_and_passes(lines: list[ScoreLine], pitches: list[int]) -> list[tuple[str, int]]:
    """Split ``n3-2``, unless ``n3-`` is the stem of different notes and so part of their ids."""
    parts = [line.anchor.rpartition("-") for line in lines]
    pitch_of: dict[str, int] = {}
    mixed = {
        stem
        for (stem, _, _), pitch in zip(parts, pitches, strict=True)
        if pitch_of.setdefault(stem, pitch) != pitch
    }
    return [
        (stem, int(count))
        if stem and stem not in mixed and _PASS.fullmatch(count)
        else (stem + dash + count, 1)
        for stem, dash, count in parts
    ]


def _bar_lines(
    lines: list[ScoreLine], notes: np.ndarray, offsets: np.ndarray, beat_lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The number and first tick of each bar in which a note starts."""
    sounding = notes["duration_tick"] > 0
    keep = sounding if sounding.any() else ~sounding
    numbers = np.array([int(line.bar) for line in lines])[keep]
    counts = np.array([float(line.beat) - 1 for line in lines])[keep].clip(-1000, 1000)
    onsets = notes["onset_tick"][keep]
    # The format counts the beat of ``bar:beat`` in denominators; partitura writes quarters.
    readings = [onsets - _snap(counts * beat + offsets[keep]) for beat in (beat_lengths[keep], 1)]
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
    name: str, numbers: np.ndarray, starts: np.ndarray, notes: np.ndarray, metres: np.ndarray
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
            raise ReadError(name, f"too long: the limit is {MAX_BARS:,} bars")
        rows += [
            (str(number + k), start + k * full, 0, 0, beats, unit, 0, None, 0, 0, 0, "")
            for k in range(count)
        ]
    bars = np.array(rows, BAR)
    bars["length_tick"] = np.diff(bars["start_tick"], append=max(ends[-1] - 1, rows[-1][1] + 1))
    if len(bars) > 1:
        bars["lead_tick"][:-1] = upbeat_leads(bars[:-1], _TICKS)
    return bars


def _apply_properties(properties: list[Property], bars: np.ndarray) -> np.ndarray:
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
