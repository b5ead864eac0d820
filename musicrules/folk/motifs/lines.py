"""The lines in which a melody is spelt, and how their words are typed and spoken."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

from musicrules.errors import MusicRulesError
from musicrules.folk.motifs import speaking
from musicrules.tables.motifs import Line, Motif
from musicrules.tables.schema import Column
from musicrules.theory.spelling import natural_pitch

DEGREES = ("1", "b2", "2", "b3", "3", "4", "#4", "5", "b6", "6", "b7", "7")
"""The semitones above the final, named after a major scale on it."""
_FINEST_BEAT = 48
_PLACES = {"opening": " at the opening", "cadence": " at a cadence", "closing": " at the end"}


def interval_word(semitones: int) -> str:
    return f"{semitones:+d}" if semitones else "0"


@lru_cache(1024)
def length_word(beats: float | Fraction) -> str:
    return str(Fraction(beats).limit_denominator(_FINEST_BEAT))


@lru_cache(1024)
def proportion_word(ratio: float | Fraction) -> str:
    """Write a note's length against the next one's, as in ``3:1``."""
    longer = Fraction(max(ratio, 1 / ratio)).limit_denominator(_FINEST_BEAT).as_integer_ratio()
    return "{}:{}".format(*(longer if ratio >= 1 else longer[::-1]))


def _typed_proportion(word: str) -> str:
    if not re.fullmatch(r"[1-9][0-9]{0,5}:[1-9][0-9]{0,5}", word):
        raise MusicRulesError(f"{word!r} is no proportion; write each note to the next, as 3:1 1:2")
    return proportion_word(Fraction(word.replace(":", "/")))


def _typed_degree(word: str) -> str:
    found = re.fullmatch(r"([b#]?)([1-9]|1[0-5])", word)
    if not found:
        raise MusicRulesError(f"{word!r} is no degree; write degrees as 1, b3, 3, #4 or 5")
    natural = natural_pitch(int(found[2]) - 1)
    return DEGREES[(natural + {"b": -1, "#": 1, "": 0}[found[1]]) % len(DEGREES)]


def _typed_interval(word: str) -> str:
    if not re.fullmatch(r"[+-]?[0-9]{1,2}", word):
        raise MusicRulesError(f"{word!r} is no interval; write semitones, as +2, 0 or -5")
    return interval_word(int(word))


def typed_length(word: str) -> Fraction:
    if not re.fullmatch(r"[0-9]{0,3}\.?[0-9]{1,6}|[0-9]{1,3}/[1-9][0-9]?", word) or not Fraction(
        word
    ):
        raise MusicRulesError(f"{word!r} is no length; write lengths as 1, 3/4 or 0.5")
    return Fraction(word)


def _at_its_place(describe: Callable[[tuple[str, ...]], str]) -> Callable[[Motif], str]:
    return lambda motif: describe(motif.words) + _PLACES.get(motif.place, "")


LINES = (
    Line("degrees", range(2, 8), _typed_degree, _at_its_place(speaking.of_degrees)),
    Line("intervals", range(2, 7), _typed_interval, _at_its_place(speaking.of_intervals)),
    Line("proportions", range(1, 6), _typed_proportion, _at_its_place(speaking.of_proportions)),
    # Never mined: the same rhythm has other lengths in beats in 2/4 than in 4/4, and triplets in
    # one metre have those of plain notes in another.
    Line(
        "rhythm",
        range(0),
        lambda word: length_word(typed_length(word)),
        _at_its_place(speaking.of_beats),
    ),
)
BETWEEN_NOTES = ("intervals", "proportions")
"""The lines whose words lead from one note to the next."""
LINE_COLUMNS = (
    Column("melody_degrees", "text", "line", "each note's degree from the final, for motifs"),
    Column("melody_intervals", "text", "line", "the semitones from note to note, for motifs"),
    Column("melody_proportions", "text", "line", "each note's length to the next's, for motifs"),
    Column("melody_rhythm", "text", "line", "the beats from note to note, for motifs"),
)
