"""The score notes that a match file lists, parsed once for all the files that list the same."""

import re
from functools import cached_property, lru_cache, reduce
from itertools import chain, compress, count, repeat
from operator import truediv
from typing import Any

import numpy as np

from musicrules.formats.match.lines import (
    LineError,
    ScoreFields,
    each_once,
    numbers,
    score_fields,
    spell,
)
from musicrules.model.content import KEPT_SCORES
from musicrules.model.score import Mark

DOUBTFUL = "doubtful"
"""The score attribute with which our own files keep a doubtful match doubtful."""
MARK_WORDS = {
    Mark.GRACE: ("grace",),
    Mark.STACCATO: ("staccato", "stacc", "stac"),
    Mark.STACCATISSIMO: ("staccatissimo",),
    Mark.TENUTO: ("tenuto",),
    Mark.ACCENT: ("accent", "strong-accent"),
    Mark.FERMATA: ("fermata",),
    Mark.TRILL: ("trill-mark", "trill", "wavy-line", "shake"),
    Mark.TURN: ("turn", "inverted-turn", "delayed-turn", "delayed-inverted-turn"),
    Mark.MORDENT: ("mordent", "inverted-mordent", "mord"),
    Mark.TREMOLO: ("tremolo",),
    Mark.ARPEGGIO: ("arpeggiate", "arp"),
    Mark.HIDDEN: ("hidden",),
    Mark.CUE: ("cue",),
}

_MARK_OF_WORD = {word: int(mark) for mark, words in MARK_WORDS.items() for word in words}
_PASS = re.compile(r"[1-9][0-9]{0,5}")  # fits 32 bits


class Listing:
    """The different score notes, or *entries*, in no order. Each array has a value for each.

    Lengths are in quarter notes, and NaN if they cannot be read.
    """

    def __init__(self, score_notes: list[str]) -> None:
        fields = score_fields(score_notes)
        is_note = each_once(lambda spelt: spelt[1] not in "rR", fields.spelling, bool)
        if not is_note.all():
            score_notes = list(compress(score_notes, is_note))
            fields = ScoreFields(*(list(compress(texts, is_note)) for texts in fields))
        self._entry_of: dict[Any, int] = dict(zip(score_notes, count()))
        self.anchors = np.array(fields.anchor, object)
        self.pitch, self.alter = each_once(spell, fields.spelling, int).reshape(-1, 2).T
        self.bar, self.beat, self.onset_beats, self.end_beats = (
            numbers(",".join(texts))
            for texts in (fields.bar, fields.beat, fields.onset_beats, fields.end_beats)
        )
        self.offset = 4 * each_once(_whole, fields.offset, float)
        self.duration = 4 * each_once(_whole, fields.duration, float)
        stated = each_once(_attributes, fields.attributes, int).reshape(-1, 4).T
        self.staff, self.voice, self.marks = stated[:3]
        self.is_doubtful = stated[3] > 0
        self.id, self.turn = _ids_and_passes(fields.anchor, self.pitch)

    def __len__(self) -> int:
        return len(self.anchors)

    def entries(self, score_notes: list[str | None]) -> np.ndarray:
        """Give each line's entry; -1 for a rest, and for a line without a score note."""
        return np.array(list(map(self._entry_of.get, score_notes, repeat(-1))), np.intp)

    @cached_property
    def by_onset_and_id(self) -> np.ndarray:
        """All entries, ``n9`` before ``n10``."""
        order = self.entries(sorted(self._entry_of))
        lengths = np.fromiter(map(len, self.anchors), np.intp)
        return order[np.lexsort((lengths[order], self.onset_beats.round(9)[order]))]


def listing_of(score_notes: list[str | None]) -> Listing:
    try:
        return _listing(frozenset(score_notes))
    except LineError:  # of several faults, name the file's first
        return Listing(list(filter(None, score_notes)))


@lru_cache(KEPT_SCORES)
def _listing(score_notes: frozenset[str | None]) -> Listing:
    return Listing(list(filter(None, score_notes)))


@lru_cache(4096)
def _whole(text: str) -> float:
    """Whole notes in ``3/16``, ``1/8/3`` (a triplet) or ``1/4+1/16`` (a tie)."""
    try:
        total = sum(reduce(truediv, map(float, term.split("/"))) for term in text.split("+"))
    except (ValueError, ZeroDivisionError, OverflowError):
        return np.nan
    return max(total, 0.0) if abs(total) < 1e6 else np.nan


@lru_cache(4096)
def _attributes(text: str) -> tuple[int, int, int, bool]:
    """Staff, voice, marks and doubt. Old files mark the melody with ``s``: voice 1 here."""
    staff = voice = marks = 0
    for word in text.lower().split(","):
        marks |= _MARK_OF_WORD.get(word, 0)
        if found := re.fullmatch(r"staff(\d{1,3})|(?:voice|v)?(\d{1,3})|s", word):
            staff = int(found[1] or staff)
            voice = voice if found[1] else int(found[2] or voice or 1)
    return staff, voice, marks, DOUBTFUL in text


def _ids_and_passes(anchors: list[str], pitches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split ``n3-2``, unless ``n3-`` is the stem of different notes and so part of their ids."""
    parts = list(chain.from_iterable(map(str.rpartition, anchors, repeat("-"))))
    stems = parts[::3]
    turns = each_once(lambda text: int(text) if _PASS.fullmatch(text) else 0, parts[2::3], int)
    first_of = {"": len(stems)}
    first = np.array(list(map(first_of.setdefault, stems, count())), np.intp)
    is_mixed = np.bincount(first, np.append(pitches, -1)[first] != pitches) > 0
    is_split = ~is_mixed[first] & (turns > 0)
    ids = np.where(is_split, np.array(stems, object), np.array(anchors, object))
    return ids, np.where(is_split, turns, 1)
