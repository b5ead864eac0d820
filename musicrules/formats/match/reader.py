"""Read match files: versions 1.0.0 and 1.1.0, and the older 1.0 to 5.0.

A line pairs a score note with a played note, or says that one of them has no partner. Where a file
says two things of one note, a match wins over an insertion or a deletion.
"""

import re
from dataclasses import dataclass, field, replace
from operator import itemgetter

import numpy as np

from musicrules.errors import MAX_NOTES, ReadError
from musicrules.files.text import decode
from musicrules.formats.drafts import repair_lines
from musicrules.formats.match.score import DOUBTFUL, Property, ScoreLine, build_score, spell
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, SOFT, SUSTAIN, Performance

_NUMBER = r"-?\d{1,12}(?:\.\d{0,20})?(?:e-\d\d?)?"
_SPELLING = r"\[([a-gr]),([^\],]*)\],(-?\d{1,2}|-)"
_SCORE_NOTE = re.compile(
    rf"snote\(([^,]+),{_SPELLING},(-?\d{{1,9}}):({_NUMBER}),([^,]+),([^,]+),"
    rf"({_NUMBER}),({_NUMBER}),\[([^\]]*)\]\)-",
    re.IGNORECASE,
)
_PLAYED_NOTE = re.compile(
    rf"note\(([^,]+),(?:(\d{{1,3}}),({_NUMBER}),({_NUMBER}),(\d{{1,3}}),\d+,\d+"
    rf"|{_SPELLING},({_NUMBER}),({_NUMBER}),(?:{_NUMBER},)?(\d{{1,3}}))\)\.?$",
    re.IGNORECASE,
)
_UNPLAYED = re.compile(r"(deletion|trailing_score_note|no_played_note)\.?$", re.IGNORECASE)
_UNSCORED = re.compile(
    r"(?:(?:ornament|trill)\(([^,)]*)[^)]*\)|insertion|hammer_bounce|trailing_played_note"
    r"|no_score_note)-",
    re.IGNORECASE,
)
_INFO = re.compile(r"info\(\s*(\w+)\s*,(.*)\)\.?$", re.IGNORECASE)
_PROPERTY = re.compile(
    rf"(?:scoreprop\((\w+),(.*),(-?\d{{1,9}}):[^,]+,[^,]+|meta\((\w+),(.*),(-?\d{{1,9}}))"
    rf",({_NUMBER})\)\.?$",
    re.IGNORECASE,
)
_PEDAL = re.compile(rf"(sustain|soft)\(({_NUMBER}),(\d{{1,3}})\)\.?$", re.IGNORECASE)
_MUSIC_LINE = re.compile(r"note\(|^(sustain|soft|info|meta|scoreprop)\(", re.IGNORECASE)
PEDAL_WORDS = {SUSTAIN: "sustain", SOFT: "soft"}
_LONGEST_LINE = 10_000
_METADATA = {
    "piece": "title",
    "composer": "composer",
    "performer": "performer",
    "scorefilename": "score_file_name",
    "midifilename": "midi_file_name",
}

_Played = tuple[str, int, float, float, int]
"""Id, pitch, onset and release in the file's clock, and velocity."""


@dataclass
class _Lines:
    """A file's content. The dictionaries keep the file's order and drop repeated lines."""

    info: dict[str, str] = field(default_factory=dict)
    properties: list[Property] = field(default_factory=list)
    scored: dict[ScoreLine, _Played | None] = field(default_factory=dict)
    unscored: dict[_Played, str | None] = field(default_factory=dict)
    pedals: list[tuple[int, np.ndarray]] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    doubles: int = 0


def read_match(data: bytes, name: str) -> Alignment:
    """Parse a match file, or raise :class:`ReadError` with the line at fault.

    The score is as played, and holds only what the file gives: no slurs, dynamics or repeat signs.
    The performance's ``metadata`` has what is stated of ``title``, ``composer``, ``performer``,
    ``score_file_name`` and ``midi_file_name``.
    """
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    lines = _parse(text, name)
    if not lines.scored:
        raise ReadError(name, "not a match file: it has no snote lines")
    if len(lines.scored) + len(lines.unscored) > MAX_NOTES:
        raise ReadError(name, f"too long: the limit is {MAX_NOTES:,} notes")
    metadata = {
        ours: lines.info[theirs]
        for theirs, ours in _METADATA.items()
        if lines.info.get(theirs, "-") not in ("", "-")
    }
    stated = [Property(kind, value, -(2**31), -np.inf) for kind, value in lines.info.items()]
    score, score_lines = build_score(name, list(lines.scored), stated + lines.properties, metadata)
    score = replace(
        score, repairs=repair_lines({"left out notes that are listed twice": lines.doubles})
    )
    matched = [note for note in lines.scored.values() if note]
    played = sorted(dict.fromkeys(matched + list(lines.unscored)), key=itemgetter(2, 1))
    links = _links(lines, score_lines, played)
    performance = Performance(
        name, *_timed(played, lines, name), metadata=metadata, repairs=tuple(lines.repairs)
    )
    return Alignment(score, performance, links)


