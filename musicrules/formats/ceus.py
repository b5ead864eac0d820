"""Read Bösendorfer CEUS recordings (``.boe``), format versions 1 and 2.

A file is a series of frames: byte FF, a 24-bit time in milliseconds, then (key, value) pairs.
Version 1 spells the bytes in hexadecimal; version 2 is binary and has a text footer. A key of 128
or more is a hammer strike. Other keys give the position of a piano key or a pedal.

Velocities and pedal depths are half the stored values, unrounded. The file has no releases: a note
ends when its key has come back up to ``_DAMPER_POSITION``, or at the key's next strike.
"""

import re

import numpy as np

from musicrules.errors import MAX_NOTES, ReadError
from musicrules.model.performance import PEDAL, PEDALS_FROM_LEFT, PERFORMED_NOTE, Performance

_FRAMES = re.compile(rb"(?:\xff(?!\xff{4})...(?:[^\xff].)*+)*+", re.DOTALL)
_STRIKE, _FIRST_PEDAL = 128, 109
_DAMPER_POSITION = 90  # of 250; where the instrument's own MIDI export ends a note
_AT_REST_MS = 100  # a moving key is reported every 2 ms, so this silence means that it has stopped
_KEY_STEP = 2**24  # sorts events by key and then by time


def read_ceus(data: bytes, name: str) -> Performance:
    """Parse a CEUS recording, or raise :class:`ReadError`."""
    times, keys, values, repairs = _events(data, name)
    struck = np.flatnonzero(keys >= _STRIKE)
    if len(struck) > MAX_NOTES:
        raise ReadError(name, f"too long: the limit is {MAX_NOTES:,} notes")
    strikes = (keys[struck] - _STRIKE) * _KEY_STEP + times[struck]
    order = np.argsort(strikes, kind="stable")
    struck, strikes = struck[order], strikes[order]
    moving = keys < _FIRST_PEDAL
    notes = np.empty(len(struck), PERFORMED_NOTE)
    notes["pitch"], notes["velocity"] = keys[struck] - _STRIKE, values[struck] / 2
    notes["onset_sec"] = times[struck] / 1000
    releases = _releases(strikes, keys[moving] * _KEY_STEP + times[moving], values[moving])
    notes["offset_sec"] = releases % _KEY_STEP / 1000
    notes = notes[np.lexsort((notes["pitch"], notes["onset_sec"]))]
    return Performance(name, notes, _pedal_moves(times, keys, values), repairs=repairs)


def _events(data: bytes, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, tuple[str, ...]]:
    """The time, key and value of every pair."""
    if data.lstrip()[:2].upper() == b"FF":
        try:
            data = bytes.fromhex(data.decode("ascii"))
        except ValueError as error:
            raise ReadError(name, f"not a CEUS recording: {error}") from None
    frames = _FRAMES.match(data)
    end = frames.end() if frames else 0
    if not end:
        raise ReadError(name, "not a CEUS recording: it does not start with a frame", "byte 0")
    if not data.startswith(b"\xff" * 5, end):
        raise ReadError(name, "the recording is cut short: it has no end mark", f"byte {end}")
    pairs = np.frombuffer(data, np.uint8, end).reshape(-1, 2)
    # The second pair of a header is the rest of its time, and may itself start with FF.
    marked = np.flatnonzero(pairs[:, 0] == 0xFF)
    run_starts = np.maximum.accumulate(np.where(np.diff(marked, prepend=-2) > 1, marked, 0))
    headers = marked[(marked - run_starts) % 2 == 0]
    stamps = np.column_stack((pairs[headers, 1], pairs[headers + 1])) @ np.array([65536, 256, 1])
    counts = np.diff(headers, append=len(pairs)) - 2
    events = np.delete(pairs, np.r_[headers, headers + 1], axis=0).astype(np.int64)
    disordered = np.count_nonzero(np.diff(stamps) < 0)
    repairs = (f"put frames back in time order ({disordered})",) if disordered else ()
    return np.repeat(stamps, counts), events[:, 0], events[:, 1], repairs


def _releases(strikes: np.ndarray, samples: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """When each strike's key is back up. All three times are keyed by ``_KEY_STEP``."""
    order = np.argsort(samples, kind="stable")
    samples, positions = samples[order], positions[order]
    # A key at rest is not reported, so the last sample of a movement counts as up too.
    stops = np.diff(samples, append=2**62) > _AT_REST_MS
    falling = np.diff(positions, prepend=0) < 0
    ups = np.append(samples[stops | (falling & (positions <= _DAMPER_POSITION))], 2**62)
    releases = ups[np.searchsorted(ups, strikes, side="right")]
    releases = np.minimum(releases, np.append(strikes[1:], 2**62))
    return np.where(releases // _KEY_STEP == strikes // _KEY_STEP, releases, strikes)


def _pedal_moves(times: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    rows = [np.flatnonzero(keys == _FIRST_PEDAL + index) for index in range(len(PEDALS_FROM_LEFT))]
    changed = np.concatenate([own[np.diff(values[own], prepend=-1) != 0] for own in rows])
    changed = changed[np.argsort(times[changed], kind="stable")]
    moves = np.empty(len(changed), PEDAL)
    moves["time_sec"], moves["depth"] = times[changed] / 1000, (values[changed] / 2).clip(0, 127)
    moves["pedal"] = np.take(PEDALS_FROM_LEFT, keys[changed] - _FIRST_PEDAL)
    return moves
