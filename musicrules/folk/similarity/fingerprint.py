"""What is kept of a tune in order to compare it. Workers make it, and need no Numba for that."""

import hashlib
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from musicrules.model.tune import Tune
from musicrules.theory.metre import COMMON_TIME

MOST_NOTES = 2000
"""Of a longer tune, the opening is compared."""
BLOCK_TUNES = 2000
"""So many tunes are worked on at a time, to save memory."""
DOWNBEAT, HALF_BAR, PART_OF_BAR, FREE = 4, 3, 2, -1

NOTE = np.dtype(
    [
        ("span_tick", np.int32),  # to the next note
        ("pitch", np.int8),
        ("cents", np.int8),  # from ``pitch`` to the exact pitch
        ("accent", np.int8),  # ``DOWNBEAT`` and so on, or 0
        ("ends_phrase", np.int8),  # 0 throughout if the tune states fewer than two phrases
    ]
)
_DIGEST_BYTES = 16


class Fingerprint(NamedTuple):
    digest: bytes  # of all intervals, onsets and lengths
    notes: np.ndarray

    def to_text(self) -> str:
        """Spell it for a table's cell."""
        packer = zlib.compressobj(1, wbits=12, memLevel=4)  # the usual tables take longer to clear
        data = packer.compress(self.digest + self.notes.tobytes()) + packer.flush()
        return b64encode(data).decode()

    @classmethod
    def from_text(cls, text: str) -> "Fingerprint":
        data = zlib.decompress(b64decode(text))
        return cls(data[:_DIGEST_BYTES], np.frombuffer(data, NOTE, offset=_DIGEST_BYTES))


def joined_notes(prints: Sequence[Fingerprint]) -> tuple[np.ndarray, np.ndarray]:
    """Give some tunes' notes end to end, and the number of each."""
    notes = np.frombuffer(b"".join(own.notes.tobytes() for own in prints), NOTE)
    return notes, np.array([len(own.notes) for own in prints])


def fingerprint(tune: Tune) -> Fingerprint:
    pitches = tune.notes["pitch"].astype(np.int64)
    shape = np.array([pitches - pitches[0], tune.notes["onset_tick"], tune.notes["duration_tick"]])
    heard = tune.notes[:MOST_NOTES]
    onsets, phrases = heard["onset_tick"], heard["phrase"]
    notes = np.zeros(len(heard), NOTE)
    notes["span_tick"][:-1] = onsets[1:] - onsets[:-1]
    notes["span_tick"][-1] = heard["duration_tick"][-1]
    notes["pitch"], notes["cents"] = heard["pitch"], np.rint(100 * heard["detune"])
    notes["accent"] = _accents(tune, onsets)
    if phrases.max() > 1:
        notes["ends_phrase"][:-1] = (phrases[1:] != phrases[:-1]) & (phrases[:-1] > 0)
        notes["ends_phrase"][-1] = 1
    return Fingerprint(hashlib.blake2b(shape.tobytes(), digest_size=_DIGEST_BYTES).digest(), notes)


def _accents(tune: Tune, onsets: np.ndarray) -> np.ndarray:
    """Weigh notes by the parts of the bar and not by the beat, so that 2/4 is like 4/4."""
    accents = np.full(len(onsets), FREE)
    metres = tune.metres.tolist() or [(0, *COMMON_TIME, "")]
    starts = [0, *(int(onsets.searchsorted(metre[0])) for metre in metres[1:]), len(onsets)]
    for number, (tick, beats, unit, _) in enumerate(metres):
        if beats and starts[number] < starts[number + 1]:
            own = slice(starts[number], starts[number + 1])
            since = onsets[own] + (-tick if number else tune.lead_tick)
            twelfths, rest = np.divmod(since * (3 * unit), tune.ticks_per_quarter * beats)
            accents[own] = _accents_by_twelfth(beats)[twelfths % 12] * (rest == 0)
    return accents


@lru_cache
def _accents_by_twelfth(beats: int) -> np.ndarray:
    parts = 4 if beats == 2 or beats % 4 == 0 else 3 if beats % 6 == 3 else 1
    accents = np.zeros(12, np.int64)
    accents[:: 12 // parts] = PART_OF_BAR
    accents[0], accents[6] = DOWNBEAT, HALF_BAR * (beats % 2 == 0)
    return accents
