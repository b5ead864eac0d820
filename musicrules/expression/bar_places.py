"""Where in a score as played the rows of a table lie that go by bar and beat.

A user's ``bar`` and ``beat`` are ours. DCML's tables have ``mc``, the count of a file's measures,
and ``mn``, the number by convention: an upbeat is 0, the halves of a divided bar share a number,
and a second ending repeats the first's. ``mc_onset`` counts whole notes from the measure's start,
and ``mn_onset`` from where its downbeat is or would be.
"""

import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.model.renumbering import bar_number
from musicrules.model.score import Score
from musicrules.model.unfolding import pass_numbers
from musicrules.theory.metre import beat_ticks

BAR_COLUMNS = ("mn", "mc", "bar", "measure", "bar_number", "measure_number")
PLACE_COLUMNS = (*BAR_COLUMNS, "mn_onset", "mc_onset", "beat", "volta", "pass")

_AMOUNT = re.compile(r"(?:(\d{1,6}) +)?(\d{1,6}/[1-9]\d{0,5}|\d{1,6}(?:\.\d{1,20})?)")
_SNAP_QUARTERS = 0.02  # a triplet is typed as 1.33
_SAME_EDITION = 0.98

Cells = dict[str, list[str]]


class Located(NamedTuple):
    """Each time that a row's place is played, in order of time."""

    row: np.ndarray
    tick: np.ndarray
    on_note: np.ndarray


def locate_rows(score: Score, cells: Cells) -> Located:
    """Find the rows' places. ``cells`` has the table's ``PLACE_COLUMNS``, as text.

    DCML's score is seldom the user's, and editions divide and number their bars differently. So
    the way of counting is taken under which most labels fall on a note.
    """
    count = len(next(iter(cells.values())))
    cells = defaultdict(lambda: [""] * count, cells)
    written = np.array(score.route or range(len(score.bars)))
    printed, counted = _printed_numbers(score), _conventional_numbers(score, written)
    whole = 4 * score.ticks_per_quarter
    ways = []
    if any(cells["mn"]):
        column = "mn_onset" if any(cells["mn_onset"]) else "beat"
        ways += [(numbers, "mn", column) for numbers in (counted, printed)]
    if any(cells["mc"]):
        measures = [str(row + 1) for row in written.tolist()]
        mn_of = dict(zip(measures, counted, strict=True))
        same = [
            mn_of[mc] == mn for mc, mn in zip(cells["mc"], cells["mn"], strict=True) if mc in mn_of
        ]
        column = "mc_onset" if any(cells["mc_onset"]) or not ways else "mn_onset"
        column = column if any(cells[column]) else "beat"
        ways.insert(0 if sum(same) >= _SAME_EDITION * len(same) else 2, (measures, "mc", column))
    if not ways:
        name = next((name for name in BAR_COLUMNS if any(cells[name])), "bar")
        ways = [(printed, name, "beat")]
    found = [_located(score, written, cells, whole, *way) for way in ways]
    return max(found, key=lambda places: len(set(places.row[places.on_note].tolist())))


def _located(
    score: Score,
    written: np.ndarray,
    cells: Cells,
    whole: int,
    numbers: list[str],
    bar_column: str,
    onset_column: str,
) -> Located:
    bars, beats, turns = score.bars, beat_ticks(score), pass_numbers(written.tolist())
    called = defaultdict(list)
    for bar, names in enumerate(zip(numbers, bars["number"].tolist(), strict=True)):
        is_printed = bar_column not in ("mn", "mc")
        for name in {name.lower() for name in names[: 1 + is_printed]}:
            called[name].append(bar)
    pairs = []
    columns = (cells[name] for name in (bar_column, onset_column, "volta", "pass"))
    for row, (number, onset, volta, turn) in enumerate(zip(*columns, strict=True)):
        amount = _amount(onset, onset_column, number) if number else None
        for bar in called.get(number.lower(), ()):
            lead, endings = int(bars["lead_tick"][bar]), int(bars["endings"][bar])
            if amount is None:  # the bar's start, and not that of its second half too
                ticks = -1.0 if lead and bar and numbers[bar - 1] == numbers[bar] else 0.0
            elif onset_column == "beat":
                ticks = _beat_ticks(amount, beats[bar], bars["grouping"][bar]) - lead
            else:
                ticks = amount * whole - lead * (onset_column == "mn_onset")
            in_ending = not (endings and volta.isdecimal()) or 2 * endings >> int(volta[:2]) & 1
            if in_ending and turn in ("", str(turns[bar])):
                slack = _SNAP_QUARTERS * score.ticks_per_quarter
                if -slack < ticks < bars["length_tick"][bar] - slack:
                    pairs.append((bars["start_tick"][bar] + ticks, row))
    ticks, rows = np.array(sorted(pairs), float).reshape(-1, 2).T
    return _snapped(score, rows.astype(np.int64), ticks)


def _snapped(score: Score, rows: np.ndarray, ticks: np.ndarray) -> Located:
    onsets = np.unique(score.notes["onset_tick"])
    nearest = onsets[np.searchsorted((onsets[1:] + onsets[:-1]) / 2, ticks)]
    on_note = abs(nearest - ticks) <= _SNAP_QUARTERS * score.ticks_per_quarter
    ticks = np.where(on_note, nearest, ticks)
    order = np.lexsort((rows, ticks))
    return Located(rows[order], ticks[order], on_note[order])


def _amount(text: str, column: str, bar: str) -> float | None:
    """Read ``2.5``, ``5/2`` or ``2 1/2``."""
    if not text:
        return None
    if not (found := _AMOUNT.fullmatch(text.replace(",", "."))):
        advice = "; if a spreadsheet made a date of it, format the column as text"
        cause = f"{column} must be a number or a fraction, not {text!r}{advice}"
        raise MusicRulesError(f"its annotations, at bar {bar}: {cause}")
    return float(Fraction(found[1] or 0) + Fraction(found[2]))


def _beat_ticks(beat: float, length: float, grouping: str) -> float:
    """Give the ticks from the downbeat, which is beat 1."""
    if not grouping or beat < 1:
        return (beat - 1) * length
    groups = np.array(grouping.split("+"), float)
    starts = np.append(0, np.cumsum(groups)) * length / groups.mean()
    return float(np.interp(beat - 1, range(len(starts)), starts))


def _printed_numbers(score: Score) -> list[str]:
    """The second half of a divided bar, if it has no number of its own, takes the first's."""
    numbers: list[str] = []
    for printed, lead in score.bars[["number", "lead_tick"]].tolist():
        numbers.append(numbers[-1] if numbers and lead and bar_number(printed) is None else printed)
    return numbers


def _conventional_numbers(score: Score, written: np.ndarray) -> list[str]:
    """Count the bars as DCML does. One that was not played is taken to be a plain bar."""
    rows, first = np.unique(written, return_index=True)
    number_of, number, last = {}, 0, -1
    before_endings, ending, filled = 0, 0, True
    for row, bar in zip(rows.tolist(), score.bars[first], strict=True):
        own, skipped = int(bar["endings"]), row - last - 1
        if own and own != ending:
            if not ending:
                before_endings = number + skipped * (own & 1)
            number = before_endings
        else:
            number += skipped
        is_second_half = bar["lead_tick"] and (row == 0 or not filled or (own and own != ending))
        number_of[row] = number = number + (not is_second_half)
        full = 4 * score.ticks_per_quarter * int(bar["beats"]) // max(int(bar["beat_unit"]), 1)
        last, ending, filled = row, own, bar["lead_tick"] + bar["length_tick"] >= full
    return [str(number_of[row]) for row in written.tolist()]
