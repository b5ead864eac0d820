"""The pieces of a Humdrum file, and their reference records."""

import html
import re
from dataclasses import dataclass
from itertools import pairwise

from musicrules.errors import ReadError
from musicrules.files.text import decode
from musicrules.formats.kern.reader import read_piece
from musicrules.model.score import Score

MAX_LINES = 2_000_000

_RECORD = re.compile(r"!!!([^!:\s]+)\s*:(.*)")
_SPINE_NAMES = re.compile(r"\*\*\w\S*+(?:\s++\*\*\w\S*+)*+")
_NAMED_RECORDS = {
    "title": ("otl",),
    "origin": ("are", "ocy", "arl"),
    "type": ("agn", "afr"),
    "composer": ("com",),
}


@dataclass(frozen=True)
class KernPiece:
    """One piece of a file, not yet parsed. ``key`` is its place there, or "" if it is alone."""

    name: str
    key: str
    lines: list[str]
    first_line: int

    @property
    def metadata(self) -> dict[str, str]:
        return _metadata(self.lines)

    @property
    def title(self) -> str:
        return self.metadata.get("title", "")

    def read(self) -> Score:
        return read_piece(self.name, self.lines, self.first_line, self.metadata)


def split_book(data: bytes, name: str) -> list[KernPiece]:
    """List a file's pieces, each named ``name#key`` unless it is the only one.

    Examples
    --------
    >>> book = split_book(b"**kern\\n4c\\n*-\\n**kern\\n4d\\n*-", "songs.krn")
    >>> book[1].name, book[1].read().notes["pitch"].tolist()
    ('songs.krn#2', [62])
    """
    text = decode(data, "cp437")  # the older collections were typed under DOS
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise ReadError(name, f"too large: the limit is {MAX_LINES:,} lines")
    lines = [line.strip() for line in text.split("\n")]
    heads = [at for at, line in enumerate(lines) if line[:2] == "**" and _names_spines(line)]
    if len(heads) < 2:
        return [KernPiece(name, "", lines, 1)]
    starts = [0]
    for head, following in pairwise(heads):
        starts.append(_header_start(lines, following, set(_metadata(lines[starts[-1] : head]))))
    return [
        KernPiece(f"{name}#{place}", str(place), lines[start:stop], start + 1)
        for place, (start, stop) in enumerate(pairwise([*starts, len(lines)]), 1)
    ]


def read_kern(data: bytes, name: str) -> Score:
    """Read a file that holds one piece."""
    book = split_book(data, name)
    if len(book) > 1:
        advice = f"choose one, as in {name}#2"
        raise ReadError(name, f"it holds {len(book)} pieces, and one is needed", advice=advice)
    return book[0].read()


def _names_spines(line: str) -> bool:
    return bool(_SPINE_NAMES.fullmatch(line))


def _header_start(lines: list[str], head: int, header_codes: set[str]) -> int:
    """Tell a piece's opening records from those that close the piece before it.

    They begin with ``!!!!SEGMENT``, or else with a title, a composer or a record that the piece
    before has in its header too.
    """
    end = next(at for at in reversed(range(head)) if lines[at][:1] == "*")
    between = range(end + 1, head)
    segments = (at for at in between if lines[at].startswith("!!!!SEGMENT"))
    codes = header_codes | {"otl", "com"}
    records = (at for at in between if not codes.isdisjoint(_metadata([lines[at]])))
    return next(segments, None) or next(records, head)


def _metadata(lines: list[str]) -> dict[str, str]:
    """Keep each record's first value, also under its code without a language or a number."""
    records: dict[str, str] = {}
    for found in filter(None, (_RECORD.match(line) for line in lines if line[:3] == "!!!")):
        code = found[1].lower()
        if value := " ".join(html.unescape(found[2]).split()):
            for key in (code, code.partition("@")[0].rstrip("0123456789")):
                records.setdefault(key, value)
    for key, codes in _NAMED_RECORDS.items():
        if stated := [records[code] for code in codes if code in records]:
            records[key] = stated[0]
    return records
