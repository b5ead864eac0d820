"""Where the bar lines fall."""

import numpy as np

from musicrules.folk.melody.line import Line


def bar_ticks(beats: int, beat_unit: int, quarter: int) -> int:
    return max(4 * quarter * beats // beat_unit, 1)


def find_lead(line: Line, beats: int, beat_unit: int, quarter: int) -> int:
    """Give the part of a bar that is missing before the first note."""
    slots = max(16 * beats // beat_unit, 1)
    places = np.rint((line.onsets - line.onsets[0]) * (4 / quarter)).astype(np.int64) % slots
    weights = np.bincount(places, (line.releases - line.onsets) ** 2.0, slots)
    return int(-weights.argmax() % slots * quarter // 4)
