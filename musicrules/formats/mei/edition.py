"""Settle the text that is read: copies written out, and one reading wherever there are several."""

from collections import Counter
from copy import deepcopy

from lxml import etree

from musicrules.errors import ReadError
from musicrules.formats.mei.values import ID, reference, references
from musicrules.formats.xml import Element

MAX_COPIED_ELEMENTS = 500_000
MAX_COPIED_BYTES = 32 * 2**20
MAX_COPY_CHAIN = 100
MAX_DEPTH = 256

_WRAPPERS = (
    "abbr", "add", "app", "choice", "corr", "damage", "del", "expan", "lem", "orig", "ossia", "rdg",
    "rdgGrp", "reg", "restore", "sic", "subst", "supplied", "unclear",
)  # fmt: skip
_EDITED = ("corr", "reg", "expan")
_POINTERS = ("startid", "endid", "plist")


def settle_text(root: Element, music: Element, name: str, repairs: Counter[str]) -> None:
    """Change ``music`` in place, so that it holds neither copies nor editorial markup."""
    copier = _Copier(root, name, repairs)
    for element in _copies_in(music):
        copier.write_out(element)
    for element in list(music.iter("annot", "app", "choice", "del", "ossia")):
        for rejected, things in _rejected(element):
            if count := sum(1 for _ in rejected.iter("note")):
                repairs[f"left out {things}"] += count
            tail = rejected.tail
            rejected.clear()
            rejected.tag, rejected.tail = "rdg", tail
    for wrapper in music.iter(*_WRAPPERS):
        if wrapper.find(".//measure") is not None:
            wrapper.tag = "section"  # an expansion may name it
    etree.strip_tags(music, *_WRAPPERS)


def _rejected(element: Element) -> list[tuple[Element, str]]:
    """The parts of this markup that are not the edited text, and what their notes are called."""
    if element.tag == "annot":
        return [(element, "notes in annotations")]
    if element.tag == "del":
        restored = next(element.iterancestors("restore"), element.find("restore"))
        return [(element, "deleted notes")] if restored is None else []
    if element.tag == "ossia":
        return [(each, "ossia notes") for each in _alternatives(element)]
    if element.tag == "app":
        readings = [*element.iterchildren("lem", "rdg"), *element.iterfind("rdgGrp/*")]
        preferred = [each for each in readings if each.tag == "lem"]
    elif element.find("*/expansion") is not None and element.find(".//measure") is None:
        # Of several playing orders the first is the full one; verovio calls a shortened one `reg`.
        readings, preferred = list(element), []
    else:
        readings = list(element)
        preferred = [each for each in readings if each.tag in _EDITED]
    chosen = (preferred or readings)[:1]
    return [(each, "notes of other readings") for each in readings if each not in chosen]


def _alternatives(ossia: Element) -> list[Element]:
    """MEI 3 has no ``oStaff`` or ``oLayer``: there the main text is the first that has a number."""
    marked = list(ossia.iterchildren("oStaff", "oLayer"))
    plain = list(ossia.iterchildren("staff", "layer", "measure"))
    main = ([each for each in plain if each.get("n")] or plain)[:1]
    return marked or [each for each in plain if each not in main]


def _copies_in(element: Element) -> list[Element]:
    return list(element.xpath("descendant-or-self::*[@copyof or @sameas]"))  # type: ignore[arg-type]


class _Copier:
    """Gives an element with ``copyof`` or ``sameas`` the content of the one that it points to."""

    def __init__(self, root: Element, name: str, repairs: Counter[str]) -> None:
        self._root, self._name, self._repairs = root, name, repairs
        self._by_id: dict[str | None, Element] = {}
        self._unfinished: list[Element] = []
        self._uses: Counter[str] = Counter()
        self._elements = self._bytes = 0

    def write_out(self, element: Element) -> None:
        is_copy = "copyof" in element.attrib
        pointer = element.attrib.pop("copyof", "") or element.get("sameas", "")
        element.attrib.pop("sameas", "")
        # On an element with content of its own, ``sameas`` is only a link.
        if not pointer or (not is_copy and (len(element) or element.get("pname"))):
            return
        self._by_id = self._by_id or {each.get(ID): each for each in self._root.iter()}
        source = self._by_id.get(reference(str(pointer).strip().partition(" ")[0]))
        if source is None or source.tag != element.tag:
            self._repairs["found no original for copies"] += 1
            return
        self._unfinished.append(element)
        if len(self._unfinished) > MAX_COPY_CHAIN:
            raise self._refusal(element, f"lead through more than the limit of {MAX_COPY_CHAIN}")
        if any(source is each or source in each.iterancestors() for each in self._unfinished):
            self._repairs["ignored copies that contain themselves"] += 1
        else:
            for inner in _copies_in(source):
                self.write_out(inner)
            self._check_size(element, source)
            self._fill(element, source)
        self._unfinished.pop()

    def _refusal(self, element: Element, cause: str) -> ReadError:
        return ReadError(self._name, f"its copies {cause}", f"line {element.sourceline}")

    def _check_size(self, element: Element, source: Element) -> None:
        depth = sum(1 for _ in element.iterancestors())
        for action, _ in etree.iterwalk(source, events=("start", "end")):
            depth += 1 if action == "start" else -1
            self._elements += action == "start"
            if depth > MAX_DEPTH:
                raise self._refusal(element, f"nest deeper than the limit of {MAX_DEPTH}")
        self._bytes += len(etree.tostring(source, with_tail=False))
        if self._elements > MAX_COPIED_ELEMENTS or self._bytes > MAX_COPIED_BYTES:
            limits = f"{MAX_COPIED_ELEMENTS:,} elements or {MAX_COPIED_BYTES >> 20} MB"
            raise self._refusal(element, f"come to more than the limit of {limits}")

    def _fill(self, element: Element, source: Element) -> None:
        own = (ID, "n") if element.tag == "measure" else (ID,)
        for attribute, value in source.items():
            if attribute not in own and attribute not in element.attrib:
                element.set(attribute, value)
        if len(element) or element.text:
            return
        element.text = source.text
        element.extend(deepcopy(source))
        renamed = {}
        for inner in element.iterdescendants():
            if old := inner.get(ID):
                stem = old.partition("_copy")[0]
                self._uses[stem] += 1
                renamed[old] = f"{stem}_copy{self._uses[stem]}"
                inner.set(ID, renamed[old])
        for inner in element.iterdescendants() if renamed else ():
            for attribute in _POINTERS:
                if pointers := references(inner.get(attribute)):
                    inner.set(attribute, " ".join(renamed.get(each, each) for each in pointers))
