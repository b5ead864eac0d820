"""From the times in a MIDI file to notated time.

A file is *written* if its notes lie on the grid and mostly touch. It is otherwise *played*: by a
person, or by a program that delays, shortens and decorates notes.
"""

import numpy as np

from musicrules.folk.melody.line import EIGHTH, QUARTER, SIXTEENTH, THIRTY_SECOND, Line, Repairs
from musicrules.folk.melody.ornaments import fold_ornaments
from musicrules.folk.melody.parts import no_melody
from musicrules.model.sequence import MidiSequence

_DIVISIONS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, QUARTER])
_RARITY = np.array([0, 0, 2, 1, 8, 4, 9, 4, 9, 7, 7, 9, 12])  # in nats, for each quarter
_PLACES = np.array([0, 80, 120, 160, 240, 320, 360, 400, 480])
_PLACE_WEIGHTS = np.array([1, 0.45, 0.7, 0.6, 0.9, 0.6, 0.7, 0.45, 1])
_DELAYS = np.arange(-THIRTY_SECOND, THIRTY_SECOND)
_NEARNESS = (np.exp(-(((np.arange(QUARTER)[:, None] - _PLACES) / 17) ** 2)) * _PLACE_WEIGHTS).max(1)
_DELAYED_NEARNESS = _NEARNESS[(np.arange(QUARTER) - _DELAYS[:, None]) % QUARTER]
_PULSES = (240, 160, 120, 80, 60, 20)
_LEAST_PULSE = 0.35
_WRITTEN_GRIDS = np.array([10, QUARTER / 20, QUARTER / 14])


def notated(line: Line, sequence: MidiSequence, metre: tuple[int, int], repairs: Repairs) -> Line:
    """Give the line in whole ticks at ``QUARTER``, as it would be written."""
    quarter = sequence.ticks_per_quarter
    scale = QUARTER / quarter
    line = line.timed(line.onsets * scale, line.releases * scale)
    written = _as_written(line, tolerance=0.5 * scale + 0.01)
    if written is not None:
        has_quick_notes = written.steps.min() <= THIRTY_SECOND
        return fold_ornaments(written, repairs, played=False) if has_quick_notes else written
    pulses = np.array([[pulse] for pulse in _PULSES if pulse > min(2 * scale, 200)])
    if np.abs(np.exp(2j * np.pi * line.onsets / pulses).mean(1)).max() < _LEAST_PULSE:
        advice = "--no-quantize takes them as played"
        raise no_melody(sequence.name, "its notes do not follow its beats", advice)
    delay = _delay(line.onsets)
    if abs(delay) >= 0.5:
        repairs.append(f"undid an offset of {delay / scale:.0f} in {quarter} ticks a quarter")
    line = line.timed(line.onsets - delay, line.releases - delay)
    tenth_sec = 0.1 * QUARTER / float(sequence.seconds(np.array([quarter]))[0])
    line = fold_ornaments(line, repairs, played=True, tenth_sec=tenth_sec)
    jitter = max(1.5 * float(np.median(np.abs(_misses(line.onsets)))), 0.6 * scale, 0.6)
    onsets = _snapped(line.onsets, jitter)
    repairs.add("moved onsets to the grid", (np.abs(onsets - line.onsets) > 1.5).sum())
    apart = np.append(onsets[1:] > onsets[:-1], True)
    repairs.add("dropped notes too close to the next", (~apart).sum())
    line, onsets = line.take(apart), onsets[apart]
    if len(onsets) < 2:
        return line
    lengths = _lengths(line, np.diff(onsets))
    repairs.add("lengthened notes", (lengths > line.releases - line.onsets + 1.5).sum())
    by_abc2midi = quarter == QUARTER and delay == 1 and jitter < 1
    return _without_swing(line.timed(onsets, onsets + lengths), metre, by_abc2midi, repairs)


def _as_written(line: Line, tolerance: float) -> Line | None:
    """Round a file whose only error is that of its own resolution; None for any other."""
    if np.count_nonzero(line.releases[:-1] == line.onsets[1:]) < 0.2 * len(line.onsets) - 1:
        return None
    ticks = np.concatenate(line[:2])
    rounded = np.rint(ticks / 10) * 10
    missed = np.abs(rounded - ticks) > tolerance
    if missed.any():
        options = np.rint(ticks[missed] / _WRITTEN_GRIDS[:, None]) * _WRITTEN_GRIDS[:, None]
        misses = np.abs(options - ticks[missed])
        is_tuplet = np.diff(np.flatnonzero(missed)).min(initial=2) == 1
        if not is_tuplet or missed.mean() > 0.2 or misses.min(0).max() > 2 * tolerance:
            return None
        rounded[missed] = np.rint(np.take_along_axis(options, misses.argmin(0)[None], 0)[0])
    whole = rounded.astype(np.int64)
    onsets, releases = whole[: len(line.onsets)], whole[len(line.onsets) :]
    gaps = onsets[1:] - releases[:-1]
    if (releases <= onsets).any() or ((gaps > 0) & (gaps < 40)).any():
        return None
    return line.timed(onsets, releases)


