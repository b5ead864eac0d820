"""Join parts that were read one at a time, bar by bar, into one score.

A reader gives times from the start of their bar, in a unit of its own choice, as integers or
fractions. A bar is as long as its longest part.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from math import lcm, nan
from typing import NamedTuple

import numpy as np

from musicrules.errors import MAX_BARS, MAX_NOTES, MAX_TICK, ReadError
from musicrules.formats.polymetre import share_bar_lines
from musicrules.formats.words import asks_for_repeats, jump_sign, marking_kind, opens_trio
from musicrules.model.repeats import movement_starts
from musicrules.model.score import (
    BAR,
    FREE,
    MARKING,
    Mark,
    Metre,
    Score,
    Sign,
    blank_notes,
    nearest_key,
    upbeat_leads,
)
from musicrules.theory.timeline import span_at

Time = int | Fraction
Place = tuple[int, Time]
"""A bar's index and the time since its start."""
NoteDraft = tuple[str, int, Time, Time, float, float, int, int, int]
"""Id ("" if none), bar, offset, duration, exact pitch, exact alter, staff, voice and marks."""

MAX_TICKS_PER_QUARTER = 2**30
MAX_PARTS = 1000
MAX_ENDING = 30
MAX_TIMES = 1000
MARK_OF_TIE = {
    "start": int(Mark.TIE_START),
    "stop": int(Mark.TIE_STOP),
    "continue": int(Mark.TIE_START | Mark.TIE_STOP),
}
REST = -1
"""The pitch of a rest or an unpitched note, which counts only when ids are made."""


class MarkingDraft(NamedTuple):
    kind: str
    text: str
    start: Place
    end: Place
    staff: int = 0
    voice: int = 0
    quarters_per_minute: float = nan


@dataclass
class PartDraft:
    """One part. The dictionaries hold what changes, by the index of the bar.

    ``syllables`` go by the index in ``notes``, and ``repairs`` counts each kind of repair.
    ``jumps`` are those that the file places exactly, each with the name of its segno or coda;
    ``landings`` gives the places of those names.
    """

    name: str = ""
    numbers: list[str] = field(default_factory=list)
    lengths: list[Time] = field(default_factory=list)
    notes: list[NoteDraft] = field(default_factory=list)
    markings: list[MarkingDraft] = field(default_factory=list)
    signs: list[tuple[Place, Sign]] = field(default_factory=list)
    metres: dict[int, Metre] = field(default_factory=dict)
    keys: dict[int, tuple[int, str | None]] = field(default_factory=dict)
    times: dict[int, int] = field(default_factory=dict)
    brackets: dict[int, int] = field(default_factory=dict)
    bracket_ends: set[int] = field(default_factory=set)
    jumps: dict[tuple[Place, Sign], str] = field(default_factory=dict)
    landings: dict[tuple[Sign, str], Place] = field(default_factory=dict)
    syllables: dict[int, str] = field(default_factory=dict)
    repairs: Counter[str] = field(default_factory=Counter)

    def leave_out(self, notes: str, count: int = 1) -> None:
        """Account for notes of the file that will not be in the score, such as "ossia notes"."""
        self.repairs[f"left out {notes}"] += count

    def add_words(self, text: str, place: Place, staff: int = 0, tempo: float = nan) -> None:
        """Record words and a tempo in quarters a minute, and any jump that the words ask for."""
        text = " ".join(text.split())
        kind = marking_kind(text) if text else ""
        if sign := jump_sign(text):
            self.signs.append((place, sign | Sign.WITH_REPEATS * asks_for_repeats(text)))
        if text and kind != "tempo":
            self.markings.append(MarkingDraft(kind, text, place, place, staff))
        if kind == "tempo" or tempo > 0:
            words = text if kind == "tempo" else ""
            self.markings.append(MarkingDraft("tempo", words, place, place, staff, 0, tempo))

    def add_heading(self, texts: Iterable[str], parts: Iterable["PartDraft"], bar: int = 0) -> None:
        """Where a movement's first bars name no tempo, take one from the text above the music."""
        tempi = (m for part in parts for m in reversed(part.markings) if m.kind == "tempo")
        if not any(each.text and bar <= each.start[0] < bar + 2 for each in tempi):
            headings = (" ".join(text.split()) for text in texts)
            if text := next((each for each in headings if marking_kind(each) == "tempo"), ""):
                self.markings.insert(0, MarkingDraft("tempo", text, (bar, 0), (bar, 0)))

    def closed_by(self, place: Place) -> Place:
        """Take a bar line at the start of a bar as the end of the bar before it."""
        bar, offset = place
        return (bar - 1, self.lengths[bar - 1]) if bar and not offset else place

    def add_repeat_end(self, place: Place, times: int) -> None:
        self.signs.append((place, Sign.REPEAT_END))
        self.times[place[0]] = max(1, min(times, MAX_TIMES))

    def open_ending(self, bar: int, label: str) -> None:
        """Start a bracket labelled like "1", "1, 2" or "1.-3."."""
        ranges = re.findall(r"(\d{1,2})(?:\.? ?[-–] ?(\d{1,2}))?", label[:200])
        turns = {turn for low, high in ranges for turn in range(int(low), int(high or low) + 1)}
        self.brackets[bar] = sum(1 << turn - 1 for turn in turns if 0 < turn <= MAX_ENDING)

    def endings(self) -> dict[int, int]:
        """The value of ``BAR["endings"]`` for each bar under a bracket.

        Editors often draw a bracket over its first bar alone, or leave it open. Any ending but the
        last runs on to its repeat sign.
        """
        closing = {bar for (bar, _), sign in self.signs if sign == Sign.REPEAT_END}
        starts, endings = sorted(self.brackets), {}
        for start, following in zip(starts, [*starts[1:], len(self.lengths)], strict=False):
            bits, span = self.brackets[start], range(start, following)
            ends = [bar for bar in span if bar in self.bracket_ends][:1]
            if bits & 1 or self.brackets.get(following, 0) > bits:
                ends = [bar for bar in span if bar in closing][:1] or ends
            endings.update(dict.fromkeys(range(start, (ends or [start])[0] + 1), bits))
        return endings


