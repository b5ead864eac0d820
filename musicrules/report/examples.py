"""Choose the passages that show a rule, and say what happens in each."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, ReadError
from musicrules.expression.dimension import Dimension
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.files.places import is_there
from musicrules.folk.features.registry import FEATURES
from musicrules.report.bars import bars_around, bars_with_context, opening_bars
from musicrules.report.excerpts import NARROW, Excerpt, make_excerpt
from musicrules.report.originals import Originals, cell
from musicrules.tables.frames import TEXT

_MOST_PERFORMANCES = 40
"""Examples come from this many performances where they can, since each has to be read."""
_SPARE_TRIES = 6


def note_excerpt(
    originals: Originals, row: Any, dimensions: Iterable[Dimension[Any]], width: int
) -> Excerpt:
    """Engrave the bars around an expression table's row, with its notes marked."""
    aligned, marked, bars = originals.passage(row)
    bar, turn = bars.start, int(row["pass"])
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
    remark = " ".join(filter(None, (_what_was_done(row, dimension) for dimension in dimensions)))
    return make_excerpt(aligned, bars, title, remark, marked, width)


def tune_excerpt(originals: Originals, row: Any, label: str, width: int) -> Excerpt:
    """Engrave the opening bars of a features table's row."""
    score, file = originals.tune(row), cell(row, "file")
    title = cell(row, "title") or score.metadata.get("title")
    remark = " · ".join(filter(None, (label, title and file)))
    title = title or PurePath(file or score.name).name
    return make_excerpt(score, opening_bars(score), title, remark, width=width)


def _what_was_done(row: Any, dimension: Dimension[Any]) -> str:
    if not cell(row, dimension.measurement):
        return ""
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

    def __init__(
        self, frame: pd.DataFrame, labels: pd.Series | None, track: int | str | None
    ) -> None:
        """``labels`` are the classes of a table of tunes, and None for a table of notes."""
        self._frame, self._labels, self._originals = frame, labels, Originals(track)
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

    def find(self, mask: np.ndarray, target: str, count: int) -> list[Excerpt]:
        """Give excerpts of up to ``count`` of the marked rows."""
        rows = np.flatnonzero(mask & self._usable)
        if not len(rows):
            return []
        ordered = self._spread(rows) if self._labels is None else self._typical_first(rows)
        found: list[Excerpt] = []
        for row in ordered[: count + _SPARE_TRIES]:
            if len(found) == count:
                break
            try:
                found.append(self._excerpt(row, target))
            except MusicRulesError as error:
                cause = error.cause if isinstance(error, ReadError) else "it cannot be aligned"
                self.problems[self._sources.iloc[row]] = cause
        return found

    def _excerpt(self, row: int, target: str) -> Excerpt:
        cells = self._frame.iloc[row]
        if self._labels is not None:
            return tune_excerpt(self._originals, cells, cell(self._labels, row), NARROW)
        homes = [own for own in EVERY_DIMENSION if target.lower() in own.sides]
        return note_excerpt(self._originals, cells, homes, NARROW)

    @cached_property
    def _outside_pool(self) -> np.ndarray:
        sources = self._random.permutation(self._sources[self._usable].unique().to_numpy(object))
        return ~self._sources.isin(sources[:_MOST_PERFORMANCES]).to_numpy()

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