def _parse(text: str, name: str) -> _Lines:
    lines, rest, skipped = _Lines(), text, 0
    # Four lines in five are pedal moves, so those in the usual form are taken in bulk.
    for pedal, word in PEDAL_WORDS.items():
        pattern = re.compile(rf"\n{word}\(([0-9]{{1,12}},[0-9]{{1,3}})\)\.(?=\n)")
        pieces = pattern.split(rest)
        rest = "".join(pieces[::2])
        lines.pedals.append((pedal, np.fromstring(",".join(pieces[1::2]), sep=",")))
    for line in rest.split("\n"):
        try:
            skipped += not _parse_line(line.strip(), lines)
        except ValueError as error:
            number = text.split("\n").index(line) + 1
            raise ReadError(name, f"{error}: {line[:60]!r}", f"line {number}") from None
    if skipped:
        lines.repairs.append(f"skipped lines of no known kind ({skipped})")
    return lines


def _parse_line(line: str, lines: _Lines) -> bool:
    """Take in one line. Return False for a line that is not part of the format."""
    if not line or line[0] in "%#":
        return True
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"a line is longer than the limit of {_LONGEST_LINE:,} characters")
    spaced = line
    if " " in line or "\t" in line:
        line = "".join(line.split())
    if found := _SCORE_NOTE.match(line):
        _add_score_note(ScoreLine._make(found.groups()), line[found.end() :], lines)
    elif found := _UNSCORED.match(line):
        lines.unscored.setdefault(_played_note(line[found.end() :]), found[1])
    elif found := _INFO.match(spaced):
        lines.info.setdefault(found[1].lower(), found[2].strip(" '[]"))
    elif found := _PEDAL.match(line):
        pedal = SUSTAIN if found[1].lower() == "sustain" else SOFT
        lines.pedals.append((pedal, np.array([float(found[2]), float(found[3])])))
    elif found := _PROPERTY.match(",".join(part.strip() for part in spaced.split(","))):
        kind, value, bar = found.group(1, 2, 3) if found[1] else found.group(4, 5, 6)
        stated = Property(kind.lower(), value.strip("[]"), int(bar), float(found[7]))
        lines.properties.append(stated)
    elif _MUSIC_LINE.search(line):
        raise ValueError("cannot read this line")
    else:
        return False
    return True


def _add_score_note(note: ScoreLine, partner: str, lines: _Lines) -> None:
    unplayed = "(" not in partner and _UNPLAYED.match(partner)
    played = None if unplayed else _played_note(partner)
    if note.step not in "rR":
        spell(note.step, note.accidental, note.octave)
        if not lines.scored.get(note):
            lines.doubles += note in lines.scored
            lines.scored[note] = played
            return
        lines.doubles += 1
    if played:
        lines.unscored.setdefault(played, None)


def _played_note(text: str) -> _Played:
    found = _PLAYED_NOTE.match(text)
    if not found:
        raise ValueError("cannot read the played note")
    name, number, onset, offset, velocity = found.group(1, 2, 3, 4, 5)
    pitch = int(number) if number else spell(*found.group(6, 7, 8))[0]
    if not number:
        onset, offset, velocity = found.group(9, 10, 11)
    if pitch > 127:
        raise ValueError("a pitch is above 127")
    return name, pitch, float(onset), float(offset), int(velocity)


def _links(lines: _Lines, score_lines: list[ScoreLine], played: list[_Played]) -> np.ndarray:
    free = {note: row for row, note in enumerate(played)}
    written = np.empty(len(score_lines), LINK)
    written["score_row"] = np.arange(len(written))
    partners = (lines.scored[line] for line in score_lines)
    written["performance_row"] = [free.pop(note, -1) if note else -1 for note in partners]
    written["kind"] = np.where(written["performance_row"] >= 0, Link.MATCH, Link.DELETION)
    written["confidence"] = [DOUBTFUL not in line.attributes for line in score_lines]
    anchors = {line.anchor: row for row, line in enumerate(score_lines)}
    others = []
    for note, row in free.items():
        anchor = anchors.get(lines.unscored.get(note) or "", -1)
        others.append((Link.ORNAMENT if anchor >= 0 else Link.INSERTION, anchor, row, 1.0))
    return np.concatenate((written, np.array(others, LINK)))


def _timed(played: list[_Played], lines: _Lines, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The notes and pedal moves in seconds."""
    clock = [lines.info.get(key, "") for key in ("midiclockrate", "midiclockunits")]
    if not all(re.fullmatch(r"[1-9]\d{0,9}(\.0*)?", value) for value in clock):
        raise ReadError(name, "midiClockUnits or midiClockRate is missing, so times have no unit")
    tick_sec = float(clock[0]) / float(clock[1]) / 1e6
    notes = np.array(
        [(on * tick_sec, max(on, off) * tick_sec, pitch, vel) for _, pitch, on, off, vel in played],
        PERFORMED_NOTE,
    )
    moves = np.concatenate([values for _, values in lines.pedals]).reshape(-1, 2)
    pedals = np.empty(len(moves), PEDAL)
    pedals["time_sec"], pedals["depth"] = moves[:, 0] * tick_sec, moves[:, 1]
    counts = [len(values) // 2 for _, values in lines.pedals]
    pedals["pedal"] = np.repeat([pedal for pedal, _ in lines.pedals], counts)
    return notes, pedals[np.argsort(pedals["time_sec"], kind="stable")]
