"""What one field of a ``**kern`` spine says: a note, a chord or a rest, and the signs on it."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from musicrules.formats.drafts import REST, Time, simplest
from musicrules.model.score import Mark

QUARTER = 96
"""The unit of time. Common values are whole numbers of it, and the others are fractions."""

MOST_SIGNS = 12
"""The most ends of slurs, or dynamics, that are read in one field."""

_LONGEST_FIELD = 1000
_SEMITONES = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_MARKS = {
    sign: int(mark)
    for signs, mark in {
        "qQ": Mark.GRACE,
        "[": Mark.TIE_START,
        "]": Mark.TIE_STOP,
        "_": Mark.TIE_START | Mark.TIE_STOP,
        "'": Mark.STACCATO,
        "`": Mark.STACCATISSIMO,
        "~": Mark.TENUTO,
        "^": Mark.ACCENT,
        ";": Mark.FERMATA,
        "Tt": Mark.TRILL,
        "SR": Mark.TURN,
        "$": Mark.TURN | Mark.FROM_BELOW,
        "Ww": Mark.MORDENT,
        "Mm": Mark.MORDENT | Mark.FROM_BELOW,
        ":": Mark.ARPEGGIO,
        "/": Mark.STEM_UP,
        "\\": Mark.STEM_DOWN,
    }.items()
    for sign in signs
}
_GRACE = int(Mark.GRACE)
_WHOLE_CHORD = int(~(Mark.TIE_START | Mark.TIE_STOP | Mark.HIDDEN))
"""Encoders write these marks on one note of a chord and mean them for all."""
_PITCH = re.compile(r"([A-Ga-g])\1*")
_VALUE = re.compile(r"(\d+)(?:%(\d+))?", re.ASCII)
_BARE_NOTE = re.compile(r"[\W_]*(?:([A-Ga-g])\1*n?|rr?)[XxyLJ\W_]*")
_TREMOLO = re.compile(r"@+\d+@+")
_BRACKET = re.compile(r"(N?&{0,9})([(){}])")


class Note(NamedTuple):
    """``pitch`` is ``REST`` for a rest, and may lie beyond MIDI's range."""

    duration: Time
    pitch: float
    alter: float
    marks: int


class Token(NamedTuple):
    """A field. ``duration`` is how far it moves its spine on: 0 for grace notes.

    ``brackets`` are the ends of slurs and phrases, each with the prefix that pairs it.
    """

    duration: Time
    notes: tuple[Note, ...] = ()
    brackets: tuple[tuple[str, str], ...] = ()
    accent: str = ""
    unreadable: int = 0
    lacks_value: bool = False


def whole_notes(number: str, over: str | None) -> Fraction | None:
    """The length that a reciprocal number stands for. Each zero doubles a whole note.

    Examples
    --------
    >>> [str(whole_notes(*value)) for value in (("12", None), ("00", None), ("3", "2"))]
    ['1/12', '4', '2/3']
    """
    if len(number) > 5 or len(over or "") > 5:
        return None
    if not int(number):
        return Fraction(2 ** len(number))
    return Fraction(int(over or 1), int(number)) or None


def read_token(field: str) -> Token:
    """Read a field other than the null token. What is no note or rest counts as unreadable."""
    return _token(field) if len(field) <= _LONGEST_FIELD else Token(0, unreadable=1)


@lru_cache(maxsize=8192)
def _token(field: str) -> Token:
    texts = [text for text in field.split() if any(map(str.isalnum, text))]
    notes: list[Note] = []
    duration: Time | None = None
    shared, lacks_value = 0, False
    for index, written in enumerate(texts):
        text = _TREMOLO.sub("", written)
        value, tuplet = _value(text)
        marks = _marks(text) | tuplet | (Mark.TREMOLO if text != written else 0)
        spelled = _pitch(text)
        if value is None and not marks & _GRACE and spelled:
            if duration is not None:
                value = duration
            elif _BARE_NOTE.fullmatch(text):
                value, lacks_value = QUARTER, True
            else:
                spelled = None
        value = 0 if (marks | shared) & _GRACE else value
        if index == 0:
            duration = value
        if spelled and value is not None:
            notes.append(Note(value, *spelled, int(marks)))
            shared |= marks & _WHOLE_CHORD & (-1 if index == 0 else ~_GRACE)
    return Token(
        duration or 0,
        tuple(note._replace(marks=note.marks | int(shared)) for note in notes),
        tuple(_BRACKET.findall(field)[:MOST_SIGNS]),
        "sfz" if "zz" in field else "sf" * ("z" in field),
        len(texts) - len(notes),
        lacks_value,
    )


def _value(text: str) -> tuple[Time | None, int]:
    """The written duration, and the tuplet's mark if it is one."""
    found, dots = _VALUE.search(text), text.count(".")
    wholes = whole_notes(found[1], found[2]) if found and dots < 6 else None
    if wholes is None:
        return None, 0
    is_tuplet = wholes.denominator.bit_count() > 1
    return simplest(4 * QUARTER * wholes * (2 - Fraction(1, 2**dots))), Mark.TUPLET * is_tuplet


def _pitch(text: str) -> tuple[int, int] | None:
    """The key and its accidental. A rest may carry letters too, which only place it."""
    names = [found[0] for found in _PITCH.finditer(text)]
    if len(names) > 1:
        return None
    if "r" in text:
        return REST, 0
    if not names:
        return None
    letter, count = names[0][0], len(names[0])
    octave = 4 + count if letter.islower() else 5 - count
    alter = text.count("#") - text.count("-")
    pitch = 12 * octave + _SEMITONES[letter.lower()] + alter
    return (pitch if pitch >= 0 else REST - 1), alter


def _marks(text: str) -> int:
    marks = 0
    for sign in text:
        marks |= _MARKS.get(sign, 0)
    # One "s" is spiccato; several spell out the steps of a turn.
    if "s" in text and not marks & Mark.TURN:
        marks |= Mark.TURN if text.count("s") > 1 else Mark.STACCATO
    if "yy" in text:
        marks |= Mark.HIDDEN
    return marks
