"""music21's streams as scores."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import nan
from typing import Any

from music21 import stream

from musicrules.errors import MusicRulesError, ReadError
from musicrules.formats.drafts import (
    MARK_OF_TIE,
    REST,
    MarkingDraft,
    PartDraft,
    Place,
    Time,
    assemble,
)
from musicrules.model.score import FREE, Mark, Metre, Score, Sign, additive_metre, mode_name

_MARK_OF_CLASS = {
    "Staccatissimo": Mark.STACCATISSIMO,
    "Staccato": Mark.STACCATO,
    "Tenuto": Mark.TENUTO,
    "DetachedLegato": Mark.TENUTO | Mark.STACCATO,
    "Accent": Mark.ACCENT,
    "Fermata": Mark.FERMATA,
    "Trill": Mark.TRILL,
    "Turn": Mark.TURN,
    "InvertedTurn": Mark.TURN | Mark.FROM_BELOW,
    "Mordent": Mark.MORDENT | Mark.FROM_BELOW,
    "GeneralMordent": Mark.MORDENT,
    "Tremolo": Mark.TREMOLO,
    "ArpeggioMark": Mark.ARPEGGIO,
}
_STEMS = {"up": Mark.STEM_UP, "down": Mark.STEM_DOWN}
_SPANS = {"Slur": "slur", "Crescendo": "crescendo", "Diminuendo": "diminuendo"}


@contextmanager
def _music21_faults(name: str) -> Iterator[None]:
    """Report whatever music21 raises on bad input as a ``ReadError``, and hush its warnings."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except MusicRulesError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ReadError(name, f"music21 cannot read it: {cause}") from None


def stream_to_score(source: Any, name: str | None = None) -> Score:
    """Take a music21 Score, Part or flat Stream as written, at sounding pitch."""
    if isinstance(source, stream.Opus):
        if len(source.scores) != 1:
            cause = f"this Opus holds {len(source.scores)} pieces; give one of its .scores"
            raise ReadError(name or "music21 stream", cause)
        source = source.scores[0]
    metadata = _metadata(source)
    name = name or metadata.get("title") or "music21 stream"
    with _music21_faults(name):
        parts = _drafts(source)
    return assemble(name, parts, 1, metadata)


def _metadata(source: Any) -> dict[str, str]:
    found = source.metadata
    if found is None:
        return {}
    origin = found.countryOfComposition or found.localeOfComposition
    fields = {"title": found.bestTitle, "composer": found.composer, "origin": origin}
    return {key: str(value) for key, value in fields.items() if value}


def _drafts(source: Any) -> list[PartDraft]:
    """Read each instrument as one part."""
    if any(player.transposition for player in source.recurse().getElementsByClass("Instrument")):
        source = source.toSoundingPitch()
    staves = list(source.getElementsByClass("Part")) or [source]
    groups = [
        group
        for group in source.getElementsByClass("StaffGroup")
        if all(isinstance(staff, stream.PartStaff) for staff in group)
    ]
    braces = {id(staff): id(group) for group in groups for staff in group}
    readers: dict[int, _PartReader] = {}
    for staff in staves:
        reader = readers.setdefault(braces.get(id(staff), id(staff)), _PartReader(staff))
        reader.read_staff(staff)
    spanners = list(source.spannerBundle)
    return [reader.finish(spanners) for reader in readers.values()]


def _exact(quarters: float | Fraction) -> Time:
    return int(quarters) if quarters == int(quarters) else Fraction(quarters)


def _metre(signature: Any) -> Metre:
    terms = signature.displaySequence
    return additive_metre([(term.numerator, term.denominator) for term in terms])


def _syllable(element: Any) -> str:
    lyric = min(element.lyrics, key=lambda lyric: lyric.number)
    text = (lyric.text or "").strip()
    return text + "-" * (bool(text) and lyric.syllabic in ("begin", "middle"))


