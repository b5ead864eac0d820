"""Choose the passages that show a rule, and say what happens in each."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, ReadError
from musicrules.expression.dimension import Dimension
from musicrules.expression.kind import NOTES
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.files.places import is_there
from musicrules.folk.features.registry import FEATURES
from musicrules.folk.motifs.query import read_query
from musicrules.folk.motifs.search import first_notes
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score
from musicrules.report.bars import bars_around, bars_of_motif, bars_with_context, opening_bars
from musicrules.report.engraving.drawing import Marks
from musicrules.report.excerpts import NARROW, Excerpt, make_excerpt
from musicrules.report.findings import Finding
from musicrules.report.originals import Originals, cell
from musicrules.report.subject import Sheet
from musicrules.report.undoing import undone
from musicrules.tables.frames import TEXT
from musicrules.tables.motifs import PRESENT, Motif
from musicrules.theory.bars import tune_score
from musicrules.wording.grammar import sentence

_MOST_PERFORMANCES = 12
"""Examples come from this many performances where they can, since each has to be read."""
_SPARE_TRIES = 6


def note_excerpt(
    originals: Originals,
    row: Any,
    dimensions: Iterable[Dimension[Any]],
    width: int,
    finding: Finding | None = None,
) -> Excerpt:
    """Engrave the bars around an expression table's row, with its notes marked.

    With a finding, its table gives the melody, and the sound is also there without the rule.
    """
    aligned, marked, bars = originals.passage(row)
    bar, turn, dimensions = bars.start, int(row["pass"]), list(dimensions)
    piece = cell(row, "piece") or PurePath(cell(row, "source_file")).stem
    numbers = aligned.score.bars["number"]
    place = f"bar {numbers[bar]}"
    if bar and numbers[bar].startswith("X"):  # MuseScore's name for a bar without a number
        place += f" (after bar {numbers[bar - 1]})"
    if not cell(row, "end_quarter"):
        bars = bars_around(aligned.score, marked[0])
    else:
        place += (
            f", beat {row['beat']:g}" if "b" in cell(row, "score_id") and cell(row, "beat") else ""
        )
        bars = bars_with_context(aligned.score, bars)
    title = f"{piece}, {place}" + f" (pass {turn})" * (turn > 1)
    remark = " ".join(filter(None, (_what_was_done(row, own, finding) for own in dimensions)))
    marks, without = Marks(marked), None
    if finding and finding.sheet:
        rows = _performance_rows(finding.sheet.frame, row, aligned.score)
        if finding.sheet.kind is NOTES:
            marks = _melody_marks(
                rows, rows.index.tolist().index(row.name), marked[0], aligned.score
            )
        if dimensions and finding.agreement[row.name] > 0:
            without = _without(finding, aligned, rows, dimensions[0])
    excerpt = make_excerpt(aligned, bars, title, remark, marks, width, without=without)
    stated = aligned.score.metadata
    varied = finding.sheet.groupings if finding and finding.sheet else ("composer", "pianist")
    names = [cell(row, "composer") * ("composer" in varied), stated.get("title")]
    names += [stated.get("movement"), cell(row, "performer") * ("pianist" in varied)]
    return replace(excerpt, source=" · ".join(filter(None, names)))


def _performance_rows(frame: pd.DataFrame, row: Any, score: Score) -> pd.DataFrame:
    """Give the table's rows of one performance in order, with their rows of the score's notes."""
    rows = frame[frame["source_file"] == row["source_file"]]
    rows = rows.sort_values("onset_quarter", kind="stable") if "onset_quarter" in rows else rows
    places = {key: at for at, key in enumerate(score.notes[["id", "pass"]].tolist())}
    keys = zip(rows["score_id"].tolist(), rows["pass"].tolist(), strict=True)
    return rows.assign(score_row=[places.get(key, -1) for key in keys])


def _melody_marks(rows: pd.DataFrame, at: int, note: int, score: Score) -> Marks:
    """The table may have lost rows, so a neighbour must lie at the interval that it states."""
    line, pitches = rows["score_row"].tolist(), score.notes["pitch"]
    neighbours: list[int] = []
    for other, name in ((at - 1, "int_prev"), (at + 1, "int_next")):
        if name in rows and 0 <= other < len(line) and line[other] >= 0:
            is_next = rows[name].iloc[[at]].eq(abs(pitches[line[other]] - pitches[note])).any()
            neighbours += [line[other]] * bool(is_next)
    return Marks([note], neighbours, set(line))


def _without(
    finding: Finding, aligned: Alignment, rows: pd.DataFrame, home: Dimension[Any]
) -> Alignment | None:
    """Take out a rule's amount. A class rule has none, so its hits lose all that was done."""
    if not {"onset_sec", "onset_quarter", home.measurement} <= set(rows):
        return None
    if finding.task:
        measured = home.scale.additive(rows[home.measurement].to_numpy(float, na_value=np.nan))
        done = np.nan_to_num(measured - home.scale.summand(home.neutral))
        change = done * (finding.agreement[rows.index] > 0)
    else:
        change = finding.changes[rows.index]
    return undone(aligned, rows.assign(change=change), home.measurement)


