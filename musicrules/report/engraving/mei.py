"""Some bars of a score as MEI. A note's id there is ``n<row>-<head>``, its tied heads from 0."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import compress, groupby, pairwise
from typing import Any

import numpy as np
from lxml import etree

from musicrules.model.score import Mark, Score
from musicrules.report.engraving.layout import Chord, Staff, bar_edges, find_staves, find_voices
from musicrules.report.engraving.pitches import accidental, choose_clefs, counts_commas, spell
from musicrules.report.engraving.rhythm import Value, beam_groups, note_values
from musicrules.report.engraving.signs import Element, Head, Signs, add, articulations, metre_of
from musicrules.theory.spelling import in_signature

_CLEF_LINES = {"G": 2, "F": 4}
_Struck = list[tuple[Fraction, int, Element]]
"""The time, row and element of each head on a bar's staff that may need an accidental."""


def passage_mei(
    score: Score, bars: range, marked: Collection[int] = (), span: tuple[int, int] | None = None
) -> str:
    """Write some bars, given as rows of ``score.bars``, of a score whose ties are merged."""
    return _Writer(score, bars, find_staves(score, bars, marked)).document(span)


def _spelt(score: Score, row: int) -> tuple[str, int, int]:
    return spell(score.notes["pitch"].item(row), score.notes["alter"].item(row))


def _add_clef(parent: Element, clef: str) -> None:
    add(parent, "clef", shape=clef, line=_CLEF_LINES[clef])


class _Writer:
    def __init__(self, score: Score, bars: range, staves: list[Staff]) -> None:
        self.score, self.bars, self.staves = score, bars, staves
        self.voices = [[find_voices(score, staff, bar) for bar in bars] for staff in staves]
        self.in_commas = counts_commas(score.notes["alter"] + score.notes["detune"])
        self.closing_clefs: list[dict[int, str]] = []
        self.clefs = [self._clefs(*pair) for pair in zip(staves, self.voices, strict=True)]
        self.heads: dict[int, list[Head]] = defaultdict(list)
        self.measures: dict[int, Element] = {}

    def document(self, span: tuple[int, int] | None) -> str:
        root = etree.Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
        add(root, "meiHead")
        body = add(add(add(add(root, "music"), "body"), "mdiv"), "score")
        self._staff_groups(add(body, "scoreDef", **self._signatures(self.bars[0], None)))
        section = add(body, "section")
        for place, bar in enumerate(self.bars):
            if place and (changes := self._signatures(bar, bar - 1)):
                add(section, "scoreDef", **changes)
            self._measure(section, place, bar)
        signs = Signs(self.score, self.bars, self.measures, self.heads)
        signs.write(self.staves)
        if span:
            signs.bracket(*span)
        return etree.tostring(root, encoding="unicode")

    def _clefs(self, staff: Staff, bars: list[list[list[Chord]]]) -> list[str]:
        """Give each bar's opening clef, and tell the chords of a lone voice of any change."""
        stretches: list[tuple[int, list[Chord]]] = []
        for place, voices in enumerate(bars):
            chords = [chord for voice in voices for chord in voice]
            parts = [[chord] for chord in chords] if len(voices) == 1 else [chords]
            stretches += [(place, part) for part in parts]
        rows = ([row for chord in part for row in chord.rows] for _, part in stretches)
        pitches = [self.score.notes["pitch"][own].tolist() for own in rows]
        places = [place for place, _ in stretches]
        opens = [at == 0 or place != places[at - 1] for at, place in enumerate(places)]
        clefs = choose_clefs(pitches, opens, "G" if staff.number == 1 else "F")
        for at, (_, part) in enumerate(stretches):
            if not opens[at] and clefs[at] != clefs[at - 1]:
                part[0].clef = clefs[at]
        self.closing_clefs.append(dict(zip(places, clefs, strict=True)))
        return list(compress(clefs, opens))

    def _fifths(self, bar: int) -> int:
        return int(self.score.bars["fifths"][bar].clip(-7, 7))

    def _signatures(self, bar: int, before: int | None) -> dict[str, Any]:
        """The key and time signatures of a bar, where they differ from another's."""
        stated: dict[str, Any] = {}
        fifths, metres = self._fifths(bar), self.score.bars[["beats", "beat_unit"]]
        if before is None or fifths != self._fifths(before):
            stated["keysig"] = f"{abs(fifths)}{'s' if fifths > 0 else 'f'}" if fifths else "0"
        if metres[bar]["beats"] and (before is None or metres[bar] != metres[before]):
            beats, stated["meter_unit"] = metres[bar].tolist()
            stated["meter_count"] = self.score.bars["grouping"][bar] or beats
        return stated

    def _staff_groups(self, definition: Element) -> None:
        system = add(definition, "staffGrp")
        for _, run in groupby(range(len(self.staves)), lambda at: self.staves[at].part):
            places = list(run)
            brace = {"symbol": "brace", "bar_thru": "true"}
            group = add(system, "staffGrp", **brace) if len(places) > 1 else system
            for at in places:
                shape, line = self.clefs[at][0], _CLEF_LINES[self.clefs[at][0]]
                add(group, "staffDef", n=at + 1, lines=5, clef_shape=shape, clef_line=line)

    def _measure(self, section: Element, place: int, bar: int) -> None:
        measure = self.measures[bar] = add(section, "measure", n=self.score.bars["number"][bar])
        if bar == len(self.score.bars) - 1:
            measure.set("right", "end")
        edges = bar_edges(self.score, bar)
        for at, clefs in enumerate(self.clefs):
            staff, voices = add(measure, "staff", n=at + 1), self.voices[at][place] or [[]]
            fullest = max(voices, key=lambda voice: sum(c.end - c.start for c in voice))
            struck: _Struck = []
            for number, voice in enumerate(voices):
                layer = add(staff, "layer", n=2 * number or 1)  # even layers have stems down
                context = _Voice(self, bar, at + 1, "rest" if voice is fullest else "space", struck)
                context.write(layer, voice, edges)
            if clefs[place + 1 : place + 2] not in ([], [self.closing_clefs[at][place]]):
                _add_clef(staff[0], clefs[place + 1])
            self._accidentals(struck, self._fifths(bar))

    def _accidentals(self, struck: _Struck, fifths: int) -> None:
        """Print the accidentals that neither the signature nor the bar so far gives."""
        in_force: dict[tuple[str, int], str] = {}
        for _, row, note in sorted(struck, key=lambda each: (each[0], not each[2].get("grace"))):
            letter, alter, octave = _spelt(self.score, row)
            sign = accidental(alter + self.score.notes["detune"][row], in_commas=self.in_commas)
            if in_force.get((letter, octave), accidental(in_signature(letter, fifths))) != sign:
                add(note, "accid", accid=sign)
            in_force[letter, octave] = sign


