"""What the words on a score ask for, in Italian, German, French and English."""

import re

from musicrules.model.score import Sign
from musicrules.theory.tempo_words import nominal_tempo

_JUMPS = tuple(
    (re.compile(pattern), sign)
    for pattern, sign in (
        (r"\b(d ?s|dall? ?segno|(vom|ab) zeichen|from the sign|(au|du) signe)\b", Sign.DAL_SEGNO),
        (r"^al segno\b|^dal 𝄋", Sign.DAL_SEGNO),
        (r"\b(d ?c|da ?capo)\b", Sign.DA_CAPO),
        (
            r"\b(von vorne?|vom anfang|from the beginning|(au|du) (début|commencement))",
            Sign.DA_CAPO,
        ),
        (r"^(to|al|alla|zur|à la|a la|da) (coda|𝄌)\b|^to 𝄌", Sign.TO_CODA),
        (r"^(il )?(fine|fin|ende|end|schluss)$", Sign.FINE),
        (r"^(𝄌|(𝄌 ?)?coda)$", Sign.CODA),
        (r"^(segno|𝄋)$", Sign.SEGNO),
    )
)
_WITH_REPEATS = re.compile(
    r"\b(d ?[cs]|capo|segno)\b.*\b(con (l[ae] )?r[ei]p|with (the )?rep|mit wiederh|avec (les )?rep)"
)
_LOUDER = re.compile(r"\bcres(c|\b)")
_SOFTER = re.compile(r"\b(decres|dim\b|dimin)")
_DYNAMIC = re.compile(r"p{1,6}|f{1,6}|m[pf]|[sr]?f+z?p*|pf")
_TRIO = re.compile(r"^(trio|alternativo)\b|^\w+ (ii|2|2do)$")


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[.,:;!()\[\]]", " ", text[:200].lower()).split())


def jump_sign(text: str) -> Sign:
    """The sign that these words stand for, if any.

    Examples
    --------
    >>> [jump_sign(text).name for text in ("Menuetto D.C. al Fine", "To Coda", "cresc. al fine")]
    ['DA_CAPO', 'TO_CODA', None]
    """
    plain = _plain(text)
    return next((sign for pattern, sign in _JUMPS if pattern.search(plain)), Sign(0))


def asks_for_repeats(text: str) -> bool:
    """Tell whether the words of a jump say to take the repeats again: "D.C. con replica"."""
    return bool(_WITH_REPEATS.search(_plain(text)))


def marking_kind(text: str) -> str:
    """The ``kind`` of the marking that these words make.

    Examples
    --------
    >>> [marking_kind(text) for text in ("Allegro assai", "poco cresc.", "sfz", "dolce")]
    ['tempo', 'crescendo', 'dynamic', 'words']
    """
    plain = _plain(text)
    if _DYNAMIC.fullmatch(plain):
        return "dynamic"
    if nominal_tempo(text) is not None and not jump_sign(text):
        return "tempo"
    if _SOFTER.search(plain):
        return "diminuendo"
    return "crescendo" if _LOUDER.search(plain) else "words"


def opens_trio(text: str) -> bool:
    """Tell whether these words head the middle of a da capo form: "Trio", "Menuetto II"."""
    return bool(_TRIO.search(_plain(text)))
