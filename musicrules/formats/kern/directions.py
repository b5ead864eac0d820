"""What stands around the notes: slurs, phrases, dynamics, hairpins, pedal and words."""

import html
import re
from collections import defaultdict
from math import nan

from musicrules.formats.drafts import MarkingDraft, PartDraft, Place, Time
from musicrules.formats.kern.spines import Track
from musicrules.formats.kern.staves import Staff
from musicrules.formats.kern.tokens import MOST_SIGNS
from musicrules.formats.words import jump_sign
from musicrules.model.score import Sign

_OPENS = {"(": "slur", "{": "phrase"}
_CLOSES = {")": "slur", "}": "phrase"}
_HAIRPINS = {"<": "crescendo", "[": "crescendo", ">": "diminuendo", "]": "diminuendo"}
_DYNAMIC_SIGN = re.compile(r"[pmfsrz]+|[<>]|\[+|\]+")
_METRONOME = re.compile(
    r"\(?(?:M\. ?M\. ?)?\[(whole|half|quarter|eighth|sixteenth)(-dot)?\] ?= ?(?:ca?\.? ?)?"
    r"(\d{1,3}(?:\.\d+)?)\)?"
)
_QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "sixteenth": 0.25}
_REACH = 16
"""How many open slurs are searched for the one that a bracket closes."""


def layout(comment: str) -> tuple[str, dict[str, str]]:
    """Read a layout comment as its subject and parameters; any other comment has neither.

    Examples
    --------
    >>> layout("!LO:TX:a:t=N&colon; rit.")
    ('TX', {'a': '', 't': 'N: rit.'})
    """
    fields = comment.lstrip("!").split(":")
    if fields[0] != "LO" or len(fields) < 2:
        return "", {}
    pairs = (field.partition("=") for field in fields[2:])
    return fields[1], {key: html.unescape(value).replace("\\n", " ") for key, _, value in pairs}


class Directions:
    """Adds markings to the parts, pairing the ends of those that last."""

    def __init__(self, lengths: list[Time]) -> None:
        self._lengths = lengths
        self._brackets: dict[tuple, list[MarkingDraft]] = defaultdict(list)
        self._hairpins: dict[tuple[Track, str], tuple[PartDraft, int]] = {}
        self._pedals: dict[int, int] = {}

    def onward(self, place: Place) -> Place:
        """What is written just before a bar line opens the next bar."""
        bar, offset = place
        is_at_end = offset == self._lengths[bar] and bar + 1 < len(self._lengths)
        return (bar + 1, 0) if is_at_end else place

    def add_words(self, text: str, staff: Staff, place: Place) -> None:
        """Record words, with any metronome mark among them."""
        tempo = nan
        if found := _METRONOME.search(text):
            tempo = float(found[3]) * _QUARTERS[found[1]] * (1.5 if found[2] else 1)
            text = text.replace(found[0], "")
        closes = jump_sign(text) & ~Sign.OPENING
        staff.part.add_words(text, place if closes else self.onward(place), staff.number, tempo)

    def add_brackets(
        self, brackets: tuple[tuple[str, str], ...], staff: Staff, voice: int, place: Place
    ) -> None:
        """Open and close slurs and phrases.

        A note that does both ends one and starts the next; with none open, it stands alone. ``&``
        pairs brackets that overlap, and ``N`` those on different staves.
        """
        unmatched = [
            (prefix, sign)
            for prefix, sign in brackets
            if sign in _CLOSES and not self._close(prefix, _CLOSES[sign], staff, voice, place)
        ]
        for prefix, sign in brackets:
            if kind := _OPENS.get(sign):
                opened = MarkingDraft(kind, "", place, place, staff.number, voice)
                self._open(prefix, kind, staff).append(opened)
        for prefix, sign in unmatched:
            self._close(prefix, _CLOSES[sign], staff, voice, place)

    def _open(self, prefix: str, kind: str, staff: Staff) -> list[MarkingDraft]:
        return self._brackets[prefix, kind, id(staff.part), 0 if "N" in prefix else staff.number]

    def _close(self, prefix: str, kind: str, staff: Staff, voice: int, place: Place) -> bool:
        """End the latest of this voice, or else of the staff, as voices split and join."""
        waiting = self._open(prefix, kind, staff)
        if not waiting:
            return False
        recent = range(len(waiting) - 1, max(-1, len(waiting) - _REACH), -1)
        own = next((at for at in recent if waiting[at].voice == voice), -1)
        staff.part.markings.append(waiting.pop(own)._replace(end=place))
        return True

    def add_dynamics(self, text: str, track: Track, staff: Staff, place: Place, end: Place) -> None:
        """Read a field of ``**dynam``. A doubled bracket ends its hairpin at the notes' ``end``.

        A hairpin that never ends stands for the word "cresc." or "dim.".
        """
        part = staff.part
        for sign in _DYNAMIC_SIGN.findall(text)[:MOST_SIGNS]:
            kind = _HAIRPINS.get(sign[0])
            if kind is None:
                part.markings.append(MarkingDraft("dynamic", sign, place, place, staff.number))
            elif sign in "<>":
                self._hairpins[track, kind] = part, len(part.markings)
                word = "cresc." if sign == "<" else "dim."
                part.markings.append(MarkingDraft(kind, word, place, place, staff.number))
            elif opened := self._hairpins.pop((track, kind), None):
                markings, at = opened[0].markings, opened[1]
                lasts = len(sign) > 1 or markings[at].start == place
                markings[at] = markings[at]._replace(text="", end=end if lasts else place)

    def add_pedal(self, staff: Staff, place: Place, *, is_down: bool) -> None:
        """Press or lift the pedal. Pressing it again changes it."""
        markings = staff.part.markings
        if (at := self._pedals.pop(id(staff.part), None)) is not None:
            if is_down and markings[at].start == self.onward(place):  # written in both staves
                self._pedals[id(staff.part)] = at
                return
            markings[at] = markings[at]._replace(end=place)
        if is_down:
            self._pedals[id(staff.part)] = len(markings)
            start = self.onward(place)
            markings.append(MarkingDraft("pedal", "", start, start, staff.number))
