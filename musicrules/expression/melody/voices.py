"""The leading voice: the line that a melody follows unless other cues speak against it."""

from typing import NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.model.score import Mark, Score
from musicrules.theory.line import staff_numbers
from musicrules.theory.metre import beat_ticks, beats_per_bar
from musicrules.theory.timeline import is_among, span_at
from musicrules.theory.top_line import uncovered

# A staff can hold the melody if it is on top a fifth as often as the staff that is most. A song's
# voice thus keeps it over a piano that plays four notes to each of the singer's.
_ON_TOP_RATIO = 5
# A voice that crosses staves is in one place at a time. If it is on both at over a tenth of its
# onsets, the two hands merely have the same voice number.
_CLASH_RATIO = 10

# The rest decide whether a fill, the notes played during a rest of the leading voice, is melody.
_CONTEXT = 6  # onsets looked at on either side: a bar of quavers in 3/4 or 6/8
_VARIED = 8  # different pitches: an octave's scale has as many, an Alberti bass three a harmony
_CHORDAL_SHARE = 0.25  # of its onsets are chords, as in a waltz's bass, chord, chord
_VAMP_PITCHES = 2  # chords whose top has no more pitches only rock to and fro
_ACTIVE_SHARE = 0.5  # of the onsets around: a bass in crotchets under a tune in quavers
_STEADY_SHARE = 0.75  # of the onsets after: an Alberti bass, which sounds at nearly all
_SOLO_BARS = 0.75  # a longer fill is heard for itself; three beats of 4/4 are still an upbeat
_LEAD_IN_SEMITONES = 7  # a lead-in ends within a fifth of the melody's next note


class Place(NamedTuple):
    """Where the user says that the melody is."""

    part: int | str | None = None
    staff: int | None = None
    voice: int | None = None


def melody_notes(score: Score, place: Place, among: np.ndarray | None = None) -> np.ndarray:
    """The rows of the notes that can be melody, sorted by onset and then downwards."""
    rows = _candidates(score, place, among)
    notes = score.notes[rows]
    return rows[np.lexsort((notes["voice"], -notes["pitch"], notes["onset_tick"]))]


class Voices:
    """Where the melody usually is among some notes, which are sorted as by `melody_notes`.

    Attributes
    ----------
    upper
        Marks the notes of the highest staff that is often on top.
    lead
        The highest notes of the voice that is most often on top there.
    """

    def __init__(self, score: Score, notes: np.ndarray) -> None:
        self.score, self.notes = score, notes
        self.top_line = highest_line(notes)
        self.staff = staff_numbers(notes)
        self.upper = _upper_staff(notes, self.top_line)
        self.lead = _leading_voice(notes, self.upper, self.top_line)
        self.are_stated = bool(notes["voice"].any() or not self.upper.all())

    def followed(self) -> np.ndarray:
        """The leading voice, with the notes that rise above it or carry on while it rests."""
        if not self.are_stated:
            return self.top_line
        return _uncovered(self.notes, _follow(self.score, self.notes, self.lead, self.upper))


def _candidates(score: Score, place: Place, among: np.ndarray | None) -> np.ndarray:
    notes = score.notes
    sounding = notes["duration_tick"] > 0
    if among is not None:
        sounding &= np.isin(np.arange(len(notes)), among)
    there = "" if among is None else " in these bars"
    printed = sounding & ~score.has(Mark.HIDDEN)
    chosen = printed if printed.any() else sounding
    if not chosen.any():
        raise MusicRulesError(f"{score.name}: the score has no notes{there} to take a melody from")
    wanted = {
        "part": _part_number(score, place.part),
        "staff": place.staff,
        "voice": place.voice,
    }
    for field, number in wanted.items():
        if number is not None:
            present = np.unique(notes[field][chosen & (notes[field] > 0)]).tolist()
            if number not in present:
                choice = f"choose from {', '.join(map(str, present))}" if present else "it has none"
                cause = f"no {field} {number}{there} for the melody; {choice}"
                raise MusicRulesError(f"{score.name}: {cause}")
            chosen = chosen & (notes[field] == number)
    return np.flatnonzero(chosen)


def _part_number(score: Score, part: int | str | None) -> int | None:
    if not isinstance(part, str):
        return part
    names = [name.strip().casefold() for name in score.part_names]
    if part.strip().casefold() in names:
        return names.index(part.strip().casefold()) + 1
    if part.strip().isdecimal():
        return int(part)
    choice = f"choose from {', '.join(score.part_names)}" if any(names) else "none has a name"
    raise MusicRulesError(f"{score.name}: no part {part!r} for the melody; {choice}")


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _upper_staff(notes: np.ndarray, top_line: np.ndarray) -> np.ndarray:
    """Mark the notes of the highest staff among those that are often on top."""
    staff = staff_numbers(notes)
    height = np.bincount(staff, notes["pitch"]) / np.bincount(staff)
    on_top = np.bincount(staff[top_line], minlength=len(height))
    return staff == np.where(on_top * _ON_TOP_RATIO >= on_top.max(), height, -1).argmax()