def _misses(onsets: np.ndarray) -> np.ndarray:
    """How far each onset lies after the nearest sixteenth or triplet."""
    phases = onsets % QUARTER
    return phases - _PLACES[np.searchsorted((_PLACES[1:] + _PLACES[:-1]) / 2, phases)]


def _delay(onsets: np.ndarray) -> float:
    """The time by which all notes are late."""
    counts = np.bincount(np.rint(onsets).astype(np.int64) % QUARTER, minlength=QUARTER)
    rough = _DELAYS[(_DELAYED_NEARNESS @ counts).argmax()]
    return float(rough + np.median(_misses(onsets - rough)))


def _snapped(onsets: np.ndarray, jitter: float) -> np.ndarray:
    """Give each quarter the likeliest division, given how far this file's onsets stray."""
    grids = QUARTER / _DIVISIONS[:, None]
    options = np.rint(onsets / grids) * grids
    costs = ((options - onsets) / jitter) ** 2 / 2 + np.log(_DIVISIONS[:, None])
    costs[:, 1:] += 30 * (options[:, 1:] == options[:, :-1])
    quarters = (onsets + min(3 * jitter, 45)) // QUARTER
    opens = np.diff(quarters, prepend=quarters[0] - 1) > 0
    totals = np.add.reduceat(costs, np.flatnonzero(opens), axis=1) + _RARITY[:, None]
    for _ in range(2):  # a division that the tune seldom seems to use is probably never used
        uses = np.bincount(totals.argmin(0), minlength=len(_DIVISIONS))
        totals += 3 / (uses[:, None] + 0.5) * (_DIVISIONS[:, None] > 2)
    best = totals.argmin(0)
    chosen = options[best[np.cumsum(opens) - 1], np.arange(len(onsets))]
    return np.maximum.accumulate(np.rint(chosen).astype(np.int64))


def _lengths(line: Line, steps: np.ndarray) -> np.ndarray:
    """Let a note last until the next unless, for this file's touch, a rest follows it."""
    held, played_steps = line.releases - line.onsets, line.steps[:-1]
    gaps = played_steps - held[:-1]
    # A program cuts the same time from each note, or the same share.
    by_time = held + np.quantile(gaps, 0.3)
    by_share = held / max(float(np.quantile(held[:-1] / played_steps, 0.7)), 0.05)
    full = min(by_time, by_share, key=lambda own: np.abs(own[:-1] - played_steps).clip(0, 20).sum())
    slack = min(0.06 + 3 * float(np.median(np.abs(full[:-1] / played_steps - 1))), 0.35)
    legato = (full[:-1] >= (1 - slack) * played_steps) | (gaps < THIRTY_SECOND - 5)
    staccato = (steps <= EIGHTH) & (full[:-1] >= 0.45 * steps)
    lengths = np.maximum(np.rint(full), 1)
    for grid in (20, 80, THIRTY_SECOND, 160, SIXTEENTH, EIGHTH, QUARTER):
        simpler = np.rint(full / grid) * grid
        lengths = np.where(
            np.abs(simpler - full) <= slack * np.minimum(full, 960), simpler, lengths
        )
    lengths[:-1] = np.where(legato | staccato, steps, np.minimum(lengths[:-1], steps))
    return lengths.clip(1).astype(np.int64)


def _without_swing(line: Line, metre: tuple[int, int], by_abc2midi: bool, repairs: Repairs) -> Line:
    """Rewrite pairs of notes that share their time two to one, or one to two.

    If next to no pair is even, the tune was swung and is written even. Otherwise they are
    triplets, but for abc2midi, which plays dotted pairs so.
    """
    steps = line.steps
    one, two = steps[:-1], steps[1:]
    pair = one + two
    whole = (pair % SIXTEENTH == 0) & (one % THIRTY_SECOND != 0)
    uneven = whole & ((one == 2 * two) | (two == 2 * one)) & (line.onsets[:-1] % SIXTEENTH == 0)
    if not uneven.any():
        return line
    beat = QUARTER if metre == (2, 2) or metre[0] > 2 else EIGHTH
    swung = uneven & (pair == beat) & (one > two)
    even = int(np.count_nonzero((one == two) & (pair == beat)))
    can_swing = metre in ((2, 4), (4, 4)) or (not by_abc2midi and metre[1] <= 4)
    swung &= can_swing and np.count_nonzero(swung) >= max(8 * even, 8)
    dotted = uneven & ~swung & by_abc2midi
    repairs.add("evened out swung pairs", swung.sum())
    repairs.add("restored dotted pairs", dotted.sum())
    first = np.where(swung, pair // 2, np.where(dotted, pair * np.where(one > two, 3, 1) // 4, one))
    onsets, releases = line.onsets.copy(), line.releases.copy()
    onsets[1:] = line.onsets[:-1] + first
    touching = line.releases[:-1] == line.onsets[1:]
    releases[:-1] = np.where(touching, onsets[1:], np.minimum(releases[:-1], onsets[1:]))
    return line.timed(onsets, np.maximum(releases, onsets + 1))
