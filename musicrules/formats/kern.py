"""Read Humdrum ``**kern``.

music21 reads the notes. It ignores expansion lists and misplaces some repeat signs, so the form is
read here: every bar line is given a serial number, by which its bar is found again in the score.
"""

import html
import io
import re
from contextlib import redirect_stderr
from dataclasses import dataclass, field, replace

from music21.humdrum.spineParser import HumdrumDataCollection

from musicrules.errors import MAX_BARS, ReadError
from musicrules.files.text import decode
from musicrules.formats.streams import music21_faults, stream_to_score
from musicrules.model.score import Score, Sign, upbeat_leads

_MAX_TOKENS = 500_000
_MAX_SPINES = 200
_FREE_METRE = re.compile(r"\*M(?!M|[1-9]\d{0,2}/\d{1,3}(?!\d))")
_RECORD = re.compile(r"!!!([^!:\s]+)\s*:\s*(.*\S)")
_NAMED_RECORDS = {
    "title": ("otl",),
    "origin": ("are", "ocy", "arl"),
    "type": ("agn", "afr"),
    "composer": ("com",),
}


@dataclass
class _Bar:
    number: str = ""
    signs: int = 0
    section: str | None = None
    has_notes: bool = False


@dataclass
class _Outline:
    """The lines for music21, the bars by their serial number, and the default expansion list."""

    lines: list[str] = field(default_factory=list)
    bars: list[_Bar] = field(default_factory=lambda: [_Bar("0")])
    expansion: list[str] = field(default_factory=list)
    spines: list[str] = field(default_factory=list)  # the kind of each that is open

    def add(self, tokens: list[str]) -> None:
        first = tokens[0]
        if first.startswith("="):
            self._bar_line(first)
        elif first.startswith("*>"):
            self._section(first[2:])
        elif first.startswith("*"):
            self._interpretations(tokens)
        else:
            if not self.bars[-1].has_notes:
                self.bars[-1].has_notes = True
                self.lines.append("\t".join([f"={len(self.bars)}"] * len(tokens)))
            self.lines.append("\t".join(tokens))

    def _interpretations(self, tokens: list[str]) -> None:
        """Follow the spines as they split, join, swap and end."""
        self.lines.append("\t".join("*" if _FREE_METRE.match(token) else token for token in tokens))
        kinds = [
            token if token.startswith("**") else kind
            for token, kind in zip(tokens, self.spines, strict=True)
        ]
        if len(swapped := [at for at, token in enumerate(tokens) if token == "*x"]) == 2:
            kinds[swapped[0]], kinds[swapped[1]] = kinds[swapped[1]], kinds[swapped[0]]
        self.spines = []
        for token, before, kind in zip(tokens, ["", *tokens], kinds, strict=False):
            ends = token == "*-" or token == before == "*v"
            self.spines += [kind] * (2 if token in ("*^", "*+") else not ends)

    def _bar_line(self, token: str) -> None:
        self._close_bar()
        bar = self.bars[-1]
        if number := re.match(r"=+(\d{1,9}[a-z]?)", token):
            bar.number = number[1]
        if re.search(r"[|!]:", token):
            bar.signs |= Sign.REPEAT_START
        if len(self.bars) > 1:
            self.bars[-2].signs |= Sign.REPEAT_END * bool(re.search(r":[|!]", token))
            self.bars[-2].signs |= Sign.DOUBLE_BAR * bool(re.search(r"==|[|!]{2}", token))

    def _section(self, label: str) -> None:
        if label.startswith("["):
            self.expansion = [name.strip() for name in label.strip("[] ").split(",")]
        elif "[" not in label:  # other lists, such as "norep", are versions that nobody asked for
            self._close_bar()
            self.bars[-1].section = label.strip()

    def _close_bar(self) -> None:
        if self.bars[-1].has_notes:
            self.bars.append(_Bar(self.bars[-1].number))


def read_kern(data: bytes, name: str) -> Score:
    """Read one piece. Reference records become metadata under their lower-case codes."""
    lines = re.split(r"\r*\n|\r", decode(data))
    outline = _outline(lines, name)
    with music21_faults(name), redirect_stderr(io.StringIO()) as complaints:
        parsed = HumdrumDataCollection(outline.lines).parse()
    if skipped := re.search(r"parsing event \('([^*].*?)'\)", complaints.getvalue()):
        raise ReadError(name, f"music21 cannot read the note {skipped[1][:20]!r}")
    score = stream_to_score(parsed, name)
    return replace(_with_form(score, outline), metadata=_metadata(lines))


