"""What ``scoreDef`` and ``staffDef`` say of each staff, and which staves make up an instrument."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction

from musicrules.errors import ReadError
from musicrules.formats.drafts import MAX_PARTS, Time, simplest
from musicrules.formats.mei.values import (
    ALTERS,
    ID,
    LETTER_STEPS,
    QUARTER,
    decimal,
    reference,
    whole,
    words,
)
from musicrules.formats.xml import Element
from musicrules.model.score import FREE, MODES, Metre, additive_metre, mode_name
from musicrules.theory.spelling import LINE_OF_FIFTHS, in_signature

_DEFAULTS = {
    "dur.default": "dur",
    "oct.default": "oct",
    "octave.default": "oct",
    "num.default": "num",
    "numbase.default": "numbase",
    "ppq": "ppq",
}
_METRE_OF_SYMBOL = {"common": Metre(4, 4), "cut": Metre(2, 2), "open": FREE}
_KEYBOARDS = re.compile(r"piano|klavier|clav|cembalo|harpsichord|org(an|el|ue)|\bhar[pf]", re.I)
_MAX_TERMS = 64


@dataclass(frozen=True)
class Setting:
    """What is in force on a staff.

    ``signature`` has the alteration of each letter from C. Several ``metres`` take turns, counted
    from the bar ``metres_since``. ``transposition`` is in steps and semitones.
    """

    fifths: int | None = None
    mode: str = ""
    signature: tuple[float, ...] = (0,) * 7
    metres: tuple[Metre, ...] = (FREE,)
    metres_since: int = 0
    transposition: tuple[int, int] = (0, 0)
    unpitched: bool = False
    defaults: dict[str, str] = field(default_factory=dict)

    def metre(self, bar: int) -> Metre:
        return self.metres[(bar - self.metres_since) % len(self.metres)]

    def sounding_key(self) -> tuple[int, str] | None:
        if self.fifths is None:
            return None
        steps, semitones = self.transposition
        return max(-14, min(14, self.fifths + 7 * semitones - 12 * steps)), self.mode


def beat_length(metre: Metre) -> Time:
    """The unit in which MEI counts beats: the signature's denominator, or else a quarter."""
    return simplest(Fraction(4 * QUARTER, metre.unit or 4))


def bar_length(metre: Metre) -> Time:
    return metre.beats * beat_length(metre)


def defaults_of(element: Element) -> dict[str, str]:
    return {
        _DEFAULTS[str(name)]: str(value) for name, value in element.items() if name in _DEFAULTS
    }


def changed(setting: Setting, element: Element, bar: int) -> Setting:
    """Apply a definition, a ``keySig``, a ``meterSig``, a ``meterSigGrp`` or a ``clef``."""
    for each in (element, *element.iterchildren("keySig", "meterSig", "meterSigGrp", "clef")):
        setting = _with_key(setting, each)
        if metres := _metres(each):
            setting = replace(setting, metres=metres, metres_since=bar)
        if shape := each.get("shape" if each.tag == "clef" else "clef.shape"):
            setting = replace(setting, unpitched=shape == "perc")
        if each.tag == "meterSigGrp" and each is element:
            break
    if (semitones := decimal(element.get("trans.semi"))) is not None:
        steps = whole(element.get("trans.diat"), -99, 99) or 0
        # Files often leave the octaves out of the steps, or give no steps at all.
        missing = semitones * 7 / 12 - steps
        steps += 7 * round(missing / 7) if element.get("trans.diat") else round(missing)
        setting = replace(setting, transposition=(steps, round(semitones)))
    if defaults := defaults_of(element):
        setting = replace(setting, defaults=setting.defaults | defaults)
    return setting


def _with_key(setting: Setting, element: Element) -> Setting:
    own = element.tag == "keySig"
    get = element.get
    written = get("sig") if own else get("keysig") or get("key.sig")
    mode = get("mode" if own else "key.mode")
    signs = [(each.get("pname"), each.get("accid")) for each in element.iterchildren("keyAccid")]
    signs += re.findall(r"([a-g])\d(\w+)", get("sig.mixed" if own else "key.sig.mixed", ""))
    if signs:
        alters = {letter: ALTERS.get(accidental, 0) for letter, accidental in signs}
        signature = tuple(alters.get(letter, 0) for letter in LETTER_STEPS)
        fifths = next((n for n in range(-7, 8) if _signature(n) == signature), None)
        setting = replace(setting, fifths=fifths, signature=signature, mode="")
    elif found := re.fullmatch(r"\s*(?:0|(\d|1[0-2])([sf]))\s*", written or ""):
        fifths = int(found[1] or 0) * (-1 if found[2] == "f" else 1)
        if fifths != setting.fifths or _signature(fifths) != setting.signature:
            kept = setting.mode if setting.fifths is None else ""
            setting = replace(setting, fifths=fifths, signature=_signature(fifths), mode=kept)
    if mode:
        setting = replace(setting, mode=mode_name(mode))
        if setting.fifths is None and not any(setting.signature):
            setting = replace(setting, fifths=_fifths_of_key(element, "" if own else "key.", mode))
    return setting


def _fifths_of_key(element: Element, prefix: str, mode: str) -> int:
    """The usual signature of a key that is only named; without its tonic, an empty one."""
    tonic, above = element.get(f"{prefix}pname", ""), MODES.get(mode_name(mode))
    if tonic not in LETTER_STEPS or above is None:
        return 0
    sharps = round(ALTERS.get(element.get(f"{prefix}accid"), 0))
    return LINE_OF_FIFTHS.index(tonic.upper()) - 1 + 7 * sharps - above


