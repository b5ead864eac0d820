"""Turn the sheets of each movement into drafts, one an instrument."""

from collections import Counter

from musicrules.formats.drafts import REST, MarkingDraft, PartDraft, Place
from musicrules.formats.mei.controls import Controls, Direction
from musicrules.formats.mei.events import Event, Line
from musicrules.formats.mei.pitches import settle_accidentals, sounding
from musicrules.formats.mei.sheet import Sheet
from musicrules.formats.mei.values import ID, words
from musicrules.model.score import Mark, Sign, nearest_key

_DOUBLE_LINES = ("dbl", "end", "dblheavy", "dblsegno")
_FERMATA = int(Mark.FERMATA)


class Drafts:
    """The parts of a file. What all of them share, such as the bars, is kept in the first."""

    def __init__(self, repairs: Counter[str]) -> None:
        self.frame = PartDraft(repairs=repairs)
        self.seen = 0
        """How many ``note`` elements have been met."""
        self._parts: list[PartDraft] = []
        self._first_bar = 0
        self._staves: dict[str, tuple[PartDraft, int]] = {}
        self._voices: dict[Line, int] = {}

    def finish(self) -> list[PartDraft]:
        return self._parts or [self.frame]

    def add_movement(self, sheets: list[Sheet]) -> None:
        self._first_bar = len(self.frame.lengths)
        if not any(sheet.bars for sheet in sheets):
            return
        self._add_bars(sheets)
        taken: list[PartDraft] = []
        for sheet in sheets:
            self._staves = {}
            for instrument in sheet.staves.instruments.values():
                name = instrument.name or sheet.score.get("label", "") * (sheet.score.tag == "part")
                taken.append(self._part(name, taken))
                self._staves |= {n: (taken[-1], at) for at, n in enumerate(instrument.staves, 1)}
            directions = Controls(sheet).directions
            settle_accidentals(sheet.bars)
            self._number_voices(sheet)
            self._add_events(sheet.events())
            for direction in self._once_a_part(directions):
                self._add_direction(direction)
            self._add_form(sheet)
        self._add_heading(sheets[0])

    def _part(self, name: str, taken: list[PartDraft]) -> PartDraft:
        """An instrument goes on in the part that has its name or, without names, its place."""
        used = set(map(id, taken))
        free = [part for part in self._parts if id(part) not in used]
        fitting = [part for part in free if part.name == name]
        fitting += [part for part in free if not (part.name and name)]
        if not fitting:
            self._parts.append(PartDraft() if self._parts else self.frame)
        part = fitting[0] if fitting else self._parts[-1]
        part.name = part.name or name
        return part

    def _place(self, place: Place) -> Place:
        return self._first_bar + place[0], place[1]

    def _add_bars(self, sheets: list[Sheet]) -> None:
        frame = self.frame
        if self._first_bar:
            frame.signs.append(((self._first_bar, 0), Sign.MOVEMENT))
        for sheet in sheets:
            for index, bar in enumerate(sheet.bars, self._first_bar):
                if index < len(frame.lengths):
                    frame.lengths[index] = max(frame.lengths[index], bar.length)
                    continue
                frame.numbers.append(bar.number)
                frame.lengths.append(bar.length)
                frame.metres[index] = bar.metre
                frame.keys[index] = bar.key or (0, None)

    def _add_form(self, sheet: Sheet) -> None:
        frame = self.frame
        for (bar, offset), form in sheet.bar_lines:
            place = self._place((bar, offset))
            closing = frame.closed_by(place) if bar else place
            if form in ("rptstart", "rptboth"):
                frame.signs.append((place, Sign.REPEAT_START))
            if form == "dblsegno":
                frame.signs.append((place, Sign.SEGNO))
            if form in ("rptend", "rptboth") and (bar or offset):
                frame.add_repeat_end(closing, 2)
            elif form in _DOUBLE_LINES and (bar or offset):
                frame.signs.append((closing, Sign.DOUBLE_BAR))
        for section, span in sheet.spans.items():
            if section.tag == "ending" and span:
                number = section.get("n", "")
                label = section.get("label", "")
                # Some programs number the brackets as 1 and 2, whatever is printed in them.
                stated = label if any(map(str.isdigit, label)) else number
                frame.open_ending(self._first_bar + span[0], stated)
                frame.bracket_ends.add(self._first_bar + span[-1])

    def _number_voices(self, sheet: Sheet) -> None:
        """Number each part's layers from the top staff down."""
        lines = {line for bar in sheet.bars for line in bar.lines}
        counts: Counter[int] = Counter()
        self._voices = {}
        for line in sorted(lines, key=lambda at: (self._staves[at[0]][1], len(at[1]), at[1])):
            part = id(self._staves[line[0]][0])
            counts[part] += 1
            self._voices[line] = min(counts[part], 9999)

    def _add_events(self, events: list[Event]) -> None:
        copies: Counter[str] = Counter()
        for event in events:
            part, staff = self._staves[event.line[0]]
            if event.staff != event.line[0] and self._staves.get(event.staff, [None])[0] is part:
                staff = self._staves[event.staff][1]
            voice, own = self._voices[event.line], event.element.get(ID, "")
            written, octaves = event.original or event, event.octaves * bool(event.original)
            if event.original and own:
                copies[own] += 1
                own = f"{own}_repeat{copies[own]}"
            self.seen += written is event and event.element.tag == "note"
            pitch, alter = self._pitch(written, octaves)
            marks = written.marks if written is event else written.marks & ~_FERMATA
            bar = self._first_bar + event.bar
            if written.syllable and written is event:
                part.syllables[len(part.notes)] = written.syllable
            if pitch == REST and marks & _FERMATA:
                span = (bar, event.offset), self._place(event.end)
                part.markings.append(MarkingDraft("fermata", "", *span, staff, voice))
            part.notes.append(
                (own, bar, event.offset, event.duration, pitch, alter, staff, voice, marks)
            )

    def _pitch(self, event: Event, octaves: int) -> tuple[float, float]:
        if event.step is None:
            if event.element.tag == "note":
                self.frame.leave_out("notes without a pitch")
            return REST, 0
        pitch, alter = sounding(event, event.step)
        pitch += 12 * octaves
        if 0 <= nearest_key(pitch) <= 127:
            return pitch, alter
        self.frame.leave_out("notes beyond MIDI's range")
        return REST, 0

    def _once_a_part(self, directions: list[Direction]) -> list[Direction]:
        """A dynamic or hairpin for both staves of a piano is one marking, on the upper one."""
        kept: dict[object, Direction] = {}
        for index, each in enumerate(directions):
            part = id(self._staves.get(each.staff, [None])[0])
            kept.setdefault(index if each.shared is None else (each.shared, part), each)
        return list(kept.values())

    def _add_direction(self, direction: Direction) -> None:
        kind, text, start, end, n, line, tempo, _ = direction
        top = next(iter(self._staves.values()), (self.frame, 0))[0]
        part, staff = self._staves.get(n, (top, 0))
        if kind:
            voice = self._voices.get(line, 0) if line else 0
            span = self._place(start), self._place(end)
            part.markings.append(MarkingDraft(kind, text, *span, staff, voice))
        else:
            part.add_words(text, self._place(start), staff, tempo)

    def _add_heading(self, sheet: Sheet) -> None:
        titles = [each.get("label", "") for each in sheet.score.iterancestors("mdiv")]
        titles += map(words, sheet.score.iterfind("scoreDef/pgHead/*"))
        self.frame.add_heading(titles, self._parts, self._first_bar)
