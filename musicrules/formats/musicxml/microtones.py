"""Write into ``<alter>`` the microtones that a file gives only as accidentals or in its signature.

By the standard, ``<alter>`` alone decides the pitch. Programs that know only semitones or quarter
tones leave it out or round it, and some Turkish scores count their signatures in commas.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from musicrules.formats.accidentals import COMMA, COMMAS, MICROTONES, TURKISH_COMMAS
from musicrules.formats.musicxml.values import number
from musicrules.formats.xml import Element

_USUAL = {"sharp": 1, "flat": -1, **MICROTONES}


class _Sign(NamedTuple):
    name: str
    size: float


class _Note(NamedTuple):
    pitch: Element
    alter: float | None
    own: _Sign | None  # its accidental, if that is microtonal
    in_force: _Sign | None  # from the signature, or from earlier in the bar
    is_bare: bool  # without any accidental


def settle_microtones(root: Element, parts: Sequence[Sequence[Element]]) -> None:
    """Complete the pitches of these parts, each a list of measures."""
    in_commas = _counts_commas(root)
    notes = [note for measures in parts for note in _notes(measures, in_commas)]
    # A file that restates what is in force says so on every note, and its bare notes are natural.
    restates = any(
        note.in_force and (note.own == note.in_force or (note.is_bare and note.alter))
        for note in notes
    )
    for pitch, alter, own, in_force, is_bare in notes:
        if own and (in_commas or not alter or (alter % 1 == 0 and abs(own.size - alter) <= 0.5)):
            _set_alter(pitch, own.size)
        elif in_force and is_bare and _leaves_open(alter, in_force, in_commas, restates):
            _set_alter(pitch, in_force.size)


def _leaves_open(alter: float | None, sign: _Sign, in_commas: bool, restates: bool) -> bool:
    """Tell whether a note without an accidental takes the sign that is in force."""
    if alter is None:
        return not restates
    if in_commas:
        return alter == _USUAL.get(sign.name)
    return alter != 0 and alter % 1 == 0 and abs(sign.size - alter) < 0.5


def _amount(text: str | None) -> float | None:
    with suppress(ValueError):
        return float(number(text))
    return None


def _counts_commas(root: Element) -> bool:
    """Tell a Turkish score by a signature in commas, or by a Turkish sign without a size."""
    for key in root.iter("key"):
        for _, alter, name in _signature(key):
            fits = name in COMMAS and alter % 1 == 0 and abs(alter - COMMAS[name]) <= 1
            if fits and abs(alter - _USUAL[name]) >= 0.5:
                return True
    return any(
        sign.text in TURKISH_COMMAS and next(sign.iterancestors()).find("pitch/alter") is None
        for sign in root.iter("accidental")
    )


def _signature(key: Element) -> Iterator[tuple[str, float, str]]:
    """The step, alteration and sign of each entry of a non-traditional key signature."""
    for alter in key.iterchildren("key-alter"):
        step, sign = alter.getprevious(), alter.getnext()
        name = sign.text if sign is not None and sign.tag == "key-accidental" else ""
        if step is not None:
            yield (step.text or "").strip(), _amount(alter.text) or 0, (name or "").strip()


def _read_signature(key: Element, in_commas: bool) -> dict[str, _Sign]:
    """Give its microtonal entries by step, and write their sizes in semitones."""
    entries = {}
    for element, (step, alter, name) in zip(
        key.findall("key-alter"), _signature(key), strict=False
    ):
        if in_commas and name in COMMAS:
            alter = COMMA * (alter if abs(alter - COMMAS[name]) <= 1 else COMMAS[name])
        elif alter % 1 == 0:
            alter = MICROTONES.get(name, alter)
        element.text = f"{alter:.15f}"
        if alter % 1:
            entries[step] = _Sign(name, alter)
    return entries


def _notes(measures: Sequence[Element], in_commas: bool) -> Iterator[_Note]:
    sizes = MICROTONES | {name: COMMA * commas for name, commas in COMMAS.items() if in_commas}
    signature: dict[str, _Sign] = {}
    for measure in measures:
        earlier: dict[tuple, _Sign | None] = {}
        for element in measure.iter("key", "note"):
            if element.tag == "key":
                signature = _read_signature(element, in_commas)
                continue
            children = {child.tag: child for child in element}
            if (pitch := children.get("pitch")) is None:
                continue
            get = {child.tag: child.text for child in pitch}.get
            name, staff = (
                (children[tag].text or "").strip() if tag in children else ""
                for tag in ("accidental", "staff")
            )
            stated = signature.get((get("step") or "").strip())
            own = _Sign(name, sizes[name]) if name in sizes else None
            if name and stated and stated.name == name:
                own = stated  # the signature says how large this sign is here
            line = (staff, get("step"), get("octave"))
            alter = _amount(get("alter")) if get("alter") else None
            yield _Note(pitch, alter, own, earlier.get(line, stated), not name)
            if name:
                earlier[line] = own


def _set_alter(pitch: Element, semitones: float) -> None:
    alter = pitch.find("alter")
    (etree.SubElement(pitch, "alter") if alter is None else alter).text = f"{semitones:.15f}"
