"""The tonic and mode of tunes, from their notes alone. A stated key is never read."""

import numpy as np

from musicrules.folk.musical.outline import Outline

WEIGHTS: dict[str, tuple[float, ...]] = {
    # By semitones above the tonic.
    "heard": (5.9, -3.4, -0.1, -0.6, 1.4, 0.7, -3.6, 2.5, -0.9, -2.2, -1.1, 1.3),
    "final": (2.1, -0.6, 0.5, 0.8, 0.4, 0.1, -0.7, 0.2, -1.6, -1.4, 0.6, -0.4),
    "close": (2.6, -2.1, -0.1, -0.3, -0.6, 1.2, -0.4, 1.1, -0.4, -0.7, 0.5, -0.9),
    "opening": (2.4, 0.2, -1.0, 1.8, 2.7, -1.4, -1.3, 2.5, -2.2, -1.2, -1.0, -1.5),
    "lowest": (0.6, -0.3, 0.1, -0.3, -1.0, 0.4, -0.6, 0.8, 0.2, -0.6, 1.2, -0.3),
}
"""Log odds for a tonic. ``benchmarks/musical_quality.py --fit`` fits them anew."""

MODES = ("major", "mixolydian", "lydian", "dorian", "minor", "phrygian", "locrian", "hijaz")
ABOVE_TONIC = (np.arange(12)[:, None] + np.arange(12)) % 12
_EDGE_NOTES = 8
_MICROTONAL_CENTS, _MICROTONAL_SHARE = 8, 0.05


def degree_shares(outline: Outline, among: np.ndarray | bool = True) -> np.ndarray:
    """Give a row a tune: the share of the time on each semitone above the final."""
    time = outline.notes.histogram(outline.degree, 12, outline.duration_tick * among)
    return time / time.sum(axis=1, keepdims=True)


def is_microtone(outline: Outline) -> np.ndarray:
    """Flag the notes that lie off the semitones from their final."""
    return np.abs(outline.cents - 100 * outline.height) >= _MICROTONAL_CENTS


def tonic_evidence(outline: Outline) -> dict[str, np.ndarray]:
    """Give, under the names of ``WEIGHTS``, a row a tune by semitones above the final."""
    notes = outline.notes
    return {
        "heard": np.sqrt(degree_shares(outline)),
        "final": degree_shares(outline, notes.following == 0),
        "close": degree_shares(outline, notes.following < _EDGE_NOTES),
        "opening": degree_shares(outline, notes.position < _EDGE_NOTES),
        "lowest": degree_shares(outline, outline.height == notes.min(outline.height)[notes.owner]),
    }


def tonics(outline: Outline) -> np.ndarray:
    """Give the semitones from each final up to its tonic, from 0 to 11.

    The weights know Western modes only, so with many microtones the final is the tonic.
    """
    evidence = tonic_evidence(outline)
    odds = np.sum([evidence[name][:, ABOVE_TONIC] * WEIGHTS[name] for name in WEIGHTS], (0, 3))
    odds[evidence["heard"] == 0] = -np.inf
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
