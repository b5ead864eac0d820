"""A passage to see and to hear."""

from dataclasses import dataclass

import numpy as np

from musicrules.expression.pedals import sound_offsets
from musicrules.model.alignment import Alignment
from musicrules.model.score import Mark, Score
from musicrules.rendering.player import plain_sound
from musicrules.report.engraving.drawing import Drawing, Marks, draw
from musicrules.report.markup import template

NARROW, WIDE = 1250, 2100
"""Line widths for half a page and for a whole one."""
_LONGEST_RING_SEC = 1.5  # how long the pedal may hold notes after the last strike
_LEAST_HEARD = (0.005, 0.02, 1, 1)  # in onset, length, pitch and velocity


@dataclass(frozen=True, repr=False)
class Excerpt:
    """Some engraved bars with their sound. In a notebook it shows with a play button.

    Attributes
    ----------
    title, remark
        The piece and bar, and what there is to notice.
    sound
        One ``[onset_sec, length_sec, pitch, velocity]`` a note.
    performed
        Whether the sound is a performance, not the notes as written.
    without
        In a report, the same sound with a rule's effect taken out.
    source, name
        The work and its pianist, as far as they are known; and a name for a file to save it in.
    """

    title: str
    remark: str
    drawing: Drawing
    sound: list[list[float]]
    performed: bool
    without: list[list[float]] | None = None
    source: str = ""
    name: str = ""

    def __repr__(self) -> str:
        return f"Excerpt({self.title!r})"

    def _repr_html_(self) -> str:
        return template("inline.html").render(excerpt=self)


def make_excerpt(
    music: Score | Alignment,
    bars: range,
    title: str,
    remark: str = "",
    marks: Marks | None = None,
    width: int = NARROW,
) -> Excerpt:
    """Engrave some rows of a played score's bars, with the performance's sound if there is one."""
    score = music.score if isinstance(music, Alignment) else music
    performed = isinstance(music, Alignment)
    sound, times = (
        performed_sound(music, bars) if isinstance(music, Alignment) else _as_written(score, bars)
    )
    drawing = draw(score, bars, marks or Marks(), times, width)
    return Excerpt(title, remark, drawing, sound.round(3).tolist(), performed)


def is_audible(sound: np.ndarray, other: np.ndarray) -> bool:
    """Tell whether two sounds of a passage differ by more than nobody would hear."""
    return sound.shape != other.shape or bool((np.abs(sound - other) >= _LEAST_HEARD).any())


def _inside(score: Score, bars: range) -> np.ndarray:
    return (score.notes["bar"] >= bars.start) & (score.notes["bar"] < bars.stop)


def _as_written(score: Score, bars: range) -> tuple[np.ndarray, dict[int, float]]:
    rows = np.flatnonzero(_inside(score, bars) & ~score.has(Mark.CUE))
    if not len(rows):
        return np.empty((0, 4)), {}
    notes = plain_sound(score)[rows]
    onsets = notes["onset_sec"] - notes["onset_sec"].min()
    lengths = notes["offset_sec"] - notes["onset_sec"]
    pitches = notes["pitch"] + score.notes["detune"][rows]
    sound = np.column_stack([onsets, lengths, pitches, notes["velocity"]])
    return sound, dict(zip(rows.tolist(), onsets.tolist(), strict=True))


def performed_sound(aligned: Alignment, bars: range) -> tuple[np.ndarray, dict[int, float]]:
    """The strikes of these notes and their ornaments, and the extra notes played among them."""
    links, played, inside = aligned.links, aligned.performance.notes, _inside(aligned.score, bars)
    links = links[links["performance_row"] >= 0]
    written = links["score_row"] >= 0
    own = written & inside[links["score_row"]]
    if not own.any():
        return np.empty((0, 4)), {}
    onsets = played["onset_sec"][links["performance_row"]]
    start, end = onsets[own].min(), onsets[own].max()
    among = ~written & (onsets > start) & (onsets < end)
    rows = np.sort(links["performance_row"][own | among])
    rows = rows[played["velocity"][rows] > 0]
    notes = played[rows]
    struck, released = notes["onset_sec"], notes["offset_sec"]
    latest = np.maximum(released, end + _LONGEST_RING_SEC)
    ends = np.minimum(sound_offsets(aligned.performance)[rows], latest)
    sound = np.column_stack([struck - start, ends - struck, notes["pitch"], notes["velocity"]])
    matches = aligned.matches[inside[aligned.matches["score_row"]]]
    times = played["onset_sec"][matches["performance_row"]] - start
    return sound, dict(zip(matches["score_row"].tolist(), times.tolist(), strict=True))
