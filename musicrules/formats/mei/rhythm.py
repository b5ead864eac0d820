"""The length of everything in a layer: note values, defaults, tuplets, grace notes and tremolos."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, islice

from musicrules.formats.drafts import Time, simplest
from musicrules.formats.mei import values
from musicrules.formats.mei.events import Line
from musicrules.formats.mei.values import ID, QUARTER, reference, whole
from musicrules.formats.xml import Element
from musicrules.model.score import Mark

TIMED = frozenset({"note", "chord", "tabGrp", "rest", "space"})
_GRACE, _TUPLET, _TREMOLO, _SMALL = map(int, (Mark.GRACE, Mark.TUPLET, Mark.TREMOLO, Mark.SMALL))
_GROUPS = frozenset({"beam", "tuplet", "graceGrp", "bTrem", "fTrem", "ligature", "layer"})
_NEARBY = 32
_MAX_NESTED = 8
_HALF = Fraction(1, 2)


@dataclass(slots=True)
class Slot:
    """One thing in a layer. ``tuplet`` is the ratio of the innermost tuplet around it.

    It is ``guessed`` if it states no value, and ``bare`` if its tuplet states no ``numbase``.
    """

    element: Element
    duration: Time
    marks: int
    tuplet: Fraction | None = None
    guessed: bool = False
    bare: bool = False

    def squeeze(self, ratio: Fraction) -> None:
        self.duration = simplest(self.duration * ratio)
        self.marks |= _TUPLET
        self.tuplet = ratio


def read_slots(layer: Element, defaults: dict[str, str]) -> list[Slot]:
    """List a layer's content in order, with the lengths that the layer itself gives.

    A note without a value has that of the one before it. A space without one has that of the notes
    in its beam.
    """
    slots: list[Slot] = []
    last_value: Time = QUARTER

    def walk(group: Element, marks: int) -> None:
        nonlocal last_value
        for element in group:
            tag, first = element.tag, len(slots)
            if tag in _GROUPS:
                walk(element, marks | _group_marks(element))
                _scale_group(element, slots[first:])
            elif tag not in TIMED:
                slots.append(Slot(element, 0, marks))
            elif marks & _GRACE or _is_grace(element):
                slots.append(Slot(element, 0, marks | _GRACE))
            else:
                value = _written_value(element, defaults) or _pulses(element, layer, defaults)
                last_value = length = value or last_value
                if value is None and tag == "space":
                    beamed = islice(group, _NEARBY if group.tag == "beam" else 0)
                    length = next(filter(None, map(own_value, beamed)), 0)
                slots.append(Slot(element, length, marks, guessed=value is None))
                _scale_note(slots[-1], defaults)

    walk(layer, _SMALL * (layer.get("cue") == "true"))
    return slots


def fit_guesses(layers: list[list[Slot]], full: Time, repairs: Counter[str]) -> None:
    """Let what has no value share the time that is left of the bar, as other layers fill it."""
    doubts = [any(slot.guessed or slot.bare for slot in slots) for slots in layers]
    if not any(doubts):
        return
    sure = compress(layers, (not doubt for doubt in doubts))
    length = max((sum(slot.duration for slot in slots) for slots in sure), default=0)
    for slots in compress(layers, doubts):
        guessed = [slot for slot in slots if slot.guessed]
        stated = [slot for slot in slots if not slot.guessed]
        if any(slot.bare for slot in stated):
            _fit_bare_tuplets(stated, full, is_confirmed=length == full)
        seen = sum(slot.element.tag != "space" for slot in guessed)
        repairs["worked out the values of notes and rests that have none"] += seen
        taken, used = (sum(slot.duration for slot in each) for each in (guessed, stated))
        left = (length if length > used or (length and not seen) else full) - used
        if left > taken and (empty := [slot for slot in guessed if not slot.duration]):
            guessed, left = empty, left - taken
        elif seen and (left <= 0 or not (length or taken > left)):
            continue
        for slot in guessed if length or full else ():
            slot.duration = values.scaled(max(left, 0), 1, len(guessed))


def _fit_bare_tuplets(slots: list[Slot], full: Time, *, is_confirmed: bool) -> None:
    """A bare 5 may stand for 3, 4 or 6 notes: take the one that fills the bar."""
    bare = [slot for slot in slots if slot.bare]
    taken, total = (sum(slot.duration for slot in each) for each in (bare, slots))
    ratios = {slot.tuplet for slot in bare}
    usual = ratios.pop()
    if ratios or not (usual and full and 0 < taken < total) or (total < full and not is_confirmed):
        return
    factor = Fraction(full - total + taken) / taken
    ratio = usual * factor
    if ratio.denominator == usual.denominator and _HALF < ratio < 1 + _HALF:
        for slot in bare:
            slot.duration = simplest(slot.duration * factor)


def _group_marks(group: Element) -> int:
    tremolo = _TREMOLO * (group.tag in ("bTrem", "fTrem"))
    return tremolo | _GRACE * (group.tag == "graceGrp") | _SMALL * (group.get("cue") == "true")


def _is_grace(element: Element) -> bool:
    if element.get("grace"):
        return True
    notes = element.findall("note") if element.tag == "chord" else ()
    return bool(notes) and all(note.get("grace") for note in notes)


def own_value(element: Element, name: str | None = None) -> Time | None:
    """The length that an element states, by preference the one that is performed."""
    get = element.get
    stated = get("dots.ges") or get("dots")
    dots = whole(stated, 0) or 0 if stated else len(element) and len(element.findall("dot"))
    performed = get("dur.ges")
    return (performed and values.note_value(performed, dots)) or values.note_value(
        get("dur", name), dots
    )


def _written_value(element: Element, defaults: dict[str, str]) -> Time | None:
    if value := own_value(element):
        return value
    # A chord may leave its value to its notes.
    dots = element.get("dots")
    for note in element.iterchildren("note"):
        if value := own_value(note):
            return value if note.get("dots") or not dots else own_value(element, note.get("dur"))
    return own_value(element, defaults.get("dur"))


def _pulses(element: Element, layer: Element, defaults: dict[str, str]) -> Time | None:
    """A length in pulses, whose size is defined or shows in a note that states both."""
    pulses = whole(element.get("dur.ppq") or element.get("dur.ges", "").removesuffix("p"), 1, 10**6)
    if pulses and (per_quarter := whole(defaults.get("ppq"), 1, 10**6)):
        return values.scaled(QUARTER, pulses, per_quarter)
    for other in islice(layer.iter(*TIMED), _NEARBY) if pulses else ():
        value, count = own_value(other), whole(other.get("dur.ppq"), 1, 10**6)
        plain = not other.get("tuplet") and next(other.iterancestors("tuplet"), None) is None
        if pulses and value and count and plain:
            return values.scaled(value, pulses, count)
    return None


def _scale_note(slot: Slot, defaults: dict[str, str]) -> None:
    get = slot.element.get
    if stated := get("num", defaults.get("num")):
        count, base = whole(stated), whole(get("numbase", defaults.get("numbase")))
        if count and base and count != base:
            slot.squeeze(Fraction(base, count))


def _scale_group(group: Element, slots: list[Slot]) -> None:
    if group.tag == "tuplet":
        ratio = values.tuplet_ratio(group) or _evident_ratio(slots)
        for slot in slots:
            inner = slot.tuplet
            slot.squeeze(ratio)
            slot.tuplet, slot.bare = inner or ratio, not (inner or group.get("numbase"))
    elif group.tag == "fTrem":  # each of its two notes is written with the length of both
        for slot in slots:
            slot.duration = simplest(slot.duration * _HALF)


def _evident_ratio(slots: list[Slot]) -> Fraction:
    """The ratio of a tuplet without a number: notes that add up to three eighths are a triplet."""
    count = Fraction(sum(slot.duration for slot in slots), QUARTER).numerator
    return values.usual_ratio(count // (count & -count)) if count else Fraction(1)


def follow_pulses(slots: list[Slot], full: Time, per_quarter: int | None) -> bool:
    """Where the printed values overfill a bar and ``dur.ppq`` fills it exactly, take the latter."""
    timed = [slot for slot in slots if slot.duration]
    if not (full and per_quarter) or sum(slot.duration for slot in timed) <= full:
        return False
    pulses = [whole(slot.element.get("dur.ppq"), 1, 10**6) or 0 for slot in timed]
    if not all(pulses) or sum(pulses) * QUARTER != full * per_quarter:
        return False
    for slot, count in zip(timed, pulses, strict=True):
        slot.duration = values.scaled(QUARTER, count, per_quarter)
    return True


def is_bar_rest(slots: list[Slot], full: Time) -> bool:
    """A whole rest that stands alone fills its bar, also a shorter one."""
    timed = [slot for slot in slots if slot.duration]
    lone_rest = len(timed) == 1 and timed[0].element.tag == "rest"
    return lone_rest and 0 < full < timed[0].duration == 4 * QUARTER


def squeeze_flagged_tuplets(slots: list[Slot], full: Time) -> None:
    """Where a bar is overfull, heed tuplets that only the notes' ``tuplet`` attributes mark."""
    if not full or sum(slot.duration for slot in slots) <= full:
        return
    first = None
    for at, slot in enumerate(slots):
        flag = slot.element.get("tuplet", "")
        if flag.startswith("i"):
            first = at
        elif flag.startswith("t") and first is not None:
            group, first = slots[first : at + 1], None
            if not any(each.tuplet for each in group):
                ratio = _evident_ratio(group)
                for each in group:
                    each.squeeze(ratio)


