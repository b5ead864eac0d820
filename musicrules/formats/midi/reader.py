"""Read Standard MIDI Files, formats 0 to 2, plain or in an RMID wrapper.

Notes pair up within a track, channel and key, first struck first released. A note that is never
released ends at that key's next strike or else with its track. A release with no strike is ignored.
All Notes Off ends its own track's notes, and in other tracks those that are never released.
Controller 88 gives the next strike's velocity a fraction, in 128ths. A file with SMPTE timing gets
two quarters a second.
"""

import re
import struct
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter, length_hint

import numpy as np

from musicrules.errors import MAX_NOTES, MAX_TICK, ReadError
from musicrules.files.text import decode
from musicrules.formats.midi.controllers import (
    BEND,
    SILENCERS,
    bend_notes,
    silence,
    with_pedals_reset,
)
from musicrules.formats.midi.texts import MARKER, Text, read_lyrics, read_metre
from musicrules.model.score import mode_name
from musicrules.model.sequence import (
    CONTROL,
    KEY,
    METRE,
    PHRASE,
    SEQUENCE_NOTE,
    TEMPO,
    MidiSequence,
)

_NOTE_OFF, _NOTE_ON, _CONTROL, _BEND = 0x80, 0x90, 0xB0, 0xE0
_ONE_DATA_BYTE = (0xC0, 0xD0)
_VELOCITY_FRACTION = 88
_TRACK_NAME, _END_OF_TRACK, _TEMPO, _METRE, _KEY = 0x03, 0x2F, 0x51, 0x58, 0x59
_TEXT, _LYRIC, _MARKER = 0x01, 0x05, 0x06
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_RETUNING = re.compile(rb"[\x7e\x7f].\x08|\x7f.\x04[\x03\x04](?!\0\x40)", re.DOTALL)
"""The system messages of the MIDI Tuning Standard, and a master tuning that is not the usual."""


@dataclass
class _Events:
    """What the tracks read so far hold. Notes are columns, as flat lists become arrays fastest."""

    onsets: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    keys_struck: list[int] = field(default_factory=list)  # channel * 256 + pitch
    velocities: list[float] = field(default_factory=list)
    notes_per_track: list[int] = field(default_factory=list)
    controls: list[int] = field(default_factory=list)  # the fields of CONTROL, end to end
    bends: list[int] = field(default_factory=list)  # likewise of BEND
    unreleased: list[int] = field(default_factory=list)  # rows of the notes
    tempos: list[tuple[int, float]] = field(default_factory=list)
    metres: list[tuple[int, int, int, str]] = field(default_factory=list)
    keys: list[tuple[int, int, str]] = field(default_factory=list)
    phrases: list[tuple[int, int, int]] = field(default_factory=list)
    lyrics: list[Text] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    track_names: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)


def read_midi(data: bytes, name: str) -> MidiSequence:
    """Parse a MIDI file, or raise :class:`ReadError` with the byte at fault."""
    position = _header_position(data, name)
    length, layout, track_count, division = struct.unpack_from(">IHHH", data, position + 4)
    ticks_per_quarter, fixed_tempo = _time_base(division, name)
    events, end_tick = _Events(), 0
    for start, end in _track_spans(data, position + 8 + length, track_count, name):
        track = iter(data[start:end])
        try:
            # The patterns of format 2 follow one another; other tracks sound together.
            end_tick = _read_track(track, end_tick if layout == 2 else 0, events)
        except StopIteration:
            raise ReadError(name, "the track ends inside an event", f"byte {end}") from None
        except ValueError as error:
            last_read = min(end, len(data)) - length_hint(track) - 1
            raise ReadError(name, str(error), f"byte {last_read}") from None
        if len(events.onsets) > MAX_NOTES or end_tick > MAX_TICK:
            raise ReadError(name, f"too long: the limit is {MAX_NOTES:,} notes")
    controls = _flat_table(events.controls, CONTROL)
    notes = _note_table(events, controls)
    return MidiSequence(
        name,
        ticks_per_quarter,
        notes,
        controls=with_pedals_reset(controls) if len(controls) else controls,
        tempos=_by_tick([(0, fixed_tempo)] if fixed_tempo else events.tempos, TEMPO),
        metres=_by_tick(events.metres, METRE),
        keys=_by_tick(events.keys, KEY),
        track_names=tuple(events.track_names),
        repairs=tuple(f"{repair} ({count})" for repair, count in events.repairs.items() if count),
        lyrics=read_lyrics(events.lyrics, events.texts),
        phrases=_by_tick(events.phrases, PHRASE),
    )


