"""Bar numbers, repeat signs, sections and the expansion list that orders them."""

import re
from dataclasses import replace

from musicrules.errors import MAX_BARS, ReadError
from musicrules.formats.drafts import MarkingDraft, PartDraft, Place
from musicrules.model.score import Score, Sign

_NUMBER = re.compile(r"=+(\d{1,9})([a-z]?)")
_ENDING = re.compile(r"(.*\D)(\d)")


class Form:
    """Collects what holds for all parts, and writes it to one of them."""

    def __init__(self, part: PartDraft) -> None:
        self._part = part
        self._numbers: dict[int, tuple[int, str]] = {}
        self._labels: dict[int, str] = {}
        self._named: set[str] = set()
        self._expansion: list[str] = []
        self._is_expanded = False

    def read_bar_line(self, text: str, place: Place) -> None:
        part, (bar, offset) = self._part, place
        if not offset:
            if number := _NUMBER.match(text):
                self._numbers[bar] = int(number[1]), number[2]
            if re.search(r"[|!]:", text):
                part.signs.append((place, Sign.REPEAT_START))
        if place == (0, 0):
            return
        closing = part.closed_by(place)
        if re.search(r":[|!]", text):
            part.add_repeat_end(closing, 2)
        if re.search(r"==|[|!]{2}", text):
            part.signs.append((closing, Sign.DOUBLE_BAR))
        if ";" in text:
            part.markings.append(MarkingDraft("fermata", "", closing, closing))

    def read_interpretation(self, text: str, place: Place) -> None:
        """Take a label or the default list. Named lists, such as ``norep``, are other versions."""
        if text == "*thru":
            self._is_expanded = True
        elif text[:3] == "*>[":
            self._expansion = [name.strip() for name in text[2:].strip("[] ").split(",")]
        elif "[" not in text:
            self._named.add(label := text[2:].strip())
            if not place[1]:
                self._labels[place[0]] = label

    def bar_numbers(self) -> list[str]:
        """A bar without a number is the rest of the one before, unless no bar has any."""
        count = len(self._part.lengths)
        if not self._numbers:
            beats = self._part.metres.get(0, (0, 0))[0]
            is_upbeat = count > 1 and beats and self._part.lengths[0] < self._part.lengths[1]
            return [str(bar + (not is_upbeat)) for bar in range(count)]
        first = min(self._numbers)
        numbers = [str(max(0, self._numbers[first][0] - first + bar)) for bar in range(first)]
        for bar in range(first, count):
            stated = self._numbers.get(bar)
            numbers.append(f"{stated[0]}{stated[1]}" if stated else numbers[-1])
        return numbers

    def mark_endings(self) -> None:
        """Sections such as ``A1`` and ``A2`` that follow ``A`` are its endings."""
        base = ""
        for label, bars in self._sections():
            ending = _ENDING.fullmatch(label)
            if ending and ending[1] == base and self._expansion:
                self._part.open_ending(bars[0], ending[2])
                self._part.bracket_ends.add(bars[-1])
            else:
                base = label

    def _sections(self) -> list[tuple[str, range]]:
        stops = [*self._labels, len(self._part.lengths)][1:]
        labelled = zip(self._labels.items(), stops, strict=True)
        return [(label, range(start, stop)) for (start, label), stop in labelled]

    def ordered(self, score: Score) -> Score:
        """Give the score the order of its list. Bars before the first section come first."""
        if not self._expansion:
            straight = tuple(range(len(score.bars))) if self._is_expanded else None
            return replace(score, play_order=straight)
        rows: dict[str, list[int]] = {label: [] for label in self._named}
        for label, bars in self._sections():
            rows[label] += bars
        if not self._labels or not all(label in rows for label in self._expansion):
            repair = "ignored an expansion list whose sections are not all marked"
            return replace(score, repairs=(*score.repairs, repair))
        if sum(len(rows[label]) for label in self._expansion) > MAX_BARS:
            raise ReadError(score.name, f"its expansion list plays more than {MAX_BARS:,} bars")
        listed = [row for label in self._expansion for row in rows[label]]
        order = (*range(min(self._labels)), *listed)
        return replace(score, play_order=order or None)
