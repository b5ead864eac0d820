"""What stands around the notes of a part: words, dynamics, hairpins, slurs and bar lines."""

from contextlib import suppress
from math import nan

from musicrules.formats.drafts import MarkingDraft, PartDraft, Place
from musicrules.formats.musicxml.values import number, read_metronome
from musicrules.formats.xml import Element
from musicrules.model.score import Sign

_SYMBOLS = {"segno": Sign.SEGNO, "coda": Sign.CODA}
_SOUND_SIGNS = {
    **_SYMBOLS,
    "dacapo": Sign.DA_CAPO,
    "dalsegno": Sign.DAL_SEGNO,
    "tocoda": Sign.TO_CODA,
    "fine": Sign.FINE,
    "forward-repeat": Sign.REPEAT_START,
}
_DOUBLE_LINES = ("light-light", "light-heavy", "heavy-light", "heavy-heavy")


class DirectionReader:
    """Adds the markings and signs of one part to its draft."""

    def __init__(self, part: PartDraft) -> None:
        self.part = part
        self._open: dict[tuple[str, str], MarkingDraft] = {}
        self._early_stops: dict[tuple[str, str], Place] = {}
        self._names: set[tuple[Sign, str]] = set()
        self._groups: dict[str, tuple[Place, bool]] = {}

    def read_direction(self, direction: Element, place: Place, staff: int) -> None:
        words, tempo = [], nan
        sound = direction.find("sound")
        for item in direction.iterfind("direction-type/*"):
            if item.tag == "words":
                words.append(item.text or "")
            elif item.tag == "rehearsal":
                self.part.add_words(item.text or "", place, staff)
            elif item.tag == "dynamics":
                self.read_dynamics(item, place, staff)
            elif item.tag == "metronome":
                tempo = read_metronome(item) or tempo
            elif item.tag in ("wedge", "pedal"):
                self.read_span(item, place, staff)
            elif item.tag in _SYMBOLS and (sound is None or sound.get("tocoda") is None):
                self.part.signs.append((place, _SYMBOLS[item.tag]))
        if sound is not None:
            played = self.read_sound(sound, place)
            tempo = tempo if tempo > 0 else played
        if words or tempo > 0:
            self.part.add_words(" ".join(words), place, staff, tempo)

    def read_sound(self, sound: Element, place: Place) -> float:
        """Record the jumps, and give the tempo or NaN."""
        for attribute, value in sound.items():
            if value != "no" and (sign := _SOUND_SIGNS.get(str(attribute))):
                self.part.signs.append((place, sign))
                if attribute in _SYMBOLS:
                    self._name_landing(sign, str(value), place)
                elif sign & (Sign.GOING_BACK | Sign.TO_CODA):
                    self.part.jumps[place, sign] = str(value)
        if tempo := sound.get("tempo"):
            with suppress(ValueError):
                return float(number(tempo)) or nan
        return nan

    def _name_landing(self, sign: Sign, name: str, place: Place) -> None:
        """A name that is used twice, as programs do by default, tells nothing."""
        if (sign, name) in self._names:
            self.part.landings.pop((sign, name), None)
        else:
            self.part.landings[sign, name] = place
        self._names.add((sign, name))

    def read_grouping(self, grouping: Element, place: Place, last_onset: Place) -> None:
        """Take an analyst's bracket as a phrase if either of its ends calls it one."""
        features = grouping.iterchildren("feature")
        is_phrase = any("phrase" in f"{each.get('type')} {each.text}".lower() for each in features)
        key = grouping.get("number", "1")
        if grouping.get("type") == "start":
            self._groups[key] = place, is_phrase
        elif grouping.get("type") == "stop" and key in self._groups:
            start, was_phrase = self._groups.pop(key)
            if (is_phrase or was_phrase) and start <= last_onset:
                self.part.markings.append(MarkingDraft("phrase", "", start, last_onset))

    def close_phrases(self, last_onset: Place) -> None:
        for start, is_phrase in self._groups.values():
            if is_phrase and start <= last_onset:
                self.part.markings.append(MarkingDraft("phrase", "", start, last_onset))

    def read_dynamics(self, dynamics: Element, place: Place, staff: int) -> None:
        for level in dynamics.iterchildren("*"):
            if level.tag == "other-dynamics":
                self.part.add_words(level.text or "", place, staff)
            else:
                self.part.markings.append(MarkingDraft("dynamic", level.tag, place, place, staff))

    def read_span(self, element: Element, place: Place, staff: int, voice: int = 0) -> None:
        """Pair the ends of a slur, hairpin or pedal line.

        Voices are written one after another, so a stop may come first in the bar's text.
        """
        key, action = (element.tag, element.get("number", "1")), element.get("type")
        if action in ("stop", "change"):
            opened = self._open.get(key)
            if opened and opened.start <= place:
                self.part.markings.append(self._open.pop(key)._replace(end=place))
            else:
                self._early_stops[key] = place
        if action in ("start", "change", "crescendo", "diminuendo"):
            kind = str(action) if element.tag == "wedge" else element.tag
            opened = MarkingDraft(kind, "", place, place, staff, voice)
            stop = self._early_stops.pop(key, None)
            if stop is not None and stop > place:
                self.part.markings.append(opened._replace(end=stop))
            else:
                self._open[key] = opened

    def read_barline(self, barline: Element, place: Place) -> None:
        part, bar = self.part, place[0]
        closing = part.closed_by(place) if barline.get("location") == "left" else place
        for item in barline.iterchildren("*"):
            if item.tag == "repeat" and item.get("direction") == "forward":
                part.signs.append((place, Sign.REPEAT_START))
            elif item.tag == "repeat":
                part.add_repeat_end(closing, int(number(item.get("times") or "2")))
                if item.get("after-jump") == "yes":
                    part.signs.append((closing, Sign.WITH_REPEATS))
            elif item.tag == "ending" and item.get("type") == "start":
                part.open_ending(bar, item.get("number", "").strip() or item.text or "")
            elif item.tag == "ending":
                part.bracket_ends.add(closing[0])
            elif item.tag == "bar-style" and item.text in _DOUBLE_LINES and closing != (0, 0):
                part.signs.append((closing, Sign.DOUBLE_BAR))
            elif item.tag == "fermata":
                part.markings.append(MarkingDraft("fermata", "", closing, closing))
            elif item.tag in _SYMBOLS:
                part.signs.append((place, _SYMBOLS[item.tag]))
        self.read_sound(barline, place)  # a bar line can name a segno or a coda in the same way
