"""What stands around the notes in MEI: ties, ornaments, articulation, slurs, dynamics and words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from musicrules.model.score import Mark, Score
from musicrules.report.engraving.layout import Staff, bar_span, bar_time
from musicrules.report.engraving.rhythm import Metre
from musicrules.theory.timeline import span_at

Element = etree._Element
_ARTICULATIONS = {
    Mark.STACCATO: "stacc",
    Mark.STACCATISSIMO: "stacciss",
    Mark.TENUTO: "ten",
    Mark.ACCENT: "acc",
}
_ORNAMENTS = {
    Mark.FERMATA: "fermata",
    Mark.TRILL: "trill",
    Mark.TURN: "turn",
    Mark.MORDENT: "mordent",
}
_HAIRPINS = {"crescendo": "cres", "diminuendo": "dim"}
_WORDS = {"dynamic": "dynam", "words": "dir", "tempo": "tempo"}
_LONGEST_WORDS = 24


class Head(NamedTuple):
    """A written note head: the reference to it, its row of the bars, and its staff from 1."""

    link: str
    bar: int
    staff: int


def add(parent: Element, tag: str, **attributes: Any) -> Element:
    """Append an element. An underscore in an attribute's name stands for MEI's dot."""
    spelt = {name.replace("_", "."): printable(value) for name, value in attributes.items()}
    return etree.SubElement(parent, tag, spelt)


def printable(value: object) -> str:
    """Drop the control characters, which XML cannot hold."""
    return "".join(filter(str.isprintable, str(value)))


def metre_of(score: Score, bar: int) -> Metre:
    """A bar's metre for grouping notes: 4/4 if it has none, or one such as 4/3."""
    beats, unit, stated = (
        score.bars[name].item(bar) for name in ("beats", "beat_unit", "grouping")
    )
    groups = tuple(map(int, stated.split("+"))) if stated else ()
    return Metre(beats, unit, groups) if beats > 0 and unit.bit_count() == 1 else Metre(4, 4)


def articulations(holder: Element, marks: Mark) -> None:
    """Put the dots, dashes, accents and tremolo strokes on a note or chord."""
    for mark, name in _ARTICULATIONS.items():
        if mark in marks:
            add(holder, "artic", artic=name)
    if Mark.TREMOLO in marks:
        holder.set("stem.mod", "2slash")


@dataclass
class Signs:
    """Adds to a passage's written measures all that is attached to notes or to moments."""

    score: Score
    bars: range
    measures: Mapping[int, Element]
    heads: Mapping[int, list[Head]]

    def __post_init__(self) -> None:
        self.start, self.end = bar_span(self.score, self.bars)

    def write(self, staves: Sequence[Staff]) -> None:
        self._ties()
        self._ornaments()
        markings, said = self.score.markings, set()
        ends = markings["onset_tick"] + markings["duration_tick"]
        for marking in markings[(markings["onset_tick"] < self.end) & (ends >= self.start)]:
            own = [at for at, staff in enumerate(staves, 1) if staff.part == marking["part"]]
            words = marking[["kind", "text", "onset_tick", "part"]].item()
            if marking["kind"] != "tempo":
                own.sort(key=lambda at: staves[at - 1].number != marking["staff"])
            if marking["kind"] == "slur":
                self._slur(marking)
            elif own and words not in said:
                said.add(words)  # many scores give each hand its own copy
                self._direction(marking, own[0])

    def bracket(self, start: int, stop: int) -> None:
        """Draw a bracket above the music between two ticks, ending short of what follows."""
        last = max(start, min(stop, self.end) - max(self.score.ticks_per_quarter // 8, 1))
        self._span("bracketSpan", start, last, staff=1, func="ligature", lform="solid")

    def _moment(self, tick: int) -> tuple[int, str]:
        """A tick's bar and MEI beat; the outer bar lines for one outside the passage."""
        starts = self.score.bars["start_tick"][self.bars.start : self.bars.stop]
        bar = self.bars[span_at(starts, np.array([tick]))[0]]
        elapsed = bar_time(self.score, bar, tick) - bar_time(self.score, bar, 0)
        beat = 0 if tick < self.start else 1 + elapsed / metre_of(self.score, bar).pulse
        return bar, f"{float(beat):.4f}"

    def _span(self, tag: str, first: Head | int, last: Head | int, **attributes: Any) -> None:
        """Draw a line between two heads or ticks."""
        if isinstance(first, Head):
            bar, attributes["startid"] = first.bar, first.link
        else:
            bar, attributes["tstamp"] = self._moment(first)
        if isinstance(last, Head):
            attributes["endid"] = last.link
        else:
            last_bar, beat = self._moment(last)
            attributes["tstamp2"] = f"{last_bar - bar}m+{beat}"
        add(self.measures[bar], tag, **attributes)

    def _ties(self) -> None:
        for row, heads in self.heads.items():
            onset, duration = self.score.notes[["onset_tick", "duration_tick"]][row].tolist()
            chain = [onset] * (onset < self.start) + heads
            chain += [self.end] * (onset + duration > self.end)
            for first, last in pairwise(chain):
                self._span("tie", first, last, staff=heads[0].staff)

    def _ornaments(self) -> None:
        drawn, rolled = set(), defaultdict(list)
        for row in sorted(self.heads, key=lambda row: -self.score.notes["pitch"][row]):
            onset, marks = self.score.notes[["onset_tick", "marks"]][row].tolist()
            head = self.heads[row][0]
            for mark, tag in _ORNAMENTS.items():
                if marks & mark and onset >= self.start and (tag, onset, head.staff) not in drawn:
                    drawn.add((tag, onset, head.staff))
                    add(self.measures[head.bar], tag, startid=head.link, staff=head.staff)
            if marks & Mark.ARPEGGIO and onset >= self.start:
                rolled[head.bar, onset].append(head.link)
        for (bar, _), links in rolled.items():
            add(self.measures[bar], "arpeg", plist=" ".join(links))

    def _slur(self, marking: np.void) -> None:
        """Join the heads at a slur's ends, or run it to the edge of the passage."""
        notes, onset = self.score.notes, int(marking["onset_tick"])
        end = onset + int(marking["duration_tick"])
        own = [row for row in self.heads if notes["part"][row] == marking["part"]]
        own = [row for row in own if marking["voice"] in (0, notes["voice"][row])]
        own = [row for row in own if max(onset, self.start) <= notes["onset_tick"][row] <= end]
        own.sort(key=lambda row: (notes["onset_tick"][row], notes["duration_tick"][row] > 0))
        if onset < end:  # the model does not say whether a longer slur starts on a grace note
            own = [row for row in own if notes["duration_tick"][row]]
        if not own:
            return
        first, last = self.heads[own[0]][0], self.heads[own[-1]][0]
        ends = (onset if onset < self.start else first), (end if end >= self.end else last)
        if ends[0] != ends[1]:
            self._span("slur", *ends, staff=first.staff)

    def _direction(self, marking: np.void, staff: int) -> None:
        kind, onset = marking["kind"], int(marking["onset_tick"])
        end, text = onset + int(marking["duration_tick"]), printable(marking["text"] or "")
        if kind in _HAIRPINS and end > max(onset, self.start):
            self._span("hairpin", onset, end, form=_HAIRPINS[kind], staff=staff, place="below")
        elif kind in _WORDS and 0 < len(text) <= _LONGEST_WORDS and onset >= self.start:
            bar, beat = self._moment(onset)
            place = "above" if kind == "tempo" else "below"
            add(self.measures[bar], _WORDS[kind], staff=staff, tstamp=beat, place=place).text = text
