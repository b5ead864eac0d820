"""Grace notes, arpeggios, trills, turns, mordents and tremolos, as key strikes.

An ornament takes its neighbour notes as they are written nearby, or else from the local key. In a
tremolo, two chords of one length alternate, and a single one is repeated.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from musicrules.model.score import Mark, Score
from musicrules.theory.harmony import Harmony
from musicrules.theory.keys import MAJOR_SCALE, MINOR_SCALE
from musicrules.theory.timeline import span_at

GRACE_SEC = 0.06  # a crushed note, which is as quick at any tempo
_ROLL_SEC = 0.035  # from one note of an arpeggio to the next
_TRILL_SEC = 0.08  # from strike to strike, which is about twelve a second
_QUICKEST_SEC = 0.035  # a note without room for such strikes is played plain
_LATE_TURN_SEC = 0.5  # on a longer note the turn comes at the end, and leads to the next
_LIGHTER = 8  # in velocity, for an ornament's further strikes

Figure = list[tuple[int, int, float, float]]
"""An ornament's strikes: the score's row, the semitones from its pitch, the start and the end."""


def grace_groups(notes: np.ndarray) -> list[list[int]]:
    """Give the rows of the grace notes that lead to one note, for each such note."""
    groups: dict[tuple, list[int]] = {}
    for row in np.flatnonzero(notes["duration_tick"] == 0).tolist():
        groups.setdefault(notes[["onset_tick", "part", "voice"]][row].item(), []).append(row)
    return list(groups.values())


def anticipations(
    score: Score, start: np.ndarray, *, rolled: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Give how far before its beat each note comes, and each grace note's length.

    An arpeggio rises to its top note, which is on the beat. Grace notes come before that.
    """
    notes, times = score.notes, np.unique(start)
    early, length = np.zeros((2, len(notes)))
    room = np.diff(times, prepend=-np.inf)[np.searchsorted(times, start)]
    spread: dict[int, float] = {}
    chords = np.flatnonzero(score.has(Mark.ARPEGGIO) & (notes["duration_tick"] > 0) & rolled)
    for tick, chord in groupby(chords.tolist(), lambda row: int(notes["onset_tick"][row])):
        rows = list(chord)
        above = np.unique(-notes["pitch"][rows], return_inverse=True)[1]
        early[rows] = above * min(_ROLL_SEC, room[rows[0]] / 2 / len(rows))
        spread[tick] = early[rows].max()
    for rows in grace_groups(notes):
        roll = spread.get(int(notes["onset_tick"][rows[0]]), 0.0)
        length[rows] = min(GRACE_SEC, (room[rows[0]] - roll) / (len(rows) + 1))
        early[rows] = roll + length[rows] * np.arange(len(rows), 0, -1)
    return early, length


