"""A musician's names for intervals, note values and pitches."""

from fractions import Fraction

from musicrules.wording import numbers

INTERVALS = (
    *("unison", "minor second", "major second", "minor third", "major third", "fourth"),
    *("tritone", "fifth", "minor sixth", "major sixth", "minor seventh", "major seventh"),
)
"""By semitones."""
_SIZES = {0: "a unison", 1: "a semitone", 2: "a tone", 13: "a minor ninth", 14: "a major ninth"}
_SIZES |= {15: "a minor tenth", 16: "a major tenth", 17: "an eleventh", 19: "a twelfth"}
_ROUNDED_FROM = 4.5  # semitones; below this, the nearest name is over a tenth off
_VALUES = ("64th", "32nd", "sixteenth", "eighth", "quarter", "half", "whole", "double whole")
_NOTE_VALUES = {
    Fraction(2) ** power * factor: f"{kind}{name} note"
    for kind, factor in (("", 1), ("dotted ", Fraction(3, 2)), ("triplet ", Fraction(2, 3)))
    for power, name in enumerate(_VALUES, -4)
}
_PITCH_CLASSES = "C C# D Eb E F F# G Ab A Bb B"
SIGNS = str.maketrans("b#", "\N{MUSIC FLAT SIGN}\N{MUSIC SHARP SIGN}")


def interval(semitones: float) -> str:
    """Name the size of an interval. A small one between two names is given in semitones.

    Examples
    --------
    >>> interval(2), interval(7), interval(20), interval(2.46)
    ('a tone', 'a fifth', 'an octave and a minor sixth', 'about 2.5 semitones')
    """
    if semitones % 1 and semitones > _ROUNDED_FROM:
        return f"about {interval(round(semitones))}"
    if semitones % 1 or semitones < 0:
        return f"{numbers.number(semitones)} semitones"
    octaves, rest = divmod(int(semitones), 12)
    if semitones in _SIZES or not octaves:
        return _SIZES.get(int(semitones)) or numbers.with_article(INTERVALS[rest])
    said = "an octave" if octaves == 1 else f"{numbers.count(octaves)} octaves"
    return said + f" and {interval(rest)}" * bool(rest)


def note_value(quarters: float) -> str:
    """Name a length in quarter notes.

    Examples
    --------
    >>> note_value(0.5), note_value(0.34), note_value(1.25)
    ('an eighth note', 'a triplet eighth note', 'five sixteenth notes')
    """
    near, hedge = numbers.simple_fraction(quarters)
    for length in (Fraction(quarters), None if hedge else near):
        if length in _NOTE_VALUES:
            return numbers.with_article(_NOTE_VALUES[length])
    for value in (Fraction(1), Fraction(1, 2), Fraction(1, 4), Fraction(1, 8)):
        if quarters > 0 and not quarters % value:
            return f"{numbers.count(quarters // value)} {_NOTE_VALUES[value]}s"
    nearest = min(_NOTE_VALUES, key=lambda length: abs(length - quarters))
    if abs(nearest - quarters) < quarters / 8:
        return f"about {numbers.with_article(_NOTE_VALUES[nearest])}"
    return f"{numbers.number(quarters)} quarter notes"


def pitch_class(semitones: float) -> str:
    return _PITCH_CLASSES.split()[int(semitones) % 12].translate(SIGNS)


def pitch(midi: float) -> str:
    """Name the nearest key, with middle C as C4."""
    key = round(midi)
    return "about " * (key != midi) + f"{pitch_class(key)}{key // 12 - 1}"
