"""MusicXML 1.0 to 4.0: partwise or timewise, plain or compressed."""

import io
import lzma
import zipfile
import zlib
from collections import defaultdict
from math import lcm

from lxml import etree

from musicrules.errors import ReadError
from musicrules.files.archives import unpack
from musicrules.formats.accidentals import MICROTONES
from musicrules.formats.drafts import MAX_TICKS_PER_QUARTER, PartDraft, assemble
from musicrules.formats.musicxml.microtones import settle_microtones
from musicrules.formats.musicxml.part import PartReader
from musicrules.formats.musicxml.values import number
from musicrules.formats.xml import Element, parse_xml
from musicrules.model.score import Score

_CONTAINER = "META-INF/container.xml"
_ONLY_PRINTED = ("beam", "print", "tuplet", "technical", "accidental")
"""Common elements that say nothing of use here. It is quicker to drop them than to pass them."""
_ZIP_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    OverflowError,
)

Measures = list[tuple[str, Element]]


def read_musicxml(data: bytes, name: str) -> Score:
    """Read a score as written, at sounding pitch."""
    root = parse_xml(packed_score(data, name) if data.startswith(b"PK") else data, name)
    if root.tag.startswith("{"):
        for element in root.iter("{*}*"):
            element.tag = element.tag.rpartition("}")[2]
    if root.tag == "opus":
        raise ReadError(name, "this MusicXML opus only lists other files; give those")
    if root.tag not in ("score-partwise", "score-timewise"):
        raise ReadError(name, f"not a MusicXML score: its root element is <{root.tag}>")
    found: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter("divisions", "staves", "accidental", "key-step"):  # in one walk
        found[element.tag].append(element)
    units = _units_per_quarter(found["divisions"], name)
    names = {
        entry.get("id"): " ".join((entry.findtext("part-name") or "").split())
        for entry in root.iterfind("part-list/score-part")
    }
    listed = _parts(root)
    if found["key-step"] or any(sign.text in MICROTONES for sign in found["accidental"]):
        settle_microtones(root, [[measure for _, measure in measures] for _, measures in listed])
    etree.strip_elements(root, *_ONLY_PRINTED)
    is_braced = any((staves.text or "").strip() != "1" for staves in found["staves"])
    cues_sound = _cues_sound(root, is_keyboard_solo=len(listed) == 1 and is_braced)
    is_alone = len(listed) == 1 and not is_braced
    parts = []
    for part_id, measures in listed:
        reader = PartReader(names.get(part_id, ""), units, cues_sound=cues_sound, is_alone=is_alone)
        for printed, measure in measures:
            reader.read_measure(printed, measure)
        try:
            parts.append(reader.finish())
        except ValueError as error:
            raise ReadError(name, str(error), f"part {part_id}") from None
    if parts and parts[0].lengths:
        _tempo_from_heading(root, parts)
    return assemble(name, parts, units, _metadata(root))


def _cues_sound(root: Element, *, is_keyboard_solo: bool) -> bool:
    """By the standard a cue note is silent, but the element is also used for notes in small type.

    MuseScore always writes it for them, and a solo keyboard score has nobody to give a cue.
    """
    writers = root.iterfind("identification/encoding/software")
    return is_keyboard_solo or any("musescore" in (each.text or "").lower() for each in writers)


def packed_score(data: bytes, name: str) -> bytes:
    """Take the score out of an ``.mxl`` archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.namelist()
            wanted = [
                member
                for member in members
                if member.lower().endswith((".xml", ".musicxml"))
                and not member.startswith(("META-INF", "__MACOSX"))
            ]
            if _CONTAINER in members:
                listed = parse_xml(unpack(archive, _CONTAINER, name), name).iter("{*}rootfile")
                paths = [entry.get("full-path", "") for entry in listed]
                wanted = [path for path in paths if path in members] or wanted
            if not wanted:
                raise ReadError(name, "the archive holds no MusicXML score")
            return unpack(archive, wanted[0], name)
    except ReadError:
        raise
    except _ZIP_FAULTS as error:
        raise ReadError(name, f"the archive cannot be unpacked: {error}") from None


def _units_per_quarter(stated: list[Element], name: str) -> int:
    """A unit that measures the divisions of every part."""
    units = 1
    for element in stated:
        try:
            divisions = number(element.text)
        except ValueError as error:
            raise ReadError(name, f"divisions: {error}", f"line {element.sourceline}") from None
        units = lcm(units, divisions.numerator)
        if divisions <= 0 or units > MAX_TICKS_PER_QUARTER:
            cause = f"a quarter note cannot have {divisions} divisions here"
            raise ReadError(name, cause, f"line {element.sourceline}")
    return units


def _parts(root: Element) -> list[tuple[str | None, Measures]]:
    """Each part's id, and its measures with their printed numbers."""
    if root.tag == "score-partwise":
        return [
            (part.get("id"), [(bar.get("number", ""), bar) for bar in part.iterchildren("measure")])
            for part in root.iterchildren("part")
        ]
    parts: dict[str | None, Measures] = {}
    for bar in root.iterchildren("measure"):
        for part in bar.iterchildren("part"):
            parts.setdefault(part.get("id"), []).append((bar.get("number", ""), part))
    return list(parts.items())


def _tempo_from_heading(root: Element, parts: list[PartDraft]) -> None:
    credits = (credit for credit in root.iterfind("credit") if credit.get("page", "1") == "1")
    headings = [words for credit in credits for words in credit.iterfind("credit-words")]
    headings += root.iterfind("movement-title")
    parts[0].add_heading((heading.text or "" for heading in headings), parts)


def _metadata(root: Element) -> dict[str, str]:
    def text(*paths: str) -> str:
        found = (" ".join((root.findtext(path) or "").split()) for path in paths)
        return next(filter(None, found), "")

    field = "identification/miscellaneous/miscellaneous-field[@name='{}']".format
    return {
        "title": text(
            "work/work-title", "movement-title", "credit[credit-type='title']/credit-words"
        ),
        "movement": text("movement-title"),
        "composer": text("identification/creator[@type='composer']"),
        "source": text("identification/source"),
        "origin": text(*map(field, ("origin", "Origin", "countryOfComposition", "region"))),
    }
