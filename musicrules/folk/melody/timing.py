"""From the times in a MIDI file to notated time.

A file is *written* if its notes lie on the grid and mostly touch. It is otherwise *played*: by a
person, or by a program that delays, shortens and decorates notes.
"""

import numpy as np

from musicrules.folk.melody.note_list import NoteList, Repairs
from musicrules.folk.melody.ornaments import fold_ornaments
from musicrules.folk.melody.parts import no_melody
from musicrules.folk.melody.ticks import EIGHTH, FINEST, QUARTER, SIXTEENTH, THIRTY_SECOND, TRIPLET
from musicrules.model.sequence import MidiSequence

# A written file. One grid holds values down to the 64th and its triplet; the others, fives and
# sevens. Those are exceptions: where more notes need them, they fit by chance.
_WRITTEN_GRIDS, _MOST_IN_TUPLETS = np.array([FINEST / 2, QUARTER / 20, QUARTER / 14]), 0.2
_LEAST_TOUCHING = 0.2  # the share of notes that last until the next; a player's hardly ever do
_SHORTEST_REST = TRIPLET // 4  # a smaller gap is a player's, not a written rest

# A played file must keep to one of these pulses. The measure is 1 if every onset lies at the same
# point of the pulse, and near 0 if they lie anywhere.
_PULSES, _LEAST_PULSE = (EIGHTH, TRIPLET, SIXTEENTH, TRIPLET // 2, THIRTY_SECOND, FINEST), 0.35

# The delay is the one that brings most onsets near to a place in the quarter. Simple places count
# for more, so that a tune is not shifted from sixteenths onto triplets.
_PLACES = np.array([0, 80, 120, 160, 240, 320, 360, 400, 480])
_PLACE_WEIGHTS, _NEAR = np.array([1, 0.45, 0.7, 0.6, 0.9, 0.6, 0.7, 0.45, 1]), 17
_DELAYS, _TICKS = np.arange(-THIRTY_SECOND, THIRTY_SECOND), np.arange(QUARTER)
_NEARNESS = (np.exp(-(((_TICKS[:, None] - _PLACES) / _NEAR) ** 2)) * _PLACE_WEIGHTS).max(1)
_DELAYED_NEARNESS = _NEARNESS[(_TICKS - _DELAYS[:, None]) % QUARTER]

# The divisions of a quarter, and what each costs in nats: the rarer in tunes, the more. The last
# leaves the notes where they are.
_DIVISIONS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, QUARTER])
_RARITY = np.array([0, 0, 2, 1, 8, 4, 9, 4, 9, 7, 7, 9, 12])
_COLLISION = 30  # for two notes at one place: more than any division, since it loses a note
_SELDOM_USED = 3  # shared among the quarters that use a division, so that a lone one pays most
# A note up to three jitters early belongs to the next quarter, but never one a whole 32nd early.
_EARLIEST = THIRTY_SECOND - 15
_SPREAD_PER_MEDIAN = 1.5  # a normal curve's standard deviation over its median absolute error
_LEAST_JITTER = 0.6  # in the file's ticks and in ours: just above the error of rounding
_REPORTED_MOVE = 1.5  # a smaller change is rounding, and no repair

# The file's touch is read where notes are held longest, since rests only ever widen a gap.
_TOUCH_QUANTILE, _LEAST_HELD = 0.3, 0.05  # no note grows more than twentyfold
# The share by which a length may miss a simple value. It grows by three times the touch's
# median unevenness, and is taken of a half note at most, so that long notes keep their last beat.
_LEAST_SLACK, _MOST_SLACK = 0.06, 0.35
_LEGATO_GAP = THIRTY_SECOND - 5  # a gap that is clearly less than a 32nd rest
_STACCATO = 0.45  # a short note held for about half of its time still stands for all of it
_SWING_MAJORITY = 8  # swung pairs for each even one, and at least, in a tune that is swung


def notated(
    line: NoteList, sequence: MidiSequence, metre: tuple[int, int], repairs: Repairs
) -> NoteList:
    """Give the line in whole ticks at ``QUARTER``, as it would be written."""
    quarter = sequence.ticks_per_quarter
    scale = QUARTER / quarter
    line = line.timed(line.onsets * scale, line.releases * scale)
    written = _as_written(line, tolerance=0.5 * scale + 0.01)  # just over half of the file's tick
    if written is not None:
        return fold_ornaments(written, repairs) if written.steps.min() <= THIRTY_SECOND else written
    # Any onsets keep to a pulse as fine as the file's own ticks, so that proves nothing.
    pulses = np.array([[pulse] for pulse in _PULSES if pulse > 2 * scale or pulse == EIGHTH])
    if np.abs(np.exp(2j * np.pi * line.onsets / pulses).mean(1)).max() < _LEAST_PULSE:
        advice = "--no-quantize takes them as played"
        raise no_melody(sequence.name, "its notes do not follow its beats", advice)
    delay = _delay(line.onsets)
    if abs(delay) >= 0.5:
        repairs.append(f"undid an offset of {delay / scale:.0f} in {quarter} ticks a quarter")
    line = line.timed(line.onsets - delay, line.releases - delay)
    tenth_sec = 0.1 * QUARTER / float(sequence.seconds(np.array([quarter]))[0])
    line = fold_ornaments(line, repairs, tenth_sec)
    median_miss = float(np.median(np.abs(_misses(line.onsets))))
    jitter = max(_SPREAD_PER_MEDIAN * median_miss, _LEAST_JITTER * max(scale, 1))
    onsets = _snapped(line.onsets, jitter)
    repairs.add("moved onsets to the grid", (np.abs(onsets - line.onsets) > _REPORTED_MOVE).sum())
    apart = np.append(onsets[1:] > onsets[:-1], True)
    repairs.add("dropped notes too close to the next", (~apart).sum())
    line, onsets = line.take(apart), onsets[apart]
    if len(onsets) < 2:
        return line
    lengths = _lengths(line, np.diff(onsets))
    repairs.add("lengthened notes", (lengths > line.releases - line.onsets + _REPORTED_MOVE).sum())
    by_abc2midi = _is_from_abc2midi(quarter, delay, jitter)
    return _without_swing(line.timed(onsets, onsets + lengths), metre, by_abc2midi, repairs)


