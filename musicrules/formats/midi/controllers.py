"""What a channel's controllers do to its notes and pedals: bends, tunings, silences and resets.

The numbers are those of MIDI 1.0, with its RP-015 for the reset and MPE for zones.
"""

from collections import Counter

import numpy as np

from musicrules.model.performance import PEDALS_FROM_LEFT
from musicrules.model.score import nearest_key
from musicrules.model.sequence import DRUM_CHANNEL, Controls, SequenceNotes

BEND = np.dtype([(name, np.int64) for name in ("tick", "value", "channel", "track")])
"""A pitch bend, from 0 to 16,383."""
UNBENT = 8192
USUAL_BEND_SEMITONES = 2
SILENCERS = (120, 123, 124, 125, 126, 127)
"""All Sound Off, All Notes Off, and the four changes of mode, which end all notes too."""
DATA, DATA_FINE, PARAMETER_FINE, PARAMETER, RESET = 6, 38, 100, 101, 121

_STEP_UP, _STEP_DOWN, _UNREGISTERED = 96, 97, (98, 99)
_RANGE, _FINE_TUNING, _COARSE_TUNING, _ZONE = (0, 0), (0, 1), (0, 2), (0, 6)
_NO_PARAMETER = (127, 127)
_ZONE_BEND_SEMITONES = 48
_TUNING = np.dtype([("tick", np.int64), ("range", np.float64), ("shift", np.float64)])

# A note that bends as it sounds is heard at these shares of its length. It has a pitch if it stays
# near one for most of them, as a vibrato or a scoop does, and a glide does not.
_MOMENTS = (np.arange(15) + 0.5) / 15
_NEAR_SEMITONES, _LEAST_NEAR, _LEAST_STEADY = 0.25, 0.6, 0.9
_DECIMALS = 3  # a tenth of a cent, which hides the steps of the wheel


def bend_notes(
    notes: SequenceNotes, bends: np.ndarray, controls: Controls, repairs: Counter[str]
) -> None:
    """Give the notes the ``pitch`` and ``detune`` at which they sound.

    A track follows its own bends of a channel or, if it has none, those of the other tracks.
    """
    tunings = _tunings(controls, repairs)
    moved = {channel for channel, rows in tunings.items() if any(row[2] for row in rows)}
    moved.update(bends["channel"][bends["value"] != UNBENT].tolist())
    for channel in sorted(moved - {DRUM_CHANNEL}):
        tuning = np.array([(-1, USUAL_BEND_SEMITONES, 0), *tunings.get(channel, ())], _TUNING)
        resets = controls[(controls["controller"] == RESET) & (controls["channel"] == channel)]
        wheel, rows = bends[bends["channel"] == channel], notes["channel"] == channel
        own = np.intersect1d(wheel["track"], notes["track"][rows])
        groups = [(rows & ~np.isin(notes["track"], own), wheel)]
        groups += [(rows & (notes["track"] == at), wheel[wheel["track"] == at]) for at in own]
        for group, moves in groups:
            exact = notes["pitch"][group] + _offsets(notes[group], moves, resets, tuning, repairs)
            playable = (exact >= -0.5) & (exact < 127.5)
            repairs["ignored bends past the ends of the keyboard"] += int((~playable).sum())
            exact = np.where(playable, exact, notes["pitch"][group])
            notes["pitch"][group] = nearest_key(exact)
            notes["detune"][group] = (exact - nearest_key(exact)).round(_DECIMALS)


