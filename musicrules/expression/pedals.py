"""What the pedals do: their depth, how long they hold a note, and how much they are used.

As in MIDI, a pedal is down from half its range, and a depth holds until the next one is stated.
"""

import numpy as np

from musicrules.model.performance import SOSTENUTO, SUSTAIN, Performance

DOWN = 64
HALF_DOWN = 32  # from here to ``DOWN`` the dampers may or may not still touch the strings


class Pedal:
    """One pedal of a performance.

    Attributes
    ----------
    recorded
        Whether it ever moves. If not, its depths, shares and counts are missing: a file with no
        pedal, or only a message that resets it, does not show that the pianist used none.
    """

    def __init__(self, performance: Performance, which: int = SUSTAIN) -> None:
        moves = performance.pedals.compress(performance.pedals["pedal"] == which)
        self._time_sec = np.append(-np.inf, moves["time_sec"])
        self._depth = np.append(0.0, moves["depth"])
        self._end_sec = performance.notes["offset_sec"].max(initial=self._time_sec[-1])
        self.recorded = bool(self._depth.any())

    def depth_at(self, seconds: np.ndarray) -> np.ndarray:
        depth = self._depth[np.searchsorted(self._time_sec, seconds, "right") - 1]
        return self._if_known(depth, seconds)

    def presses(self, down: float = DOWN) -> tuple[np.ndarray, np.ndarray]:
        """When it goes down, and when it next comes up or the recording ends."""
        edges = np.diff(self._depth >= down, prepend=False, append=False)
        seconds = np.append(self._time_sec, self._end_sec)[edges]
        return seconds[::2], seconds[1::2]

    def press_at(self, seconds: np.ndarray, down: float = DOWN) -> tuple[np.ndarray, np.ndarray]:
        """The start and the end of the latest press at each moment; -inf before the first."""
        pressed, lifted = (np.append(-np.inf, edge) for edge in self.presses(down))
        latest = np.searchsorted(pressed, seconds, "right") - 1
        return pressed[latest], lifted[latest]

    def share_down(self, start_sec: np.ndarray, end_sec: np.ndarray) -> np.ndarray:
        pressed, lifted = self.presses()
        edges = np.append(0, np.column_stack([pressed, lifted]))
        so_far = np.append(0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2)))
        held = np.interp(end_sec, edges, so_far) - np.interp(start_sec, edges, so_far)
        length = np.where(end_sec > start_sec, end_sec - start_sec, np.nan)
        return self._if_known(held / length, length)

    def count_presses(self, start_sec: np.ndarray, end_sec: np.ndarray) -> np.ndarray:
        first, stop = np.searchsorted(self.presses()[0], [start_sec, end_sec])
        return self._if_known(stop - first, end_sec - start_sec)

    def _if_known(self, values: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return np.where(self.recorded & ~np.isnan(seconds), values, np.nan)


def sound_offsets(performance: Performance, down: float = DOWN) -> np.ndarray:
    """When each played note is damped, or its key is struck again.

    The sostenuto pedal holds the keys that are down when it is pressed, and the sustain pedal, from
    the depth ``down``, holds all.
    """
    notes = performance.notes
    struck, released = notes["onset_sec"], notes["offset_sec"]
    pressed, lifted = Pedal(performance, SOSTENUTO).press_at(released)
    freed = np.where(pressed >= struck, np.maximum(released, lifted), released)
    damped = np.maximum(freed, Pedal(performance).press_at(freed, down)[1])
    return np.maximum(released, np.minimum(damped, next_strikes(notes)))


def next_strikes(notes: np.ndarray) -> np.ndarray:
    """When each played note's key is struck again; infinite if never."""
    by_key = np.argsort(notes["pitch"], kind="stable")
    is_same_key = np.diff(notes["pitch"][by_key]) == 0
    again = np.full(len(notes), np.inf)
    again[by_key[:-1][is_same_key]] = notes["onset_sec"][by_key[1:][is_same_key]]
    return again