def embellish(
    score: Score, harmony: Harmony, played: np.ndarray, end_sec: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Play the ornaments' signs.

    Parameters
    ----------
    played, end_sec
        Each note as a ``PERFORMED_NOTE``, and the time at which its written length is over.

    Returns
    -------
    strikes, rows
        One strike for each note and then the further ones, and the row of each one's note.
    """
    strikes, further, rows = played.copy(), [], []
    for figure in _figures(score, harmony, played, end_sec):
        struck = set()
        for row, semitones, start, end in figure:
            if semitones == 0 and row not in struck:
                struck.add(row)
                strikes["onset_sec"][row], strikes["offset_sec"][row] = start, end
            else:
                pitch, velocity = played[["pitch", "velocity"]][row].tolist()
                further.append(
                    (start, end, min(max(pitch + semitones, 0), 127), velocity - _LIGHTER)
                )
                rows.append(row)
    every = np.concatenate([strikes, np.array(further, played.dtype)])
    return every, np.append(np.arange(len(played)), np.array(rows, int))


def _figures(
    score: Score, harmony: Harmony, played: np.ndarray, end_sec: np.ndarray
) -> Iterator[Figure]:
    notes, start_sec = score.notes, played["onset_sec"]
    graces = np.flatnonzero(notes["duration_tick"] == 0)
    for chord in _chords(score, Mark.TRILL | Mark.TURN | Mark.MORDENT):
        row = chord[-1]  # a sign on a chord is for its top note
        if _is_spelled_out(score, row):
            continue
        tick, length, part, voice = notes[["onset_tick", "duration_tick", "part", "voice"]][row]
        after = notes[graces]
        is_ending = (after["onset_tick"] == tick + length) & (after["part"] == part)
        end = start_sec[graces[is_ending & (after["voice"] == voice)]].min(initial=end_sec[row])
        above, below = (_neighbour(score, harmony, row, way) for way in (1, -1))
        steps, times = _shape(Mark(int(notes["marks"][row])), above, below, end - start_sec[row])
        if len(steps) > 1:
            starts = start_sec[row] + times
            last = max(played["offset_sec"][row], min(starts[-1] + _TRILL_SEC, end))
            ends = [*starts[1:], last]
            yield [(row, *strike) for strike in zip(steps, starts, ends, strict=True)]
    yield from _tremolos(score, start_sec, end_sec)


def _chords(score: Score, marks: Mark) -> list[list[int]]:
    """The rows with these marks, voice by voice and chord by chord, each from its lowest note."""
    notes = score.notes
    rows = np.flatnonzero(score.has(marks) & (notes["duration_tick"] > 0))
    places = notes[["part", "voice", "staff", "onset_tick", "pitch"]][rows].tolist()
    ordered = sorted(zip(places, rows.tolist(), strict=True))
    return [[row for _, row in chord] for _, chord in groupby(ordered, lambda each: each[0][:-1])]


def _is_spelled_out(score: Score, row: int) -> bool:
    """Notation programs' users make an ornament sound by hiding its notes in another voice."""
    notes = score.notes
    tick, length, pitch = notes[["onset_tick", "duration_tick", "pitch"]][row].tolist()
    during = notes[slice(*np.searchsorted(notes["onset_tick"], [tick, tick + length]))]
    is_hidden = during["marks"] & int(Mark.HIDDEN | Mark.CUE) != 0
    return bool((is_hidden & np.isin(abs(during["pitch"] - pitch), (1, 2))).any())


def _neighbour(score: Score, harmony: Harmony, row: int, way: int) -> int:
    """The semitones to the next letter up or down: as it is written nearby, else as in the key."""
    notes = score.notes
    tick, pitch, alter = notes[["onset_tick", "pitch", "alter"]][row].tolist()
    natural = pitch - alter
    letter = natural + way * (1 if (natural + way) % 12 in MAJOR_SCALE else 2)
    reach = score.bars["length_tick"][notes["bar"][row]]
    near = notes[slice(*np.searchsorted(notes["onset_tick"], [tick - reach, tick + reach + 1]))]
    near = near[(near["pitch"] - near["alter"] - letter) % 12 == 0]
    nearest = np.argsort(abs(near["onset_tick"] - tick), kind="stable")
    key = int(harmony.key[span_at(harmony.start_tick, np.array(tick))])
    scale = MINOR_SCALE if key >= 12 else MAJOR_SCALE
    in_key = [each for each in (pitch + way, pitch + 2 * way) if (each - key) % 12 in scale]
    candidates = [*(letter + near["alter"][nearest].astype(int)).tolist(), *in_key]
    fitting = (each for each in candidates if way * (each - pitch) in (1, 2) and each != natural)
    return int(next(fitting, pitch + 2 * way) - pitch)


def _shape(marks: Mark, above: int, below: int, seconds: float) -> tuple[list[int], np.ndarray]:
    """An ornament's semitones from its note, and their times from the note's start."""
    first, second = (below, above) if Mark.FROM_BELOW in marks else (above, below)
    if Mark.TRILL in marks:
        steps = [0, *[above, 0] * max(round((seconds / _TRILL_SEC - 1) / 2), 1)]
        pace = seconds / len(steps)
    else:
        steps = [first, 0, second, 0] if Mark.TURN in marks else [0, first, 0]
        pace = min(_TRILL_SEC if Mark.TURN in marks else GRACE_SEC, seconds / len(steps))
        if Mark.TURN in marks and seconds > _LATE_TURN_SEC:
            return [0, *steps], np.append(0, seconds - pace * np.arange(len(steps), 0, -1))
    return (steps, pace * np.arange(len(steps))) if pace >= _QUICKEST_SEC else ([0], np.zeros(1))


def _tremolos(score: Score, start_sec: np.ndarray, end_sec: np.ndarray) -> Iterator[Figure]:
    """Two different chords of one length in a row alternate; any other is repeated."""
    notes, chords = score.notes, _chords(score, Mark.TREMOLO)[::-1]
    while chords:
        sides = [chords.pop()]
        if chords:
            one, other = notes[sides[0]], notes[chords[-1]]
            alike = ["part", "voice", "bar", "duration_tick"]
            follows = other["onset_tick"][0] == one["onset_tick"][0] + one["duration_tick"][0]
            is_apart = not np.isin(one["pitch"], other["pitch"]).any()
            if follows and is_apart and one[alike][0] == other[alike][0]:
                sides.append(chords.pop())
        start, end = start_sec[sides[0]].max(), end_sec[sides[-1]].max()
        quarters = len(sides) * notes["duration_tick"][sides[0][0]] / score.ticks_per_quarter
        if end <= start:
            continue
        # The quickest note value that the hand can keep up, so that it stays in time.
        each_quarter = 2 ** np.floor(np.log2((end - start) / quarters / _TRILL_SEC))
        count = len(sides) * max(round(quarters * each_quarter / len(sides)), 1)
        times = np.linspace(start, end, count + 1)
        yield [
            (row, 0, times[strike], (times[strike] + 3 * times[strike + 1]) / 4)
            for strike in range(count)
            for row in sides[strike % len(sides)]
        ]