class TupletSpans:
    """The ``tupletSpan`` elements of a score, which may cross beams and bar lines."""

    def __init__(self, score: Element) -> None:
        self._starting: dict[Element, dict[Element, Element]] = {}
        self._by_beat: dict[Element | None, list[Element]] = {}
        self._open: dict[Line, dict[Element, Element]] = {}
        spans = list(score.iter("tupletSpan"))
        timed = {each.get(ID): outermost(each) for each in score.iter(*TIMED)} if spans else {}
        for span in spans:
            listed = values.references(span.get("plist")) or [""]
            start = timed.get(reference(span.get("startid")) or listed[0])
            end = timed.get(reference(span.get("endid")) or listed[-1])
            if start is None or end is None:
                self._by_beat.setdefault(span.getparent(), []).append(span)
            else:
                self._starting.setdefault(start, {})[end] = span
        self._timed = timed

    def apply(self, slots: list[Slot], line: Line, measure: Element, beat: Time) -> None:
        if not self._timed:
            return
        spans = self._open.pop(line, {})
        for slot in slots:
            for end, span in self._starting.get(slot.element, {}).items():
                # Many files state a tuplet in both ways.
                if values.tuplet_ratio(span) != slot.tuplet and len(spans) < _MAX_NESTED:
                    spans[end] = span
            for span in spans.values():
                if ratio := values.tuplet_ratio(span):
                    slot.squeeze(ratio)
                    slot.bare = not span.get("numbase")
            spans.pop(slot.element, None)
        if spans:
            following = next(measure.itersiblings("measure"), None)
            self._open[line] = {
                end: span
                for end, span in spans.items()
                if following is next(end.iterancestors("measure"), end)
            }
        for span in self._by_beat.get(measure, ()):
            if line[0] in span.get("staff", line[0]).split()[:1]:
                self._apply_by_beat(span, slots, line, beat)

    def _apply_by_beat(self, span: Element, slots: list[Slot], line: Line, beat: Time) -> None:
        ratio, first = values.tuplet_ratio(span), values.decimal(span.get("tstamp"))
        start = self._timed.get(reference(span.get("startid")))
        last, length = (
            values.bars_and_beat(span.get("tstamp2")),
            values.summed_values(span.get("dur")),
        )
        if not ratio or (start is None and span.get("layer", "1") != line[1]):
            return
        now: Time = 0
        stop: Time | None = None
        slack = beat * Fraction(1, 50)  # beats are rounded decimals
        for slot in slots:
            due = start is None and first is not None and on_beat(now, (first - 1) * beat, beat)
            if stop is None and slot.duration and (slot.element is start or due):
                if slot.tuplet == ratio:
                    return
                # With no end stated, it lasts for as many notes as its number says.
                stop = now + (length or slot.duration * ratio * ratio.denominator) - slack
                if last:
                    stop = (last[1] - 1 + 10_000 * last[0]) * beat + slack
            if stop is not None and now < stop:
                slot.squeeze(ratio)
            now += slot.duration


def on_beat(time: Time, stated: Time, beat: Time) -> bool:
    """Tell whether a time is the one that a rounded ``tstamp`` means."""
    return -beat < 50 * (time - stated) < beat


def outermost(element: Element) -> Element:
    """The chord of a note, or else the element itself."""
    parent = element.getparent()
    return parent if parent is not None and parent.tag in TIMED else element