def tune_excerpt(
    originals: Originals, row: Any, label: str, width: int, motifs: Iterable[str] = ()
) -> Excerpt:
    """Engrave a features table's row: the first of the ``motifs`` that it has, or its opening."""
    score, marked = _with_motif(originals, row, motifs) or (originals.tune(row), range(0))
    file, title = cell(row, "file"), cell(row, "title") or score.metadata.get("title")
    bars = bars_of_motif(score, marked) if marked else opening_bars(score)
    place = (
        f"the motif starts in bar {score.bars['number'][score.notes['bar'][marked[0]]]}"
        if marked
        else ""
    )
    rounded = "microtones are played, and written as the nearest semitone"
    has_microtones = bool(score.notes["detune"][np.isin(score.notes["bar"], bars)].any())
    remark = " · ".join(filter(None, (label, place, rounded * has_microtones)))
    name = PurePath(file or score.name).name
    excerpt = make_excerpt(score, bars, title or name, remark, Marks(marked), width)
    return replace(excerpt, source=name if title else "")


def _with_motif(
    originals: Originals, row: Any, motifs: Iterable[str]
) -> tuple[Score, range] | None:
    for name in motifs:
        tune = originals.melody(row)
        query = read_query(name, notes=None, intervals=None, degrees=None, rhythm=None, at=None)
        score, starts = tune_score(tune), first_notes([tune], query)[0].tolist()
        if starts and starts[0] + query.size <= len(score.notes):
            return score, range(starts[0], starts[0] + query.size)
    return None


def _what_was_done(row: Any, dimension: Dimension[Any], finding: Finding | None) -> str:
    """A rule with an amount has no classes, so its examples give the measurement alone."""
    if not cell(row, dimension.measurement):
        return ""
    if finding and not finding.task:
        said = sentence(dimension.wording(row[dimension.measurement]))
        others = finding.comparison.others if finding.comparison else None
        if others is not None and np.isfinite(others[row.name]):
            said += f" The others: {dimension.wording(dimension.scale.natural(others[row.name]))}."
        return said
    subject = dimension.name.removesuffix("_trend")
    label = cell(row, dimension.name).capitalize() or f"No clear change in {subject}"
    return f"{label.replace('_', ' ')}: {dimension.wording(row[dimension.measurement])}."


