"""Make a score of one piece, line by line."""

import html
import re
from dataclasses import dataclass, replace

import numpy as np

from musicrules.errors import ReadError
from musicrules.formats.drafts import REST, MarkingDraft, Place, Time, assemble
from musicrules.formats.kern import signatures
from musicrules.formats.kern.clock import place_records
from musicrules.formats.kern.directions import Directions, layout
from musicrules.formats.kern.form import Form
from musicrules.formats.kern.spines import BAR_LINE, COMMENT, DATA, GLOBAL, Record, Spines, Track
from musicrules.formats.kern.staves import Staff, find_staves
from musicrules.formats.kern.tokens import QUARTER, Note, Token
from musicrules.formats.mei.values import ALTERS
from musicrules.formats.words import marking_kind
from musicrules.model.score import Mark, Score

_DYNAMICS, _LYRICS = ("dynam", "dyn"), ("text", "silbe", "lyrics")
_FERMATA, _SMALL = int(Mark.FERMATA), int(Mark.SMALL)
_TEMPO = re.compile(r"\*MM(\d{1,4}(?:\.\d{1,9})?)")
_MOVEMENT_TITLE = re.compile(r"!!!OMD[^:]{0,9}:(.*)")
_MICROTONES = {name: size for name, size in ALTERS.items() if size % 1}  # kern borrows MEI's names


@dataclass
class _Column:
    """What holds in a column until it is changed."""

    is_small: bool = False
    is_unpitched: bool = False
    is_alternative: bool = False
    accidentals: tuple[tuple[str, float], ...] = ()  # for the next notes, by place in the chord


def read_piece(name: str, lines: list[str], first_line: int, metadata: dict[str, str]) -> Score:
    """Read the lines of one piece, of which the first has this number in its file."""
    spines = Spines(name, lines, first_line)
    if not any(token.notes for record in spines.records for _, token in record.tokens):
        raise ReadError(name, "it holds no kern music")
    places, lengths = place_records(spines)
    reader = _Reader(spines, lengths)
    for record, place in zip(spines.records, places, strict=True):
        reader.read(record, place)
    return reader.finish(name, metadata)


