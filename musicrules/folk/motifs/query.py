"""A motif as a user types it: by notes, intervals, degrees or rhythm, or by its name in a rule."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from musicrules.errors import MusicRulesError
from musicrules.folk.motifs.lines import BETWEEN_NOTES, LINES, typed_length
from musicrules.tables.motifs import MAX_WORDS, PLACES, PLAIN_SIGNS, Motif
from musicrules.theory.spelling import LETTERS, natural_pitch

Typed = str | Iterable[object] | None
"""Words with spaces, commas or colons between them, or a list of words or numbers."""

_NOTE = re.compile(r"([A-Ga-g])(#{0,2}|b{0,2})([0-9])?")
_SPELL = {line.name: line.spell for line in LINES}


@dataclass(frozen=True)
class Query:
    """What a run of ``size`` notes must be like.

    ``words`` are those of the ``line``. With ``any_octave`` they are intervals, and match whichever
    octave each note is in. ``proportions`` are those of the times from note to note.
    """

    size: int
    place: str
    line: str | None = None
    words: tuple[str, ...] = ()
    any_octave: bool = False
    proportions: tuple[Fraction, ...] = ()


def read_query(
    name: str | None,
    *,
    notes: Typed,
    intervals: Typed,
    degrees: Typed,
    rhythm: Typed,
    at: str | None,
) -> Query:
    """Read one description of the pitches, a rhythm, or both."""
    given = {"motif": name, "notes": notes, "intervals": intervals, "degrees": degrees}
    ways = [way for way, typed in given.items() if typed is not None]
    if len(ways) > 1:
        raise MusicRulesError(f"give either {ways[0]} or {ways[1]}, not both")
    if not ways and rhythm is None:
        raise MusicRulesError("give the motif's --notes, --intervals, --degrees or --rhythm")
    motif, any_octave = None, False
    if name is not None:
        motif = _named(name)
    elif notes is not None:
        motif, any_octave = _of_notes(_words(notes))
    elif ways:
        motif = Motif(ways[0], _words(given[ways[0]]))
    place = at.strip().lower() if at else motif.place if motif else PLACES[0]
    if place not in PLACES:
        raise MusicRulesError(f"at must be one of {', '.join(PLACES)}, not {at!r}")
    lengths = () if rhythm is None else tuple(map(typed_length, _words(rhythm)))
    if motif is None:
        if len(lengths) < 2:
            raise MusicRulesError("a rhythm needs two lengths or more, as in 3:1:2")
        return Query(len(lengths), place, proportions=lengths)
    size = len(motif.words) + (motif.line in BETWEEN_NOTES)
    if lengths and len(lengths) not in (size - 1, size):
        raise MusicRulesError(f"the motif has {size} notes, but its rhythm has {len(lengths)}")
    words = tuple(map(_SPELL[motif.line], motif.words))
    return Query(size, place, motif.line, words, any_octave, lengths)


def _words(typed: Typed) -> tuple[str, ...]:
    text = (
        " ".join(map(str, typed))
        if isinstance(typed, Iterable) and not isinstance(typed, str)
        else str(typed)
    )
    words = tuple(re.findall(r"[^\s,;:\N{EN DASH}]+", text.translate(PLAIN_SIGNS)))
    if not 0 < len(words) <= MAX_WORDS:
        raise MusicRulesError(f"a motif has 1 to {MAX_WORDS} notes, not {len(words):,}")
    return words


def _named(name: str) -> Motif:
    motif = Motif.named(name)
    if motif is None:
        raise MusicRulesError(
            f"{name!r} is no motif's name, such as closing_degrees(3 2 1); or give its --notes, "
            "--intervals, --degrees or --rhythm"
        )
    return motif


def _of_notes(words: tuple[str, ...]) -> tuple[Motif, bool]:
    """Give the intervals between some notes, and whether their octaves are left open."""
    pitches, octaves = [], set()
    for word in words:
        if not (found := _NOTE.fullmatch(word)):
            raise MusicRulesError(f"{word!r} is no note; write notes as G A Bb, or as G4 F#4 D5")
        letter, signs, octave = found.groups()
        step = LETTERS.index(letter.upper()) + 7 * int(octave or 0)
        pitches.append(natural_pitch(step) + signs.count("#") - signs.count("b"))
        octaves.add(octave is not None)
    if len(words) < 2:
        raise MusicRulesError("a motif is found in any key, so it needs two notes or more")
    if len(octaves) > 1:
        raise MusicRulesError("give an octave with every note, or with none")
    return Motif("intervals", tuple(str(b - a) for a, b in pairwise(pitches))), False in octaves
