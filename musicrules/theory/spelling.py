"""Note names, accidentals and key signatures."""

from dataclasses import replace

import numpy as np

from musicrules.model.score import Score
from musicrules.theory.keys import MAJOR_SCALE, home_keys

LETTERS = "CDEFGAB"
SEMITONES = dict(zip(LETTERS, MAJOR_SCALE, strict=True))
LINE_OF_FIFTHS = "FCGDAEB"

_LETTER_OF = {semitones: letter for letter, semitones in SEMITONES.items()}


def name_pitch(pitch: int, alter: int) -> tuple[str, int, int]:
    """Give letter, alteration and octave. An alteration that fits no letter gives way to a sharp.

    Examples
    --------
    >>> name_pitch(59, -1), name_pitch(61, 0)
    (('C', -1, 4), ('C', 1, 4))
    """
    if (pitch - alter) % 12 not in _LETTER_OF or abs(alter) > 2:
        alter = int(pitch % 12 not in _LETTER_OF)
    octave, natural = divmod(pitch - alter, 12)
    return _LETTER_OF[natural], alter, octave - 1


def name_key(fifths: int, *, minor: bool) -> str:
    """Spell a key from its signature, as MIDI libraries and match files do.

    Examples
    --------
    >>> name_key(-2, minor=False), name_key(3, minor=True)
    ('Bb', 'F#m')
    """
    sharps, step = divmod(fifths + (4 if minor else 1), 7)
    return LINE_OF_FIFTHS[step] + "#" * sharps + "b" * -sharps + "m" * minor


def in_signature(letter: str, fifths: int) -> int:
    """The alteration that a key signature gives a letter, in either case."""
    return (fifths + 6 - LINE_OF_FIFTHS.index(letter.upper())) // 7


def natural_pitch(step: int) -> int:
    """The MIDI pitch of a white key, counted from MIDI's lowest C: step 35 is middle C."""
    return 12 * (step // 7) + MAJOR_SCALE[step % 7]


def respelled(score: Score) -> Score:
    """Spell notes that came from MIDI by their key, which is estimated if none is stated."""
    bars, notes = score.bars.copy(), score.notes.copy()
    keys = home_keys(score)
    minor = keys >= 12
    estimated = ((keys + 3 * minor) * 7 + 5) % 12 - 5
    bars["fifths"] = np.where(np.equal(bars["mode"], np.array(None)), estimated, bars["fifths"])
    # Twelve neighbours on the line of fifths, where C is 0: E flat to G sharp in C major.
    flattest = (bars["fifths"] - 3 + minor)[notes["bar"]]
    notes["alter"] = ((notes["pitch"] * 7 - flattest) % 12 + flattest + 1) // 7
    return replace(score, bars=bars, notes=notes)
