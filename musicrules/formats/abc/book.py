"""Find the tunes in an ABC file."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from musicrules.errors import ReadError
from musicrules.files.text import decode
from musicrules.formats.abc.assembly import assemble
from musicrules.formats.abc.fields import FIELD, BadNotation, read_text
from musicrules.formats.abc.parser import Parser
from musicrules.formats.abc.tokens import count_notes, is_music
from musicrules.model.score import Score

Lines = list[tuple[int, str]]

_LINE_END = re.compile(r"\r*\n|\r")
_COMMENT = re.compile(r'^((?:[^%"\\]++|\\.|"[^"]*+"|")*+)%.*')
_MISTYPED_FIELD = re.compile(r"[xtkl]:(?![|:])|m:(?=[ \dC/|]+$)|[KLMTX] :(?![|:])")
_MAIL_QUOTE = re.compile(r"^(?:>\s?)+(?=[A-Za-z]:|\s|$)|^(?:>\s)+")
_WEB_MARKUP = re.compile(
    r"</?(?:br|pre|p|div|code|html|body)\b[^<>|]*>|&(?:[gl]t|quot|nbsp);", re.I
)
_CHARSET = re.compile(rb"(?:%%|I:)\s*(?:abc-charset|encoding)\s+(iso-8859-(?:10|[2-9]))\b", re.I)
_MAX_FILE_HEADER_LINES = 200
_HEADING_WORDS = 5  # "Second part", "Trio", "B music"; anything longer is a remark
_NOT_THE_TUNE = re.compile(
    r"(?i)\b(?:varia|altern|version|setting|harmon|chord|bass|voice|accomp|descant|or\b|bars?\b)"
)
_LEAST_UNBARRED_NOTES = 8  # fewer, without a bar line, may be a word such as "Bagdad"


@dataclass(frozen=True)
class BookTune:
    """One tune of a book, not yet parsed.

    ``key`` is its ``X:`` number, or else its place in the book; a key that is used again gets
    ``-2``, ``-3`` and so on. ``lines`` are numbered, and start with the file's own header.
    """

    name: str
    key: str
    lines: Lines
    repairs: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        return next((read_text(line[2:]) for _, line in self.lines if line[:2] == "T:"), "")

    def read(self) -> Score:
        """Parse the tune, or raise :class:`ReadError` with the line at fault."""
        parser, number = Parser(), 0
        parser.repairs.update(self.repairs)
        try:
            for number, line in self.lines:  # noqa: B007
                parser.read_line(line)
            return assemble(parser, self.name)
        except BadNotation as bad:
            raise ReadError(self.name, str(bad), f"line {number}") from None


def split_book(data: bytes, name: str) -> list[BookTune]:
    """List a file's tunes. Each is named ``name#key``, or just ``name`` if it is the only one.

    Examples
    --------
    >>> book = split_book(b"X:7\\nK:G\\nGAB|\\n\\nX:9\\nK:D\\nDEF|", "reels.abc")
    >>> book[1].name, book[1].read().notes["pitch"].tolist()
    ('reels.abc#9', [62, 64, 66])
    """
    header, tunes = _group(list(_paragraphs(_text(data))))
    if not tunes:
        raise ReadError(name, "it holds no ABC tune")
    uses: Counter[str] = Counter()
    book = []
    for place, (lines, repairs) in enumerate(tunes, 1):
        number = re.match(r"X:\s*(\w+)", lines[0][1])
        key = number[1] if number else str(place)
        uses[key] += 1
        key += f"-{uses[key]}" if uses[key] > 1 else ""
        own = f"{name}#{key}" if len(tunes) > 1 else name
        book.append(BookTune(own, key, header + lines, repairs))
    return book


def read_abc(data: bytes, name: str) -> Score:
    """Read a file that holds one tune."""
    book = split_book(data, name)
    if len(book) > 1:
        raise ReadError(name, f"this is a book of {len(book)} tunes, and one piece is needed")
    return book[0].read()


def _text(data: bytes) -> str:
    """Follow the file's stated character set, and undo the markup of a web page."""
    stated = _CHARSET.search(data)
    text = data.decode(stated[1].decode(), "replace") if stated else decode(data)
    return _WEB_MARKUP.sub(lambda found: html.unescape(found[0]) * (found[0][0] == "&"), text)


