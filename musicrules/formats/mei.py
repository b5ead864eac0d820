"""MEI. music21 gives the notes; we respell what it would misread, and add what it skips."""

import re
from fractions import Fraction
from math import nan
from typing import Any

from lxml import etree
from music21 import mei

from musicrules.errors import ReadError
from musicrules.formats.drafts import REST, MarkingDraft, PartDraft, assemble
from musicrules.formats.streams import music21_faults, stream_drafts, stream_metadata
from musicrules.formats.xml import Element, parse_xml
from musicrules.model.score import Mark, Score

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MARKS = {
    "trill": Mark.TRILL,
    "turn": Mark.TURN,
    "mordent": Mark.MORDENT,
    "fermata": Mark.FERMATA,
    "arpeg": Mark.ARPEGGIO,
}
_JUMPS = {"daCapo": "D.C.", "dalSegno": "D.S."}
_METRE_OF_SYMBOL = {"common": ("4", "4"), "cut": ("2", "2")}


def read_mei(data: bytes, name: str) -> Score:
    """Read a score as written, at sounding pitch."""
    root = parse_xml(data, name)
    if etree.QName(root).localname != "mei" or root.find("{*}music") is None:
        raise ReadError(name, "not an MEI score: it has no <mei> with <music>")
    measures = root.findall("{*}music//{*}measure")
    brackets = [next(measure.iterancestors("{*}ending"), None) for measure in measures]
    # music21 takes only whole numbers for bars.
    numbers = [str(measure.attrib.pop("n", "")) for measure in measures]
    _respell_notes(root)
    _respell_signatures(root)
    with music21_faults(name):
        parsed = mei.MeiToM21Converter(etree.tostring(root, encoding="unicode")).run()
        parts = stream_drafts(parsed, _instruments(root, parsed))
    for bar, (measure, bracket) in enumerate(zip(measures, brackets, strict=True)):
        if not parts or bar >= len(parts[0].lengths):
            break
        parts[0].numbers[bar] = numbers[bar] or parts[0].numbers[bar]
        _add_words(parts[0], bar, measure)
        if bracket is not None:
            if not bar or bracket is not brackets[bar - 1]:
                parts[0].open_ending(bar, bracket.get("n") or bracket.get("label", ""))
            if bracket not in brackets[bar + 1 : bar + 2]:
                parts[0].bracket_ends.add(bar)
    _add_marks(parts, root)
    return assemble(name, parts, 1, stream_metadata(parsed))


def _respell_notes(root: Element) -> None:
    # Clefs and beams change no note, and music21 fails on some of them.
    etree.strip_elements(root, etree.Entity, "{*}clef", "{*}beamSpan", with_tail=False)
    etree.strip_tags(root, "{*}beam")
    for ending in list(root.iter("{*}ending")):  # it would skip what these hold
        ending.tag = ending.tag.replace("}ending", "}section")
    for note in root.iter("{*}note"):
        if sounding := note.get("oct.ges"):  # under an octave sign
            note.set("oct", sounding)
    for tuplet in root.iter("{*}tuplet"):  # it fails on one that ends with a rest
        etree.SubElement(tuplet, tuplet.tag.replace("}tuplet", "}chord"), dur="4", grace="acc")
    for curve in list(root.iter("{*}slur", "{*}tie")):  # it would print a warning for each
        if not (curve.get("startid") and curve.get("endid")):
            next(curve.iterancestors()).remove(curve)


def _respell_signatures(root: Element) -> None:
    """Turn the signatures of MEI 4 and 5 into the attributes of MEI 3."""
    for definition in root.iter("{*}scoreDef", "{*}staffDef"):
        for prefix in ("meter", "key"):
            for signature in definition.findall(f"{{*}}{prefix}Sig"):
                for name in ("count", "unit", "sym", "sig", "mode"):
                    if value := signature.get(name):
                        definition.set(f"{prefix}.{name}", value)
                definition.remove(signature)
        if key := definition.get("keysig"):
            definition.set("key.sig", key)
        symbol = _METRE_OF_SYMBOL.get(definition.get("meter.sym", ""))
        if symbol and not definition.get("meter.count"):
            definition.set("meter.count", symbol[0])
            definition.set("meter.unit", symbol[1])


def _instruments(root: Element, parsed: Any) -> list[list[Any]]:
    """The staves that each brace joins."""
    opening = root.find("{*}music//{*}scoreDef")
    definitions = [] if opening is None else opening.iter("{*}staffDef")
    braced: dict[Element, list[Any]] = {}
    for definition, staff in zip(definitions, parsed.parts, strict=False):
        group = next(definition.iterancestors())
        if "brace" in [each.get("symbol") for each in (group, *group.iterchildren("{*}grpSym"))]:
            braced.setdefault(group, []).append(staff)
    return list(braced.values())


def _add_words(part: PartDraft, bar: int, measure: Element) -> None:
    for element in measure.iterchildren("{*}tempo", "{*}dir", "{*}dynam", "{*}repeatMark"):
        beat = re.match(r"\d{1,4}(\.\d{1,4})?", element.get("tstamp", ""))
        unit = next((part.metres[row][1] for row in sorted(part.metres)[::-1] if row <= bar), 4)
        offset = max(Fraction(beat[0]) - 1, Fraction(0)) * Fraction(4, unit) if beat else 0
        function = element.get("func", "") if element.tag.endswith("repeatMark") else ""
        text = _JUMPS.get(function, function) or "".join(map(str, element.itertext()))
        rate = re.fullmatch(r"\d{1,4}(\.\d+)?", element.get("midi.bpm", ""))
        part.add_words(text, (bar, offset), 0, float(rate[0]) if rate else nan)


def _add_marks(parts: list[PartDraft], root: Element) -> None:
    """Put ornaments and fermatas on the notes, chords and rests that they point to."""
    members = {
        chord.get(_ID): [note.get(_ID, "") for note in chord.iter("{*}note")]
        for chord in root.iter("{*}chord")
    }
    marks: dict[str, int] = {}
    for tag, mark in _MARKS.items():
        for element in root.iter(f"{{*}}{tag}"):
            targets = f"{element.get('startid', '')} {element.get('plist', '')}"
            for target in targets.replace("#", "").split():
                for own in filter(None, members.get(target, [target])):
                    marks[own] = marks.get(own, 0) | int(mark)
    for part in parts:
        part.notes = [(*note[:8], note[8] | marks.get(note[0], 0)) for note in part.notes]
        for own, bar, offset, duration, pitch, _, staff, voice, _ in part.notes:
            if pitch == REST and marks.get(own, 0) & Mark.FERMATA:
                span = (bar, offset), (bar, offset + duration)
                part.markings.append(MarkingDraft("fermata", "", *span, staff, voice))