def simplest(value: Time) -> Time:
    """Prefer an integer, whose arithmetic is far quicker."""
    return value.numerator if value.denominator == 1 else value


def repair_lines(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Word the repairs that were made, each with its count."""
    return tuple(f"{repair} ({count})" for repair, count in counts.items() if count)


def assemble(
    name: str,
    parts: Sequence[PartDraft],
    units_per_quarter: int,
    metadata: dict[str, str],
    repairs: Iterable[str] = (),
) -> Score:
    """Make the score as written."""
    if not any(part.lengths for part in parts):
        raise ReadError(name, "the score has no bars")
    for count, limit, things in (
        (len(parts), MAX_PARTS, "parts"),
        (max(len(part.lengths) for part in parts), MAX_BARS, "bars"),
        (sum(len(part.notes) for part in parts), MAX_NOTES, "notes"),
    ):
        if count > limit:
            raise ReadError(name, f"more than the limit of {limit:,} {things}")
    share_bar_lines(parts, units_per_quarter)
    grid = _Grid(name, parts, units_per_quarter)
    notes = np.concatenate([_notes(grid, part, index) for index, part in enumerate(parts)])
    mended = sum((part.repairs for part in parts), Counter[str]())
    mended["renamed notes whose id was taken"] = _make_ids_unique(notes)
    markings = np.concatenate([_markings(grid, part, index) for index, part in enumerate(parts)])
    bars = grid.bars
    _place_signs(grid, parts)
    if not grid.is_exact:
        repairs = (*repairs, "rounded some tuplets, by less than a millionth of a quarter note")
    bars["lead_tick"] = upbeat_leads(bars, grid.ticks_per_quarter)
    score = Score(
        name,
        grid.ticks_per_quarter,
        notes[np.lexsort((notes["bar"], notes["onset_tick"]))],
        bars,
        markings[np.argsort(markings["onset_tick"], kind="stable")],
        tuple(part.name for part in parts),
        metadata={key: value for key, value in metadata.items() if value},
        repairs=(*repairs, *repair_lines(mended)),
        named_jumps=_named_jumps(grid, parts),
    )
    if (bars["signs"] & Sign.GOING_BACK).any():
        for first, stop in pairwise([0, *sorted(movement_starts(score)), len(bars)]):
            _infer_fine(bars["signs"][first:stop], markings, first)
    return score


class _Grid:
    """The bars that all parts share. A repeat sign within a written bar cuts it in two."""

    def __init__(self, name: str, parts: Sequence[PartDraft], units_per_quarter: int) -> None:
        written = _written_bars(parts)
        lengths: list[Time] = [0] * len(written)
        for part in parts:
            lengths[: len(part.lengths)] = map(max, lengths, part.lengths)
        for row, length in enumerate(lengths):
            if not length and written["beats"][row]:
                beats, unit = int(written["beats"][row]), int(written["beat_unit"][row])
                lengths[row] = Fraction(4 * units_per_quarter * beats, unit)
        times = set(lengths)
        for part in parts:
            times.update([note[2] for note in part.notes], [note[3] for note in part.notes])
        self.scale, self.is_exact = 1, True
        for denominator in sorted({time.denominator for time in times}):
            finer = lcm(self.scale, denominator)
            if finer * units_per_quarter <= MAX_TICKS_PER_QUARTER:
                self.scale = finer
            else:
                self.is_exact = False
        if not self.is_exact:
            self.scale *= max(MAX_TICKS_PER_QUARTER // (self.scale * units_per_quarter), 1)
        self.ticks_per_quarter = self.scale * units_per_quarter
        if (sum(lengths) + max(times)) * self.scale > MAX_TICK:
            raise ReadError(name, "its notes last longer than the limit")
        self.lengths = self.ticks(lengths)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self._cut(written, parts)

    def _cut(self, written: np.ndarray, parts: Sequence[PartDraft]) -> None:
        pieces = {(row, 0) for row in range(len(written))}
        for part in parts:
            for (row, offset), sign in part.signs:
                inside = 0 < offset * self.scale < self.lengths[row]
                if inside and sign & (Sign.REPEAT_START | Sign.REPEAT_END):
                    pieces.add((row, int(offset * self.scale)))
        rows, offsets = np.array(sorted(pieces)).T
        self.first = np.searchsorted(rows, np.arange(len(written) + 1))
        self.bars = written[rows]
        starts = self.bars["start_tick"] = self.starts[rows] + offsets
        self.bars["length_tick"] = np.diff(starts, append=self.lengths.sum())

    def ticks(self, times: Sequence[Time]) -> np.ndarray:
        scale = self.scale
        if scale > 1 or not self.is_exact:
            times = [time.numerator * scale // time.denominator for time in times]
        return np.array(times, np.int64)

    def locate(self, bars: Sequence[int], offsets: Sequence[Time]) -> tuple[np.ndarray, np.ndarray]:
        """Give the rows of ``bars`` and the ticks of these places."""
        written = np.array(bars, np.int64)
        ticks = self.starts[written] + self.ticks(offsets).clip(0, self.lengths[written])
        rows = span_at(self.bars["start_tick"], ticks)
        return rows.clip(self.first[written], self.first[written + 1] - 1), ticks

    def sign_place(self, place: Place, sign: Sign) -> tuple[int, int]:
        """Give the row that a sign opens or closes, and the ticks since the start of its bar."""
        row, tick = (int(found[0]) for found in self.locate([place[0]], [place[1]]))
        since = int(tick - self.bars["start_tick"][row])
        if sign & Sign.OPENING and since and since == self.bars["length_tick"][row]:
            return row + 1, 0
        return row - (not sign & Sign.OPENING and not since and place[1] > 0), since


def _written_bars(parts: Sequence[PartDraft]) -> np.ndarray:
    numbers = max((part.numbers for part in parts), key=len)
    metres = next((part.metres for part in parts if part.metres), {})
    keys = next((part.keys for part in parts if part.keys), {})
    endings = next((part.endings() for part in parts if part.brackets), {})
    times = {row: count for part in parts for row, count in part.times.items()}
    records = []
    metre = FREE
    key: tuple[int, str | None] = (0, None)
    for row, number in enumerate(numbers):
        metre, key = metres.get(row, metre), keys.get(row, key)
        form = (0, times.get(row, 2), endings.get(row, 0))
        records.append((number, 0, 0, 0, metre.beats, metre.unit, *key, *form, metre.grouping))
    return np.array(records, BAR)


def _notes(grid: _Grid, part: PartDraft, index: int) -> np.ndarray:
    notes = blank_notes(len(part.notes))
    if not part.notes:
        return notes
    ids, bars, offsets, durations, pitches, alters, *rest = zip(*part.notes, strict=True)
    notes["id"], notes["part"] = ids, index + 1
    notes["bar"], notes["onset_tick"] = grid.locate(bars, offsets)
    notes["duration_tick"] = grid.ticks(durations)
    if not grid.is_exact:  # so that a note still ends where the next one starts
        ends = grid.ticks([offset + time for offset, time in zip(offsets, durations, strict=True)])
        notes["duration_tick"] = np.maximum(ends - grid.ticks(offsets), np.array(durations) > 0)
    notes["staff"], notes["voice"], notes["marks"] = rest
    exact = np.array(pitches, float)
    notes["pitch"] = nearest_key(exact)
    notes["detune"] = exact - notes["pitch"]
    notes["alter"] = nearest_key(np.array(alters, float) - notes["detune"])
    notes["syllable"][list(part.syllables)] = list(part.syllables.values())
    sounding = notes["pitch"] != REST
    if not all(ids):
        # partitura's numbering, so that match files made with it name the same notes:
        # by onset, and there notes, grace notes and rests as each kind is first met
        kinds = 4 * notes["onset_tick"] + 2 * sounding + (notes["duration_tick"] == 0)
        _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
        order = np.lexsort((first[kind], notes["onset_tick"]))
        numbers = np.argsort(order).tolist()
        notes["id"] = [own or f"p{index}n{n}" for own, n in zip(ids, numbers, strict=True)]
    return notes[sounding]


def _make_ids_unique(notes: np.ndarray) -> int:
    ids = notes["id"].tolist()
    taken = set(ids)
    doubles = len(ids) - len(taken)
    seen = set()
    for row, own in enumerate(ids if doubles else ()):
        if own in seen:
            fresh = f"{own}_{row}"
            while fresh in taken:
                fresh += "_"
            notes["id"][row] = fresh
            taken.add(fresh)
        seen.add(own)
    return doubles


def _markings(grid: _Grid, part: PartDraft, index: int) -> np.ndarray:
    markings = np.zeros(len(part.markings), MARKING)
    if part.markings:
        kinds, texts, starts, ends, staves, voices, tempi = zip(*part.markings, strict=True)
        markings["kind"], markings["text"], markings["quarters_per_minute"] = kinds, texts, tempi
        markings["part"], markings["staff"], markings["voice"] = index + 1, staves, voices
        markings["bar"], markings["onset_tick"] = grid.locate(*zip(*starts, strict=True))
        end_ticks = grid.locate(*zip(*ends, strict=True))[1]
        markings["duration_tick"] = (end_ticks - markings["onset_tick"]).clip(0)
    return markings


def _place_signs(grid: _Grid, parts: Sequence[PartDraft]) -> None:
    """Put each sign on the bar that it opens or closes."""
    bars, signs = grid.bars, grid.bars["signs"]
    codas = []
    for place, sign in {placed for part in parts for placed in part.signs}:
        row, since = grid.sign_place(place, sign)
        if sign == Sign.CODA:
            codas.append((row, bool(since)))
        elif 0 <= row < len(bars):
            signs[row] |= sign
    fixed = {grid.sign_place(*jump)[0] for part in parts for jump in part.jumps}
    _defer_jumps(signs, {row for row, _ in codas}, fixed)
    # The same symbol marks where to leave for the coda and where the coda starts.
    jumps = np.flatnonzero(signs & Sign.GOING_BACK)
    codas.sort()
    for row, within in codas:
        leaving = row if within else row - 1
        later = jumps[jumps > leaving]
        has_target = len(later) and codas[-1][0] > later[0]
        if has_target and leaving >= 0 and not signs[leaving] & Sign.GOING_BACK:
            if not (signs[leaving : row + 1] & Sign.TO_CODA).any():
                signs[leaving] |= Sign.TO_CODA
        elif row < len(bars):
            signs[row] |= Sign.CODA


def _named_jumps(grid: _Grid, parts: Sequence[PartDraft]) -> dict[int, int]:
    targets = {}
    for part in parts:
        for (place, sign), name in part.jumps.items():
            landing = Sign.SEGNO if sign == Sign.DAL_SEGNO else Sign.CODA
            if sign != Sign.DA_CAPO and (there := part.landings.get((landing, name))):
                row, target = grid.sign_place(place, sign)[0], grid.sign_place(there, landing)[0]
                if (target <= row) == (sign == Sign.DAL_SEGNO) and target < len(grid.bars):
                    targets[row] = target
    return targets


def _defer_jumps(signs: np.ndarray, codas: set[int], fixed: set[int]) -> None:
    """Words such as "Menuetto da capo" are long, so they may start a bar or two before the end."""
    closed = (signs & (Sign.REPEAT_END | Sign.DOUBLE_BAR)) != 0
    closed[-1] = True
    for row in np.flatnonzero(signs & Sign.GOING_BACK).tolist():
        ahead = int(closed[row : row + 3].argmax())
        if ahead and row not in fixed and codas.isdisjoint(range(row + 1, row + ahead + 1)):
            signs[row + ahead] |= signs[row] & (Sign.GOING_BACK | Sign.WITH_REPEATS)
            signs[row] &= ~int(Sign.GOING_BACK | Sign.WITH_REPEATS)


def _infer_fine(signs: np.ndarray, markings: np.ndarray, first: int) -> None:
    """A minuet that is played again ends before its trio, whether or not it says "Fine"."""
    jumps = np.flatnonzero(signs & Sign.GOING_BACK)
    if not len(jumps) or (signs & (Sign.FINE | Sign.TO_CODA)).any():
        return
    for text, row in markings[["text", "bar"]].tolist():
        if 0 < row - first <= jumps[-1] and opens_trio(text):
            signs[row - first - 1] |= Sign.FINE
