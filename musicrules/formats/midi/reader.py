"""From a MIDI file's chunks, and the events of its tracks, to a sequence."""

import re
import struct
from collections import Counter, deque
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np

from musicrules.errors import MAX_NOTES, MAX_TICK, ReadError
from musicrules.files.text import decode
from musicrules.formats.midi import events
from musicrules.formats.midi.controllers import BEND, bend_notes, silence, with_pedals_reset
from musicrules.formats.midi.texts import MARKER, Text, read_lyrics, read_metre
from musicrules.kernels import count_bytes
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

_TEXT, _TRACK_NAME, _LYRIC, _MARKER, _TEMPO, _METRE, _KEY = (
    events.META | kind for kind in (0x01, 0x03, 0x05, 0x06, 0x51, 0x58, 0x59)
)
_RETUNING = re.compile(rb"[\x7e\x7f].\x08|\x7f.\x04[\x03\x04](?!\0\x40)", re.DOTALL)
"""The system messages of the MIDI Tuning Standard, and a master tuning that is not the usual."""
_MAX_EVENTS = 8 * MAX_NOTES  # of one track
_FAULTS = {
    events.CUT_SHORT: "the track ends inside an event",
    events.LONG_NUMBER: "a time or length is longer than four bytes",
    events.LONG_EVENT: "an event runs past the end of its track",
    events.NO_STATUS: "an event has no status byte",
    events.HIGH_PITCH: "a note has the pitch {}, above 127",
    events.TOO_MANY: f"too long: the limit is {_MAX_EVENTS:,} events in a track",
}


@dataclass
class _Contents:
    """What the tracks read so far hold."""

    notes: list[np.ndarray] = field(default_factory=list)  # for each track, as in ``events``
    controls: list[np.ndarray] = field(default_factory=list)  # likewise, the fields of CONTROL
    note_count: int = 0
    bends: list[tuple[int, int, int, int]] = field(default_factory=list)
    unreleased: list[int] = field(default_factory=list)  # rows among the notes of all tracks
    tempos: list[tuple[int, float]] = field(default_factory=list)
    metres: list[tuple[int, int, int, str]] = field(default_factory=list)
    keys: list[tuple[int, int, str]] = field(default_factory=list)
    phrases: list[tuple[int, int, int]] = field(default_factory=list)
    lyrics: list[Text] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    track_names: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)

    @property
    def track(self) -> int:
        """The track that is being read."""
        return len(self.track_names) - 1


