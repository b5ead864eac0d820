"""The two loops that touch every event of a track: one splits its bytes, the other pairs its notes.

Their tables are flat views of 64-bit integers, row after row.
"""

import numpy as np

from musicrules.formats.midi.controllers import SILENCERS
from musicrules.kernels import late_kernel

NOTE_ON, CONTROL_CHANGE, PITCH_BEND, SYSTEM = 0x90, 0xB0, 0xE0, 0xF0
META = 0xFF00
"""Added to a meta event's type, to give its status."""
END_OF_TRACK = META | 0x2F

EVENT_FIELDS = 4
"""Tick, status and two data bytes; for a system event, the start and the stop of its body."""
NOTE_FIELDS = 5
ONSET, OFFSET, KEY, VELOCITY, _NEXT = range(NOTE_FIELDS)
"""The key is the channel times 128 plus the pitch, and the velocity is in 128ths."""
_KEYS = 16 * 128
NOTHING_HELD = np.full(2 * _KEYS + 16, -1, np.int64)
"""For each key the first and the last note that is held, then each channel's velocity fraction."""
_LAST, _FRACTION = _KEYS, 2 * _KEYS
_VELOCITY_FRACTION = 88

CUT_SHORT, LONG_NUMBER, LONG_EVENT, NO_STATUS, HIGH_PITCH, TOO_MANY = range(-1, -7, -1)
"""The faults that stop a track. They take the place of a count or a number."""


def _variable_length(track: bytes, start: int) -> tuple[int, int]:
    """Give a time or length, which has seven bits in each of up to four bytes, and its end."""
    value = 0
    for at in range(start, start + 4):
        if at == len(track):
            return CUT_SHORT, at
        value = value << 7 | track[at] & 0x7F
        if track[at] < 0x80:
            return value, at + 1
    return LONG_NUMBER, start + 4


def _system_event(track: bytes, at: int) -> tuple[int, int, int]:
    """Give the status of a meta, sysex or system event, and the start and the stop of its body."""
    status, at = SYSTEM | track[at], at + 1
    if status == 0xFF:
        if at == len(track):
            return CUT_SHORT, at, at
        status, at = META | track[at], at + 1
    if status >= META or status in (0xF0, 0xF7):
        length, at = _variable_length(track, at)
        if length < 0:
            return length, at, at
    else:
        length = 2 if status == 0xF2 else int(status in (0xF1, 0xF3))
    if at + length > len(track):
        return LONG_EVENT, at, len(track)
    return status, at, at + length


@late_kernel(_variable_length, _system_event)
def split_events(track: bytes, tick: int, events: memoryview) -> tuple[int, int]:
    """Fill ``events``, and give their count or a fault, and the number of bytes read."""
    at, end, row, running = 0, len(track), 0, 0
    while at < end:
        if track[at] < 0x80:
            tick, at = tick + track[at], at + 1
        else:
            delta, at = _variable_length(track, at)
            if delta < 0:
                return delta, at
            tick += delta
        if at == end:
            return CUT_SHORT, at
        if track[at] >= SYSTEM:
            status, first, at = _system_event(track, at)
            if status < 0:
                return status, at
            second = at
        else:
            if track[at] >= 0x80:
                running, at = track[at], at + 1
            elif not running:
                return NO_STATUS, at + 1
            if at == end:
                return CUT_SHORT, at
            status, first, second, at = running, track[at], 0, at + 1
            if first > 127 and status < 0xA0:
                return HIGH_PITCH, at
            if status & 0xE0 != 0xC0:  # programs and channel pressure have one data byte
                if at == end:
                    return CUT_SHORT, at
                second, at = track[at], at + 1
        if row == len(events):
            return TOO_MANY, at
        events[row], events[row + 1], events[row + 2], events[row + 3] = tick, status, first, second
        row += EVENT_FIELDS
        if status == END_OF_TRACK:
            break
    return row // EVENT_FIELDS, at


def _end_all(channel: int, tick: int, notes: memoryview, state: memoryview) -> int:
    """Release a channel's keys, except those struck at this very tick, which are meant to sound."""
    ended = 0
    for key in range(channel * 128, channel * 128 + 128):
        while state[key] >= 0 and notes[state[key] + ONSET] < tick:
            notes[state[key] + OFFSET] = tick
            state[key], ended = notes[state[key] + _NEXT], ended + 1
    return ended


@late_kernel(_end_all)
def sort_events(
    events: memoryview, notes: memoryview, controls: memoryview, state: memoryview
) -> tuple[int, int, int, int]:
    """Pair strikes and releases into ``notes``, and copy the controllers into ``controls``.

    System events, bends and releases with no strike move to the front of ``events``. This gives
    the numbers of notes, of controls, of those other events, and of notes that are still held.
    Their offset is -1. ``state`` starts as a copy of ``NOTHING_HELD``.
    """
    note = control = other = held = 0
    for row in range(0, len(events), EVENT_FIELDS):
        tick, status, first, second = events[row], events[row + 1], events[row + 2], events[row + 3]
        kind, channel = status & ~15, status & 15
        if kind <= NOTE_ON:
            key, fraction = channel * 128 + first, state[_FRACTION + channel]
            state[_FRACTION + channel] = 0
            if second and kind == NOTE_ON:
                notes[note + ONSET], notes[note + OFFSET], notes[note + KEY] = tick, -1, key
                notes[note + VELOCITY], notes[note + _NEXT] = second * 128 + max(fraction, 0), -1
                if state[key] < 0:
                    state[key] = note
                else:
                    notes[state[_LAST + key] + _NEXT] = note
                state[_LAST + key], note, held = note, note + NOTE_FIELDS, held + 1
                continue
            if state[key] >= 0:
                notes[state[key] + OFFSET] = tick
                state[key], held = notes[state[key] + _NEXT], held - 1
                continue
        elif kind == CONTROL_CHANGE and first == _VELOCITY_FRACTION:
            state[_FRACTION + channel] = second & 0x7F
        elif kind == CONTROL_CHANGE:
            controls[control], controls[control + 1] = tick, first
            controls[control + 2], controls[control + 3] = second, channel
            control += EVENT_FIELDS
            if first in SILENCERS:
                held -= _end_all(channel, tick, notes, state)
        if kind <= NOTE_ON or kind >= PITCH_BEND:
            events[other], events[other + 1] = tick, status
            events[other + 2], events[other + 3] = first, second
            other += EVENT_FIELDS
    return note // NOTE_FIELDS, control // EVENT_FIELDS, other // EVENT_FIELDS, held
