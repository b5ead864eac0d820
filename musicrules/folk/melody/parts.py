"""Pick the part that carries the melody, and reduce it to its top line.

A part is one channel of one MIDI track, or one staff of a score. Parts are numbered from 1 in the
file's order, leaving out drums and those without notes.
"""

import re

import numpy as np

from musicrules.errors import ReadError
from musicrules.folk.melody.line import Line, Repairs
from musicrules.model.sequence import DRUM_CHANNEL, MidiSequence

_MELODY_NAME = re.compile(r"\b(melod\w*|tune|lead|vocals?|soprano?)\b", re.IGNORECASE)
_BACKING_NAME = re.compile(r"\b(chords?|accomp\w*|bass|drone|harmony|descant)\b", re.IGNORECASE)
_CHORD_SPREAD_QUARTER = 1 / 12
_TOP_VOICE_RANGE = 9  # semitones below the line's usual pitch at which accompaniment starts


def melody_line(sequence: MidiSequence, track: int | str | None, repairs: Repairs) -> Line:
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
    line = Line(notes["onset_tick"], notes["offset_tick"], notes["pitch"], notes["velocity"])
    keys = notes["track"] * 16 + notes["channel"]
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
    sequence: MidiSequence, line: Line, keys: np.ndarray, track: int | str | None, repairs: Repairs
) -> Line:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    parts = [line.take(rows) for rows in np.split(order, starts[1:])]
    titles = dict(enumerate(sequence.track_names))
    names = [titles.get(key // 16, "") for key in distinct.tolist()]
    labels = [f'{at} "{name}"' if name else str(at) for at, name in enumerate(names, 1)]
    rows = list(range(len(parts))) if track is None else _named_parts(names, str(track))
    if not rows:
        cause = f"it has no track {track}; those with notes are {', '.join(labels[:20])}"
        raise ReadError(sequence.name, cause)
    quarter = sequence.ticks_per_quarter
    bars = len(np.unique(line.onsets // (4 * quarter)))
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


def _chord_starts(line: Line, quarter: int) -> np.ndarray:
    """Rows that start a chord or a lone note. A chord's notes may be struck a little apart."""
    apart = np.diff(line.onsets)
    overlap = np.minimum(line.releases[:-1], line.releases[1:]) - line.onsets[1:]
    together = (apart <= quarter * _CHORD_SPREAD_QUARTER) & (overlap > apart)
    return np.flatnonzero(np.concatenate(([True], ~together)))


def _tunefulness(part: Line, name: str, quarter: int, bars: int) -> float:
    """Melodies are present throughout, single, varied, lively and not low, and move by step."""
    starts = _chord_starts(part, quarter)
    tops = np.maximum.reduceat(part.pitches, starts)
    steps = np.abs(np.diff(tops))
    presence = len(np.unique(part.onsets // (4 * quarter))) / bars
    return float(
        4 * presence
        - 1.2 * min(len(part.onsets) / len(starts) - 1, 2.5)
        + 0.4 * min(len(np.unique(tops)), 7)
        + 0.7 * np.log2(min(len(starts) / bars, 4))
        + (len(np.unique(np.rint(np.diff(part.onsets[starts]) * 4 / quarter))) > 1)
        + 0.15 * min(tops.mean(), 72)
        + 3 * ((steps > 0) & (steps <= 2)).sum() / len(starts)
        + 3 * bool(_MELODY_NAME.search(name))
        - 3 * bool(_BACKING_NAME.search(name))
    )


def _is_chord_backing(line: Line, quarter: int) -> bool:
    """Tell block chords that move more slowly than a hymn does."""
    starts = _chord_starts(line, quarter)
    sizes = np.diff(starts, append=len(line.onsets))
    pace = (line.releases.max() - line.onsets[0]) / len(starts) / quarter
    return bool((sizes >= 3).mean() >= 0.95 and pace >= 1.45)


def _top_line(line: Line, quarter: int, repairs: Repairs) -> Line:
    """Keep each chord's top note, unless it enters beneath a note that is being held."""
    starts = _chord_starts(line, quarter)
    sizes = np.diff(starts, append=len(line.onsets))
    chord = np.repeat(np.arange(len(starts)), sizes)
    tops = line.take(np.lexsort((line.releases, line.pitches, chord))[starts + sizes - 1])
    tops = tops._replace(onsets=line.onsets[starts])
    onsets, releases, pitches = (column.tolist() for column in tops[:3])
    kept = [0]
    for row in range(1, len(onsets)):
        held = kept[-1]
        shorter = min(releases[row] - onsets[row], releases[held] - onsets[held])
        if pitches[row] >= pitches[held] or releases[held] - onsets[row] < shorter / 2:
            kept.append(row)
    melody = _without_fills(tops.take(np.array(kept)), sizes[kept], line)
    repairs.add("dropped notes beneath the top line", len(line.onsets) - len(melody.onsets))
    return _without_overlaps(melody, repairs)


def _without_overlaps(line: Line, repairs: Repairs) -> Line:
    """End each note by the next. If most are held over, so are those before a rest."""
    overlaps = line.releases[:-1] - line.onsets[1:]
    if not (overlaps > 0).any():
        return line
    repairs.add("ended overlapping notes at the next", np.count_nonzero(overlaps > 0))
    shortened = line.releases - max(int(np.median(overlaps)), 0)
    releases = np.where(shortened > line.onsets, shortened, line.releases)
    releases[:-1] = np.where(overlaps >= 0, line.onsets[1:], releases[:-1])
    return line._replace(releases=releases)


def _without_fills(top: Line, chord_sizes: np.ndarray, whole: Line) -> Line:
    """Where melody and accompaniment share a part, drop what shows through the melody's rests.

    If voices move together, as in octaves or a hymn, the melody never rests while all are heard.
    """
    beneath = len(whole.pitches) - len(top.pitches)
    if beneath < len(top.pitches) / 4:
        return top
    counts = np.bincount(whole.pitches, minlength=128)
    mostly_beneath = 2 * np.bincount(top.pitches, minlength=128) < counts
    low = top.pitches <= np.median(top.pitches) - _TOP_VOICE_RANGE
    all_heard = chord_sizes == np.bincount(chord_sizes).argmax()
    together = all_heard & (chord_sizes > 1) & (all_heard.mean() >= 0.9)
    return top.take(together | ~(low & mostly_beneath[top.pitches]))
