"""Cut a piece's lines into fields, and follow each column as spines split, join, swap and end."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from musicrules.errors import ReadError
from musicrules.formats.drafts import REST
from musicrules.formats.kern.tokens import Token, read_token

MAX_FIELDS = 500_000
MAX_SPINES = 200

DATA, BAR_LINE, INTERPRETATION, COMMENT, GLOBAL = ".", "=", "*", "!", "!!"
_PATHS = frozenset(("*^", "*v", "*x", "*+", "*-"))
_MOST_MISFITS = 100


@dataclass(eq=False)
class Track:
    """A spine with all that splits from it: a staff, its dynamics or its words.

    ``kind`` is its name without the stars. ``labels`` are its interpretations of part, staff and
    instrument. ``host`` is the nearest ``**kern`` track on its left.
    """

    kind: str
    labels: list[str] = field(default_factory=list)
    host: "Track | None" = None


class Record(NamedTuple):
    """A line, with the track of each field.

    ``tokens`` are the notes and rests of a data line by column. After a change of paths,
    ``sources`` lists for each new column the columns that it comes from.
    """

    kind: str
    number: int
    fields: list[str]
    tracks: Sequence[Track]
    tokens: Sequence[tuple[int, Token]] = ()
    sources: list[list[int]] | None = None


class Spines:
    """The records of a piece, and its tracks from left to right."""

    def __init__(self, name: str, lines: list[str], first_line: int) -> None:
        self.name = name
        self.records: list[Record] = []
        self.tracks: list[Track] = []
        self.repairs: Counter[str] = Counter()
        self._open: list[Track] = []
        self._misfits: list[tuple[int, int, int, str]] = []
        self._has_tabs = any("\t" in line for line in lines if line[:1] in "*=")
        size = 0
        for number, line in enumerate(lines, first_line):
            size += bool(line) + line.count("\t") + line.count(" ") * (line[:1] != "!")
            if size > MAX_FIELDS or len(self.tracks) > MAX_SPINES or len(self._open) > MAX_SPINES:
                limits = f"{MAX_FIELDS:,} tokens in {MAX_SPINES} spines"
                raise ReadError(name, f"too large: the limit is {limits}", f"line {number}")
            if line:
                self._read_line(number, line)
        if not any(track.kind == "kern" for track in self.tracks):
            raise ReadError(name, "it has no **kern spine")
        self._find_hosts()

    def _read_line(self, number: int, line: str) -> None:
        if line[:2] == "!!":
            if self._open or not self.tracks:
                self.records.append(Record(GLOBAL, number, [line], ()))
        elif self._open:
            self._read_fields(number, self._fields(number, line))
        elif not self.tracks and line[:2] == "**" and line[2:3].isalnum():
            self._open = [Track(name.lstrip("*").lower()) for name in line.split()]
            self.tracks = self._open.copy()
        elif line[0] not in "!*=\x1a":
            self._leave_out("notes that stand outside the spines", line.split("\t"))

    def _leave_out(self, what: str, fields: list[str]) -> None:
        tokens = (read_token(text) for text in fields)
        timed = (token for token in tokens if not token.lacks_value and not token.unreadable)
        if count := sum(note.pitch != REST for token in timed for note in token.notes):
            self.repairs[f"left out {what}"] += count

    def _fields(self, number: int, line: str) -> list[str]:
        """Cut at tabs or, where an editor replaced them, at spaces."""
        count = len(self._open)
        fields = line.split("\t")
        if len(fields) == count:
            if " " in line or not all(fields):
                null = line[0] if line[0] in "*!" else "."
                fields = [text.strip() or null for text in fields]
        else:
            # Where there are tabs, a single space is always within a chord.
            for separator in (r"\t+", r"\t+| {2,}", *[r"\s+"] * (not self._has_tabs)):
                fields = [text for part in re.split(separator, line) if (text := part.strip())]
                if len(fields) >= count:
                    break
            if len(fields) != count:
                return self._fitted(number, line)
        if self._misfits and line[0] != "!":
            self._misfits = []
        return fields

    def _fitted(self, number: int, line: str) -> list[str]:
        """Pad or trim a line that has the wrong number of fields, if the fault soon passes."""
        count, kind = len(self._open), line[0] if line[0] in "*!=" else DATA
        fields = [text.strip() for text in re.split(r"\t+| {2,}", line)]
        if kind == COMMENT:
            return (fields + [kind] * count)[:count]
        self._misfits.append((number, len(fields), count, kind))
        bar_lines = sum(misfit[3] == BAR_LINE for misfit in self._misfits)
        is_spaced = kind == DATA and not self._has_tabs and line.count(" ") >= count
        if bar_lines > 2 or len(self._misfits) > _MOST_MISFITS:
            first, found, wanted, _ = self._misfits[0]
            cause = f"{found} tab-separated fields for {wanted} spines"
            raise ReadError(self.name, cause, f"line {first}")
        if is_spaced and len(fields) == 1 and read_token(line).notes:
            cause = "single spaces part both its spines and its chords; spines need tabs"
            raise ReadError(self.name, cause, f"line {number}")
        self.repairs["evened out lines with the wrong number of fields"] += 1
        if kind == DATA:
            lost = [text for at, text in enumerate(fields) if not self._is_kern(at)]
            self._leave_out("notes that fit no spine", lost)
        elif len(fields) > count and "*v" in fields:  # its split is missing
            return [kind] * count
        elif set(fields) == {"*-"}:
            return ["*-"] * count
        return (fields + [kind] * count)[:count]

    def _is_kern(self, column: int) -> bool:
        return column < len(self._open) and self._open[column].kind == "kern"

    def _read_fields(self, number: int, fields: list[str]) -> None:
        tracks = self._open
        tokens = [
            (column, read_token(text))
            for column, text in enumerate(fields)
            if text[0] not in "*!=" and text != "." and tracks[column].kind == "kern"
        ]
        kind = DATA if tokens else next((text[0] for text in fields if text != "."), DATA)
        if kind == INTERPRETATION:
            self._interpret(number, fields)
        else:
            kind = kind if kind in (BAR_LINE, COMMENT) else DATA
            self.records.append(Record(kind, number, fields, tracks, tokens))

    def _interpret(self, number: int, fields: list[str]) -> None:
        tracks = self._open = self._open.copy()
        for column, text in enumerate(fields):
            if text[:2] == "**" and (kind := text[2:].lower()) != tracks[column].kind:
                if tracks[column].kind:
                    tracks[column] = self._add_track(tracks[column])
                tracks[column].kind = kind
            elif text.startswith(("*part", "*staff", "*I")):
                tracks[column].labels.append(text)
        sources = None if _PATHS.isdisjoint(fields) else _paths(fields)
        self.records.append(Record(INTERPRETATION, number, fields, tracks, (), sources))
        if sources is not None:
            self._open = []
            for source in sources:
                self._open.append(tracks[source[0]] if source else self._add_track(self._open[-1]))

    def _add_track(self, left: Track) -> Track:
        track = Track("")
        self.tracks.insert(self.tracks.index(left) + 1, track)
        return track

    def _find_hosts(self) -> None:
        host = next(track for track in self.tracks if track.kind == "kern")
        for track in self.tracks:
            host = track.host = track if track.kind == "kern" else host


def _paths(fields: list[str]) -> list[list[int]]:
    """Give the columns from which each column of the next line comes. An added one has none.

    Examples
    --------
    >>> _paths(["*v", "*v", "*^", "*-", "*+"])
    [[0, 1], [2], [2], [4], []]
    """
    columns = list(range(len(fields)))
    swapped = [column for column in columns if fields[column] == "*x"]
    for left, right in zip(swapped[::2], swapped[1::2], strict=False):
        columns[left], columns[right] = right, left
    sources: list[list[int]] = []
    for column, text, before in zip(columns, fields, ["", *fields], strict=False):
        if text == before == "*v":
            sources[-1].append(column)
        elif text != "*-":
            sources += {"*^": [[column], [column]], "*+": [[column], []]}.get(text, [[column]])
    return sources
