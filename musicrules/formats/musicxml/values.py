"""The numbers, pitches, marks and signatures in MusicXML elements. Faults raise ``ValueError``."""

import re
from fractions import Fraction
from functools import lru_cache

from musicrules.formats.drafts import Time, simplest
from musicrules.formats.xml import Element
from musicrules.model.score import Mark, Metre, additive_metre, mode_name, nearest_key
from musicrules.theory.spelling import LETTERS, in_signature, natural_pitch

_DECIMAL = re.compile(r"[+-]?(\d{1,12}(\.\d{0,20})?|\.\d{1,20})")
_NOTE_TYPES = (
    "maxima", "long", "breve", "whole", "half", "quarter", "eighth",
    "16th", "32nd", "64th", "128th", "256th", "512th", "1024th",
)  # fmt: skip
MARK_OF_TAG = {
    tag: int(mark)
    for tags, mark in {
        "staccato spiccato": Mark.STACCATO,
        "staccatissimo": Mark.STACCATISSIMO,
        "tenuto": Mark.TENUTO,
        "detached-legato": Mark.TENUTO | Mark.STACCATO,
        "accent strong-accent": Mark.ACCENT,
        "fermata": Mark.FERMATA,
        "trill-mark shake": Mark.TRILL,
        "turn delayed-turn vertical-turn haydn": Mark.TURN,
        "inverted-turn delayed-inverted-turn": Mark.TURN | Mark.FROM_BELOW,
        "inverted-mordent": Mark.MORDENT,
        "mordent schleifer": Mark.MORDENT | Mark.FROM_BELOW,
        "tremolo": Mark.TREMOLO,
        "arpeggiate": Mark.ARPEGGIO,
    }.items()
    for tag in tags.split()
}

Transposition = tuple[int, int]
"""Steps and semitones from written to sounding pitch."""


@lru_cache(4096)
def number(text: str | None) -> Time:
    """Read a decimal number exactly."""
    text = (text or "").strip()
    if not _DECIMAL.fullmatch(text):
        raise ValueError(f"{text[:20]!r} is not a number")
    return simplest(Fraction(text))


@lru_cache(4096)
def sounding_pitch(
    step: str | None, alter: str | None, octave: str | None, transposition: Transposition
) -> tuple[float, float]:
    """The exact MIDI pitch, and the alteration of its spelling."""
    letter = (step or "").strip().upper()
    if len(letter) != 1 or letter not in LETTERS:
        raise ValueError(f"{letter[:20]!r} is not a note name")
    degree = 7 * (int(number(octave)) + 1) + LETTERS.index(letter)
    sharps = number(alter) if alter and alter.strip() else 0
    pitch = natural_pitch(degree) + sharps + transposition[1]
    if not 0 <= nearest_key(pitch) <= 127:
        raise ValueError("the pitch is beyond MIDI's range")
    return float(pitch), float(max(-3, min(3, pitch - natural_pitch(degree + transposition[0]))))


def read_transposition(element: Element) -> Transposition:
    semitones = round(number(element.findtext("chromatic") or "0"))
    diatonic = element.findtext("diatonic")
    steps = int(number(diatonic)) if diatonic else round(semitones * 7 / 12)
    octaves = int(number(element.findtext("octave-change") or "0"))
    return steps + 7 * octaves, semitones + 12 * octaves


def note_value(name: str | None, dots: int) -> Fraction | None:
    """The quarters in a note of this type."""
    name = (name or "").strip()
    if name not in _NOTE_TYPES:
        return None
    return Fraction(32, 2 ** _NOTE_TYPES.index(name)) * (2 - Fraction(1, 2 ** min(dots, 8)))


def written_value(note: Element) -> Time:
    """The quarters that a note's type, dots and tuplet come to; 0 if they cannot be read."""
    value = note_value(note.findtext("type"), len(note.findall("dot"))) or 0
    if (tuplet := note.find("time-modification")) is None:
        return value
    try:
        normal, actual = (number(tuplet.findtext(f"{side}-notes")) for side in ("normal", "actual"))
    except ValueError:
        return 0
    return Fraction(value * normal, actual) if normal > 0 < actual else 0


def read_metre(element: Element) -> Metre:
    """Read a signature such as 3/4, 3+2/8 or 2/4 + 3/8. An interchangeable one is passed over."""
    pairs = zip(element.iterchildren("beats"), element.iterchildren("beat-type"), strict=False)
    return additive_metre(
        [
            (int(count), int(size))
            for top, bottom in pairs
            for size in re.findall(r"\d{1,6}", bottom.text or "")[:1]
            for count in re.findall(r"\d{1,6}", top.text or "")
        ]
    )


def read_key(element: Element, transposition: Transposition) -> tuple[int, str | None]:
    """The sounding key signature and its mode; no key if the signature is not a traditional one."""
    stated = element.findtext("fifths")
    fifths = int(number(stated)) if stated else _listed_fifths(element)
    if fifths is None:
        return 0, None
    sounding = fifths + 7 * transposition[1] - 12 * transposition[0]
    return max(-14, min(14, sounding)), mode_name(element.findtext("mode") or "")


def _listed_fifths(key: Element) -> int | None:
    """The traditional signature that a list of altered steps comes to on a keyboard, if any."""
    entries = zip(key.iterchildren("key-step"), key.iterchildren("key-alter"), strict=False)
    alters = {(step.text or "").strip(): nearest_key(number(size.text)) for step, size in entries}
    fifths = sum(alters.values())
    fits = all(alters.get(letter, 0) == in_signature(letter, fifths) for letter in LETTERS)
    return fifths if alters and fits else None


def read_metronome(element: Element) -> float | None:
    """Quarters a minute, from a mark such as "dotted quarter = c. 60" or one of tied notes."""
    beats = [
        note_value(unit.findtext("beat-unit"), len(unit.findall("beat-unit-dot")))
        for unit in (element, *element.iterchildren("beat-unit-tied"))
    ]
    rate = re.search(r"\d{1,4}(\.\d+)?", element.findtext("per-minute") or "")
    return float(sum(filter(None, beats))) * float(rate[0]) if all(beats) and rate else None


def read_syllable(lyric: Element) -> str:
    """The text of a lyric, with a hyphen if its word goes on; "" for a filler or a heading."""
    texts = (" ".join((text.text or "").split()) for text in lyric.iterchildren("text"))
    text = " ".join(filter(None, texts))
    if not any(map(str.isalnum, text)) or text == lyric.get("name"):
        return ""
    kinds = [kind.text for kind in lyric.iterchildren("syllabic")]
    return text.rstrip("-") + "-" if kinds and kinds[-1] in ("begin", "middle") else text