def _paragraphs(text: str) -> Iterator[Lines]:
    """Cut at empty lines and before ``X:``, leaving out comments and typeset text."""
    lines: Lines = []
    typeset = False
    for number, raw in enumerate(_LINE_END.split(text.replace("\0", "")), 1):
        line = raw.strip().lstrip("\ufeff")  # joined files keep their byte-order marks
        if line.startswith(">"):
            line = _MAIL_QUOTE.sub("", line).strip()
        if _MISTYPED_FIELD.match(line):
            line = line[0].upper() + line[1:].lstrip()
        if line.startswith("X:") and len(lines) == 1 and lines[0][1].startswith("T:"):
            lines.insert(0, (number, line))  # the title was put first
            continue
        if not line or line.startswith("X:"):
            typeset = typeset and not line
            if lines:
                yield lines
            lines = []
        if line.startswith(("%%begin", "%%end")):
            typeset = line.startswith("%%begin")
        elif not typeset:
            line = "I:" + line[2:].lstrip("%:|") if line.startswith("%%") else line
            line = _COMMENT.sub(r"\1", line).rstrip() if "%" in line else line
            if line:
                lines.append((number, line))
    if lines:
        yield lines


def _group(paragraphs: list[Lines]) -> tuple[Lines, list[tuple[Lines, Counter[str]]]]:
    """Sort paragraphs into the file header, tunes and free text.

    An empty line ends a tune, unless the tune has no music yet or more music follows, at once or
    under a short heading. Any other music before the next tune is counted as left out.
    """
    numbered = any(lines[0][1].startswith("X:") for lines in paragraphs)
    header: Lines = []
    tunes: list[tuple[Lines, Counter[str]]] = []
    begun = ended = False
    for lines in paragraphs:
        fields = [(at, line) for at, line in lines if FIELD.match(line)]
        letters = {line[0] for _, line in fields}
        body = [line for _, line in lines if not FIELD.match(line)]
        has_music = any(map(is_music, body)) or ("K" in letters and bool(body))
        titled = "T" in letters and ("K" in letters or not numbered)
        first = not tunes and (titled or (has_music and not numbered))
        if "X" in letters or first or (begun and titled):
            tunes.append(([(lines[0][0], "X:")] * ("X" not in letters) + lines, Counter()))
            begun, ended = has_music, False
        elif not tunes:
            header += [(at, line) for at, line in fields if line[0] not in "TK"]
            header += [] if numbered else [(at, line) for at, line in lines if line[:2] == "K:"]
        elif not begun or (not ended and all(map(is_music, body)) and (body or letters != {"I"})):
            tunes[-1][0].extend(lines)
            begun = begun or has_music
        elif not ended and body and _goes_on(body):
            music = [(at, line) for at, line in lines if line not in body[:1] or is_music(line)]
            if any(map(is_music, body)):
                tunes[-1][0].extend(music)
                tunes[-1][1]["skipped lines of words"] += len(lines) - len(music)
        else:
            ended = True
            counts = ((count_notes(line), "|" in line) for line in body)
            lost = sum(n for n, barred in counts if barred or n >= _LEAST_UNBARRED_NOTES)
            tunes[-1][1]["left out notes in the text after the tune"] += lost
    return header[-_MAX_FILE_HEADER_LINES:], tunes


def _goes_on(body: list[str]) -> bool:
    """Tell the tune's next part, or the heading over it, from remarks and from other versions."""
    if is_music(body[0]):
        return True
    is_short = (
        len(body[0].split()) <= _HEADING_WORDS and count_notes(body[0]) < _LEAST_UNBARRED_NOTES
    )
    return is_short and not _NOT_THE_TUNE.search(body[0]) and all(map(is_music, body[1:2]))
