"""The three lines in which a melody is spelt, and how their words are typed and spoken."""

import re
from collections.abc import Callable
from fractions import Fraction

from musicrules.errors import MusicRulesError
from musicrules.tables.motifs import Line, Motif
from musicrules.tables.schema import Column
from musicrules.theory.names import SIGNS, interval
from musicrules.theory.spelling import natural_pitch

DEGREES = ("1", "b2", "2", "b3", "3", "4", "#4", "5", "b6", "6", "b7", "7")
"""The semitones above the final, named after a major scale on it."""
_FINEST_BEAT = 48
_FRACTIONS = {"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾", "1/6": "⅙", "1/8": "⅛"}
_FRACTIONS |= {"3/8": "⅜", "3/2": "1½", "4/3": "1⅓", "5/4": "1¼", "7/4": "1¾", "5/2": "2½"}
_DASH = "\N{EN DASH}"
_PLACES = {"opening": " at the opening", "cadence": " at a cadence", "closing": " at the end"}


def interval_word(semitones: int) -> str:
    return f"{semitones:+d}" if semitones else "0"


def length_word(beats: float | Fraction) -> str:
    return str(Fraction(beats).limit_denominator(_FINEST_BEAT))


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


def _of_degrees(words: tuple[str, ...]) -> str:
    return f"the degree{'s' * (len(words) > 1)} {_DASH.join(words).translate(SIGNS)}"


def _of_intervals(words: tuple[str, ...]) -> str:
    moves = [int(word) for word in words]
    sizes = [re.sub("^an? ", "", interval(abs(move))) for move in moves]
    if min(moves) > 0 or max(moves) < 0:
        return f"the {'rising' if moves[0] > 0 else 'falling'} figure {_DASH.join(sizes)}"
    said = (
        f"{size} {'up' if move > 0 else 'down'}" if move else "same note"
        for move, size in zip(moves, sizes, strict=True)
    )
    return f'the figure "{", ".join(said)}"'


def _of_rhythm(words: tuple[str, ...]) -> str:
    """Printed fractions cannot be mistaken for time signatures."""
    lengths = (_FRACTIONS.get(word, word) for word in words)
    return f"the rhythm {_DASH.join(lengths)} (beats)"


LINES = (
    Line("degrees", range(2, 8), _typed_degree, _at_its_place(_of_degrees)),
    Line("intervals", range(2, 7), _typed_interval, _at_its_place(_of_intervals)),
    Line(
        "rhythm",
        range(2, 7),
        lambda word: length_word(typed_length(word)),
        _at_its_place(_of_rhythm),
    ),
)
LINE_COLUMNS = (
    Column("melody_degrees", "text", "line", "each note's degree from the final, for motifs"),
    Column("melody_intervals", "text", "line", "the semitones from note to note, for motifs"),
    Column("melody_rhythm", "text", "line", "the beats from note to note, for motifs"),
)
