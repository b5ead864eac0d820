"""Draw a passage with verovio, as a small SVG whose notes carry the score's own ids."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from musicrules.errors import ReadError
from musicrules.model.score import Score
from musicrules.report.engraving.mei import passage_mei
from musicrules.report.engraving.signs import metre_of, printable

MAX_NOTES = 4000
"""The most notes in one passage."""
MAX_BEATS = 512
"""The longest bar, in units of its time signature."""
_XLINK = "{http://www.w3.org/1999/xlink}href"
_NOTE_ID = re.compile(r"n(\d+)-(\d+)")
_PLACE = re.compile(r"translate\((-?\d+), ?(-?\d+)\)")
_STAFF_END = re.compile(r'class="staff">\s*<path d="M\S+ \S+ L(\d+)')  # in tenths
_RANDOM_CLASS = re.compile(r" id-\w+(?= spanning\"|\")")
_DROPPED = ("desc", "style", "title", "defs")
_MARGINS, _SIGNATURES, _ONSET_WIDTH, _LARGEST_PAGE = 90, 150, 60, 60_000
_STRETCH = 1.2
"""How much longer than wanted a line may be, and so how much smaller its notes."""


class Drawing(NamedTuple):
    """An ``svg`` element, and by id the glyphs that it uses, which a page needs only once."""

    svg: str
    glyphs: dict[str, str]
    width: int


class Marks(NamedTuple):
    """Rows of a score's notes to set off.

    The ``ringed`` get the class ``marked``, ``data-id`` and ``data-pass``. If there is a
    ``melody``, all other notes are paler. A ``span`` of ticks gets a bracket, which then takes the
    place of the rings.
    """

    ringed: Collection[int] = ()
    neighbours: Collection[int] = ()
    melody: Collection[int] = ()
    span: tuple[int, int] | None = None


@cache
def _toolkit() -> Any:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))  # the default holds in one thread only
    margins = {f"pageMargin{side}": 24 for side in ("Top", "Bottom", "Right")}
    toolkit.setOptions(
        {"inputFrom": "mei", "header": "none", "footer": "none", "svgViewBox": True}
        | {"adjustPageHeight": True, "pageHeight": _LARGEST_PAGE, "pageMarginLeft": 36, **margins}
        | {"minLastJustification": 0.4, "smuflTextFont": "none", "svgFormatRaw": True}
        | {"spacingLinear": 0.24, "spacingStaff": 9, "spacingSystem": 6}
    )
    return toolkit


def draw(
    score: Score, bars: range, marks: Marks, times: Mapping[int, float], width: int
) -> Drawing:
    """Engrave some bars of a played score.

    Parameters
    ----------
    times
        For rows of notes, the second at which they sound; it becomes ``data-at``.
    width
        The line's width, of which a staff's height is 72. It gives way to the music.
    """
    inside = (score.notes["bar"] >= bars.start) & (score.notes["bar"] < bars.stop)
    if np.count_nonzero(inside) > MAX_NOTES:
        raise ReadError(score.name, f"these bars have over {MAX_NOTES:,} notes; choose fewer")
    quarters = score.bars["length_tick"] / score.ticks_per_quarter
    if any(quarters[bar] > MAX_BEATS * metre_of(score, bar).pulse for bar in bars):
        raise ReadError(score.name, f"a bar of over {MAX_BEATS} beats cannot be engraved")
    mei = passage_mei(score, bars, marks.ringed, marks.span)
    may_fit = len(np.unique(score.notes["onset_tick"][inside])) * _ONSET_WIDTH <= width
    svg = _render(score, mei, breaks="auto", pageWidth=width) if may_fit else ""
    if svg.count('class="system"') != 1:
        svg = _render(score, mei, breaks="none")
        ends = np.unique([int(end) / 10 for end in _STAFF_END.findall(svg)])
        if width <= ends[-1] + _MARGINS <= width * _STRETCH:
            width = int(ends[-1] + _MARGINS)
        else:
            width = _fitting_width(ends, width)
            svg = _render(score, mei, breaks="auto", pageWidth=width)
    root = _parsed(svg)
    glyphs = _take_glyphs(root)
    etree.strip_elements(root, *_DROPPED, with_tail=False)
    for element in list(root.iter()):
        if found := _NOTE_ID.fullmatch(str(element.attrib.pop("id", ""))):
            row, is_first = int(found[1]), found[2] == "0"  # later heads are tied to the first
            if is_first and row in times:
                element.set("data-at", f"{times[row]:.3f}")
            if is_first and row in marks.ringed:
                _mark_note(element, *score.notes[["id", "pass"]][row].tolist())
                if not marks.span:
                    _frame(element)
            elif is_first and row in marks.neighbours:
                element.set("class", "note neighbour")
                _frame(element)
            elif marks.melody and row not in marks.melody:
                element.set("class", "note accompanying")
        elif element.tag == "g" and (not len(element) or "placeholder" in element.get("class", "")):
            element.getparent().remove(element)  # type: ignore[union-attr]
    etree.cleanup_namespaces(root)
    return Drawing(etree.tostring(root, encoding="unicode"), glyphs, width)


def treble_clef() -> dict[str, str]:
    """Give the glyph that the page's own staves need."""
    glyph = etree.fromstring((files("verovio") / "data" / "Leipzig" / "E050.xml").read_bytes())
    glyph.set("id", "smufl-E050")
    return {"smufl-E050": etree.tostring(glyph, encoding="unicode")}


