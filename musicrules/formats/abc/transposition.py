"""From written to sounding pitch: the settings of ABC 2.1 (section 4.6) and 2.2 (section 13)."""

import re
from typing import NamedTuple

from musicrules.formats.abc.fields import ALTERS, CLEF
from musicrules.theory.spelling import LINE_OF_FIFTHS, SEMITONES

_NOTE = r"(\^\^?|__?|=|)([A-Ga-g])([,']{0,9})"
_INTERVAL = re.compile(rf"\b(sound|shift)={_NOTE}{_NOTE}")
_INSTRUMENT = re.compile(rf"\binstrument={_NOTE}(?:/{_NOTE})?(;(?:abc@)?concert)?")
_CLEF_OCTAVES = {"+8": 1, "-8": -1, "+15": 2, "-15": -2, None: 0}


class Interval(NamedTuple):
    """Its size, and the steps along the line of fifths that spell it."""

    semitones: int = 0
    fifths: int = 0


def chromatic(semitones: int) -> Interval:
    """Spell a number of semitones in the simplest way.

    Examples
    --------
    >>> chromatic(-2)
    Interval(semitones=-2, fifths=-2)
    """
    return Interval(semitones, (7 * semitones + 5) % 12 - 5)


def total(intervals: list[Interval]) -> Interval:
    return Interval(*map(sum, zip(*intervals, strict=True)))


def read_shifts(text: str) -> dict[str, Interval]:
    """Read what a ``K:`` or ``V:`` field adds to the pitch, by the setting that a later one resets.

    ``score=`` moves only the print, and so adds nothing.

    Examples
    --------
    >>> read_shifts("C instrument=_B score=cd")
    {'sound': Interval(semitones=-2, fifths=-2)}
    """
    text = re.sub(r'"[^"]*"|name=\S*', "", text)
    shifts = {}
    if clef := CLEF.search(text):
        shifts["clef"] = Interval(12 * _CLEF_OCTAVES[clef[1]])
    if "=" not in text:
        return shifts
    text = re.sub(r"\b(sound|shift|instrument|transpose|octave) ?= ?", r"\1=", text)
    if octave := re.search(r"\boctave=([+-]?\d{1,2})", text):
        shifts["octave"] = Interval(12 * int(octave[1]))
    sounds = [chromatic(int(size)) for size in re.findall(r"\btranspose=([+-]?\d{1,2})", text)]
    sounds += [_between(found[1:4], found[4:]) for found in _INTERVAL.findall(text)]
    for found in _INSTRUMENT.findall(text):
        sounding = found[3:6] if found[4] else found[:3]
        sounds.append(Interval() if found[6] else _between(("", "c", ""), sounding))
    return shifts | ({"sound": total(sounds)} if sounds else {})


def _between(lower: tuple[str, ...], upper: tuple[str, ...]) -> Interval:
    one, other = _above_middle_c(*lower), _above_middle_c(*upper)
    return Interval(other.semitones - one.semitones, other.fifths - one.fifths)


def _above_middle_c(accidental: str, letter: str, octaves: str) -> Interval:
    alter, step = ALTERS.get(accidental, 0), letter.upper()
    octave = letter.islower() + octaves.count("'") - octaves.count(",")
    return Interval(
        SEMITONES[step] + alter + 12 * octave, LINE_OF_FIFTHS.index(step) - 1 + 7 * alter
    )