def _highest(notes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The highest of these notes at each onset. ``notes`` are sorted by onset, then downwards."""
    rows = np.flatnonzero(among)
    return rows[np.unique(notes["onset_tick"][rows], return_index=True)[1]]


def _uncovered(notes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Drop the notes that start beneath a kept note that is still held."""
    onsets = notes["onset_tick"][rows]
    return rows[uncovered(onsets, onsets + notes["duration_tick"][rows], notes["pitch"][rows])]


def highest_line(notes: np.ndarray) -> np.ndarray:
    """The highest note at each onset, unless a higher one is still held."""
    return _uncovered(notes, _highest(notes, np.ones(len(notes), bool)))


def _leading_voice(notes: np.ndarray, upper: np.ndarray, top_line: np.ndarray) -> np.ndarray:
    voices = notes["voice"][top_line[upper[top_line]]]
    if not voices.any():
        return _uncovered(notes, _highest(notes, upper))
    in_voice = notes["voice"] == _commonest(voices[voices > 0])
    in_voice &= notes["part"] == notes["part"][upper][0]
    # A voice may visit the other staff, but some programs number each staff's voices from 1.
    own, visiting = (notes["onset_tick"][in_voice & staff] for staff in (upper, ~upper))
    if is_among(visiting, own).sum() * _CLASH_RATIO > len(own):
        in_voice &= upper
    return _highest(notes, in_voice)


def _follow(score: Score, notes: np.ndarray, lead: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Add to the leading voice the notes that take the melody over from it."""
    tops = _highest(notes, np.ones(len(notes), bool))
    onset, pitch = notes["onset_tick"][tops], notes["pitch"][tops]
    last = lead[span_at(notes["onset_tick"][lead], onset)]
    since = onset - notes["onset_tick"][last]
    resting = (since < 0) | (since >= notes["duration_tick"][last])
    above = ~resting & (pitch > notes["pitch"][last])
    # The other hand crosses above the melody in long notes, but accompanies it in short ones.
    above &= upper[tops] | (notes["duration_tick"][tops] >= notes["duration_tick"][last])
    taken = (since == 0) | above
    texture = _Texture(score, notes, tops, upper)
    for start, stop in np.flatnonzero(np.diff(resting, prepend=0, append=0)).reshape(-1, 2):
        taken[start:stop] = texture.takes_over(start, stop)
    return np.where((since == 0) & ~above, last, tops)[taken]


class _Texture:
    """A score's onsets, each known by its highest note, the rows ``tops`` of ``notes``."""

    def __init__(
        self, score: Score, notes: np.ndarray, tops: np.ndarray, upper: np.ndarray
    ) -> None:
        self.bounds = np.append(tops, len(notes))  # each onset's notes lie between two of these
        # An inner onset's highest note is on the melody's own staff.
        self.onset, self.inner = notes["onset_tick"], upper[tops]
        self.voice = staff_numbers(notes) << 16 | notes["voice"]
        self.start, self.pitch = self.onset[tops], notes["pitch"][tops]
        self.end = self.start + notes["duration_tick"][tops]
        self.bar_length = (beat_ticks(score) * beats_per_bar(score))[notes["bar"][tops]]
        intervals = notes["pitch"] - np.repeat(self.pitch, np.diff(self.bounds))
        # Octaves alone make no chord.
        self.is_chord = np.logical_or.reduceat(intervals % 12 > 0, tops)

    def takes_over(self, start: int, stop: int) -> bool:
        """Tell whether these onsets, a fill in a rest of the leading voice, are melody."""
        inner, variety = self.inner[start], len(set(self.pitch[start:stop].tolist()))
        chordal = not inner and self.is_chord[start:stop].mean() >= _CHORDAL_SHARE
        # A run, such as a scale that the left hand takes over from the right.
        if variety >= _VARIED and not chordal:
            return True
        voice = self.voice[self.bounds[start]]
        was_going = self._activity(voice, start - _CONTEXT, start) >= _ACTIVE_SHARE
        goes_on = self._activity(voice, stop, stop + _CONTEXT)
        # An accompaniment, such as an Alberti bass that carries on when the tune comes back.
        if goes_on > _STEADY_SHARE and (was_going or not inner):
            return False
        # An answer by the right hand's second voice, or a solo in the bass, but not a vamp.
        if inner or self.end[stop - 1] - self.start[start] > _SOLO_BARS * self.bar_length[start]:
            return not chordal or variety > _VAMP_PITCHES
        # A lead-in, such as three notes of the left hand that climb to the tune and then stop.
        last, following = self.pitch.take([stop - 1, stop], mode="clip")
        accompanies = chordal or was_going or goes_on > _ACTIVE_SHARE
        return abs(following - last) <= _LEAD_IN_SEMITONES and not accompanies

    def _activity(self, voice: int, start: int, stop: int) -> float:
        """The share of these onsets in which a voice takes part."""
        notes = slice(*self.bounds.take([start, stop], mode="clip"))
        return len(set(self.onset[notes][self.voice[notes] == voice].tolist())) / _CONTEXT