def _signature(fifths: int) -> tuple[float, ...]:
    return tuple(in_signature(letter, fifths) for letter in LETTER_STEPS)


def _metres(element: Element) -> tuple[Metre, ...]:
    """The metre that an element states, or the metres that take turns."""
    if element.tag == "meterSigGrp":
        members = element.findall("meterSig")[:_MAX_TERMS]
        terms = [term for member in members for term in _terms(member, "")]
        if element.get("func") == "mixed" and terms:
            return (additive_metre(terms),)
        metres = tuple(metre for member in members for metre in _metres(member))
        return metres if element.get("func") == "alternating" else metres[:1]
    prefix = "" if element.tag == "meterSig" else "meter."
    symbol = _METRE_OF_SYMBOL.get(element.get(f"{prefix}sym", ""))
    if symbol != FREE and (terms := _terms(element, prefix)):
        return (additive_metre(terms),)
    if symbol is None and element.get(f"{prefix}count", "").strip() == "0":
        symbol = FREE
    return () if symbol is None else (symbol,)


def _terms(element: Element, prefix: str) -> list[tuple[int, int]]:
    """A count may be a sum, such as "2+2+3", or a product, such as "3*2"."""
    count, unit = element.get(f"{prefix}count"), whole(element.get(f"{prefix}unit", "4"))
    terms = []
    for term in (count or "").split("+", _MAX_TERMS):
        times, _, last = term.rpartition("*")
        beats = decimal(last)
        if not unit or not beats or beats < 0 or beats.denominator > 4:
            return []
        terms += [(beats.numerator, unit * beats.denominator)] * (whole(times, 1, _MAX_TERMS) or 1)
    return terms


@dataclass(eq=False)
class Instrument:
    name: str
    staves: list[str]


class Staves:
    """The staves of a score by their ``n``, as the definitions so far have left them."""

    def __init__(self, name: str) -> None:
        self.settings: dict[str, Setting] = {}
        self.layer_defaults: dict[tuple[str, str], dict[str, str]] = {}
        self.instruments: dict[object, Instrument] = {}
        self.common = Setting()
        self._name = name
        self._by_id: dict[str | None, str] = {}

    def define(self, element: Element, bar: int, staff: str = "") -> None:
        """Apply a ``scoreDef`` or a ``staffDef``, which may stand within a ``staff``."""
        if element.tag == "scoreDef":
            self._define_all(element, bar)
        for place, definition in enumerate(element.iter("staffDef"), 1):
            n = definition.get("n", "").strip() or staff or str(place)
            if n not in self.settings:
                self._add(n, _instrument_group(definition), definition)
            self.settings[n] = changed(self.settings[n], definition, bar)
            self._by_id[definition.get(ID)] = n
            for layer in definition.iterchildren("layerDef"):
                self.layer_defaults[n, layer.get("n", "1")] = defaults_of(layer)

    def _define_all(self, definition: Element, bar: int) -> None:
        """A signature for the whole score is at sounding pitch: a clarinet keeps its distance."""
        before, self.common = self.common, changed(self.common, definition, bar)
        for n, old in self.settings.items():
            new = self.settings[n] = changed(old, definition, bar)
            if old.fifths is None or new.fifths is None or new.fifths == old.fifths:
                continue
            if self.common.signature == before.signature:
                self.settings[n] = replace(new, fifths=old.fifths, signature=old.signature)
            elif (key := old.sounding_key()) and key[0] == before.fifths != old.fifths:
                fifths = new.fifths + old.fifths - key[0]
                self.settings[n] = replace(new, fifths=fifths, signature=_signature(fifths))

    def number(self, staff: Element, place: int) -> str:
        """The ``n`` of a bar's ``staff``, counted from 0. One that was never defined is added."""
        n = staff.get("n", "").strip() or self._by_id.get(reference(staff.get("def")))
        n = n or [*self.settings, str(place + 1)][min(place, len(self.settings))]
        if n not in self.settings:
            self._add(n, None, staff)
        return n

    def _add(self, n: str, group: Element | None, definition: Element) -> None:
        if len(self.settings) >= MAX_PARTS:
            raise ReadError(self._name, f"more than the limit of {MAX_PARTS:,} staves")
        self.settings[n] = self.common
        name = _label(definition) if group is None else _label(group) or _label(definition)
        owner = n if group is None else group
        self.instruments.setdefault(owner, Instrument(name, [])).staves.append(n)


def _label(element: Element) -> str:
    return words(element.find("label")) or " ".join(element.get("label", "").split())


def _instrument_group(definition: Element) -> Element | None:
    """The group around a staff, if it is one instrument: a lone staff, braced, or a keyboard.

    A brace may also join two violins, which then have a name each.
    """
    group = definition.getparent()
    if group is None or group.tag != "staffGrp":
        return None
    names = {_label(staff) for staff in group.iterchildren("staffDef")} - {""}
    symbols = [each.get("symbol") for each in (group, *group.iterchildren("grpSym"))]
    alone = len(group.findall("staffDef")) == 1 and group.find("staffGrp") is None
    if alone or _KEYBOARDS.search(_label(group)) or ("brace" in symbols and len(names) < 2):
        return group
    return None