def read_midi(data: bytes, name: str) -> MidiSequence:
    """Parse a MIDI file, or raise :class:`ReadError` with the byte at fault."""
    position = _header_position(data, name)
    length, layout, track_count, division = struct.unpack_from(">IHHH", data, position + 4)
    ticks_per_quarter, fixed_tempo = _time_base(division, name)
    spans = _track_spans(data, position + 8 + length, track_count, name)
    contents, end_tick = _Contents(), 0
    count_bytes(len(data))
    for start, end in spans:
        track = data[start:end]
        rows = np.empty(min(len(track) // 2, _MAX_EVENTS) * events.EVENT_FIELDS, np.int64).data
        # The patterns of format 2 follow one another; other tracks sound together.
        end_tick = end_tick if layout == 2 else 0
        count, read = events.split_events(track, end_tick, rows)
        if count < 0:
            place = end if count == events.CUT_SHORT else start + read - 1
            raise ReadError(name, _FAULTS[count].format(track[read - 1]), f"byte {place}")
        rows = rows[: count * events.EVENT_FIELDS]
        end_tick = rows[-events.EVENT_FIELDS] if count else end_tick
        _add_track(track, rows, end_tick, contents)
        if contents.note_count > MAX_NOTES or end_tick > MAX_TICK:
            raise ReadError(name, f"too long: the limit is {MAX_NOTES:,} notes")
    controls = np.concatenate(contents.controls).view(CONTROL)
    if sum(map(bool, map(len, contents.controls))) > 1:
        controls = controls.take(controls["tick"].argsort(kind="stable"))
    notes = _note_table(contents, controls)
    return MidiSequence(
        name,
        ticks_per_quarter,
        notes,
        controls=with_pedals_reset(controls) if len(controls) else controls,
        tempos=_by_tick([(0, fixed_tempo)] if fixed_tempo else contents.tempos, TEMPO),
        metres=_by_tick(contents.metres, METRE),
        keys=_by_tick(contents.keys, KEY),
        track_names=tuple(contents.track_names),
        repairs=tuple(f"{repair} ({count})" for repair, count in contents.repairs.items() if count),
        lyrics=read_lyrics(contents.lyrics, contents.texts),
        phrases=_by_tick(contents.phrases, PHRASE),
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


def _add_track(track: bytes, rows: memoryview, end_tick: int, contents: _Contents) -> None:
    """Take in a track's events, which ``rows`` holds as ``split_events`` left them."""
    notes = np.empty(len(rows) // events.EVENT_FIELDS * events.NOTE_FIELDS, np.int64)
    controls, state = np.empty(len(rows), np.int64), events.NOTHING_HELD.copy()
    struck, moves, others, held = events.sort_events(rows, notes.data, controls.data, state.data)
    contents.track_names.append("")
    fields = iter(rows[: others * events.EVENT_FIELDS])
    for tick, status, first, second in zip(fields, fields, fields, fields, strict=True):
        if status == events.END_OF_TRACK:
            if track[second:].strip(b"\0"):
                contents.repairs["ignored bytes after the end of a track"] += 1
        elif status >= events.SYSTEM:
            _read_system_event(status, track[first:second], tick, contents)
        elif status >= events.PITCH_BEND:
            value = (second & 0x7F) << 7 | first & 0x7F
            contents.bends.append((tick, value, status & 15, contents.track))
        else:
            contents.repairs["ignored releases of keys that were not down"] += 1
    notes = notes.reshape(-1, events.NOTE_FIELDS)[:struck]
    if held:
        contents.repairs["ended notes that were never released"] += held
        contents.unreleased += [contents.note_count + row for row in _end_held(notes, end_tick)]
    contents.notes.append(notes)
    contents.controls.append(controls[: moves * events.EVENT_FIELDS])
    contents.note_count += struck


def _end_held(notes: np.ndarray, end_tick: int) -> list[int]:
    """Mend the keys that were struck more often than released, and list the notes without release.

    One lost release makes every later note of its key take the next note's release, so the key's
    releases are dealt out again: each goes to the latest strike before it, and a note that gets
    none ends at the next strike.
    """
    onsets, offsets, keys = (notes[:, at] for at in (events.ONSET, events.OFFSET, events.KEY))
    unreleased = []
    for key in set(keys[offsets < 0].tolist()):
        rows = np.flatnonzero(keys == key)
        releases = deque(tick for tick in offsets[rows].tolist() if tick >= 0)
        limits = [*onsets[rows[1:]].tolist(), end_tick]
        for row, limit in zip(rows.tolist(), limits, strict=True):
            if releases and releases[0] <= limit:
                offsets[row] = releases[0]
            else:
                offsets[row] = limit
                unreleased.append(row)
            while releases and releases[0] <= limit:
                releases.popleft()
    return unreleased


def _read_system_event(status: int, body: bytes, tick: int, contents: _Contents) -> None:
    if status in (_TEXT, _LYRIC):
        texts = contents.texts if status == _TEXT else contents.lyrics
        texts.append((tick, contents.track, body))
    elif status == _TEMPO:
        if len(body) >= 3 and any(body[:3]):
            contents.tempos.append((tick, int.from_bytes(body[:3]) / 1e6))
        else:
            contents.repairs["ignored impossible tempi"] += 1
    elif status == _METRE:
        if len(body) >= 2 and body[0] and body[1] <= 7:
            contents.metres.append((tick, body[0], 2 ** body[1], ""))
        else:
            contents.repairs["ignored impossible time signatures"] += 1
    elif status == _KEY:
        fifths = int.from_bytes(body[:1], signed=True)
        if len(body) >= 2 and abs(fifths) <= 7:
            contents.keys.append((tick, fifths, "minor" if body[1] == 1 else "major"))
        else:
            contents.repairs["ignored impossible key signatures"] += 1
    elif status == _TRACK_NAME and not contents.track_names[-1]:
        contents.track_names[-1] = decode(body).strip("\0 ")
    elif status == _MARKER and b": " in body:
        _read_marker(decode(body), tick, contents)
    elif status == events.SYSTEM and _RETUNING.match(body):
        contents.repairs["ignored system messages that retune the keys"] += 1


def _read_marker(text: str, tick: int, contents: _Contents) -> None:
    if not (found := MARKER.fullmatch(text)):
        return
    if found["metre"]:
        contents.metres.append((tick, *read_metre(found["metre"])))
    elif found["phrase"]:
        contents.phrases.append((tick, contents.track, int(found["phrase"])))
    elif contents.keys and contents.keys[-1][0] == tick:
        contents.keys[-1] = (*contents.keys[-1][:2], mode_name(found["mode"]))


def _note_table(contents: _Contents, controls: np.ndarray) -> np.ndarray:
    paired = np.concatenate(contents.notes).T
    notes = np.zeros(contents.note_count, SEQUENCE_NOTE)
    notes["onset_tick"], notes["offset_tick"] = paired[events.ONSET], paired[events.OFFSET]
    notes["channel"], notes["pitch"] = paired[events.KEY] >> 7, paired[events.KEY] & 127
    notes["velocity"] = np.minimum(paired[events.VELOCITY], 128 * 128 - 1) / 128
    notes["track"] = np.arange(len(contents.notes)).repeat([len(own) for own in contents.notes])
    if contents.unreleased:
        silence(notes, contents.unreleased, controls)
    if contents.bends or len(controls):
        bend_notes(notes, _by_tick(contents.bends, BEND), controls, contents.repairs)
    return notes.take((paired[events.ONSET] * 128 + notes["pitch"]).argsort(kind="stable"))


def _by_tick(rows: list, schema: np.dtype) -> np.ndarray:
    return np.array(sorted(rows, key=itemgetter(0)), schema)
