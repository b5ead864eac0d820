"""Facts of notation that readers, analyses and engraving share."""

from typing import Any

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
LINE_OF_FIFTHS = "FCGDAEB"

_LETTERS = {semitones: letter for letter, semitones in SEMITONES.items()}


def name_pitch(pitch: int, alter: int) -> tuple[str, int, int]:
    """Give letter, alteration and octave. An alteration that fits no letter gives way to a sharp.

    Examples
    --------
    >>> name_pitch(59, -1), name_pitch(61, 0)
    (('C', -1, 4), ('C', 1, 4))
    """
    if (pitch - alter) % 12 not in _LETTERS or abs(alter) > 2:
        alter = int(pitch % 12 not in _LETTERS)
    octave, natural = divmod(pitch - alter, 12)
    return _LETTERS[natural], alter, octave - 1


def in_signature(letter: str, fifths: int) -> int:
    """The alteration that a key signature gives a letter, in either case."""
    return (fifths + 6 - LINE_OF_FIFTHS.index(letter.upper())) // 7


def is_compound(beats: Any) -> Any:
    """Tell whether a time signature's numerator, or each of an array, is 6, 9, 12 and so on."""
    return (beats > 3) & (beats % 3 == 0)
