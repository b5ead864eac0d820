"""The lines of a match file, sorted by kind: versions 1.0.0 and 1.1.0, and the older 1.0 to 5.0.

Each kind is cut out of the whole text at once, and its fields come as columns.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from musicrules.model.performance import SOFT, SUSTAIN
from musicrules.tables.columns import as_texts
from musicrules.theory.spelling import SEMITONES

ACCIDENTALS = {"n": 0, "#": 1, "b": -1, "x": 2, "bb": -2, "##": 2, "###": 3, "bbb": -3, "": 0}
PEDAL_WORDS = {SUSTAIN: "sustain", SOFT: "soft"}

_LONGEST_LINE = 10_000
_BLANKS = " \t\f\v\N{NO-BREAK SPACE}"
_NUMBER = r"-?+[0-9]{1,12}+(?:\.[0-9]{0,20}+|)(?:[eE]-[0-9]{1,2}+|)"
_SMALL = "[0-9]{1,3}+"
_WORD = r"[^,\n]{1,1000}+"
_SPELLING = r"\[[a-grA-GR],[^\],\n]{0,9}+\],(?:-?[0-9]{1,2}+|-)"
_SCORED = rf"snote\((.{{1,{_LONGEST_LINE}}}\])\)-"
_UNSCORED = (
    rf"(?:(?:ornament|trill)\(([^,)\n]*+)[^)\n]{{0,{_LONGEST_LINE}}}+\)|insertion|hammer_bounce"
    r"|trailing_played_note|no_score_note)-"
)
# A pitch is a number, and then a channel and a track follow; or it is spelt, and then the end of
# the sound may stand before the velocity.
_PLAYED = (
    rf"note\(({_WORD}),({_SMALL}(?P<numbered>)|{_SPELLING}),({_NUMBER},{_NUMBER}),"
    rf"(?(numbered)|(?:{_NUMBER},|))({_SMALL})(?(numbered),\d++,\d++)\)"
)
_UNPLAYED = "deletion|trailing_score_note|no_played_note"
_PEDAL_MOVE = rf"s(?:ustain|oft)\({_NUMBER},{_SMALL}\)\.?(?=\n)"
_FLAGS = re.IGNORECASE | re.ASCII
_NOTE_LINE = re.compile(
    rf"\n(?>{_SCORED}|{_UNSCORED})(?:{_PLAYED}|(?(1)(?:{_UNPLAYED})|(?!)))\.?(?=\n)", _FLAGS
)
_SCORE_NOTE = re.compile(
    rf"\n({_WORD}),({_SPELLING}),(-?[0-9]{{1,9}}+):({_NUMBER}),({_WORD}),({_WORD}),"
    rf"({_NUMBER}),({_NUMBER}),\[([^\]\n]*+)\](?=\n)"
)
_PEDAL_LINES = re.compile(
    rf"(\n{_PEDAL_MOVE}(?:\n{_PEDAL_MOVE}){{0,255}})",  # a longer run would fill the engine's stack
    _FLAGS,
)
_PEDAL_SIGNS = b"sustainof()"
_HEADER_LINE = re.compile(rf"\n[{_BLANKS}]*+((?:info|meta|scoreprop)\(.*)", _FLAGS)
_INFO = re.compile(r"info\(\s*(\w+)\s*,(.*)\)\.?$", re.IGNORECASE)
_PROPERTY = re.compile(
    rf"(?:scoreprop\((\w+),(.*),(-?\d{{1,9}}):[^,]+,[^,]+|meta\((\w+),(.*),(-?\d{{1,9}}))"
    rf",({_NUMBER})\)\.?$",
    re.IGNORECASE,
)
_OPENS_WELL = re.compile(rf"{_SCORED}|{_UNSCORED}", _FLAGS)
_MUSIC_LINE = re.compile(r"note\(|^(sustain|soft|info|meta|scoreprop)\(", re.IGNORECASE)


class LineError(ValueError):
    """A fault in the first line that holds ``part``, when both are without blanks."""

    def __init__(self, cause: str, part: str) -> None:
        super().__init__(cause)
        self.part = part

    def line_number(self, text: str) -> int:
        packed = _packed(f"\n{text}\n")
        return packed.count("\n", 0, packed.find(_packed(self.part)) + 1)


class Property(NamedTuple):
    """A key, time signature or tempo, from a bar number and a time in beats onward."""

    kind: str
    value: str
    bar: int
    beats: float


class NoteLines(NamedTuple):
    """One text for each line about a note, or None where it has no such field."""

    score_note: list[Any]  # all that stands within ``snote(...)``
    adorned: list[Any]  # the anchor of the note whose ornament this is
    id: list[Any]  # this and the rest are the played note's
    pitch: list[Any]
    is_numbered: list[Any]
    times: list[Any]  # its onset and release in the file's clock
    velocity: list[Any]


class ScoreFields(NamedTuple):
    """The fields of some score notes, as texts."""

    anchor: list[str]
    spelling: list[str]
    bar: list[str]
    beat: list[str]
    offset: list[str]
    duration: list[str]
    onset_beats: list[str]
    end_beats: list[str]
    attributes: list[str]


class Lines:
    """A file's content. ``pedals`` has a row a move: the pedal, the time and the depth."""

    def __init__(self, text: str) -> None:
        self.info: dict[str, str] = {}
        self.properties: list[Property] = []
        text = f"\n{text}\n"
        pieces = _PEDAL_LINES.split(_packed(text))
        self.pedals = _pedal_moves("".join(pieces[1::2]))
        others, *fields = _columns(_NOTE_LINE, "".join(pieces[::2]))
        self.notes = NoteLines(*fields)
        headers = _HEADER_LINE.findall(text)
        for line in headers:
            self._add_header(line.rstrip())
        known = set(map(_packed, headers))
        unknown = [
            line
            for line in "".join(others).split("\n")
            if line.strip() and line[0] not in "%#" and line not in known
        ]
        for line in unknown:
            _check_length(line)
            if _OPENS_WELL.match(line):
                raise LineError("cannot read the played note", f"\n{line}\n")
            if _MUSIC_LINE.search(line):
                raise LineError("cannot read this line", f"\n{line}\n")
        self.skipped = len(unknown)

    def _add_header(self, line: str) -> None:
        _check_length(line)
        if found := _INFO.match(line):
            self.info.setdefault(found[1].lower(), found[2].strip(" '[]"))
        elif found := _PROPERTY.match(",".join(part.strip() for part in line.split(","))):
            kind, value, bar = found.group(1, 2, 3) if found[1] else found.group(4, 5, 6)
            stated = Property(kind.lower(), value.strip("[]"), int(bar), float(found[7]))
            self.properties.append(stated)
        else:
            raise LineError("cannot read this line", f"\n{line}\n")


