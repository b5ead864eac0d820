"""From an MEI file to a score: its movements end to end, each instrument a part."""

from lxml import etree

from musicrules.errors import ReadError
from musicrules.formats.drafts import assemble
from musicrules.formats.mei.drafting import Drafts
from musicrules.formats.mei.edition import settle_text
from musicrules.formats.mei.expansions import Expansions, find_expansions, with_play_order
from musicrules.formats.mei.sheet import Sheet
from musicrules.formats.mei.tally import Tally
from musicrules.formats.mei.values import QUARTER, words
from musicrules.formats.xml import Element, parse_xml
from musicrules.model.score import Score

_ADVICE = "transcribe it into common notation first"
_MENSURAL_VALUES = frozenset(
    {"longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa"}
)


def read_mei(data: bytes, name: str) -> Score:
    """Read a score as written, at sounding pitch."""
    root = parse_xml(data, name)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].rpartition(":")[2] or "unnamed"
    if root.tag not in ("mei", "meiCorpus", "music"):
        raise ReadError(name, f"not an MEI score: its root element is <{root.tag}>")
    tally = Tally(name)
    movements = _movements(root, tally)
    drafts = Drafts(tally.repairs)
    expansions: Expansions = {}
    for sources in movements:
        sheets = [Sheet(source, tally) for source in sources]
        first_bar = len(drafts.frame.lengths)
        drafts.add_movement(sheets)
        expansions |= find_expansions(sheets[0], first_bar)
    if (found := sum(1 for each in movements for s in each for _ in s.iter("note"))) > drafts.seen:
        tally.repairs["left out notes that stand in no layer"] += found - drafts.seen
    score = assemble(name, drafts.finish(), QUARTER, _metadata(root))
    if not len(score.notes) and next(root.iter("tabGrp"), None) is not None:
        raise ReadError(name, "this is tablature, which is not read", advice=_ADVICE)
    return with_play_order(score, expansions, drafts.frame.lengths)


def _movements(root: Element, tally: Tally) -> list[list[Element]]:
    """Each movement's ``score`` or, without one, its separate parts."""
    movements = []
    outermost = (each for each in root.iter("music") if not list(each.iterancestors("music")))
    for music in list(outermost):
        _refuse_other_notation(music, tally.name)
        settle_text(root, music, tally.name, tally.repairs)
        for division in music.iterfind(".//body//mdiv"):
            scores, parts = division.findall("score"), division.findall("parts/part")
            movements += [[score] for score in scores] or [parts] * bool(parts)
            doubled = sum(1 for part in parts for _ in part.iter("note")) if scores else 0
            tally.repairs["left out notes of separate parts, which the score has too"] += doubled
    if not movements:
        raise ReadError(tally.name, "it holds no music: there is no <score> and no <parts>")
    return movements


def _refuse_other_notation(music: Element, name: str) -> None:
    if next(music.iter("neume", "nc", "uneume"), None) is not None:
        raise ReadError(name, "this is neume notation, which is not read", advice=_ADVICE)
    kinds = {each.get("notationtype", "") for each in music.iter("staffDef")}
    stated = any(kind.startswith("mensural") for kind in kinds)
    if next(music.iter("measure"), None) is None and (
        stated or any(note.get("dur") in _MENSURAL_VALUES for note in music.iter("note"))
    ):
        raise ReadError(name, "this is mensural notation, which is not read", advice=_ADVICE)


def _metadata(root: Element) -> dict[str, str]:
    def text(*paths: str) -> str:
        found = (words(each) for path in paths for each in root.iterfind(f".//{path}"))
        return next(filter(None, found), "")

    heading = "fileDesc/titleStmt"
    return {
        "title": text(f"{heading}/title", "work/title", "work/titleStmt/title"),
        "composer": text(
            f"{heading}/composer", f"{heading}//*[@role='composer']", "work//composer"
        ),
        "source": text("sourceDesc/source//title"),
        "origin": text("work/creation//country", "work/creation//geogName"),
    }
