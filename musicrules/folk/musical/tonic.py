"""The tonic and mode of tunes, from their notes alone.

A key signature is never read: it is the transcriber's choice, many MIDI files have none, and it
often stays behind when their notes are transposed.
"""

import numpy as np

from musicrules.folk.features.definition import shared
from musicrules.folk.musical.outline import Outline

WEIGHTS: dict[str, tuple[float, ...]] = {
    # By semitones above the tonic.
    "heard": (2.2, -1.1, 0.4, -1.4, 3.7, 0.6, -4.8, 1.4, 0.9, -0.2, -1.7, -0.2),
    "final": (1.6, -0.7, 0.4, -0.4, 0.4, 0.1, -0.6, 0.2, -0.8, -0.9, 0.7, -0.1),
    "held final": (0.9, -0.2, -0.9, 0.6, 0.9, -0.4, 0.0, 0.3, 0.6, 0.2, -1.0, -0.9),
    "close": (-0.1, -0.9, 0.8, -0.1, -0.3, 0.0, -1.2, 0.8, -0.3, 0.9, 0.3, 0.1),
    "half close": (1.1, -0.2, 0.5, -0.1, 0.5, -0.2, -0.9, 0.0, -0.7, -0.5, 0.2, 0.1),
    "opening": (1.7, -0.5, -0.9, 0.9, 2.5, -1.4, -1.5, 2.1, -1.1, -0.4, -0.6, -0.9),
    "lowest": (0.4, -0.9, -0.4, -0.1, -0.4, 0.2, -0.1, 0.6, -0.4, -0.1, 0.8, 0.2),
    "leap to": (0.9, -0.1, 0.2, 1.1, -1.9, -0.4, -0.1, 0.1, 0.0, -0.2, 1.1, -0.7),
    "heard, if minor": (0.6, -0.5, 2.4, 0.0, -2.6, 0.7, 0.6, 1.7, 0.8, -3.2, 0.1, 2.8),
    "final, if minor": (0.0, -0.5, -0.4, -0.4, -0.2, -0.1, 0.0, -1.2, -0.6, -0.8, 0.0, 1.3),
}
"""Log odds for a tonic. ``benchmarks/musical_quality.py --fit`` fits them anew."""

MODES = ("major", "mixolydian", "lydian", "dorian", "minor", "phrygian", "locrian", "hijaz")
ABOVE_TONIC = (np.arange(12)[:, None] + np.arange(12)) % 12
_EDGE_NOTES = 8
_MICROTONAL_CENTS, _MICROTONAL_SHARE = 8, 0.05


@shared
def degree_shares(outline: Outline) -> np.ndarray:
    """Give a row a tune: the share of the time on each semitone above the final."""
    time = outline.notes.histogram(outline.degree, 12, outline.duration_tick)
    return time / time.sum(axis=1, keepdims=True)


@shared
def is_microtone(outline: Outline) -> np.ndarray:
    """Flag the notes that lie off the semitones from their final."""
    return np.abs(outline.cents - 100 * outline.height) >= _MICROTONAL_CENTS


def _shares_among(outline: Outline, among: np.ndarray) -> np.ndarray:
    chosen = np.flatnonzero(among)
    notes = outline.notes.select(chosen)
    time = notes.histogram(outline.degree[chosen], 12, outline.duration_tick[chosen])
    return time / time.sum(axis=1, keepdims=True).clip(1)


def _half_close(outline: Outline) -> np.ndarray:
    """Flag the notes that end in the last cell of the first half, where a strain often closes."""
    notes, end = outline.notes, outline.onset_tick + outline.span_tick
    middle, cell = (outline.onset_tick[notes.first] + end[notes.last]) / 2, outline.cell_tick
    return (end > (middle - cell)[notes.owner]) & (end <= (middle + cell / 8)[notes.owner])


def tonic_cues(outline: Outline) -> dict[str, np.ndarray]:
    """Give what speaks for each semitone above the final as the tonic.

    A cue's axes are the tune, that tonic, and the semitones above it.
    """
    notes, height = outline.notes, outline.height
    final = np.tile(np.eye(12)[0], (notes.tunes, 1))
    is_held = outline.span_tick[notes.last] >= 2 * outline.usual_tick  # else it may lead back
    move = np.diff(height, prepend=0) * (notes.position > 0)
    shares = {
        "heard": np.sqrt(degree_shares(outline)),
        "final": final,
        "held final": final * is_held[:, None],
        "close": _shares_among(outline, notes.following < _EDGE_NOTES),
        "half close": _shares_among(outline, _half_close(outline)),
        "opening": _shares_among(outline, notes.position < _EDGE_NOTES),
        "lowest": _shares_among(outline, height == notes.min(height)[notes.owner]),
        "leap to": _shares_among(outline, (move == 5) | (move == -7)),
    }
    cues = {name: share[:, ABOVE_TONIC] for name, share in shares.items()}
    is_minor = cues["heard"][..., 3:4] > cues["heard"][..., 4:5]
    return cues | {f"{name}, if minor": cues[name] * is_minor for name in ("heard", "final")}


def tonics(outline: Outline) -> np.ndarray:
    """Give the semitones from each final up to its tonic, from 0 to 11.

    The weights know Western modes only, so with many microtones the final is the tonic.
    """
    cues = tonic_cues(outline)
    odds = np.einsum("ntd->nt", sum(cues[name] * WEIGHTS[name] for name in cues))
    odds[degree_shares(outline) == 0] = -np.inf
    is_microtonal = outline.notes.mean(is_microtone(outline)) >= _MICROTONAL_SHARE
    return np.where(is_microtonal, 0, odds.argmax(axis=1))


def modes(shares: np.ndarray) -> np.ndarray:
    """Name the mode, given the shares of the degrees above the tonic.

    The commoner form of each degree decides. A sixth or seventh that is lacking is taken as in
    major or minor. Without a third the seventh stands in for it, and without both the mode is None.
    """
    _, flat_2, second, flat_3, third, fourth, tritone, fifth, flat_6, sixth, flat_7, seventh = (
        shares.T
    )
    has_third = third + flat_3 > 0
    high, low = np.where(has_third, (third, flat_3), (seventh, flat_7))
    major, minor = high > low, (low >= high) & (low > 0)
    signs = {
        "hijaz": major & (flat_2 > second),
        "mixolydian": major & (flat_7 > seventh),
        "lydian": major & (tritone > 2 * fourth),  # a raised fourth is often just a leading note
        "major": major,
        "locrian": minor & (flat_2 > second) & (tritone > fifth),
        "phrygian": minor & (flat_2 > second),
        "dorian": minor & (sixth > 4 * (flat_6 + seventh)),  # melodic minor has all three
        "minor": minor,
    }
    return np.array([*signs, None], object)[np.select([*signs.values()], range(len(signs)), -1)]
