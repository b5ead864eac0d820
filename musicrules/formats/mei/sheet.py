"""Walk the sections and bars of one ``score``, or of one ``part``, and time their events."""

from copy import copy
from itertools import groupby

from lxml import etree

from musicrules.errors import MAX_BARS
from musicrules.formats.drafts import Place, Time
from musicrules.formats.mei import values
from musicrules.formats.mei.events import Bar, Event, Line
from musicrules.formats.mei.layers import LayerReader, repeated
from musicrules.formats.mei.rhythm import (
    TIMED,
    Slot,
    TupletSpans,
    fit_guesses,
    follow_pulses,
    is_bar_rest,
    read_slots,
    squeeze_flagged_tuplets,
)
from musicrules.formats.mei.staves import Staves, bar_length, beat_length, changed
from musicrules.formats.mei.tally import Tally
from musicrules.formats.mei.values import whole
from musicrules.formats.xml import Element

_BAR_REPEATS = ("mRpt", "mRpt2", "multiRpt")
_SIGNATURES = ("keySig", "meterSig", "meterSigGrp", "clef")
_CONTENT = ("note", "rest", "beatRpt", "halfmRpt", "mRpt")


class Sheet:
    """The bars of a score or part, counted from 0.

    ``spans`` gives the bars of each section and ending, ``bar_lines`` the place and form of each
    bar line, and ``definitions`` the bar at which each ``scoreDef`` takes effect.
    """

    def __init__(self, score: Element, tally: Tally) -> None:
        self.score, self.tally, self.repairs = score, tally, tally.repairs
        self.staves = Staves(tally.name)
        self.bars: list[Bar] = []
        self.spans: dict[Element, range] = {}
        self.bar_lines: list[tuple[Place, str]] = []
        self.definitions: list[tuple[int, Element]] = []
        self._tuplets = TupletSpans(score)
        self._repeating: dict[Line, tuple[int, int]] = {}  # how far back, and up to which bar
        self._last_octaves: dict[Line, int | None] = {}
        self._spells_out = score.find(".//*[@accid.ges]") is not None
        self._leads = score.tag != "part" or score.getprevious() is None
        self._read_section(score)

    def _read_section(self, section: Element) -> None:
        first = len(self.bars)
        for is_unbarred, elements in groupby(list(section), lambda each: each.tag == "staff"):
            for element in _barred(list(elements)) if is_unbarred else elements:
                if element.tag == "measure":
                    self._read_measure(element)
                elif element.tag in ("scoreDef", "staffDef"):
                    self._restore_empty_signature(element)
                    self.staves.define(element, len(self.bars))
                    self.definitions.append((len(self.bars), element))
                elif element.tag in ("section", "ending"):
                    self._read_section(element)
        self.spans[section] = range(first, len(self.bars))

    def _restore_empty_signature(self, definition: Element) -> None:
        """Converters drop a signature of no sharps or flats, and leave a change to the same mode.

        Their notes state every alteration, so nothing is lost if that reading is wrong.
        """
        common = self.staves.common
        bare = not len(definition) and not {"keysig", "key.sig"} & set(definition.keys())
        same_mode = common.fifths and common.mode and definition.get("key.mode") == common.mode
        if self.bars and self._spells_out and bare and same_mode:
            definition.set("keysig", "0")
            self.repairs["took changes of key without a signature to have no sharps or flats"] += 1

    def _read_measure(self, measure: Element) -> None:
        first, count = len(self.bars), _bars_in(measure)
        # Separate parts share their bars, so theirs are counted for the first alone.
        self.tally.count("bars", count if self._leads or count > MAX_BARS else 0)
        self._read_bar(measure, measure.get("n") or measure.get("label") or self._next_number())
        for _ in range(count - 1):
            self._read_bar(None, self._next_number())
        self.bar_lines.append(((first, 0), measure.get("left", "")))
        self.bar_lines.append(
            ((len(self.bars) - 1, self.bars[-1].length), measure.get("right", ""))
        )

    def _next_number(self) -> str:
        last = whole(self.bars[-1].number, 0, MAX_BARS) if self.bars else None
        return str(len(self.bars) + 1 if last is None else last + 1)

    def _read_bar(self, measure: Element | None, number: str) -> None:
        index = len(self.bars)
        layers = {} if measure is None else self._layers(measure, index)
        settings = self.staves.settings
        self.tally.count("steps", 50 + len(settings))
        # The key is taken from an instrument that sounds as written, if there is one.
        keyed = (each for each in settings.values() if each.fifths is not None)
        leader = min(keyed, key=lambda each: each.transposition[1] % 12 > 0, default=None)
        metres = (each.metre(index) for each in settings.values())
        metre = next((each for each in metres if each.beats), self.staves.common.metre(index))
        key = leader.sounding_key() if leader else None
        bar = Bar(measure, number.strip(), metre, key, copy(settings))
        self.bars.append(bar)
        slots = {line: self._slots(layer, line, measure) for line, layer in layers.items()}
        fit_guesses(list(slots.values()), bar_length(metre), self.repairs)
        lengths = {line: self._read_layer(own, line, bar) for line, own in slots.items()}
        lengths |= self._repeat_bars(bar)
        self._fit_other_metres(bar, lengths)
        bar.length = max(lengths.values(), default=0) or bar_length(metre) or 4 * values.QUARTER
        for events in bar.lines.values():
            self.tally.count("notes", len(events))
            if events and events[0].element.tag in ("mRest", "multiRest"):
                events[0].duration = bar.length

    def _layers(self, measure: Element, index: int) -> dict[Line, Element]:
        """Find a bar's layers, and apply the definitions that stand before their first notes."""
        for definition in measure.iterchildren("scoreDef", "staffDef"):
            self.staves.define(definition, index)
        layers: dict[Line, Element] = {}
        for place, staff in enumerate(measure.iterchildren("staff")):
            n = self.staves.number(staff, place)
            for definition in staff.iterchildren("staffDef"):
                self.staves.define(definition, index, n)
            for order, layer in enumerate(staff.findall("layer") or [staff], 1):
                line = n, layer.get("n", "").strip() or str(order)
                layers[(n, f"{line[1]}.{len(layers)}") if line in layers else line] = layer
                for element in layer:
                    if element.tag not in _SIGNATURES:
                        break
                    self.staves.settings[n] = changed(self.staves.settings[n], element, index)
        return layers

    def _defaults(self, line: Line) -> dict[str, str]:
        return self.bars[-1].settings[line[0]].defaults | self.staves.layer_defaults.get(line, {})

    def _slots(self, layer: Element, line: Line, measure: Element | None) -> list[Slot]:
        metre = self.bars[-1].metre_of(line[0], len(self.bars) - 1)
        slots = read_slots(layer, self._defaults(line))
        self._tuplets.apply(slots, line, layer if measure is None else measure, beat_length(metre))
        squeeze_flagged_tuplets(slots, bar_length(metre))
        if follow_pulses(slots, bar_length(metre), whole(self._defaults(line).get("ppq"))):
            self.repairs["timed overfull bars by their playback values"] += 1
        if is_bar_rest(slots, bar_length(metre)):
            rest = next(slot for slot in slots if slot.duration)
            rest.element.tag, rest.duration = "mRest", 0
        return slots

    def _read_layer(self, slots: list[Slot], line: Line, bar: Bar) -> Time:
        """Read a layer into ``bar``, and give its length."""
        index, setting = len(self.bars) - 1, bar.settings[line[0]]
        metre = setting.metre(index)
        reader = LayerReader(index, line, setting, self._defaults(line), self.repairs)
        reader.last_octave = self._last_octaves.get(line)
        end: Time = 0
        for slot in slots:
            tag = slot.element.tag
            if tag in TIMED or tag in ("mRest", "multiRest"):
                reader.read(slot)
            else:
                self._read_sign(slot, reader, line)
            if tag != "space" and reader.now > end and (slot.duration or tag.endswith("Rpt")):
                end = reader.now
        bar.lines[line], self._last_octaves[line] = reader.events, reader.last_octave
        # Invisible space may fill a bar, but not overfill it.
        return max(end, min(reader.now, bar_length(metre) or reader.now))

    def _read_sign(self, slot: Slot, reader: LayerReader, line: Line) -> None:
        element, index = slot.element, len(self.bars) - 1
        metre = reader.setting.metre(index)
        if element.tag in _SIGNATURES and reader.now:
            reader.setting = self.staves.settings[line[0]] = changed(
                reader.setting, element, index + 1
            )
        elif element.tag == "barLine":
            self.bar_lines.append(
                ((index, reader.now), element.get("form", element.get("rend", "")))
            )
        elif element.tag in _BAR_REPEATS:
            back = _bars_meant(element)
            self._repeating[line] = back, index + back - 1
        elif element.tag == "halfmRpt":
            half = values.scaled(bar_length(metre), 1, 2)
            self._repeat_within(reader, line, values.summed_values(element.get("dur")) or half)
        elif element.tag == "beatRpt":
            beats = values.decimal(element.get("beatdef") or element.get("beatDef")) or 0
            usual = 3 if metre.beats > 3 and not metre.beats % 3 else 1
            self._repeat_within(reader, line, (beats if beats > 0 else usual) * beat_length(metre))

    def _repeat_within(self, reader: LayerReader, line: Line, length: Time) -> None:
        """Play the last beat or half bar again, which may be the end of the bar before."""
        events, end = reader.events, reader.now
        if not end and len(self.bars) > 1:
            events, end = self.bars[-2].lines.get(line, []), self.bars[-2].length
        originals = []
        for event in reversed(events):
            if event.offset < end - length:
                break
            originals.append(event)
        if not originals:
            self.repairs["found nothing to repeat for repeat signs"] += 1
        self.tally.count("steps", 10 * len(originals))
        reader.repeat(originals[::-1], end - length, length)

    def _repeat_bars(self, bar: Bar) -> dict[Line, Time]:
        """Fill the layers for which a sign repeats whole bars, and give their lengths."""
        index, lengths = len(self.bars) - 1, {}
        for line, (back, last) in list(self._repeating.items()):
            if index >= last:
                del self._repeating[line]
            if any(event.element.tag == "note" for event in bar.lines.get(line, ())):
                continue
            if back > index:
                self.repairs["found nothing to repeat for repeat signs"] += 1
                continue
            source = self.bars[index - back]
            # A sign that has the staff to itself stands for all its voices.
            alone = not any(each[0] == line[0] and each != line for each in bar.lines)
            for each, events in source.lines.items():
                if each == line or (alone and each[0] == line[0]):
                    bar.lines[each] = repeated(events, index, 0, each)
                    lengths[each] = source.length
        return lengths

    def _fit_other_metres(self, bar: Bar, lengths: dict[Line, Time]) -> None:
        """Staves share their bar lines, so a bar of 12/8 lasts as long as one of 4/4 beside it."""
        full, index = bar_length(bar.metre), len(self.bars) - 1
        for line, length in lengths.items():
            is_odd = length != full and 0 < length == bar_length(bar.metre_of(line[0], index))
            if is_odd and full and full in lengths.values():
                for event in bar.lines[line]:
                    event.offset = values.scaled(event.offset, full, length)
                    event.duration = values.scaled(event.duration, full, length)
                lengths[line] = full
                self.repairs["fitted bars in another metre to the first part's"] += 1

    def events(self) -> list[Event]:
        return [event for bar in self.bars for event in bar.events()]