class _PartReader:
    """Reads the staves of one instrument into a draft."""

    def __init__(self, staff: Any) -> None:
        self.part = PartDraft(getattr(staff, "partName", None) or "")
        self._staff = 0
        self._voices: dict[tuple[int, int], int] = {}
        self._places: dict[int, tuple[Place, int, int]] = {}

    def read_staff(self, staff: Any) -> None:
        self._staff += 1
        if isinstance(staff, stream.Measure):
            staff = staff.flatten()
        barred = staff.hasMeasures()
        measures = list((staff if barred else staff.makeMeasures()).getElementsByClass("Measure"))
        if barred:  # signatures and words may stand outside the bars
            for element in staff.getElementsByOffset(0).getElementsNotOfClass("Measure"):
                self._read_element(element, (0, 0), 1)
        for bar, measure in enumerate(measures):
            length = _exact((measure.duration if barred else measure.barDuration).quarterLength)
            if bar == len(self.part.lengths):
                self.part.numbers.append(measure.measureNumberWithSuffix())
                self.part.lengths.append(length)
            self.part.lengths[bar] = max(self.part.lengths[bar], length)
            self._places[id(measure)] = ((bar, 0), self._staff, 0)
            self._read_line(measure, (bar, 0), 1)
            for index, voice in enumerate(measure.voices):
                self._read_line(voice, (bar, _exact(measure.elementOffset(voice))), index + 1)

    def _read_line(self, line: Any, start: Place, index: int) -> None:
        voice = self._voices.setdefault((self._staff, index), len(self._voices) + 1)
        for element in line.elements:
            offset = start[1] + _exact(line.elementOffset(element))
            self._read_element(element, (start[0], offset), voice)

    def _read_element(self, element: Any, place: Place, voice: int) -> None:
        part, classes, (bar, offset) = self.part, element.classSet, place
        self._places[id(element)] = (place, self._staff, voice)
        if "GeneralNote" in classes and "Harmony" not in classes:
            self._read_notes(element, place, voice)
        elif "TimeSignature" in classes:
            part.metres.setdefault(bar + (offset > 0), _metre(element))
        elif "SenzaMisuraTimeSignature" in classes:
            part.metres.setdefault(bar + (offset > 0), FREE)
        elif "KeySignature" in classes and element.sharps is not None:
            known = part.keys.get(bar + (offset > 0), (element.sharps, ""))
            mode = mode_name(getattr(element, "mode", None) or "")
            part.keys[bar + (offset > 0)] = (max(-14, min(14, known[0])), known[1] or mode)
        elif "Barline" in classes:
            self._read_barline(element, place)
        elif "Dynamic" in classes:
            part.markings.append(MarkingDraft("dynamic", element.value, place, place, self._staff))
        elif "MetronomeMark" in classes:
            stated = element.numberSounding or (element.number and not element.numberImplicit)
            words = "" if element.textImplicit else element.text or ""
            part.add_words(words, place, self._staff, element.getQuarterBPM() if stated else nan)
        elif "RepeatExpression" in classes:
            part.add_words(element.getText(), place, self._staff)
        elif "TempoText" in classes:
            part.add_words(element.text, place, self._staff)
        elif "TextExpression" in classes or "RehearsalMark" in classes:
            part.add_words(str(element.content or ""), place, self._staff)

    def _read_barline(self, barline: Any, place: Place) -> None:
        part, closing = self.part, self.part.closed_by(place)
        direction = getattr(barline, "direction", None)
        if direction == "start":
            part.signs.append((place, Sign.REPEAT_START))
        elif direction == "end":
            part.add_repeat_end(closing, barline.times or 2)
        elif barline.type in ("double", "final") and closing != (0, 0):
            part.signs.append((closing, Sign.DOUBLE_BAR))

    def _read_notes(self, element: Any, place: Place, voice: int) -> None:
        marks = Mark.GRACE if element.duration.isGrace else Mark(0)
        if element.duration.tuplets:
            marks |= Mark.TUPLET
        if element.hasStyleInformation and element.style.hideObjectOnPrint:
            marks |= Mark.HIDDEN
        if element.hasStyleInformation and getattr(element.style, "noteSize", None) == "cue":
            marks |= Mark.SMALL
        marks |= _STEMS.get(getattr(element, "stemDirection", ""), 0)
        if element.lyrics and not element.isRest:
            self.part.syllables[len(self.part.notes)] = _syllable(element)
        for sign in (*element.articulations, *element.expressions):
            marks |= next((_MARK_OF_CLASS[c] for c in sign.classes if c in _MARK_OF_CLASS), 0)
        duration = _exact(element.duration.quarterLength)
        if element.isRest and marks & Mark.FERMATA:
            end = (place[0], place[1] + duration)
            self.part.markings.append(MarkingDraft("fermata", "", place, end, self._staff, voice))
        for note in getattr(element, "notes", [element]):
            pitch, alter = (note.pitch.ps, note.pitch.alter) if note.isNote else (REST, 0)
            if not note.isRest and not 0 <= pitch < 127.5:
                self.part.leave_out(
                    "notes beyond MIDI's range" if note.isNote else "unpitched notes"
                )
                pitch = REST
            tie = MARK_OF_TIE.get(note.tie.type, 0) if note.tie else 0
            own = note.id if isinstance(note.id, str) else ""
            line = (self._staff, voice, int(marks) | tie)
            self.part.notes.append((own, *place, duration, pitch, alter, *line))

    def finish(self, spanners: list[Any]) -> PartDraft:
        for spanner in spanners:
            ends = [self._places.get(id(end)) for end in (spanner.getFirst(), spanner.getLast())]
            if ends[0] is None or ends[1] is None:
                continue
            (start, staff, voice), end = ends[0], ends[1][0]
            if "RepeatBracket" in spanner.classSet:
                self.part.open_ending(start[0], str(spanner.numberRange))
                self.part.bracket_ends.add(end[0])
            elif kind := _SPANS.get(spanner.classes[0]):
                if kind != "slur":
                    end = (end[0], end[1] + _exact(spanner.getLast().duration.quarterLength))
                self.part.markings.append(MarkingDraft(kind, "", start, end, staff, voice))
        return self.part
