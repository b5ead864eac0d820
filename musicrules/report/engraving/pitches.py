"""Note names, accidentals and clefs."""

from collections.abc import Sequence

import numpy as np

from musicrules.formats.accidentals import COMMA
from musicrules.theory.spelling import name_pitch

_COMFORT = {"G": (59, 127), "F": (0, 65)}
"""The pitches that each clef shows without many ledger lines towards the other."""
_CHANGE_AT_BAR_LINE, _CHANGE_IN_BAR = 60, 100
"""What a change of clef is worth, in squared semitones out of comfort, summed over the notes."""
_SIGNS = {
    -2: "ff",
    -1.5: "3qf",
    -1: "f",
    -0.5: "1qf",
    0: "n",
    0.5: "1qs",
    1: "s",
    1.5: "3qs",
    2: "x",
}
_ARROWS = {-1.25: "fd", -0.75: "fu", -0.25: "nd", 0.25: "nu", 0.75: "sd", 1.25: "su"}
_TURKISH = {-8: "bmf", -5: "f", -4: "bf", -1: "kf", 0: "n", 1: "ks", 4: "s", 5: "kms", 8: "bms"}
"""By commas, in the system of Arel, Ezgi and Uzdilek."""


def counts_commas(alterations: np.ndarray) -> bool:
    """Tell a Turkish score: it has microtones, and all are whole commas."""
    commas = alterations[np.abs(alterations - alterations.round()) > 1e-3] / COMMA
    return bool(len(commas) and np.allclose(commas, commas.round(), atol=0.01))


def accidental(semitones: float, *, in_commas: bool = False) -> str:
    """Give MEI's nearest sign for an alteration, to an eighth of a tone.

    Examples
    --------
    >>> accidental(-1), accidental(-0.5), accidental(0.3), accidental(-4 * COMMA, in_commas=True)
    ('f', '1qf', 'nu', 'bf')
    """
    if semitones in _SIGNS:
        return _SIGNS[semitones]
    if in_commas and abs(commas := semitones / COMMA) < 9:
        return _TURKISH[min(_TURKISH, key=lambda size: abs(size - commas))]
    signs = _SIGNS | _ARROWS
    return signs[min(signs, key=lambda size: abs(size - semitones))]


def spell(pitch: int, alter: int) -> tuple[str, int, int]:
    """Give a pitch's letter, alteration and octave as MEI has them.

    Examples
    --------
    >>> spell(59, -1)
    ('c', -1, 4)
    """
    letter, alter, octave = name_pitch(pitch, alter)
    return letter.lower(), alter, max(octave, 0)


def choose_clefs(
    stretches: Sequence[Sequence[int]], opens_bar: Sequence[bool], usual: str
) -> list[str]:
    """Give each stretch of pitches the treble (G) or bass (F) clef, changing seldom."""
    paths: dict[str, tuple[int, list[str]]] = {clef: (3 * (clef != usual), []) for clef in _COMFORT}
    for pitches, opens in zip(stretches, opens_bar, strict=True):
        onward, change = {}, _CHANGE_AT_BAR_LINE if opens else _CHANGE_IN_BAR
        for clef, (low, high) in _COMFORT.items():
            cost, path = min(
                (cost + change * (last != clef), path) for last, (cost, path) in paths.items()
            )
            strain = sum(max(low - pitch, pitch - high, 0) ** 2 for pitch in pitches)
            onward[clef] = (cost + strain, [*path, clef])
        paths = onward
    return min(paths.values())[1]
