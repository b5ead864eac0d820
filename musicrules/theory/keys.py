"""Two ways to find a key.

``home_keys`` weighs a signature's major key against its minor one, with profiles of our own.
``key_correlations`` is Krumhansl and Schmuckler's method, which the folk features prescribe. They
can disagree where no signature is stated.

A key is a number: the tonic's pitch class, plus 12 if it is minor.
"""

import numpy as np

from musicrules.model.score import Score

MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
MINOR_SCALE = (0, 2, 3, 5, 7, 8, 11)


def _profile(scale: tuple[int, ...], extra: tuple[int, ...] = ()) -> np.ndarray:
    """How often each degree is heard: the tonic triad most, chromatic notes seldom."""
    weights = np.full(12, 0.3)  # a chromatic note
    weights[list(extra)] = 1.0  # the melodic and natural minor's own notes
    weights[list(scale)] = 3.0
    weights[[scale[0], scale[2], scale[4]]] = 6.0, 4.5, 6.0
    return np.log(weights / weights.sum())


def rotations(*shapes: np.ndarray) -> np.ndarray:
    """Transpose pitch-class shapes to each of the twelve roots, a row each."""
    return np.array([np.roll(shape, root) for shape in shapes for root in range(12)])


LOG_PROFILES = rotations(_profile(MAJOR_SCALE), _profile(MINOR_SCALE, (9, 10)))
"""For each key, the log probability of each pitch class."""
IN_SCALE = rotations(
    *(np.isin(np.arange(12), scale) for scale in (MAJOR_SCALE, (*MINOR_SCALE, 10)))
)
"""For each key, which pitch classes belong to it; a minor key has both sevenths."""

# Krumhansl and Kessler's profiles from the tonic up, times 100 so that ties between keys are exact.
_PROBE_TONES = np.array(
    [
        [635, 223, 348, 233, 438, 409, 252, 519, 239, 366, 229, 288],
        [633, 268, 352, 538, 260, 353, 254, 475, 398, 269, 334, 317],
    ]
)
_CENTRED = rotations(*(12 * profile - profile.sum() for profile in _PROBE_TONES))


def key_correlations(heard: np.ndarray) -> np.ndarray:
    """Correlate each row of twelve pitch classes' whole-number lengths with each of the 24 keys."""
    spread = np.sqrt(((heard - heard.mean(axis=1, keepdims=True)) ** 2).sum(axis=1))
    products = heard.astype(np.int64) @ _CENTRED.T
    return products / (spread[:, None] * np.sqrt((_CENTRED**2).sum(axis=1)))


def home_keys(score: Score) -> np.ndarray:
    """Give each bar the major or minor key of its signature, whichever suits the notes under it.

    A stated "major" is not believed, as notation programs write it by default. Without a
    signature all 24 keys compete.
    """
    bars, notes = score.bars, score.notes[score.notes["pass"] == score.notes["pass"].min()]
    unsigned = np.equal(bars["mode"], np.array(None))
    # One number for each kind of signature; no real one has 99 sharps.
    signature = np.where(unsigned, 99, bars["fifths"]) + 200 * (bars["mode"] == "minor")
    _, first, group = np.unique(signature, return_index=True, return_inverse=True)
    heard = np.zeros((len(first), 12))
    np.add.at(heard, (group[notes["bar"]], notes["pitch"] % 12), notes["duration_tick"])
    fits = heard @ LOG_PROFILES.T
    major = bars["fifths"][first].astype(int) * 7 % 12
    minor = (major + 9) % 12 + 12
    index = np.arange(len(first))
    is_minor = (bars["mode"][first] == "minor") | (fits[index, minor] > fits[index, major])
    return np.where(unsigned[first], fits.argmax(axis=1), np.where(is_minor, minor, major))[group]