def _is_from_abc2midi(ticks_per_quarter: int, delay: float, jitter: float) -> bool:
    """abc2midi writes 480 ticks a quarter, and starts every note exactly one tick late."""
    return ticks_per_quarter == 480 and delay == 1 and jitter < 1


def _as_written(line: NoteList, tolerance: float) -> NoteList | None:
    """Round a file whose only error is that of its own resolution; None for any other."""
    touching = np.count_nonzero(line.releases[:-1] == line.onsets[1:])
    if touching < _LEAST_TOUCHING * len(line.onsets) - 1:
        return None
    ticks = np.concatenate(line[:2])
    rounded = np.rint(ticks / _WRITTEN_GRIDS[0]) * _WRITTEN_GRIDS[0]
    missed = np.abs(rounded - ticks) > tolerance
    if np.count_nonzero(missed):
        options = np.rint(ticks[missed] / _WRITTEN_GRIDS[:, None]) * _WRITTEN_GRIDS[:, None]
        misses = np.abs(options - ticks[missed])
        is_tuplet = np.diff(np.flatnonzero(missed)).min(initial=2) == 1  # two in a row
        if not is_tuplet or missed.mean() > _MOST_IN_TUPLETS or misses.min(0).max() > 2 * tolerance:
            return None
        rounded[missed] = np.rint(np.take_along_axis(options, misses.argmin(0)[None], 0)[0])
    onsets, releases = rounded.astype(np.int64).reshape(2, -1)
    gaps = onsets[1:] - releases[:-1]
    too_short = (gaps > 0) & (gaps < _SHORTEST_REST)
    if np.count_nonzero(releases <= onsets) or np.count_nonzero(too_short):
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
    costs[:, 1:] += _COLLISION * (options[:, 1:] == options[:, :-1])
    quarters = (onsets + min(3 * jitter, _EARLIEST)) // QUARTER
    opens = np.diff(quarters, prepend=quarters[0] - 1) > 0
    totals = np.add.reduceat(costs, np.flatnonzero(opens), axis=1) + _RARITY[:, None]
    for _ in range(2):  # a division that the tune seldom seems to use is probably never used
        uses = np.bincount(totals.argmin(0), minlength=len(_DIVISIONS))
        totals += _SELDOM_USED / (uses[:, None] + 0.5) * (_DIVISIONS[:, None] > 2)
    chosen = options[totals.argmin(0)[np.cumsum(opens) - 1], np.arange(len(onsets))]
    return np.maximum.accumulate(np.rint(chosen).astype(np.int64))


def _lengths(line: NoteList, steps: np.ndarray) -> np.ndarray:
    """Let a note last until the next unless, for this file's touch, a rest follows it."""
    held, spans = line.releases - line.onsets, line.steps[:-1]
    gaps = spans - held[:-1]
    # A program cuts the same time from each note, or the same share.
    by_time = held + np.quantile(gaps, _TOUCH_QUANTILE)
    by_share = held / max(np.quantile(held[:-1] / spans, 1 - _TOUCH_QUANTILE), _LEAST_HELD)
    full = min(by_time, by_share, key=lambda own: abs(own[:-1] - spans).clip(0, FINEST).sum())
    slack = min(_LEAST_SLACK + 3 * np.median(np.abs(full[:-1] / spans - 1)), _MOST_SLACK)
    legato = (full[:-1] >= (1 - slack) * spans) | (gaps < _LEGATO_GAP)
    staccato = (steps <= EIGHTH) & (full[:-1] >= _STACCATO * steps)
    lengths, leeway = np.maximum(np.rint(full), 1), slack * np.minimum(full, 2 * QUARTER)
    # The simplest value within the leeway wins, since it is tried last.
    for grid in (FINEST, TRIPLET // 2, THIRTY_SECOND, TRIPLET, SIXTEENTH, EIGHTH, QUARTER):
        simpler = np.rint(full / grid) * grid
        lengths = np.where(np.abs(simpler - full) <= leeway, simpler, lengths)
    lengths[:-1] = np.where(legato | staccato, steps, np.minimum(lengths[:-1], steps))
    return lengths.clip(1).astype(np.int64)


def _without_swing(
    line: NoteList, metre: tuple[int, int], by_abc2midi: bool, repairs: Repairs
) -> NoteList:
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
    can_swing = metre in ((2, 4), (4, 4)) or (not by_abc2midi and 0 < metre[1] <= 4)
    swung &= can_swing and np.count_nonzero(swung) >= _SWING_MAJORITY * max(even, 1)
    dotted = uneven & ~swung & by_abc2midi
    repairs.add("evened out swung pairs", swung.sum())
    repairs.add("restored dotted pairs", dotted.sum())
    first = np.where(swung, pair // 2, np.where(dotted, pair * np.where(one > two, 3, 1) // 4, one))
    onsets, releases = line.onsets.copy(), line.releases.copy()
    onsets[1:] = line.onsets[:-1] + first
    touching = line.releases[:-1] == line.onsets[1:]
    releases[:-1] = np.where(touching, onsets[1:], np.minimum(releases[:-1], onsets[1:]))
    return line.timed(onsets, np.maximum(releases, onsets + 1))
