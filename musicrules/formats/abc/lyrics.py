"""Set the syllables of ``w:`` lines to their notes, as section 5.1 of ABC 2.1 says."""

import re
from bisect import bisect_right
from collections import deque
from itertools import groupby
from operator import attrgetter, itemgetter

from musicrules.formats.abc.fields import read_text
from musicrules.formats.abc.voice import DURATION, LAYER, ONSET, PITCH, SYLLABLE, Note, Voice

_PIECE = re.compile(r"(?:\\.|[^\s_*|\\-])+-?|[_*|-]")
_VERSE_NUMBER = re.compile(r"^\d{1,2}\.(?:~|(?=[^\W\d]))")


class Verse:
    """Takes all of a voice's notes since its last ``w:`` line, so a second verse finds none."""

    def __init__(self, voice: Voice) -> None:
        notes = [note for note in voice.notes[voice.sung_notes :] if note[DURATION]]
        voice.sung_notes = len(voice.notes)
        self._waiting: deque[tuple[int, Note]] = deque(
            (
                bisect_right(voice.bars, tick, key=attrgetter("start")),
                max(chord, key=itemgetter(PITCH)),
            )
            for (tick, _), chord in groupby(notes, itemgetter(ONSET, LAYER))
        )
        self._bar = self._waiting[0][0] if notes else 0
        self._sung: Note | None = None

    def add(self, line: str) -> None:
        for piece in _PIECE.findall(_VERSE_NUMBER.sub("", line)):
            if piece == "|":
                self._bar += 1
                while self._waiting and self._waiting[0][0] < self._bar:
                    self._waiting.popleft()
            elif self._waiting:
                self._bar, note = self._waiting.popleft()
                self._set(piece, note)

    def _set(self, piece: str, note: Note) -> None:
        if piece == "-" and self._sung:
            self._sung[SYLLABLE] = self._sung[SYLLABLE].removesuffix("-") + "-"
        elif piece not in ("-", "_", "*"):
            note[SYLLABLE] = read_text(re.sub(r"(?<!\\)~", " ", piece).replace("\\-", "-"))
            self._sung = note
