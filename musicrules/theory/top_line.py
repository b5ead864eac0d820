"""The line that is heard on top."""

import numpy as np


def uncovered(
    onsets: np.ndarray, ends: np.ndarray, pitches: np.ndarray, *, legato: float = 0.0
) -> np.ndarray:
    """List the notes that do not start beneath a listed note that is still held.

    Give one note an onset, in time order. Written notes end exactly, but played ones overlap:
    an overlap below the share ``legato`` of the shorter note hides nothing.

    Examples
    --------
    >>> notes = np.array([[0, 3, 8], [4, 8, 9], [72, 60, 62]])
    >>> uncovered(*notes).tolist(), uncovered(*notes, legato=0.5).tolist()
    ([0, 2], [0, 1, 2])
    """
    kept, held_pitch, held_until, held_length = [], 0, 0, 0
    notes = zip(onsets.tolist(), ends.tolist(), pitches.tolist(), strict=True)
    for row, (onset, end, pitch) in enumerate(notes):
        is_clear = pitch >= held_pitch or onset >= held_until
        if is_clear or held_until - onset < legato * min(end - onset, held_length):
            kept.append(row)
            held_pitch, held_until, held_length = pitch, end, end - onset
    return np.array(kept, np.int64)
