"""Metres and keys, as kern's interpretations state them."""

import re

from musicrules.formats.kern.tokens import whole_notes
from musicrules.model.score import FREE, MODES, Metre, additive_metre, mode_name

_METRE = re.compile(r"\(?(\d{1,3}(?:\+\d{1,3}){0,30})\)?/(\d{1,3})(?:%(\d{1,2}))?(?!\d)")
_SIGNATURE = re.compile(r"\*k\[([a-gA-G#nX-]{0,40})\]")
_KEY = re.compile(r"\*([A-Ga-g])([#-]{0,2}):([a-z]*)")


def read_metre(text: str) -> Metre | None:
    """Read a time signature; ``*MX`` and ``*M?`` mean that there is none.

    Examples
    --------
    >>> [tuple(read_metre(text)) for text in ("*M2+3/8", "*M3/0", "*MX")]
    [(5, 8, '2+3'), (6, 1, ''), (0, 0, '')]
    """
    if text[:2] != "*M" or text[:3] == "*MM":
        return None
    groups = []
    for counts, number, over in _METRE.findall(text[:200]):
        if unit := whole_notes(number, over):
            groups += [(int(n) * unit.numerator, unit.denominator) for n in counts.split("+")]
    if groups and all(beats for beats, _ in groups):
        return additive_metre(groups)
    return FREE if text[2:3] in ("X", "?") or text[2:3].isdigit() or "FREI" in text else None


def read_signature(text: str) -> int | None:
    """Count a key signature's sharps, less its flats."""
    found = _SIGNATURE.match(text)
    return max(-14, min(14, found[1].count("#") - found[1].count("-"))) if found else None


def read_key(text: str) -> tuple[int, str] | None:
    """Give the mode of a stated key, and the signature that belongs to it.

    Examples
    --------
    >>> [read_key(text) for text in ("*A:", "*b-:", "*G:dor")]
    [(3, 'major'), (-5, 'minor'), (-1, 'dorian')]
    """
    found = _KEY.fullmatch(text)
    if not found:
        return None
    letter, accidentals, named = found.groups()
    mode = mode_name(named)
    if mode not in MODES:
        mode = "major" if letter.isupper() else "minor"
    fifths = "fcgdaeb".index(letter.lower()) - 1
    fifths += 7 * (accidentals.count("#") - accidentals.count("-")) - MODES[mode]
    return max(-14, min(14, fifths)), mode