def _offsets(
    notes: SequenceNotes, moves: np.ndarray, resets: Controls, tuning: np.ndarray, repairs: Counter
) -> np.ndarray:
    """The semitones by which each note sounds above its key."""
    ticks = np.concatenate(([-1], resets["tick"], moves["tick"]))
    values = np.concatenate((np.full(len(resets) + 1, UNBENT), moves["value"]))
    order = ticks.argsort(kind="stable")
    lengths = notes["offset_tick"] - notes["onset_tick"]
    moments = notes["onset_tick"][:, None] + (lengths[:, None] * _MOMENTS).astype(np.int64)
    wheel = values[order][ticks[order].searchsorted(moments, "right") - 1] / UNBENT - 1
    setting = tuning["tick"].searchsorted(moments, "right") - 1
    bent = wheel * tuning["range"][setting]
    middle = np.median(bent, axis=1, keepdims=True)
    has_pitch = (np.abs(bent - middle) <= _NEAR_SEMITONES).mean(axis=1) >= _LEAST_NEAR
    wavers = has_pitch & ((bent == middle).mean(axis=1) < _LEAST_STEADY)
    repairs["gave notes that bend as they sound their main pitch"] += int(wavers.sum())
    repairs["ignored the bends of notes that glide"] += int((~has_pitch).sum())
    return (middle[:, 0] * has_pitch + tuning["shift"][setting[:, 0]]).round(_DECIMALS)


def _tunings(controls: Controls, repairs: Counter[str]) -> dict[int, list[tuple]]:
    """Each channel's changes of bend range and tuning, as rows of ``_TUNING``."""
    if not (controls["controller"] == PARAMETER).any():
        return {}
    numbers = (DATA, DATA_FINE, *range(_STEP_UP, PARAMETER + 1), RESET)
    chosen = [_NO_PARAMETER] * 16
    usual = {_RANGE: (USUAL_BEND_SEMITONES, 0), _FINE_TUNING: (64, 0), _COARSE_TUNING: (64, 0)}
    values = [dict(usual) for _ in chosen]
    changes: dict[int, list[tuple]] = {}
    for tick, number, value, channel in controls[np.isin(controls["controller"], numbers)].tolist():
        parameter, changed = chosen[channel], []
        if number in (PARAMETER, PARAMETER_FINE):
            chosen[channel] = (
                (value, parameter[1]) if number == PARAMETER else (parameter[0], value)
            )
        elif number == RESET or number in _UNREGISTERED:
            chosen[channel] = _NO_PARAMETER
        elif parameter == _ZONE and number == DATA and channel in (0, 15):
            changed = [abs(channel - 1 - member) for member in range(min(value, 15))]
            for member in changed:
                values[member][_RANGE] = (_ZONE_BEND_SEMITONES, 0)
        elif parameter in usual and number in (_STEP_UP, _STEP_DOWN):
            repairs["ignored stepwise changes of tuning or bend range"] += 1
        elif parameter in usual:
            coarse, changed = values[channel][parameter][0], [channel]
            values[channel][parameter] = (value, 0) if number == DATA else (coarse, value)
        for member in changed:
            (semitones, cents), (high, low), (keys, _) = values[member].values()
            shift = (high * 128 + low) / UNBENT - 1 + keys - 64
            changes.setdefault(member, []).append((tick, semitones + cents / 100, shift))
    return changes


def silence(notes: SequenceNotes, unreleased: list[int], controls: Controls) -> None:
    """End these rows at their channel's next All Notes Off, in whichever track it stands."""
    silencers = controls[np.isin(controls["controller"], SILENCERS)]
    for channel in np.unique(silencers["channel"]).tolist():
        rows = np.array(unreleased)[notes["channel"][unreleased] == channel]
        ticks = np.append(silencers["tick"][silencers["channel"] == channel], 2**62)
        ends = ticks[ticks.searchsorted(notes["onset_tick"][rows], "right")]
        notes["offset_tick"][rows] = np.minimum(notes["offset_tick"][rows], ends)


def with_pedals_reset(controls: Controls) -> Controls:
    """Lift the pedals that are down at a Reset All Controllers."""
    resets = np.flatnonzero(controls["controller"] == RESET)
    for channel in set(controls["channel"][resets].tolist()):
        for pedal in PEDALS_FROM_LEFT:
            numbers = controls["controller"]
            own = (controls["channel"] == channel) & ((numbers == pedal) | (numbers == RESET))
            rows = np.flatnonzero(own)
            is_down = (numbers[rows] == pedal) & (controls["value"][rows] > 0)
            rows = rows[1:][is_down[:-1] & (numbers[rows[1:]] == RESET)]
            if len(rows):
                lifts = controls[rows]
                lifts["controller"], lifts["value"] = pedal, 0
                controls = np.insert(controls, rows, lifts)
    return controls
