"""A table's row as a passage: its bars, what is marked in them, and what is said of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from musicrules.expression.dimension import Dimension
from musicrules.expression.kind import NOTES
from musicrules.folk.motifs.query import read_query
from musicrules.folk.motifs.search import first_notes
from musicrules.folk.musical.outline import OCTAVE_CENTS, Outline
from musicrules.model.score import Mark, Score
from musicrules.model.tune import Tune
from musicrules.report.bars import bars_around, bars_of_motif, bars_with_context, opening_bars
from musicrules.report.engraving.drawing import Marks
from musicrules.report.engraving.layout import bar_span
from musicrules.report.excerpts import Excerpt, is_audible, make_excerpt, performed_sound
from musicrules.report.findings import Finding
from musicrules.report.names import tidy, work_names
from musicrules.report.originals import Originals, cell
from musicrules.report.undoing import undone
from musicrules.tables.motifs import PRESENT, Motif
from musicrules.theory.bars import tune_score
from musicrules.wording.grammar import sentence

_DEGREES = ("second", "third", "fourth", "fifth", "sixth", "seventh")
_ROW_COLUMNS = ("onset_quarter", "end_quarter", "onset_sec", "int_prev", "int_next")


class PlayedPassage:
    """The bars around an expression table's row.

    With a finding, its table gives the melody, and the sound is also there without the rule.
    """

    def __init__(
        self,
        originals: Originals,
        row: Any,
        dimensions: Iterable[Dimension[Any]],
        finding: Finding | None = None,
    ) -> None:
        self._row, self._dimensions, self._finding = row, list(dimensions), finding
        self._sheet = finding.sheet if finding else None
        self._aligned, self._marked, bars = originals.passage(row)
        self._score, self._bar = self._aligned.score, bars.start
        self._is_span = bool(cell(row, "end_quarter"))
        if self._is_span:
            self._bars = bars_with_context(self._score, bars)
        else:
            self._bars = bars_around(self._score, self._marked[0])

    def excerpt(self, width: int) -> Excerpt:
        row, sheet, place = self._row, self._sheet, self._place()
        piece = cell(row, "piece") or PurePath(cell(row, "source_file")).stem
        name = sheet.name_at(row.name) if sheet else None
        name = name or work_names(pd.DataFrame([row]), [work := cell(row, "work") or piece])[work]
        is_varied = sheet is None or "pianist" in sheet.groupings
        done = (_what_was_done(row, own, self._finding) for own in self._dimensions)
        title, remark = f"{name.short}, {place}", " ".join(filter(None, done))
        source = [name.title, self._score.metadata.get("movement") if name.title else ""]
        source.append(cell(row, "performer") * is_varied)
        return replace(
            make_excerpt(self._aligned, self._bars, title, remark, self._marks(), width),
            without=self.without,
            source=" · ".join(dict.fromkeys(filter(None, source))),
            name=f"{piece}, {place}",
        )

    @cached_property
    def without(self) -> list[list[float]] | None:
        """The sound without the rule, if that can be heard. A class rule's hits lose all."""
        finding, row = self._finding, self._row
        if not (finding and self._dimensions) or finding.evidence.agreement[row.name] <= 0:
            return None
        rows, home, evidence = self._rows, self._dimensions[0], finding.evidence
        if not {"onset_sec", "onset_quarter", home.measurement} <= set(rows):
            return None
        if finding.task:
            measured = home.scale.additive(rows[home.measurement].to_numpy(float, na_value=np.nan))
            done = np.nan_to_num(measured - home.scale.summand(home.neutral))
            change = done * (evidence.agreement[rows.index] > 0)
        else:
            change = evidence.changes[rows.index]
        rows = rows.assign(change=change, is_shown=rows.index == row.name)
        if not (other := undone(self._aligned, rows, home.measurement)):
            return None
        played, sound = (performed_sound(own, self._bars)[0] for own in (self._aligned, other))
        return sound.round(3).tolist() if is_audible(played, sound) else None

    def _place(self) -> str:
        row, numbers, bar = self._row, self._score.bars["number"], self._bar
        place, turn = f"bar {numbers[bar]}", int(row["pass"])
        if bar and numbers[bar].startswith("X"):  # MuseScore's name for a bar without a number
            place += f" (after bar {numbers[bar - 1]})"
        if self._is_span and "b" in cell(row, "score_id") and cell(row, "beat"):
            place += f", beat {row['beat']:g}"
        return place + f" (pass {turn})" * (turn > 1)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The table's rows in these bars and one to either side, with their rows of the score."""
        assert self._sheet
        frame, notes = self._sheet.frame, self._score.notes
        own = self._sheet.performance_rows(self._row.name)
        if "onset_quarter" in frame:
            quarters = frame["onset_quarter"].iloc[own].to_numpy(float, na_value=np.nan)
            order = quarters.argsort(kind="stable")
            edges = np.divide(bar_span(self._score, self._bars), self._score.ticks_per_quarter)
            first, stop = np.searchsorted(quarters[order], edges - 1e-6)
            own = own[order][max(first - 1, 0) : stop + 1]
        names = ["score_id", "pass", *_ROW_COLUMNS, *(d.measurement for d in self._dimensions)]
        rows = pd.DataFrame({name: frame[name].iloc[own] for name in names if name in frame})
        near = np.flatnonzero(np.isin(notes["bar"], range(self._bars[0] - 1, self._bars[-1] + 2)))
        places = dict(zip(notes[["id", "pass"]][near].tolist(), near.tolist(), strict=True))
        keys = zip(rows["score_id"].tolist(), rows["pass"].tolist(), strict=True)
        return rows.assign(score_row=[places.get(key, -1) for key in keys])

    def _marks(self) -> Marks:
        """The table may have lost rows, so a neighbour must lie at the interval that it states."""
        row, pitches = self._row, self._score.notes["pitch"]
        if self._is_span:
            quarters = np.array([row["onset_quarter"], row["end_quarter"]], float)
            start, stop = (quarters * self._score.ticks_per_quarter).round().astype(int).tolist()
            return Marks(self._marked, span=(start, stop))
        if not self._sheet or self._sheet.kind is not NOTES or row.name not in self._rows.index:
            return Marks(self._marked)
        line, at = self._rows["score_row"].tolist(), self._rows.index.tolist().index(row.name)
        neighbours = []
        for other, name in ((at - 1, "int_prev"), (at + 1, "int_next")):
            if cell(row, name) and 0 <= other < len(line) and line[other] >= 0:
                is_next = row[name] == abs(pitches[line[other]] - pitches[self._marked[0]])
                neighbours += [line[other]] * bool(is_next)
        return Marks(self._marked, neighbours, set(line))