def _outline(lines: list[str], name: str) -> _Outline:
    outline, size = _Outline(), 0
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("!"):
            continue
        spaced = "\t" not in line and len(outline.spines) != 1  # an editor turned tabs into spaces
        tokens = [token.strip() for token in re.split(" {2,}" if spaced else r"\t+", line.strip())]
        size += len(tokens) + line.count(" ")
        if size > _MAX_TOKENS or len(tokens) > _MAX_SPINES:
            limits = f"{_MAX_TOKENS:,} tokens in {_MAX_SPINES} spines"
            raise ReadError(name, f"too large: the limit is {limits}", f"line {number}")
        if not outline.lines and "**kern" in tokens:
            outline.spines = tokens
        if fault := _fault(tokens, outline):
            raise ReadError(name, fault, f"line {number}")
        outline.add(tokens)
    if not outline.bars[0].has_notes:
        raise ReadError(name, "it holds no kern music")
    if outline.spines:
        outline.add(["*-"] * len(outline.spines))
    return outline


def _fault(tokens: list[str], outline: _Outline) -> str:
    """Say what is wrong with a line, where music21 would leave notes out and carry on."""
    if not outline.spines:
        return "more follows the end of the piece (*-)" if outline.lines else "it has no **kern"
    if len(tokens) != len(outline.spines):
        return f"{len(tokens)} tab-separated fields for {len(outline.spines)} spines"
    if tokens[0][0] in "*=":
        return "" if len({token[0] for token in tokens}) == 1 else "its fields are of mixed kinds"
    for token, spine in zip(tokens, outline.spines, strict=True):
        if spine == "**kern" and token != "." and not _is_playable(token):
            return f"{token[:20]!r} is not a note or a rest with its length"
    return ""


def _is_playable(token: str) -> bool:
    is_timed = re.search(r"[\dqQ]", token.split()[0]) and not re.search(r"\d{5}|\.{6}", token)
    return bool(is_timed) and all(re.search("[A-Ga-gr]", note) for note in token.split())


def _with_form(score: Score, outline: _Outline) -> Score:
    bars = score.bars.copy()
    serials = {str(serial): bar for serial, bar in enumerate(outline.bars, 1)}
    written = [serials.get(number, _Bar()) for number in bars["number"]]
    bars["number"] = [bar.number for bar in written]
    bars["signs"] = [int(bar.signs) for bar in written]
    bars["lead_tick"] = upbeat_leads(bars, score.ticks_per_quarter)
    if bars["number"][0] == "0" and not bars["lead_tick"][0]:
        bars["number"][0] = "1"
    sections: dict[str, list[int]] = {}
    opening: list[int] = []
    rows = opening
    for row, bar in enumerate(written):
        if bar.section is not None:
            rows = sections.setdefault(bar.section, [])
        rows.append(row)
    if not outline.expansion:
        return replace(score, bars=bars)
    if not all(label in sections for label in outline.expansion):
        repair = "ignored an expansion list whose sections are not all marked"
        return replace(score, bars=bars, repairs=(*score.repairs, repair))
    if sum(len(sections[label]) for label in outline.expansion) > MAX_BARS:
        raise ReadError(score.name, f"its expansion list plays more than {MAX_BARS:,} bars")
    order = (*opening, *(row for label in outline.expansion for row in sections[label]))
    return replace(score, bars=bars, play_order=order)


def _metadata(lines: list[str]) -> dict[str, str]:
    """Keep each record's first value, also under its code without a language or a number."""
    records: dict[str, str] = {}
    for found in filter(None, (_RECORD.match(line.strip()) for line in lines)):
        code = found[1].lower()
        for key in (code, code.partition("@")[0].rstrip("0123456789")):
            records.setdefault(key, " ".join(html.unescape(found[2]).split()))
    for key, codes in _NAMED_RECORDS.items():
        if stated := [records[code] for code in codes if code in records]:
            records[key] = stated[0]
    return records