def score_fields(score_notes: Sequence[str]) -> ScoreFields:
    others, *fields = _columns(_SCORE_NOTE, "\n" + "\n".join(score_notes) + "\n")
    for unread in "".join(others).split():
        raise LineError("cannot read this line", f"({unread})-")
    return ScoreFields(*fields)


def each_once(function: Callable[[Any], Any], texts: Sequence[str], dtype: Any) -> np.ndarray:
    """Convert texts, of which few differ."""
    names, codes = as_texts(texts)
    return np.array(list(map(function, names)), dtype)[codes]


@lru_cache(4096)
def spell(text: str) -> tuple[int, int]:
    """Give the MIDI pitch and the alteration of a spelt note.

    >>> spell("[B,b],3")
    (58, -1)
    """
    step, accidental, octave = text.replace("]", "")[1:].split(",")
    alter = ACCIDENTALS.get(accidental.lower())
    if alter is None or step.upper() not in SEMITONES or octave == "-":
        raise LineError("cannot read the pitch", f",{text},")
    pitch = 12 * (int(octave) + 1) + SEMITONES[step.upper()] + alter
    if not 0 <= pitch <= 127:
        raise LineError("a pitch is outside MIDI's range", f",{text},")
    return pitch, alter


def numbers(text: str) -> np.ndarray:
    """Read numbers with commas between them. Whole ones take half the time."""
    is_whole = not any(sign in text for sign in ".eE")
    return np.fromstring(text, np.int64 if is_whole else float, sep=",").astype(float)


def _columns(pattern: re.Pattern[str], text: str) -> list[list[Any]]:
    """Give what stands between the matches, and then each group of all the matches."""
    pieces, step = pattern.split(text), pattern.groups + 1
    return [pieces[group::step] for group in range(step)]


def _pedal_moves(lines: str) -> np.ndarray:
    data = lines.encode().lower()
    letters = np.frombuffer(data, np.uint8)
    is_soft = letters[np.flatnonzero(letters == ord("(")) - 1] == ord("t")
    listed = data.replace(b").", b"").translate(bytes.maketrans(b"\n", b","), _PEDAL_SIGNS)
    moves = numbers(listed[1:].decode()).reshape(-1, 2)
    return np.column_stack([np.where(is_soft, SOFT, SUSTAIN), moves])


def _packed(text: str) -> str:
    for blank in _BLANKS:
        text = text.replace(blank, "")
    return text


def _check_length(line: str) -> None:
    if len(line) > _LONGEST_LINE:
        cause = f"a line is longer than the limit of {_LONGEST_LINE:,} characters"
        raise LineError(cause, f"\n{line}\n")