class _Reader:
    def __init__(self, spines: Spines, lengths: list[Time]) -> None:
        self.parts, self._staves = find_staves(spines.tracks)
        for part in self.parts:
            part.lengths = lengths
        self._top = Staff(self.parts[0], 1)
        self._top.part.repairs.update(spines.repairs)
        self._form = Form(self._top.part)
        self._directions = Directions(lengths)
        self._columns = [_Column() for _ in next(r.tracks for r in spines.records if r.tracks)]
        self._voices: dict[tuple[Track, int], int] = {}
        self._voice_counts = dict.fromkeys(map(id, self.parts), 0)
        self._verses: dict[Track, Track] = {}
        for track in reversed(spines.tracks):
            if track.kind == "kern":
                self._voice(track, 0)
            elif track.kind in _LYRICS and track.host:
                self._verses[track.host] = track  # the leftmost, which is the first verse
        self._named_keys: set[tuple[int, int]] = set()

    def read(self, record: Record, place: Place) -> None:
        if record.kind == DATA:
            self._read_data(record, place)
        elif record.kind == BAR_LINE:
            self._form.read_bar_line(max(record.fields, key=len), place)
        elif record.kind == GLOBAL:
            self._read_global(record.fields[0], place)
        elif record.kind == COMMENT:
            for text, track, column in zip(
                record.fields, record.tracks, self._columns, strict=True
            ):
                if text != "!":
                    self._read_layout(text, self._staves[track], column, place)
        else:
            self._read_interpretations(record, place)

    def finish(self, name: str, metadata: dict[str, str]) -> Score:
        self._top.part.add_heading([metadata.get("title", "")], self.parts)
        self._form.mark_endings()
        numbers = self._form.bar_numbers()
        for part in self.parts:
            part.numbers = numbers
        score = assemble(name, self.parts, QUARTER, metadata)
        notes = score.notes  # in the order written, and kern writes its last part first
        notes = notes[np.lexsort((-notes["part"], notes["bar"], notes["onset_tick"]))]
        return self._form.ordered(replace(score, notes=notes))

    def _voice(self, track: Track, layer: int) -> int:
        """Number the first layer of each staff from the top down, then the others as they come."""
        if (track, layer) not in self._voices:
            part = id(self._staves[track].part)
            self._voices[track, layer] = self._voice_counts[part] = self._voice_counts[part] + 1
        return self._voices[track, layer]

    def _read_data(self, record: Record, place: Place) -> None:
        tracks = record.tracks
        for column, token in record.tokens:
            track = tracks[column]
            part = self._staves[track].part
            first = len(part.notes)
            layer = tracks[:column].count(track)
            self._read_token(token, track, layer, self._columns[column], place)
            if (verse := self._verses.get(track)) and not layer and verse in tracks:
                sung = [at for at in range(first, len(part.notes)) if part.notes[at][4] != REST]
                if syllable := _syllable(record.fields[tracks.index(verse)]):
                    part.syllables.update(dict.fromkeys(sung, syllable))
        for text, track in zip(record.fields, tracks, strict=True):
            if text != "." and track.kind in _DYNAMICS:
                lasts = min((token.duration for _, token in record.tokens), default=0)
                end = place[0], place[1] + lasts
                self._directions.add_dynamics(text, track, self._staves[track], place, end)

    def _read_token(
        self, token: Token, track: Track, layer: int, column: _Column, place: Place
    ) -> None:
        staff = part, number = self._staves[track]
        if token.unreadable:
            part.leave_out("tokens that are no note or rest", token.unreadable)
        if column.is_alternative or column.is_unpitched:
            if count := sum(note.pitch != REST for note in token.notes):
                part.leave_out("ossia notes" if column.is_alternative else "unpitched notes", count)
            return
        if token.lacks_value:
            part.repairs["took notes without a length as quarters"] += len(token.notes)
        voice, small = self._voice(track, layer), _SMALL * column.is_small
        notes = _retuned(token.notes, column) if column.accidentals else token.notes
        for duration, pitch, alter, marks in notes:
            if pitch == REST and marks & _FERMATA:
                end = place[0], place[1] + duration
                part.markings.append(MarkingDraft("fermata", "", place, end, number, voice))
            if pitch == REST or (0 <= pitch <= 127 and abs(alter) < 8):
                part.notes.append(
                    ("", *place, duration, pitch, alter, number, voice, marks | small)
                )
            else:
                part.leave_out("notes beyond MIDI's range", 1)
        if token.brackets:
            self._directions.add_brackets(token.brackets, staff, voice, place)
        if token.accent and token.notes:
            part.markings.append(MarkingDraft("dynamic", token.accent, place, place, number))

    def _read_global(self, line: str, place: Place) -> None:
        if title := _MOVEMENT_TITLE.match(line):
            self._directions.add_words(html.unescape(title[1]), self._top, place)
        else:
            self._read_layout(line, self._top, _Column(), place)

    def _read_layout(self, comment: str, staff: Staff, column: _Column, place: Place) -> None:
        subject, parameters = layout(comment)
        if subject == "N" and (size := _MICROTONES.get(parameters.get("acc", ""))):
            column.accidentals += ((parameters.get("n", ""), size),)
        elif subject in ("TX", "DY", "HP", "REH") and "problem" not in parameters:
            # "%s" stands for the dynamic that the words go with.
            text = parameters.get("t", "").replace("%s", "")
            is_repeated = subject == "HP" or (subject == "DY" and marking_kind(text) != "words")
            if any(map(str.isalpha, text)) and not is_repeated and not column.is_alternative:
                self._directions.add_words(text, staff, place)

    def _read_interpretations(self, record: Record, place: Place) -> None:
        columns = self._columns
        stated: set[tuple[str, int]] = set()
        labelled: set[Track] = set()
        for text, track, column in zip(record.fields, record.tracks, columns, strict=True):
            staff = self._staves[track]
            if text.startswith(("*S/", "*S-", "*Xstrophe")):
                # Of several readings the first is taken, unless it is called the ossia.
                names_one = text[:3] == "*S/" and text not in ("*S/fin", "*S/ossia")
                column.is_alternative = text == "*S/ossia" or (names_one and track in labelled)
                labelled.update([track] * names_one)
            elif text in ("*cue", "*Xcue"):
                column.is_small = text == "*cue"
            elif text[:5] == "*clef":
                column.is_unpitched = text[5:6] == "X"
            elif text[:2] == "*>" or text == "*thru":
                self._form.read_interpretation(text, place)
            elif text != "*" and (text, id(staff.part)) not in stated:
                stated.add((text, id(staff.part)))
                self._read_signature(text, staff, place)
        if record.sources is not None:
            self._columns = [_joined([columns[at] for at in source]) for source in record.sources]

    def _read_signature(self, text: str, staff: Staff, place: Place) -> None:
        """Take a metre, key, tempo or pedal sign. A signature within a bar holds from the next."""
        part, bar = staff.part, place[0] + (place[1] > 0)
        if (metre := signatures.read_metre(text)) is not None:
            part.metres[bar] = metre
        elif key := signatures.read_key(text):
            part.keys[bar] = key
            self._named_keys.add((id(part), bar))
        elif (fifths := signatures.read_signature(text)) is not None:
            before = part.keys[next(reversed(part.keys))] if part.keys else None
            if (id(part), bar) not in self._named_keys and (not before or before[0] != fifths):
                part.keys[bar] = fifths, ""
        elif tempo := _TEMPO.match(text):
            part.add_words("", self._directions.onward(place), 0, float(tempo[1]))
        elif text[:4] == "*MM[":
            self._directions.add_words(text[4:].rstrip("]"), staff, place)
        elif text.startswith(("*ped", "*Xped")):
            self._directions.add_pedal(staff, place, is_down=text[1] == "p")


def _joined(columns: list[_Column]) -> _Column:
    """Carry on the main reading's settings; an added column has none."""
    return replace(min(columns, key=lambda each: each.is_alternative, default=_Column()))


def _retuned(notes: tuple[Note, ...], column: _Column) -> tuple[Note, ...]:
    """Put the microtonal accidentals of layout comments in place of the written ones."""
    sizes, column.accidentals = dict(column.accidentals), ()
    retuned = []
    for place, note in enumerate(notes, 1):
        size = sizes.get(str(place), sizes.get("", note.alter))
        exact = note._replace(pitch=note.pitch - note.alter + size, alter=size)
        retuned.append(note if note.pitch == REST else exact)
    return tuple(retuned)


def _syllable(field: str) -> str:
    """A hyphen stays where the word goes on. Kern also has one before, and signs for a melisma."""
    text = html.unescape(field).strip("{}|%_ ").lstrip("-")
    return "" if text in (".", "*", "!") else text
