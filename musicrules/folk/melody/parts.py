"""Pick the part that carries the melody, and reduce it to its top line.

A part is one channel of one MIDI track, or one staff of a score. Parts are numbered from 1 in the
file's order, leaving out drums and those without notes.
"""

import re

import numpy as np

from musicrules.errors import ReadError
from musicrules.folk.melody.note_list import NoteList, Repairs
from musicrules.model.sequence import DRUM_CHANNEL, MidiSequence
from musicrules.theory.top_line import uncovered

_MELODY_NAME = re.compile(r"\b(melod\w*|tune|lead|vocals?|soprano?)\b", re.IGNORECASE)
_BACKING_NAME = re.compile(r"\b(chords?|accomp\w*|bass|drone|harmony|descant)\b", re.IGNORECASE)
_CHANNELS = 16
_CHORD_SPREAD_QUARTER = 1 / 12  # less than a 32nd, so that quick notes stay apart
_LEGATO = 0.5  # a note that overlaps the next by less than this share is slurred, and not held
_TOP_VOICE_RANGE = 9  # semitones below the line's usual pitch at which accompaniment starts
# Backing has nearly only full chords, which last a dotted quarter or more on average.
_BACKING_CHORDS, _BACKING_QUARTERS = 0.95, 1.45
_LEAST_BENEATH = 0.25  # notes under the top line for each in it; fewer are double stops
_MOVING_TOGETHER = 0.9  # the share of chords that have the same size, in a hymn or in octaves


def melody_line(sequence: MidiSequence, track: int | str | None, repairs: Repairs) -> NoteList:
    """Give the melody's notes in the file's ticks, none overlapping."""
    notes = sequence.notes
    drums = notes["channel"] == DRUM_CHANNEL
    sounding = ~drums & (notes["offset_tick"] > notes["onset_tick"])
    if not sounding.all():
        repairs.add("left out drum strokes", drums.sum())
        repairs.add("dropped grace notes", (~drums & ~sounding).sum())
        notes = notes[sounding]
    if not len(notes):
        raise no_melody(sequence.name, "it has only drums" if drums.any() else "it has no notes")
    line = NoteList(notes["onset_tick"], notes["offset_tick"], notes["pitch"], notes["velocity"])
    keys = notes["track"] * _CHANNELS + notes["channel"]
    if track is not None or (keys != keys[0]).any():
        line = _choose_part(sequence, line, keys, track, repairs)
    if (line.releases[:-1] <= line.onsets[1:]).all():
        return line
    if track is None and _is_chord_backing(line, sequence.ticks_per_quarter):
        raise no_melody(sequence.name, "it has only held chords; name a track to take its top line")
    return _top_line(line, sequence.ticks_per_quarter, repairs)


def no_melody(name: str, reason: str, advice: str = "") -> ReadError:
    return ReadError(name, f"no usable melody: {reason}", advice=advice)