def _header_position(data: bytes, name: str) -> int:
    if not data:
        raise ReadError(name, "the file is empty")
    # RMID and MacBinary both put a short wrapper before the ordinary file.
    position = data.find(b"MThd", 0, 1024)
    if position < 0:
        raise ReadError(name, "not a MIDI file: it has no MThd header", "byte 0")
    if len(data) < position + 14:
        raise ReadError(name, "the file ends inside its header", f"byte {len(data)}")
    return position


def _time_base(division: int, name: str) -> tuple[int, float | None]:
    """Ticks a quarter and, for SMPTE timing, the seconds a quarter that no tempo event changes."""
    ticks, period = division, None
    if division & 0x8000:
        frames = 256 - (division >> 8)
        per_second = (30 if frames == 29 else frames) * (division & 0xFF)
        ticks = per_second // 2 if per_second % 2 == 0 else per_second
        period = ticks / max(per_second, 1) * (1.001 if frames == 29 else 1.0)
    if not ticks:
        raise ReadError(name, "the header gives zero ticks a quarter", "byte 12")
    return ticks, period


def _track_spans(data: bytes, position: int, promised: int, name: str) -> list[tuple[int, int]]:
    spans = []
    while position + 8 <= len(data):
        kind = data[position : position + 4]
        start = position + 8
        position = start + int.from_bytes(data[position + 4 : start])
        if kind == b"MTrk":
            # Some writers overstate the last track's length; its end marker shows it is whole.
            if position > len(data) and not data.endswith(b"\xff\x2f\x00"):
                raise ReadError(name, "the file ends inside a track", f"byte {len(data)}")
            spans.append((start, position))
        elif not kind.isalnum():
            break
    if len(spans) < max(promised, 1):
        cause = f"the header promises {promised} tracks and the file holds {len(spans)}"
        raise ReadError(name, cause, f"byte {len(data)}")
    return spans


def _variable_length(first: int, track: Iterator[int]) -> int:
    """Read a time or length from its first byte on. It has seven bits in each of up to four."""
    if first < 0x80:
        return first
    byte = next(track)
    value = (first & 0x7F) << 7 | byte & 0x7F
    if byte < 0x80:  # nearly always, and quicker than entering the loop
        return value
    for _ in range(2):
        byte = next(track)
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value
    raise ValueError("a time or length is longer than four bytes")


def _read_track(track: Iterator[int], tick: int, events: _Events) -> int:
    """Add one track's events and return its last tick. This loop is the reader's whole cost."""
    onsets, offsets, velocities = events.onsets, events.offsets, events.velocities
    struck, controls = events.keys_struck, events.controls
    first_note, status, kind, channel = len(onsets), 0, 0, 0
    events.track_names.append("")
    held: defaultdict[int, deque[int]] = defaultdict(deque)
    fractions: dict[int, float] = {}
    for delta in track:
        tick += delta if delta < 0x80 else _variable_length(delta, track)
        byte = next(track)
        if byte >= 0x80:
            if byte != status:
                if byte >= 0xF0:
                    _read_system_event(byte, track, tick, events)
                    continue
                status, kind, channel = byte, byte & 0xF0, byte & 15
            byte = next(track)
        if kind == _CONTROL:
            if byte == _VELOCITY_FRACTION:
                fractions[channel] = (next(track) & 0x7F) / 128
            else:
                controls += (tick, byte, next(track), channel)
                if byte > _VELOCITY_FRACTION and byte in SILENCERS:
                    _end_all(held, channel, tick, events)
        elif _NOTE_OFF <= kind <= _NOTE_ON:
            if byte > 127:
                raise ValueError(f"a note has the pitch {byte}, above 127")
            key, velocity = channel * 256 + byte, next(track)
            fraction = fractions.pop(channel, 0) if fractions else 0
            if velocity and kind == _NOTE_ON:
                held[key].append(len(onsets))
                onsets.append(tick)
                offsets.append(-1)
                struck.append(key)
                velocities.append(velocity + fraction)
            elif waiting := held[key]:
                offsets[waiting.popleft()] = tick
            else:
                events.repairs["ignored releases of keys that were not down"] += 1
        elif kind == _BEND:
            value = (next(track) & 0x7F) << 7 | byte & 0x7F
            events.bends += (tick, value, channel, len(events.notes_per_track))
        elif not status:
            raise ValueError("an event has no status byte")
        elif kind not in _ONE_DATA_BYTE:
            next(track)
    _end_unreleased(held, tick, first_note, events)
    events.notes_per_track.append(len(onsets) - first_note)
    return tick


def _end_all(held: dict[int, deque[int]], channel: int, tick: int, events: _Events) -> None:
    """Release a channel's keys, except those struck at this very tick, which are meant to sound."""
    for key in [key for key in held if key >> 8 == channel]:
        while held[key] and events.onsets[held[key][0]] < tick:
            events.offsets[held[key].popleft()] = tick
        if not held[key]:
            del held[key]


