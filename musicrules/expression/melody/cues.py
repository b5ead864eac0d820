"""What speaks for a note as melody, and for one note as the sequel of another.

A *strand* is a voice's large or small notes on one staff. Its highest note at each onset is a
candidate. Every cue lies between -1 and 1, and most are 0 or 1.
"""

import numpy as np

from musicrules.expression.melody.voices import Voices
from musicrules.model.score import Mark
from musicrules.theory.metre import BEAT, HALF_BAR, places
from musicrules.theory.timeline import is_among, span_at

Cues = dict[str, np.ndarray]

_NEAR = 6  # notes on either side that show what a strand is doing: two groups of a figure
_AROUND = 24  # candidates on either side that show the texture: about two bars
_PAGE = 100  # notes of one line on either side
_FIGURE_LENGTHS = (2, 3, 4, 6, 8, 12)  # notes


class Candidates:
    """The highest note of each strand at each onset: the rows ``rows`` of ``voices.notes``."""

    def __init__(self, voices: Voices) -> None:
        notes = voices.notes
        self.voices = voices
        self.ticks, self.moment_of_note = np.unique(notes["onset_tick"], return_inverse=True)
        voice = notes["voice"] if notes["voice"].any() else _layers(voices)
        small = notes["marks"] & int(Mark.SMALL) != 0
        strand = np.unique((voices.staff << 16 | voice) << 1 | small, return_inverse=True)[1]
        _, first, self.chord_of_note = np.unique(
            strand * len(self.ticks) + self.moment_of_note, return_index=True, return_inverse=True
        )
        # `rows` go strand by strand, so that a note's neighbours in the array are its strand's.
        self.rows, self.notes = first, notes[first]
        self.strand, self.staff = strand[first], voices.staff[first]
        self.moment = self.moment_of_note[first]
        self.onset, self.length = self.notes["onset_tick"], self.notes["duration_tick"]
        self.end, self.pitch = self.onset + self.length, self.notes["pitch"].astype(np.int64)
        _, self.strength, self.beat_length = places(voices.score, self.onset.astype(float))
        self.unison = np.unique(self.moment * 256 + self.pitch, return_inverse=True)[1]
        self.bar_length = voices.score.bars["length_tick"][self.notes["bar"]].clip(1)
        self.by_time = np.argsort(first)

    def __len__(self) -> int:
        return len(self.rows)

    def among(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(rows, minlength=len(self.voices.notes))[self.rows] > 0

    def in_chord(self, marked: np.ndarray) -> np.ndarray:
        """Count the marked notes in each candidate's chord."""
        return np.bincount(self.chord_of_note, marked)

    def has(self, marks: Mark) -> np.ndarray:
        return self.in_chord(self.voices.notes["marks"] & int(marks) != 0) > 0

    def around(self, values: np.ndarray) -> np.ndarray:
        """Average over the candidates of all strands that are near in time."""
        means = np.empty(len(self))
        means[self.by_time] = running_mean(values[self.by_time], _AROUND)
        return means

    def along(self, line: np.ndarray, values: np.ndarray, reach: int) -> np.ndarray:
        """Average over the notes of a marked line, ``reach`` on either side of each candidate."""
        rows = self.by_time[line[self.by_time]]
        return running_mean(values[rows], reach)[span_at(self.onset[rows], self.onset)]


def _layers(voices: Voices) -> np.ndarray:
    """Stand in for voices: the top line, the bass, and long and short notes between the two."""
    notes = voices.notes
    onsets, lengths = notes["onset_tick"], notes["duration_tick"]
    first = np.searchsorted(onsets, onsets)
    # The notes of a chord start and end together and lie within a hand's reach of its top.
    in_chord = (lengths == lengths[first]) & (notes["pitch"][first] - notes["pitch"] <= 12)
    on_top = np.isin(first, voices.top_line)
    return np.where(on_top & in_chord, 0, 1 + (lengths > lengths[first]))


def running_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Average each value with up to ``reach`` others on either side."""
    sums = np.zeros(len(values) + 1)
    sums[1:] = values.cumsum()
    at = np.arange(len(values))
    start, stop = np.maximum(at - reach, 0), np.minimum(at + reach + 1, len(values))
    return (sums[stop] - sums[start]) / (stop - start)


def note_cues(found: Candidates) -> Cues:
    cues = _place_cues(found) | _written_cues(found) | _motion_cues(found)
    figure, leading, even = cues["figuration"], cues["leading voice"], cues["even notes"]
    # How far the leading voice is figuration: here, and over a page or so.
    veil = found.along(leading, figure, _NEAR)
    lasting = found.along(leading, even * (2 * found.length < found.beat_length), _PAGE)
    return cues | {
        "any note": np.ones(len(found)),
        "figuration, on a beat": figure * cues["on a beat"],
        "beside figuration": veil * (1 - figure) * cues["top of its hand"],
        "beside perpetual motion": lasting * ~leading * (1 - even) * cues["top of its hand"],
        "even notes, in perpetual motion": lasting * even,
    }


def _place_cues(found: Candidates) -> Cues:
    """Where the note lies among the others."""
    voices, pitch = found.voices, found.pitch
    hand = voices.staff * len(found.ticks) + found.moment_of_note
    return {
        "leading voice": found.among(voices.followed()),
        "upper staff": voices.upper[found.rows],
        "top of its hand": found.among(np.unique(hand, return_index=True)[1]),
        "high": ((pitch - found.around(pitch)) / 24).clip(-1, 1),
    }


def _written_cues(found: Candidates) -> Cues:
    """How the note is written."""
    notes, small = found.voices.notes, found.has(Mark.SMALL)
    length = np.log2(found.length)
    longer = ((length - found.around(length)) / 3).clip(-1, 1)
    shortest = np.full(len(found), found.length.max())
    np.minimum.at(shortest, found.unison, found.length)
    below = found.pitch[found.chord_of_note] - notes["pitch"]
    upper = found.voices.upper[found.rows]
    return {
        "long": longer,
        "long, upper staff": longer.clip(0) * upper,
        "second stem": (found.length > shortest[found.unison]) & upper,
        "small": small,
        "large among small": ~small * found.around(small),
        "accent": found.has(Mark.ACCENT | Mark.TENUTO),
        "in octaves": found.in_chord(below == 12) > 0,
        "chord": found.in_chord(below % 12 > 0) > 0,
        "on a beat": found.strength >= BEAT,
        "on a strong beat": found.strength >= HALF_BAR,
    }


def _motion_cues(found: Candidates) -> Cues:
    """What the note's strand does around it."""
    pitch, length = found.pitch, found.length
    back = {lag: _rolled(pitch, lag) for lag in (-2, -1, 1, *_FIGURE_LENGTHS)}
    step, last_length = np.abs(pitch - back[1]), _rolled(length, 1)
    gap = found.onset - _rolled(found.onset, 1)
    joined = (found.strand == _rolled(found.strand, 1)) & (gap <= 2 * last_length)
    even = joined & (length == last_length)
    quick = 2 * length < found.beat_length
    returns = np.any([pitch == back[lag] for lag in (2, 3, 4)], axis=0)
    neighbours = np.max([back[shift] for shift in (-2, -1, 1, 2)], axis=0)
    off_repeated = even & (step > 4) & (back[1] == back[-1])
    repeats = [even & ((pitch - back[lag]) % 12 == 0) for lag in _FIGURE_LENGTHS]
    place = found.onset << 7 | pitch
    return {
        "figuration": quick * running_mean(even & (step > 2), _NEAR),
        "even notes": running_mean(even, _NEAR),
        "circling": running_mean(returns, _NEAR),
        "repeated figure": quick * np.max([running_mean(same, _NEAR) for same in repeats], axis=0),
        "ostinato": running_mean(is_among(place - (found.bar_length << 7), place), _NEAR),
        "share of its bar": (length / found.bar_length).clip(max=1),
        "leaps off a repeated note": off_repeated & ~_rolled(off_repeated, 1),
        "peak": pitch > neighbours,
    }


def _rolled(values: np.ndarray, lag: int) -> np.ndarray:
    """As ``np.roll``, in a fraction of its time."""
    cut = -lag % len(values)
    return np.concatenate((values[cut:], values[:cut]))


def link_cues(found: Candidates, cues: Cues, before: np.ndarray, after: np.ndarray) -> Cues:
    """Describe each step of a melody from one candidate to a later one."""
    rise = found.pitch[after] - found.pitch[before]
    leap = np.abs(rise)
    overlap = found.end[before] - found.onset[after]
    same_strand = found.strand[before] == found.strand[after]
    is_next, skips = same_strand & (after == before + 1), same_strand & (after > before + 1)
    figure = cues["figuration"][before]
    return {
        "any step": np.ones(len(rise)),
        "next in its voice": is_next,
        "next, in figuration": is_next * figure,
        "next, by over a sixth": is_next & (leap > 9),
        "skips notes of its voice": skips,
        "skips, in figuration": skips * figure,
        "skips from peak to peak": skips * figure * cues["peak"][before] * cues["peak"][after],
        "to the other staff": found.staff[before] != found.staff[after],
        "leap": leap.clip(max=24) / 24,
        "second": (leap > 0) & (leap <= 2),
        "same pitch": leap == 0,
        "same length": found.length[before] == found.length[after],
        "without a rest": overlap == 0,
        "cuts a held note": overlap > 0,
        "drops from a held note": (overlap > 0) & (rise < 0),
    }
