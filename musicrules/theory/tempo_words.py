"""Tempo words in Italian, German, French and English."""

import re
import unicodedata

FAST_FROM = 80.0
"""The pace, in beats a minute, that parts Andante and Andantino from Moderato and Allegretto."""

# Customary paces; only their order and their side of FAST_FROM matter much.
_PACES = {
    40: "grave larghissimo adagissimo lentissimo",
    46: "largo lento lent lentement langsam slow slowly",
    50: "adagio larghetto adagietto",
    64: "andante gehend",
    72: "andantino",
    96: "moderato modere massig maessig moderate moderately",
    108: "allegretto",
    120: "menuetto minuetto menuet minuet menuett",
    132: "allegro schnell rasch lebhaft geschwind vif vite rapide fast quick lively",
    152: "vivace vivo vivacissimo scherzo",
    176: "presto prestissimo",
}
_PACE_OF = {word: float(pace) for pace, words in _PACES.items() for word in words.split()}
# "Più lento" and "nicht zu rasch" say nothing of the tempo itself.
_RELATIVE = {"piu", "meno", "plus", "moins", "nicht", "non", "pas", "not", "less", "more"}
_FIRST_TEMPO = re.compile(
    r"\btempo (i|1|1o|1mo|imo|primo)\b|\b(primo|erstes|1o|1er) (tempo|mouv)|\bcome prima\b"
)
_HEADING = re.compile(
    r"(var|variation|variazione|variatio|trio|minore|maggiore|intermezzo|alternativo|thema|tema)"
    r"( [ivx]+| ?\d+)?$"
)


def nominal_tempo(text: str) -> float | None:
    """Give the customary beats a minute of the first tempo word in a text, if it has one.

    Examples
    --------
    >>> nominal_tempo("Andante con moto"), nominal_tempo("Molto Allegro")
    (64.0, 132.0)
    >>> nominal_tempo("più lento") is None
    True
    """
    words = _plain(text).split()
    for place, word in enumerate(words):
        if word in _PACE_OF and not _RELATIVE.intersection(words[max(place - 2, 0) : place]):
            return _PACE_OF[word]
    return None


def restores_first_tempo(text: str) -> bool:
    """Recognise "Tempo I" and its like."""
    return bool(_FIRST_TEMPO.search(_plain(text)))


def is_heading(text: str) -> bool:
    """Recognise the title of a section that has no tempo word, such as "Var. II" or "Trio"."""
    return bool(_HEADING.match(_plain(text)))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    return " ".join(re.findall("[a-z0-9]+", letters))