def _bars_meant(sign: Element) -> int:
    usual = 2 if sign.tag in ("mRpt2", "multiRpt") else 1
    return whole(sign.get("num"), 1, 10**6) or usual if sign.tag.startswith("multi") else usual


def _bars_in(measure: Element) -> int:
    """How many bars a ``measure`` stands for.

    A long rest or repeat stands in one, unless other staves or empty bars spell its bars out.
    """
    signs = list(measure.iter("multiRest", "mRpt2", "multiRpt"))
    if not signs or next(measure.iter(*_CONTENT), None) is not None:
        return 1
    following = next(measure.itersiblings("measure"), None)
    filling = (*_CONTENT, "mRest", "multiRest", "mRpt2", "multiRpt")
    if following is not None and next(following.iter(*filling), None) is None:
        return 1
    return max(map(_bars_meant, signs))


def _barred(staves: list[Element]) -> list[Element]:
    """Make bars of staves that stand in no ``measure``, at their bar lines if all have as many."""
    layers = [layer for staff in staves for layer in staff.iterchildren("layer")]
    agree = len({len(layer.findall("barLine")) for layer in layers}) == 1
    measures: list[Element] = []
    for staff in staves:
        for order, layer in enumerate(staff.findall("layer"), 1):
            bar, target = 0, None
            for element in list(layer):
                if target is None:
                    measures += [etree.Element("measure") for _ in range(bar + 1 - len(measures))]
                    holder = etree.SubElement(measures[bar], "staff", n=staff.get("n", "1"))
                    target = etree.SubElement(holder, "layer", n=layer.get("n", str(order)))
                target.append(element)
                if agree and element.tag == "barLine":
                    bar, target = bar + 1, None
    return measures
