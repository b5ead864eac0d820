"""Note names and clefs."""

from collections.abc import Sequence

from musicrules.theory.spelling import name_pitch

_COMFORT = {"G": (59, 127), "F": (0, 65)}
"""The pitches that each clef shows without many ledger lines towards the other."""
_CHANGE_AT_BAR_LINE, _CHANGE_IN_BAR = 60, 100
"""What a change of clef is worth, in squared semitones out of comfort, summed over the notes."""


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