def _end_unreleased(
    held: dict[int, deque[int]], tick: int, first_note: int, events: _Events
) -> None:
    """Mend the keys that were struck more often than released.

    One lost release makes every later note of its key take the next note's release, so the key's
    releases are dealt out again: each goes to the latest strike before it, and a note that gets
    none ends at the next strike.
    """
    strikes: dict[int, list[int]] = {key: [] for key, waiting in held.items() if waiting}
    if not strikes:
        return
    for row in range(first_note, len(events.onsets)):
        if events.keys_struck[row] in strikes:
            strikes[events.keys_struck[row]].append(row)
    for key, rows in strikes.items():
        events.repairs["ended notes that were never released"] += len(held[key])
        releases = deque(events.offsets[row] for row in rows if events.offsets[row] >= 0)
        limits = [events.onsets[row] for row in rows[1:]] + [tick]
        for row, limit in zip(rows, limits, strict=True):
            if releases and releases[0] <= limit:
                events.offsets[row] = releases[0]
            else:
                events.offsets[row] = limit
                events.unreleased.append(row)
            while releases and releases[0] <= limit:
                releases.popleft()


def _read_system_event(status: int, track: Iterator[int], tick: int, events: _Events) -> None:
    """Read a meta, sysex or system event."""
    kind = next(track) if status == 0xFF else None
    sized = status in (0xF0, 0xF7, 0xFF)
    length = _variable_length(next(track), track) if sized else _SYSTEM_DATA_BYTES.get(status, 0)
    body = bytes(islice(track, length))
    if len(body) < length:
        raise ValueError("an event runs past the end of its track")
    if kind == _END_OF_TRACK:
        if bytes(track).strip(b"\0"):
            events.repairs["ignored bytes after the end of a track"] += 1
    elif kind == _TEMPO:
        if len(body) >= 3 and any(body[:3]):
            events.tempos.append((tick, int.from_bytes(body[:3]) / 1e6))
        else:
            events.repairs["ignored impossible tempi"] += 1
    elif kind == _METRE:
        if len(body) >= 2 and body[0] and body[1] <= 7:
            events.metres.append((tick, body[0], 2 ** body[1], ""))
        else:
            events.repairs["ignored impossible time signatures"] += 1
    elif kind == _KEY:
        fifths = int.from_bytes(body[:1], signed=True)
        if len(body) >= 2 and abs(fifths) <= 7:
            events.keys.append((tick, fifths, "minor" if body[1] == 1 else "major"))
        else:
            events.repairs["ignored impossible key signatures"] += 1
    elif kind == _TRACK_NAME and not events.track_names[-1]:
        events.track_names[-1] = decode(body).strip("\0 ")
    elif kind in (_TEXT, _LYRIC):
        texts = events.texts if kind == _TEXT else events.lyrics
        texts.append((tick, len(events.notes_per_track), body))
    elif kind == _MARKER and b": " in body:
        _read_marker(decode(body), tick, events)
    elif status == 0xF0 and _RETUNING.match(body):
        events.repairs["ignored system messages that retune the keys"] += 1


def _read_marker(text: str, tick: int, events: _Events) -> None:
    if not (found := MARKER.fullmatch(text)):
        return
    if found["metre"]:
        events.metres.append((tick, *read_metre(found["metre"])))
    elif found["phrase"]:
        events.phrases.append((tick, len(events.notes_per_track), int(found["phrase"])))
    elif events.keys and events.keys[-1][0] == tick:
        events.keys[-1] = (*events.keys[-1][:2], mode_name(found["mode"]))


def _note_table(events: _Events, controls: np.ndarray) -> np.ndarray:
    notes = np.zeros(len(events.onsets), SEQUENCE_NOTE)
    notes["onset_tick"], notes["offset_tick"] = events.onsets, events.offsets
    notes["channel"], notes["pitch"] = np.divmod(np.array(events.keys_struck, np.int16), 256)
    notes["velocity"] = np.minimum(events.velocities, 127 + 127 / 128)
    notes["track"] = np.repeat(np.arange(len(events.notes_per_track)), events.notes_per_track)
    if events.unreleased:
        silence(notes, events.unreleased, controls)
    if events.bends or len(controls):
        bend_notes(notes, _flat_table(events.bends, BEND), controls, events.repairs)
    return notes.take(np.lexsort((notes["pitch"], notes["onset_tick"])))


def _flat_table(fields: list[int], schema: np.dtype) -> np.ndarray:
    table = np.fromiter(fields, np.int64, len(fields)).view(schema)
    return table.take(table["tick"].argsort(kind="stable"))


def _by_tick(rows: list, schema: np.dtype) -> np.ndarray:
    return np.array(sorted(rows, key=itemgetter(0)), schema)
