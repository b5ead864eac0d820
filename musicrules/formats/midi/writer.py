"""Write performances and tunes as one-track MIDI files, through mido."""

import io
from functools import lru_cache
from operator import itemgetter
from typing import Any

import mido
import numpy as np

from musicrules.model.performance import Performance
from musicrules.model.tune import Tune
from musicrules.theory.spelling import name_key

_PERFORMANCE_TICKS = 500  # one tick is a millisecond at 120 bpm
_USUAL_RELEASE = 64
_MOST_TICKS, _COARSER_TICKS = 32_767, 20_160

_Event = tuple[int, int, Any]
"""Tick, rank within the tick, and a setting's message or a note's pitch and velocity."""
_SETTING, _RELEASE, _STRIKE = range(3)


def performance_bytes(performance: Performance) -> bytes:
    """Write notes and pedals to the millisecond, with whole velocities."""

    def ticks(seconds: np.ndarray) -> np.ndarray:
        return np.rint(seconds.clip(0) * 2 * _PERFORMANCE_TICKS).astype(np.int64)

    notes, pedals = performance.notes, performance.pedals
    events = _note_events(ticks(notes["onset_sec"]), ticks(notes["offset_sec"]), notes)
    moves = zip(ticks(pedals["time_sec"]).tolist(), pedals.tolist(), strict=True)
    for tick, (_, pedal, depth) in moves:
        message = mido.Message("control_change", control=pedal, value=round(depth))
        events.append((tick, _SETTING, message))
    return _file_bytes(events, _PERFORMANCE_TICKS)


def tune_bytes(tune: Tune) -> bytes:
    """Write a tune with its metres, keys and tempi. Silence fills the bar before an upbeat."""
    resolution = tune.ticks_per_quarter if tune.ticks_per_quarter <= _MOST_TICKS else _COARSER_TICKS
    scale = resolution / tune.ticks_per_quarter

    def setting(tick: int, kind: str, **values: object) -> _Event:
        moved = round((tick + tune.lead_tick) * scale) if tick > 0 else 0
        return moved, _SETTING, mido.MetaMessage(kind, **values)

    onsets = tune.notes["onset_tick"] + tune.lead_tick
    spans = np.rint(np.array([onsets, onsets + tune.notes["duration_tick"]]) * scale)
    events = _note_events(spans[0].astype(np.int64), spans[1].astype(np.int64), tune.notes)
    if title := tune.metadata.get("title"):
        latin = title.encode("latin-1", "replace").decode("latin-1")
        events.append(setting(0, "track_name", name=latin))
    for tick, beats, unit in tune.metres.tolist():
        if 0 < beats < 256 and unit.bit_count() == 1:  # MIDI cannot state any other
            events.append(setting(tick, "time_signature", numerator=beats, denominator=unit))
    for tick, fifths, minor in tune.keys.tolist():
        usual = fifths if abs(fifths) <= 7 else (fifths + 5) % 12 - 5
        events.append(setting(tick, "key_signature", key=name_key(usual, minor=minor)))
    for tick, period in tune.tempos.tolist():
        events.append(setting(tick, "set_tempo", tempo=min(round(period * 1e6), 2**24 - 1)))
    return _file_bytes(events, resolution)


def _note_events(onsets: np.ndarray, offsets: np.ndarray, notes: np.ndarray) -> list[_Event]:
    velocities = np.rint(notes["velocity"]).clip(1, 127).astype(int)
    columns = (onsets, np.maximum(offsets, onsets + 1), notes["pitch"].clip(0, 127), velocities)
    events: list[_Event] = []
    for onset, offset, pitch, velocity in zip(*(c.tolist() for c in columns), strict=True):
        events += [(onset, _STRIKE, (pitch, velocity)), (offset, _RELEASE, (pitch, _USUAL_RELEASE))]
    return events


@lru_cache(maxsize=4096)
def _note_message(rank: int, pitch: int, velocity: int, delay: int) -> mido.Message:
    """Messages are slow to make, and a collection of tunes needs few different ones."""
    kind = "note_on" if rank == _STRIKE else "note_off"
    return mido.Message(kind, skip_checks=True, note=pitch, velocity=velocity, time=delay)


def _file_bytes(events: list[_Event], ticks_per_quarter: int) -> bytes:
    track, now = mido.MidiTrack(), 0
    for tick, rank, content in sorted(events, key=itemgetter(0, 1)):
        if rank == _SETTING:
            content.time = tick - now
        track.append(content if rank == _SETTING else _note_message(rank, *content, tick - now))
        now = tick
    saved = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=ticks_per_quarter, tracks=[track]).save(file=saved)
    return saved.getvalue()
