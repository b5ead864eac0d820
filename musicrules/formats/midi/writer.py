"""Write performances and tunes as one-track MIDI files, through mido."""

import io
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

import mido
import numpy as np

from musicrules.formats.midi import controllers
from musicrules.formats.midi.texts import spell_metre
from musicrules.model.performance import Performance
from musicrules.model.score import Metre
from musicrules.model.tune import Tune
from musicrules.theory.spelling import name_key

_PERFORMANCE_TICKS = 500  # one tick is a millisecond at 120 bpm
_USUAL_RELEASE = 64
_MOST_TICKS, _COARSER_TICKS = 32_767, 20_160

_Event = tuple[int, int, Any]
"""Tick, rank within the tick, and a setting's message or a note's pitch and velocity."""
_SETTING, _RELEASE, _BEND, _STRIKE = range(4)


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
    """Write a tune with all that it states. Silence fills the bar before an upbeat.

    Microtones become pitch bends, and what MIDI has no event for becomes markers (see ``texts``).
    """
    resolution = tune.ticks_per_quarter if tune.ticks_per_quarter <= _MOST_TICKS else _COARSER_TICKS
    scale = resolution / tune.ticks_per_quarter
    starts = tune.notes["onset_tick"] + tune.lead_tick
    spans = np.rint(np.array([starts, starts + tune.notes["duration_tick"]]) * scale)
    onsets, offsets = spans.astype(np.int64)
    events = _note_events(onsets, offsets, tune.notes)
    for tick, message in _settings(tune):
        moved = round((tick + tune.lead_tick) * scale) if tick > 0 else 0
        events.append((moved, _SETTING, message))
    events += _bends(onsets, tune.notes["detune"])
    for row in np.flatnonzero(np.diff(tune.notes["phrase"], prepend=0)):
        phrase = _text("marker", f"Phrase: {tune.notes['phrase'][row]}")
        events.append((int(onsets[row]), _SETTING, phrase))
    sung = zip(onsets.tolist(), tune.syllables, strict=False)
    events += [(tick, _SETTING, _text("lyrics", text)) for tick, text in sung if text]
    return _file_bytes(events, resolution)


def _settings(tune: Tune) -> Iterator[tuple[int, mido.MetaMessage]]:
    if title := tune.metadata.get("title"):
        latin = title.encode("latin-1", "replace").decode("latin-1")
        yield 0, mido.MetaMessage("track_name", name=latin)
    for tick, beats, unit, grouping in tune.metres.tolist():
        has_event = 0 < beats < 256 and unit.bit_count() == 1 and unit <= 128
        if has_event:
            yield tick, mido.MetaMessage("time_signature", numerator=beats, denominator=unit)
        if grouping or not has_event:
            yield tick, _text("marker", f"Metre: {spell_metre(Metre(beats, unit, grouping))}")
    for tick, fifths, mode in tune.keys.tolist():
        usual = fifths if abs(fifths) <= 7 else (fifths + 5) % 12 - 5
        yield tick, mido.MetaMessage("key_signature", key=name_key(usual, minor=mode == "minor"))
        if mode not in ("major", "minor"):
            yield tick, _text("marker", f"Mode: {mode or 'none'}")
    for tick, period in tune.tempos.tolist():
        yield tick, mido.MetaMessage("set_tempo", tempo=min(round(period * 1e6), 2**24 - 1))


def _text(kind: str, text: str) -> mido.MetaMessage:
    return mido.MetaMessage(kind, text=text.encode().decode("latin-1"))  # mido writes Latin-1


def _bends(onsets: np.ndarray, detunes: np.ndarray) -> list[_Event]:
    """State the wheel's range, and move it wherever the next note needs another bend."""
    if not detunes.any():
        return []
    semitones = controllers.USUAL_BEND_SEMITONES
    steps = controllers.UNBENT // semitones
    wheel = np.rint(detunes.clip(max=0.499) * steps).astype(int)  # 0.5 would be read as next key
    setup = {controllers.PARAMETER: 0, controllers.PARAMETER_FINE: 0, controllers.DATA: semitones}
    events: list[_Event] = [
        (0, _BEND, mido.Message("control_change", control=control, value=value))
        for control, value in setup.items()
    ]
    for row in np.flatnonzero(np.diff(wheel, prepend=0)):
        events.append((int(onsets[row]), _BEND, mido.Message("pitchwheel", pitch=int(wheel[row]))))
    return events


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
        if rank in (_SETTING, _BEND):
            content.time = tick - now
            track.append(content)
        else:
            track.append(_note_message(rank, *content, tick - now))
        now = tick
    saved = io.BytesIO()
    mido.MidiFile(type=0, ticks_per_beat=ticks_per_quarter, tracks=[track]).save(file=saved)
    return saved.getvalue()