class _Voice:
    """Writes one voice of one bar. ``silence`` is the element for its gaps."""

    def __init__(
        self, writer: _Writer, bar: int, staff: int, silence: str, struck: _Struck
    ) -> None:
        self.score, self.heads = writer.score, writer.heads
        self.bar, self.staff, self.silence, self.struck = bar, staff, silence, struck
        self.opening = bar == writer.bars[0]
        self.metre = metre_of(writer.score, bar)

    def write(self, layer: Element, chords: Sequence[Chord], bounds: list[Fraction]) -> None:
        if not chords and bounds[1] - bounds[0] in (0, self.metre.beats * self.metre.pulse):
            add(layer, "mRest")
            return
        edges = sorted({*bounds, *(time for chord in chords for time in (chord.start, chord.end))})
        starting = {chord.start: chord for chord in chords}
        spans = [starting.get(start) for start, _ in pairwise(edges)]
        sounding = [chord is not None for chord in spans]
        values = note_values(edges, sounding, self.metre)
        groups = beam_groups(values, sounding, self.metre)
        for tuplet, runs in groupby(groups, lambda group: values[group[0]].tuplet):
            holder = layer
            if tuplet:
                holder = add(layer, "tuplet", num=tuplet.count, numbase=tuplet.usual)
            for group in runs:
                self._before(holder, spans[values[group[0]].span], values[group[0]])
                parent = add(holder, "beam") if len(group) > 1 else holder
                for at in group:
                    if at != group[0]:
                        self._before(parent, spans[values[at].span], values[at])
                    self._value(parent, spans[values[at].span], values[at])

    def _before(self, parent: Element, chord: Chord | None, value: Value) -> None:
        """Write the change of clef and the grace notes that come before a chord."""
        if chord is None or value.start != chord.start:
            return
        if chord.clef:
            _add_clef(parent, chord.clef)
        several = len(chord.graces) > 1
        holder = add(add(parent, "graceGrp"), "beam") if several else parent
        for row in chord.graces:
            self._note(holder, row, value.start, dur=16 if several else 8, grace="unacc")

    def _value(self, parent: Element, chord: Chord | None, value: Value) -> None:
        length: dict[str, Any] = {"dur": "breve" if value.base > 4 else 4 / value.base}
        length |= {"dots": value.dots} if value.dots else {}
        if chord is None:
            add(parent, self.silence, **length)
            return
        fresh = [row for row in chord.rows if self._is_struck(row)]
        if len(chord.rows) > 1:
            holder = add(parent, "chord", **length)
            for row in chord.rows:
                self._note(holder, row, value.start)
        else:
            holder = self._note(parent, chord.rows[0], value.start, **length)
        articulations(holder, Mark(int(np.bitwise_or.reduce(self.score.notes["marks"][fresh]))))

    def _is_struck(self, row: int) -> bool:
        onset = self.score.notes["onset_tick"][row]
        return row not in self.heads and onset >= self.score.bars["start_tick"][self.bar]

    def _note(self, parent: Element, row: int, time: Fraction, **written: Any) -> Element:
        letter, _, octave = _spelt(self.score, row)
        note = add(parent, "note", pname=letter, oct=octave, **written)
        if self._is_struck(row) or (self.opening and row not in self.heads):
            self.struck.append((time, row, note))
        name = f"n{row}-{len(self.heads[row])}"
        note.set("{http://www.w3.org/XML/1998/namespace}id", name)
        self.heads[row].append(Head(f"#{name}", self.bar, self.staff))
        return note