def _what_was_done(row: Any, dimension: Dimension[Any], finding: Finding | None) -> str:
    """A rule with an amount has no classes, so its examples give the measurement alone."""
    if not cell(row, dimension.measurement):
        return ""
    done = dimension.wording(row[dimension.measurement])
    if finding and not finding.task:
        said, comparison = sentence(done), finding.evidence.comparison
        others = comparison.others if comparison else None
        if others is not None and np.isfinite(others[row.name]):
            said += f" The others: {dimension.wording(dimension.scale.natural(others[row.name]))}."
    else:
        subject = dimension.name.removesuffix("_trend")
        label = cell(row, dimension.name).capitalize() or f"No clear change in {subject}"
        said = f"{label.replace('_', ' ')}: {done}."
    return re.sub(r"(?<= )-(?=\d)", "\N{MINUS SIGN}", said)


def tune_excerpt(
    originals: Originals, row: Any, label: str, width: int, tested: Sequence[str] = ()
) -> Excerpt:
    """Engrave a features table's row, marking a motif or a degree among the ``tested`` columns."""
    motifs = [name for name in tested if Motif.named(name) and cell(row, name) == PRESENT]
    motifs.sort(key=lambda name: -name.count(" "))  # the longest says most
    shown = _with_motif(originals, row, motifs) or _with_degree(originals, row, tested)
    if shown is None:
        score = originals.tune(row)
        shown = _Shown(score, opening_bars(score), Marks(), "")
    file = PurePath(cell(row, "file") or shown.score.name).name
    title = cell(row, "title") or shown.score.metadata.get("title") or tidy(file)
    remark = " · ".join(filter(None, (label, shown.remark)))
    excerpt = make_excerpt(shown.score, shown.bars, title, remark, shown.marks, width)
    return replace(excerpt, source=file)


class _Shown(NamedTuple):
    score: Score
    bars: range
    marks: Marks
    remark: str


def _written(originals: Originals, row: Any, melody: Tune) -> tuple[Score, np.ndarray]:
    """Give a melody's notes as its file spells them or, if that has other notes, spelt anew."""
    score = originals.tune(row)
    rows = np.flatnonzero(~score.has(Mark.GRACE))
    if np.array_equal(score.notes["pitch"][rows], melody.notes["pitch"]):
        return score, rows
    score = tune_score(melody)
    return score, np.arange(len(score.notes))


def _with_motif(originals: Originals, row: Any, motifs: Iterable[str]) -> _Shown | None:
    for name in motifs:
        melody = originals.melody(row)
        query = read_query(name, notes=None, intervals=None, degrees=None, rhythm=None, at=None)
        (score, rows), starts = _written(originals, row, melody), first_notes([melody], query)[0]
        if len(starts) and starts[0] + query.size <= len(rows):
            marked = rows[starts[0] : starts[0] + query.size].tolist()
            first, last = score.notes[marked[0]], score.notes[marked[-1]]
            span = int(first["onset_tick"]), int(last["onset_tick"] + last["duration_tick"])
            remark = f"the motif starts in bar {score.bars['number'][first['bar']]}"
            return _Shown(score, bars_of_motif(score, marked), Marks(marked, span=span), remark)
    return None


def _with_degree(originals: Originals, row: Any, tested: Sequence[str]) -> _Shown | None:
    """Ring the degree whose tuning a rule speaks of, where it first comes."""
    for step, degree in enumerate(_DEGREES, 1):
        if (name := f"{degree}_cents") not in tested or not cell(row, name):
            continue
        melody = originals.melody(row)
        (score, rows), outline = _written(originals, row, melody), Outline([melody])
        is_it = (outline.step % 7 == step) & (outline.cents % OCTAVE_CENTS == row[name])
        if marked := rows[np.resize(is_it, len(melody.notes))[: len(rows)]].tolist():
            remark = f"ringed: the {degree}, {row[name]:.0f} cents above the final"
            return _Shown(score, bars_of_motif(score, marked[:1]), Marks(marked), remark)
    return None
