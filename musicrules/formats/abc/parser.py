"""Walk the lines of one ABC tune."""

import re
from collections import Counter
from functools import lru_cache

from musicrules.formats.abc import fields, tokens
from musicrules.formats.abc.fields import FIELD, WHOLE, BadNotation, scaled
from musicrules.formats.abc.lyrics import Verse
from musicrules.formats.abc.transposition import chromatic, read_shifts
from musicrules.formats.abc.voice import Voice
from musicrules.formats.words import jump_sign
from musicrules.model.score import Sign

_MAX_VOICES = 100
_MAX_FIELD_LETTERS = 1000  # beyond this, continuation lines are not kept
_TEXT_FIELDS = {
    "A": "area", "B": "book", "C": "composer", "D": "discography", "F": "url", "G": "group",
    "H": "history", "N": "notes", "O": "origin", "R": "type", "S": "source", "T": "title",
    "Z": "transcription",
}  # fmt: skip


@lru_cache(maxsize=256)
def _is_jump(quoted: str) -> bool:
    return bool((jump_sign(quoted.strip('"^_<>@ ')) or 0) & Sign.GOING_BACK)


class Parser:
    """Fields before the music set ``defaults``, which each voice starts from."""

    def __init__(self) -> None:
        self.voices: dict[str, Voice] = {}
        self.metadata: dict[str, str] = {}
        self.part_order = ""
        self.repairs: Counter[str] = Counter()
        self.defaults = self.voice = Voice()
        self._declared: dict[str, str] = {}
        self._symbols = dict(tokens.SYMBOLS)
        self._in_header = True
        self._stated: set[str] = set()
        self._last_letter = ""
        self._part, self._part_tick = "", 0
        self._chord: list[int] | None = None  # the lengths of its notes so far
        self._in_graces = self._words_go_on = False
        self._verse: Verse | None = None

    def read_line(self, line: str) -> None:
        continues_words, self._words_go_on = self._words_go_on, False
        if found := FIELD.match(line):
            self._words_go_on = found[1] in "wW" and line.endswith("\\")
            self._end_groups()
            self._field("+" if continues_words and found[1] == "w" else found[1], found[2])
        elif continues_words and self._verse and not tokens.is_music(line):
            self._verse.add(line)
        elif tokens.is_prose(line) or ("|" not in line and (self._in_header or continues_words)):
            self.repairs["skipped lines of words"] += 1
        else:
            self._end_header()
            self._verse = None
            line = line if line.isascii() else line.translate(tokens.TYPED_QUOTES)
            if line.count('"') % 2 and (line := line.replace('\\"', "")).count('"') % 2:
                self.repairs["dropped quotes that were left open"] += 1
                line = tokens.without_open_quotes(line)
            self._music(line)
            self.voice.end_line()

    def finish(self) -> None:
        self._end_groups()
        for voice in self.voices.values():
            self.repairs["left out grace notes that lead to no note"] += voice.finish()

    def _end_header(self) -> None:
        self._in_header = False
        if not self.defaults.unit:
            short = 0 < 4 * self.defaults.full_bar < 3 * WHOLE  # under 3/4, as the standard says
            self.defaults.unit = WHOLE // (16 if short else 8)

    def _field(self, letter: str, text: str) -> None:
        self._verse = Verse(self.voice) if letter == "w" else self._verse if letter == "+" else None
        if self._verse:
            self._last_letter = ""
            self._verse.add(text.removesuffix("\\"))
        elif letter in _TEXT_FIELDS or letter == "+":
            self._text_field(letter, fields.read_text(text))
        else:
            self._last_letter = letter
            try:
                self._setting(letter, text.removesuffix("\\").strip())
            except BadNotation as bad:
                if self._in_header or letter == "V":  # the whole tune depends on these
                    raise
                self.repairs[f"ignored a field: {bad}"] += 1

    def _setting(self, letter: str, text: str) -> None:
        if letter == "X":
            self.metadata["x"], self._stated = text, set()
        elif letter == "K":
            self.voice.key = fields.read_key(text) or self.voice.key
            self.voice.transpose(read_shifts(text))
            self._end_header()
        elif letter == "M":
            self.voice.metre = fields.read_metre(text)
        elif letter == "L":
            self.voice.unit = fields.read_unit(text)
        elif letter == "Q":
            self.voice.mark("tempo", *fields.read_tempo(text, self.voice.unit or WHOLE // 8))
        elif letter == "V" and text:
            self._voice_field(text)
        elif letter == "P":
            self._part_field(text)
        elif letter == "I":
            self._directive(re.sub(r"(?<=\w\w\w)=", " ", text).replace(" = ", " ").split())
        elif letter == "U" and (found := re.match(r"([H-Wh-w~])\s*=\s*[!+]?([^!+]*)", text)):
            self._symbols[found[1]] = found[2]
        if letter in "KMLQP":
            self.metadata.setdefault(letter.lower(), text)

    def _text_field(self, letter: str, text: str) -> None:
        """Keep each letter's first value; a tune's own replaces the file header's."""
        if letter == "+":
            letter = self._last_letter
            so_far = self.metadata.get(letter.lower(), "")
            if letter not in self._stated or len(so_far) > _MAX_FIELD_LETTERS:
                return
            text = f"{so_far} {text}"
        elif not text or letter in self._stated:
            self._last_letter = ""
            return
        self._stated.add(letter)
        self._last_letter = letter
        self.metadata[letter.lower()] = self.metadata[_TEXT_FIELDS[letter]] = text

    def _directive(self, words: list[str]) -> None:
        match words:
            case ["propagate-accidentals", "not" | "octave" | "pitch" as scope, *_]:
                self.voice.propagation = scope
            case ["MIDI", "transpose", amount, *_] if re.fullmatch(r"[+-]?\d\d?", amount):
                self.voice.transpose({"MIDI": chromatic(int(amount))})
            case ["sound" | "shift" | "octave" as setting, amount, *_]:
                # An instruction adds to a voice's own transposition, but replaces its octave.
                shifts = read_shifts(f"{setting}={amount}")
                self.voice.transpose({k.replace("sound", setting + ":"): shifts[k] for k in shifts})
            case ["MIDI", "tuningsystem", "comma53", *_]:
                self.voice.steps_per_octave = fields.COMMAS
            case ["MIDI", "temperamentequal", steps, *_] if re.fullmatch(r"[1-9]\d\d?", steps):
                self.voice.steps_per_octave = int(steps)
            case ["MIDI", "channel", "10", *_] if self.voice is not self.defaults:
                self.voice.is_drum = True

    def _part_field(self, text: str) -> None:
        if self._in_header:
            self.part_order = fields.read_part_order(text)
        elif re.match(r"[A-Z](?![A-Za-z.])", text) and self.part_order:
            self._part = text[0]
            self._part_tick = max((voice.tick for voice in self.voices.values()), default=0)
            for voice in self.voices.values():
                voice.start_part(self._part)
            self.voice = next(iter(self.voices.values()), self.voice)

    def _voice_field(self, text: str) -> None:
        name, settings = [*text.split(maxsplit=1), ""][:2]
        if self._in_header:
            self._declared[name] = settings
            return
        self._switch(name)
        self._set_up_voice(settings)

    def _switch(self, name: str) -> None:
        if name in self.voices:
            self.voice = self.voices[name]
            return
        if len(self.voices) >= _MAX_VOICES:
            raise BadNotation(f"more than {_MAX_VOICES} voices")
        self.voice = self.voices[name] = self.defaults.with_same_settings()
        self.voice.tick = self._part_tick
        self.voice.start_part(self._part)
        self.voice.name = "" if name.isdigit() else name
        self._set_up_voice(self._declared.get(name, ""))

    def _set_up_voice(self, settings: str) -> None:
        if not settings:
            return
        self.voice.transpose(read_shifts(settings))
        self.voice.is_drum |= bool(re.search(r"\bperc\b", settings))
        if found := re.search(r'\b(?:name|nm)=(?:"([^"]*)|(\S+))', settings):
            self.voice.name = fields.read_text(found[1] or found[2] or "")

    def _music(self, line: str) -> None:
        for accidental, microtone, letter, octaves, length, token in tokens.TOKEN.findall(line):
            if self.voice is self.defaults and not (token[:1] == "[" and token[2:3] == ":"):
                self._switch(next(iter(self._declared), "1"))
            if not letter:
                self._token(token)
                continue
            voice = self.voice
            alter = self._alter(accidental + microtone) if accidental else None
            ticks = scaled(voice.unit, self._checked(length)) if length else voice.unit
            ticks = 0 if self._in_graces else ticks
            if not voice.add_pitch(alter, letter, octaves, ticks):
                self.repairs["left out notes beyond MIDI's range of pitches"] += 1
            if ticks and self._chord is None:
                voice.advance(ticks)
            elif ticks and self._chord is not None:
                self._chord.append(ticks)

    def _alter(self, accidental: str) -> float:
        alter = fields.read_accidental(accidental, self.voice.steps_per_octave)
        if alter is None:
            self.repairs["took impossible microtones as sharps or flats"] += 1
            return fields.ALTERS[accidental.rstrip("0123456789/")]
        return alter

    def _checked(self, length: str) -> str:
        if fields.is_length(length):
            return length
        self.repairs["took impossible lengths as the unit length"] += 1
        return ""

    def _token(self, token: str) -> None:
        first, voice = token[0], self.voice
        if first == '"':
            if len(token) > 4 and _is_jump(token):
                self.repairs["did not follow jumps that are only in quotes"] += 1
        elif first in "|:" or token[:2] in ("[|", ".|", ".["):
            self._bar_line(re.sub(r"\[\|\]", "", token.removeprefix(".")) or "|")
        elif first in "[]":
            self._bracket(token)
        elif token in ("(", ")", ".("):
            voice.slur(token[-1])
        elif token in ("&", "(&", "&)"):
            voice.overlay(token)
        elif first == "(":
            voice.start_tuplet(token[1:])
        elif first in "<>":
            voice.break_rhythm(token)
        elif first in "{}":
            self._in_graces = first == "{"
        elif token in ("-", ".-") and not self._in_graces:
            voice.tie(within_chord=self._chord is not None)
        elif first in "zx" and self._chord is None and not self._in_graces:
            voice.advance(scaled(voice.unit, self._checked(token[1:])))
        elif first in "ZX":
            voice.rest_bars(scaled(1, self._checked(token[1:])))
        elif first == "/" and len(token) > 1:
            self.repairs["skipped stray characters"] += not voice.repeat_bars(token.count("/"))
            self._token(token.lstrip("/ "))
        elif first in "!+" and len(token) > 1:
            self._decoration(token[1:-1], old_style=first == "+")
        elif token in self._symbols:
            self._decoration(self._symbols[token])
        elif not (token.isalpha() or token in "\\!$*-"):
            self.repairs["skipped stray characters"] += 1

    def _bracket(self, token: str) -> None:
        if token == "[":
            self._chord = self._chord or []
        elif token[0] == "]":
            self._end_chord(self._checked(token[1:]))
        elif token[1].isdigit():
            self._ending(token[1:])
        else:
            self._end_groups()
            self._field(token[1], token[3:].removesuffix("]").strip())

    def _end_chord(self, multiplier: str = "") -> None:
        """A chord lasts as long as its first note."""
        if self._chord:
            self.voice.advance(self._chord[0], multiplier)
        self._chord = None

    def _end_groups(self) -> None:
        if self._chord or self._in_graces:
            self.repairs["closed brackets that were left open"] += 1
        self._end_chord()
        self._in_graces = False

    def _decoration(self, name: str, *, old_style: bool = False) -> None:
        if tokens.DYNAMIC.fullmatch(name):
            self.voice.mark("dynamic", name)
        elif old_style and tokens.OLD_CHORD.fullmatch(name):
            self._music(f"[{name}]")
        elif name in tokens.MARKS:
            self.voice.marks |= tokens.MARKS[name]
        elif name in tokens.PHRASE_ENDS:
            self.voice.phrase_ends.append(self.voice.tick)
        elif name[-1:] in ("(", ")") and name[:-1] in tokens.HAIRPINS:
            self.voice.hairpin(tokens.HAIRPINS[name[:-1]], name[-1])
        elif sign := jump_sign(name.replace("dacoda", "da coda")):
            self.voice.sign(sign)

    def _bar_line(self, token: str) -> None:
        if token == ":":
            self.repairs["skipped stray characters"] += 1
            return
        self._end_groups()
        voice = self.voice
        voice.end_bar()
        if token == "|":
            return
        line = token.rstrip("0123456789,- ")
        closing = re.search(r"(?<![|:]):+", line)
        if closing and voice.bars:
            voice.sign(Sign.REPEAT_END)
            voice.bars[-1].times = 2 if closing[0] == line else min(len(closing[0]) + 1, 9)
        if token.endswith(":") or "|:|" in token:
            voice.sign(Sign.REPEAT_START)
        if re.search(r"\|\||\|\]|\[\|", line):
            voice.sign(Sign.DOUBLE_BAR)
        if line != token:
            self._ending(token[len(line) :])

    def _ending(self, text: str) -> None:
        for span in text.split(","):
            numbers = [int(number) for number in span.split("-")]
            for number in range(numbers[0], min(numbers[-1], 30) + 1):
                self.voice.start_ending(1 << number - 1)