class Examples:
    """Finds excerpts for rows of one table, passing over those whose files cannot be used.

    Attributes
    ----------
    moved
        The files that the table names and that are not there.
    problems
        For each file that is there but gave no excerpt, the reason.
    """

    def __init__(self, sheet: Sheet, labels: pd.Series | None, originals: Originals) -> None:
        """``labels`` are the classes of a table of tunes."""
        self._sheet, self._labels, self._originals = sheet, labels, originals
        self._frame = frame = sheet.frame
        self._random = np.random.default_rng(0)
        files = frame.reindex(columns=["source_file", "score_file"])
        named = pd.unique(files.to_numpy(object).ravel())
        self.files = [str(path) for path in named if not pd.isna(path)]
        self.moved = [path for path in self.files if not is_there(path)]
        self.problems: dict[str, str] = {}
        self._sources = files["source_file"]
        lone = self._sources.astype(TEXT).str.lower().str.endswith(".match", na=False)
        has_score = lone | ~files["score_file"].isin(self.moved)
        has_source = self._sources.notna() & ~self._sources.isin(self.moved)
        self._usable = (has_source & has_score).to_numpy()

    def find(self, finding: Finding, side: int, count: int) -> list[Excerpt]:
        """Give excerpts of up to ``count`` rows that go with a rule (1) or against it (-1)."""
        return self.among(np.flatnonzero(finding.telling(side)), count, finding)

    def among(self, rows: np.ndarray, count: int, finding: Finding | None = None) -> list[Excerpt]:
        """Give excerpts of up to ``count`` of some rows."""
        rows = rows[self._usable[rows]]
        if not len(rows) or not count:
            return []
        ordered = self._spread(rows) if self._sheet.is_played else self._typical_first(rows)
        found: list[Excerpt] = []
        for row in ordered[: count + _SPARE_TRIES]:
            if len(found) == count:
                break
            try:
                found.append(self._excerpt(row, finding))
            except MusicRulesError as error:
                cause = error.cause if isinstance(error, ReadError) else "it cannot be aligned"
                self.problems[self._sources.iloc[row]] = cause
        return found

    def _excerpt(self, row: int, finding: Finding | None) -> Excerpt:
        cells, target = self._frame.iloc[row], finding.rule.target if finding else ""
        if self._sheet.is_played:
            homes = [d for d in EVERY_DIMENSION if target.lower() in (*d.sides, d.measurement)]
            return note_excerpt(self._originals, cells, homes, NARROW, finding)
        label = "" if self._labels is None else cell(self._labels, row)
        tested = finding.rule.term.attributes if finding else []
        motifs = [name for name in tested if Motif.named(name) and cell(cells, name) == PRESENT]
        motifs.sort(key=lambda name: -name.count(" "))  # the longest says most
        return tune_excerpt(self._originals, cells, label, NARROW, motifs)

    @cached_property
    def _outside_pool(self) -> np.ndarray:
        """The draw is the same for the tables of all units, so they share what has been read."""
        sources = sorted(self._sources[self._usable].unique())
        drawn = np.random.default_rng(0).permutation(len(sources))[:_MOST_PERFORMANCES]
        return ~self._sources.isin([sources[at] for at in drawn]).to_numpy()

    def _spread(self, rows: np.ndarray) -> np.ndarray:
        """Draw notes at random, no written note twice, and from different scores first."""
        rows = self._random.permutation(rows)
        rows = rows[np.argsort(self._outside_pool[rows], kind="stable")]
        notes = self._frame.reindex(columns=["score_file", "score_id"]).iloc[rows].set_axis(rows)
        sources = self._sources.iloc[rows].set_axis(rows)
        notes["score_file"] = notes["score_file"].astype(object).fillna(sources)
        turns = notes.drop_duplicates().groupby("score_file").cumcount()
        turns += len(rows) * self._outside_pool[turns.index]
        return turns.sort_values(kind="stable").index.to_numpy()

    @cached_property
    def _ranks(self) -> np.ndarray:
        names = [c.name for c in FEATURES if c.kind == "numeric" and c.name in self._frame]
        return self._frame[names].rank(pct=True).fillna(0.5).to_numpy(np.float32)

    def _typical_first(self, rows: np.ndarray) -> np.ndarray:
        """Order tunes by their distance from these tunes' centre, over the features' ranks."""
        ranks = self._ranks[rows]
        return rows[np.abs(ranks - ranks.mean(axis=0)).sum(axis=1).argsort(kind="stable")]
