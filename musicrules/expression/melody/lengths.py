"""How long a melody note lasts when it is picked out of a running figure."""

import numpy as np

from musicrules.theory.line import Line, staff_numbers
from musicrules.theory.timeline import is_among


def heard_lengths(melody: Line) -> np.ndarray:
    """Give the written lengths, but up to the next melody note where the voice runs on to it.

    Such a note is written as short as the rest of its figure, yet no rest follows it. After more
    than a bar, the melody is taken to have paused.
    """
    notes = melody.score.notes
    voice = np.unique(staff_numbers(notes) << 16 | notes["voice"], return_inverse=True)[1]
    start = voice << 48 | notes["onset_tick"]
    end, timed = start + notes["duration_tick"], notes["duration_tick"] > 0
    runs_on = is_among(end[melody.rows], start[timed])
    arrives = is_among(start[melody.rows] + melody.span.astype(np.int64), end[timed])
    is_carried = runs_on & arrives & (melody.span <= melody.bar_length)
    return np.where(is_carried, melody.span.clip(melody.duration), melody.duration)