def _render(score: Score, mei: str, **options: Any) -> str:
    toolkit = _toolkit()
    toolkit.setOptions(options)
    if not toolkit.loadData(mei):
        raise ReadError(score.name, "these bars cannot be engraved")
    return str(toolkit.renderToSVG(1))


def _parsed(svg: str) -> etree._Element:
    """Within a page, SVG needs no namespace."""
    plain = _RANDOM_CLASS.sub("", svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))
    return etree.fromstring(plain.encode(), etree.XMLParser(remove_blank_text=True))


def _fitting_width(ends: np.ndarray, wanted: int) -> int:
    """From the bars' ends on one line, the width near ``wanted`` that fills the lines evenly."""
    widths = np.diff(ends, prepend=0)
    lines = int(np.ceil(ends[-1] / (wanted * _STRETCH)))
    if lines == 1:
        return int(max(wanted, ends[-1] + _MARGINS))
    for count in range(lines, max(lines, len(ends)) + 1):
        shares = np.bincount(((ends - widths / 2) * count / ends[-1]).astype(int), widths)
        needed = max(shares[0], shares[1:].max(initial=0) + _SIGNATURES) + _MARGINS
        if needed <= wanted * _STRETCH**1.5:
            break
    return int(np.clip(needed, wanted, _LARGEST_PAGE))


def _take_glyphs(root: etree._Element) -> dict[str, str]:
    """Name each glyph after its SMuFL code alone, so that all drawings share it."""
    names, glyphs = {}, {}
    for glyph in root.iterfind("defs/*"):
        name = names[f"#{glyph.get('id')}"] = f"smufl-{glyph.get('id', '').split('-')[0]}"
        glyph.set("id", name)
        markup = etree.tostring(glyph, encoding="unicode")
        glyphs[name] = re.sub(r' xmlns(:\w+)?="[^"]*"', "", markup)
    for use in root.iter("use"):
        use.set("href", f"#{names[str(use.attrib.pop(_XLINK, ''))]}")
    return glyphs


def _mark_note(note: etree._Element, name: str, turn: int) -> None:
    note.attrib.update({"class": "note marked", "data-id": printable(name), "data-pass": str(turn)})


def _frame(note: etree._Element) -> None:
    """Put a rounded frame around a head and its accidental, so that no mark rests on colour."""
    glyphs = (note.find(f"g[@class='{name}']/use") for name in ("notehead", "accid"))
    found = [_PLACE.match(use.get("transform", "")) for use in glyphs if use is not None]
    if places := [(int(place[1]), int(place[2])) for place in found if place]:
        (right, y), (left, _) = places[0], places[-1]
        margin, reach, corner = (110, 215, 215) if left == right else (70, 320, 130)
        box = {"x": left - margin, "y": y - reach, "width": right - left + margin + 335}
        box |= {"height": 2 * reach, "rx": corner}
        note.insert(
            0, etree.Element("rect", {k: str(v) for k, v in box.items()} | {"class": "ring"})
        )
