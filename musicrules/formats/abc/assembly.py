"""From the voices of a parsed ABC tune to a score. Each voice is a part."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from musicrules.errors import ReadError
from musicrules.formats.abc.fields import WHOLE
from musicrules.formats.abc.form import play_order, settle_form
from musicrules.formats.abc.parser import Parser
from musicrules.formats.abc.voice import NOTE_COLUMNS, ONSET, Bar, Voice
from musicrules.model.score import BAR, MARKING, Score, blank_notes, upbeat_leads


def assemble(parser: Parser, name: str) -> Score:
    """Build the score as written, in the fewest ticks that are exact."""
    parser.finish()
    repairs = parser.repairs
    written = [voice for voice in parser.voices.values() if voice.notes]
    voices = [voice for voice in written if not voice.is_drum]
    if not voices:
        raise ReadError(name, "the tune has no notes")
    repairs["left out percussion notes"] += sum(len(v.notes) for v in written if v.is_drum)
    shared, end = _shared_bars(voices)
    as_written = [replace(bar) for bar in shared] if parser.part_order else []
    settle_form(shared, repairs)
    bars, notes = _bar_table(shared, end), _note_table(voices)
    markings = _marking_table([parser.defaults, *voices])
    times = [bars["start_tick"], bars["length_tick"], bars["lead_tick"]]
    for table in (notes, markings):
        table["bar"] = np.searchsorted(bars["start_tick"][1:], table["onset_tick"], side="right")
        times += [table["onset_tick"], table["duration_tick"]]
    full_bars = {WHOLE // unit for unit in {bar.metre.unit for bar in shared} if unit}
    step = math.gcd(WHOLE // 4, int(np.gcd.reduce(np.concatenate(times))), *full_bars)
    for column in times:
        column //= step
    score = Score(name, WHOLE // 4 // step, notes, bars, markings, metadata=parser.metadata)
    order = play_order(score, as_written, parser.part_order, repairs) if parser.part_order else None
    return replace(
        score,
        part_names=tuple(voice.name for voice in voices),
        play_order=order,
        repairs=tuple(f"{repair} ({count})" for repair, count in repairs.items() if count),
    )


def _shared_bars(voices: list[Voice]) -> tuple[list[Bar], int]:
    """Take the first voice's bars, and another's where they lie before or after those."""
    bars: list[Bar] = []
    end = 0
    for voice in voices:
        first = bars[0].start if bars else 0
        before = [bar for bar in voice.bars if bar.start < first]
        bars = before + bars + [bar for bar in voice.bars if bar.start >= end]
        end = max(end, voice.tick)
    bars[0].start = 0
    return bars, end


def _bar_table(written: list[Bar], end: int) -> np.ndarray:
    stops = [*(bar.start for bar in written[1:]), end]
    rows = []
    for bar, stop in zip(written, stops, strict=True):
        signatures = (*bar.metre[:2], *bar.key)
        form = (bar.signs, bar.times, bar.ending)
        rows.append(("", bar.start, stop - bar.start, 0, *signatures, *form, bar.metre.grouping))
    bars = np.array(rows, BAR)
    bars["lead_tick"] = upbeat_leads(bars, WHOLE // 4)
    bars["number"] = list(map(str, np.cumsum(bars["lead_tick"] == 0).tolist()))
    return bars


def _note_table(voices: list[Voice]) -> np.ndarray:
    rows = [note for voice in voices for note in voice.notes]
    notes = blank_notes(len(rows))
    for column, values in zip(NOTE_COLUMNS, zip(*rows, strict=True), strict=False):
        notes[column] = values
    notes["id"] = [f"n{number}" for number in range(1, len(notes) + 1)]
    notes["part"] = np.repeat(range(1, len(voices) + 1), [len(voice.notes) for voice in voices])
    notes["pass"] = notes["staff"] = 1
    if (np.diff(notes["onset_tick"]) >= 0).all():
        return notes
    return notes[np.argsort(notes["onset_tick"], kind="stable")]


def _phrases(voice: Voice) -> Iterator[tuple[str, str, float, int, int]]:
    """Each phrase mark ends a phrase, and what follows the last is one too."""
    if voice.phrase_ends:
        ends, onsets = sorted(voice.phrase_ends), sorted(note[ONSET] for note in voice.notes)
        for _, phrase in groupby(onsets, lambda onset: bisect_left(ends, onset)):
            first, *later = phrase
            yield "phrase", "", math.nan, first, max(later, default=first) - first


def _marking_table(voices: list[Voice]) -> np.ndarray:
    """The first of ``voices`` holds the header's markings, which go to part 1."""
    rows = [
        (kind, text, tempo, 0, onset, duration, max(part, 1), 1, 1)
        for part, voice in enumerate(voices)
        for kind, text, tempo, onset, duration in (*voice.markings, *_phrases(voice))
    ]
    return np.array(sorted(rows, key=lambda row: row[4]), MARKING)