def _choose_part(
    sequence: MidiSequence,
    line: NoteList,
    keys: np.ndarray,
    track: int | str | None,
    repairs: Repairs,
) -> NoteList:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    parts = [line.take(rows) for rows in np.split(order, starts[1:])]
    titles = dict(enumerate(sequence.track_names))
    names = [titles.get(key // _CHANNELS, "") for key in distinct.tolist()]
    labels = [f'{at} "{name}"' if name else str(at) for at, name in enumerate(names, 1)]
    rows = list(range(len(parts))) if track is None else _named_parts(names, str(track))
    if not rows:
        cause = f"it has no track {track}; those with notes are {', '.join(labels[:20])}"
        raise ReadError(sequence.name, cause)
    quarter = sequence.ticks_per_quarter
    bars = len(np.unique(line.onsets // (4 * quarter)))
    # Being first is worth one point, which settles a close choice.
    best = max(rows, key=lambda at: _tunefulness(parts[at], names[at], quarter, bars) + (at == 0))
    if len(parts) > 1:
        repairs.append(f"took track {labels[best]} of {len(parts)} as the melody")
    return parts[best]


def _named_parts(names: list[str], track: str) -> list[int]:
    wanted = track.strip().casefold()
    if wanted.isdecimal():
        return [at for at in range(len(names)) if str(at + 1) == wanted]
    exact = [at for at, name in enumerate(names) if name.casefold() == wanted]
    return exact or [at for at, name in enumerate(names) if wanted in name.casefold()]


def _chord_starts(line: NoteList, quarter: int) -> np.ndarray:
    """Rows that start a chord or a lone note. A chord's notes may be struck a little apart."""
    apart = np.diff(line.onsets)
    overlap = np.minimum(line.releases[:-1], line.releases[1:]) - line.onsets[1:]
    together = (apart <= quarter * _CHORD_SPREAD_QUARTER) & (overlap > apart)
    return np.flatnonzero(np.concatenate(([True], ~together)))


def _tunefulness(part: NoteList, name: str, quarter: int, bars: int) -> float:
    """Melodies are present throughout, single, varied, lively and not low, and move by step."""
    starts = _chord_starts(part, quarter)
    tops = np.maximum.reduceat(part.pitches, starts)
    steps = np.abs(np.diff(tops))
    note_values = np.unique(np.rint(np.diff(part.onsets[starts]) * 4 / quarter))
    # Each trait's weight, its value, and the value past which more says nothing more.
    traits = {
        "bars played": (4, len(np.unique(part.onsets // (4 * quarter))) / bars, 1),
        "further notes to a chord": (-1.2, len(part.onsets) / len(starts) - 1, 2.5),
        "distinct pitches": (0.4, len(np.unique(tops)), 7),  # up to a whole scale
        "liveliness": (0.7, np.log2(len(starts) / bars), 2),  # up to four notes a bar
        "varied rhythm": (1, len(note_values) > 1, 1),
        "height": (0.15, tops.mean(), 72),  # a descant above this C gains nothing on the tune
        "moves by step": (3, ((steps > 0) & (steps <= 2)).sum() / len(starts), 1),
        "named as melody": (3, bool(_MELODY_NAME.search(name)), 1),
        "named as backing": (-3, bool(_BACKING_NAME.search(name)), 1),
    }
    return sum(weight * min(value, most) for weight, value, most in traits.values())


def _is_chord_backing(line: NoteList, quarter: int) -> bool:
    """Tell block chords that move more slowly than a hymn does."""
    starts = _chord_starts(line, quarter)
    sizes = np.diff(starts, append=len(line.onsets))
    pace = (line.releases.max() - line.onsets[0]) / len(starts) / quarter
    return bool((sizes >= 3).mean() >= _BACKING_CHORDS and pace >= _BACKING_QUARTERS)


def _top_line(line: NoteList, quarter: int, repairs: Repairs) -> NoteList:
    """Keep each chord's top note, unless it enters beneath a note that is being held."""
    starts = _chord_starts(line, quarter)
    sizes = np.diff(starts, append=len(line.onsets))
    chord = np.repeat(np.arange(len(starts)), sizes)
    tops = line.take(np.lexsort((line.releases, line.pitches, chord))[starts + sizes - 1])
    tops = tops._replace(onsets=line.onsets[starts])
    kept = uncovered(tops.onsets, tops.releases, tops.pitches, legato=_LEGATO)
    melody = _without_fills(tops.take(kept), sizes[kept], line)
    repairs.add("dropped notes beneath the top line", len(line.onsets) - len(melody.onsets))
    return _without_overlaps(melody, repairs)


def _without_overlaps(line: NoteList, repairs: Repairs) -> NoteList:
    """End each note by the next. If most are held over, so are those before a rest."""
    overlaps = line.releases[:-1] - line.onsets[1:]
    if not (overlaps > 0).any():
        return line
    repairs.add("ended overlapping notes at the next", np.count_nonzero(overlaps > 0))
    shortened = line.releases - max(int(np.median(overlaps)), 0)
    releases = np.where(shortened > line.onsets, shortened, line.releases)
    releases[:-1] = np.where(overlaps >= 0, line.onsets[1:], releases[:-1])
    return line._replace(releases=releases)


def _without_fills(top: NoteList, chord_sizes: np.ndarray, whole: NoteList) -> NoteList:
    """Where melody and accompaniment share a part, drop what shows through the melody's rests.

    If voices move together, as in octaves or a hymn, the melody never rests while all are heard.
    """
    if len(whole.pitches) - len(top.pitches) < _LEAST_BENEATH * len(top.pitches):
        return top
    counts = np.bincount(whole.pitches, minlength=128)
    mostly_beneath = 2 * np.bincount(top.pitches, minlength=128) < counts
    low = top.pitches <= np.median(top.pitches) - _TOP_VOICE_RANGE
    all_heard = chord_sizes == np.bincount(chord_sizes).argmax()
    together = all_heard & (chord_sizes > 1) & (all_heard.mean() >= _MOVING_TOGETHER)
    return top.take(together | ~(low & mostly_beneath[top.pitches]))
