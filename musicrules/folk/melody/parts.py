"""Pick the part that carries the melody, and reduce it to its top line.

A part is one channel of one MIDI track, or one staff of a score. Parts are numbered from 1 in the
file's order, leaving out drums and those without notes.
"""

import numpy as np

from musicrules.errors import ReadError
from musicrules.folk.melody.note_list import NoteList, Repairs
from musicrules.folk.melody.tunefulness import chord_starts, shares_on_top, tunefulness
from musicrules.folk.melody.words import syllables
from musicrules.model.sequence import DRUM_CHANNEL, MidiSequence
from musicrules.theory.top_line import uncovered

_CHANNELS = 16
_DOUBT = 1.5  # a part that comes this close to the most tuneful may be the melody too
_FIRST_STAFF = 1  # a score puts its melody on top, whereas MIDI tracks come in any order
_LEGATO = 0.5  # a note that overlaps the next by less than this share is slurred, and not held
_TOP_VOICE_RANGE = 9  # semitones below the line's usual pitch at which accompaniment starts
# Backing has nearly only full chords, which last a dotted quarter or more on average.
_BACKING_CHORDS, _BACKING_QUARTERS = 0.95, 1.45
_LEAST_BENEATH = 0.25  # notes under the top line for each in it; fewer are double stops
_MOVING_TOGETHER = 0.9  # the share of chords that have the same size, in a hymn or in octaves


def melody_line(
    sequence: MidiSequence, track: int | str | None, repairs: Repairs, *, is_score: bool
) -> NoteList:
    """Give the melody's notes in the file's ticks, none overlapping."""
    notes = sequence.notes
    drums = notes["channel"] == DRUM_CHANNEL
    sounding = ~drums & (notes["offset_tick"] > notes["onset_tick"])
    if np.count_nonzero(sounding) < len(notes):
        repairs.add("left out drum strokes", drums.sum())
        repairs.add("dropped grace notes", (~drums & ~sounding).sum())
        notes = notes[sounding]
    if not len(notes):
        raise no_melody(sequence.name, "it has only drums" if drums.any() else "it has no notes")
    rows = sounding.nonzero()[0]
    line = NoteList(
        notes["onset_tick"], notes["offset_tick"], notes["pitch"], notes["velocity"], rows
    )
    keys = notes["track"] * _CHANNELS + notes["channel"]
    if track is not None or np.count_nonzero(keys != keys[0]):
        line = _choose_part(sequence, line, keys, track, is_score, repairs)
    if not np.count_nonzero(line.releases[:-1] > line.onsets[1:]):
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
    is_score: bool,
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
    merits, on_top = {}, shares_on_top(parts)
    for at in rows:
        sung = sum(map(bool, syllables(sequence, parts[at].rows))) / len(parts[at].rows)
        merits[at] = tunefulness(parts[at], names[at], sung, on_top[at], quarter, bars)
        merits[at] += _FIRST_STAFF * (is_score and at == 0)
    # The notes settle a draw, so that the order of the tracks never does.
    content = {at: [parts[at][column].tolist() for column in (2, 0, 1, 3)] for at in rows}
    best, *others = sorted(rows, key=lambda at: (merits[at], content[at]), reverse=True)
    rivals = [
        labels[at]
        for at in (() if is_score and best == 0 else others)
        if merits[at] > merits[best] - _DOUBT and content[at][:2] != content[best][:2]
    ]
    if len(parts) > 1:
        doubt = f", but it is in doubt: it may be track {' or '.join(rivals[:3])}" if rivals else ""
        repairs.append(f"took track {labels[best]} of {len(parts)} as the melody{doubt}")
    return parts[best]


def _named_parts(names: list[str], track: str) -> list[int]:
    wanted = track.strip().casefold()
    if wanted.isdecimal():
        return [at for at in range(len(names)) if str(at + 1) == wanted]
    exact = [at for at, name in enumerate(names) if name.casefold() == wanted]
    return exact or [at for at, name in enumerate(names) if wanted in name.casefold()]


def _is_chord_backing(line: NoteList, quarter: int) -> bool:
    """Tell block chords that move more slowly than a hymn does."""
    starts = chord_starts(line, quarter)
    sizes = np.diff(starts, append=len(line.onsets))
    pace = (line.releases.max() - line.onsets[0]) / len(starts) / quarter
    return bool((sizes >= 3).mean() >= _BACKING_CHORDS and pace >= _BACKING_QUARTERS)


def _top_line(line: NoteList, quarter: int, repairs: Repairs) -> NoteList:
    """Keep each chord's top note, unless it enters beneath a note that is being held."""
    starts = chord_starts(line, quarter)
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
