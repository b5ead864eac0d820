"""Choose the passages that show a rule.

Of the findings of ``discover``, the first six get as many hits and misses as were asked for. The
rest of the summary or of the first twelve get one of each, and the others one hit.

Notes, beats and phrases are drawn with a fixed seed, from different scores where possible. For an
amount they come from the middle 40% of the rows for the rule, or of those against it; for a graded
one, from the upper end of its attribute. Doubtful matches and melody notes come last. Eight
performances supply them all where they can, since each must be read again.

Tunes are those nearest the centre of the rule's hits, or of its misses, by the ranks of all numeric
features. The rule's longest motif is bracketed where it first comes, or else the degree whose
tuning it speaks of is ringed. Otherwise the opening is shown.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError, ReadError
from musicrules.expression.units.registry import EVERY_DIMENSION
from musicrules.files.places import is_there
from musicrules.folk.features.registry import FEATURES
from musicrules.report.excerpts import NARROW, WIDE, Excerpt
from musicrules.report.findings import Finding
from musicrules.report.originals import Originals, cell
from musicrules.report.passages import PlayedPassage, tune_excerpt
from musicrules.report.subject import Sheet, grouped

_POOL = 8
"""Examples come from this many performances where they can, since each has to be read."""
_POOL_QUANTILE = 0.7  # not from the longest, and of different scores
_SPARE_TRIES, _MOST_DRAWN = 6, 400
_SURE = 0.9  # the confidence in a note's match, and in its being of the melody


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
        self._frame = sheet.frame
        self._random = np.random.default_rng(0)
        self._source_at, self._sources = sheet.sources
        self._score_at, scores = grouped(sheet.column("score_file"))
        self.files = list(dict.fromkeys([*self._sources, *scores]))
        self.moved = [path for path in self.files if not is_there(path)]
        self.problems: dict[str, str] = {}
        moved = set(self.moved)
        has_source = np.array([*(path not in moved for path in self._sources), False])
        is_lone = np.array([*(path.lower().endswith(".match") for path in self._sources), False])
        has_score = np.array([*(path not in moved for path in scores), True])[self._score_at]
        self._usable = has_source[self._source_at] & (is_lone[self._source_at] | has_score)
        self._score_at = np.where(self._score_at < len(scores), self._score_at, ~self._source_at)

    def find(self, finding: Finding, side: int, count: int) -> list[Excerpt]:
        """Give excerpts of up to ``count`` rows that go with a rule (1) or against it (-1)."""
        if not count:
            return []
        rows = finding.evidence.typical(side)
        if np.count_nonzero(self._usable[rows]) < count:
            rows = np.flatnonzero(side * finding.evidence.agreement > 0)
        if not len(rows := rows[self._usable[rows]]):
            return []
        ordered = self._spread(rows) if self._sheet.is_played else self._typical_first(rows)
        return self._first(ordered[: count + _SPARE_TRIES], count, finding)

    def tunes(self, rows: np.ndarray) -> list[Excerpt]:
        """Give the openings of some tunes."""
        return self._first(rows[self._usable[rows]], len(rows), None)

    def _first(self, rows: np.ndarray, count: int, finding: Finding | None) -> list[Excerpt]:
        """An example that is hard to read, or no different without its rule, is put off once."""
        found: list[Excerpt] = []
        waiting = [(row, bool(finding)) for row in rows.tolist()]
        while waiting and len(found) < count:
            row, is_choosy = waiting.pop(0)
            try:
                excerpt = self._excerpt(row, finding, is_choosy=is_choosy)
                may_be_wide = not is_choosy or self._sheet.kind.unit == "phrase"
                if excerpt and (may_be_wide or excerpt.drawing.width <= WIDE):
                    found.append(excerpt)
                else:
                    waiting.append((row, False))
            except MusicRulesError as error:
                cause = error.cause if isinstance(error, ReadError) else "it cannot be aligned"
                self.problems[self._sources[self._source_at[row]]] = cause
        return found

    def _excerpt(self, row: int, finding: Finding | None, *, is_choosy: bool) -> Excerpt | None:
        cells, target = self._frame.iloc[row], finding.rule.target if finding else ""
        if self._sheet.is_played:
            homes = [d for d in EVERY_DIMENSION if target.lower() in (*d.sides, d.measurement)]
            passage = PlayedPassage(self._originals, cells, homes, finding)
            is_hit = finding and finding.evidence.agreement[row] > 0
            is_silent = is_choosy and is_hit and homes and not passage.without
            return None if is_silent else passage.excerpt(NARROW)
        label = "" if self._labels is None else cell(self._labels, row)
        tested = finding.rule.term.attributes if finding else []
        return tune_excerpt(self._originals, cells, label, NARROW, tested)

    @cached_property
    def _pool(self) -> set[str]:
        """The tables of all units share the pool of the first that asks."""
        if not self._originals.wanted:
            sizes = np.bincount(self._source_at[self._usable], minlength=len(self._sources))
            most = np.quantile(sizes[sizes > 0], _POOL_QUANTILE)
            drawn = np.random.default_rng(0).permutation(np.flatnonzero(sizes))
            scores = np.zeros(len(self._sources) + 1, int)
            scores[self._source_at] = self._score_at
            drawn = drawn[np.lexsort([sizes[drawn] > most, pd.Index(scores[drawn]).duplicated()])]
            self._originals.wanted.update(self._sources[at] for at in drawn[:_POOL])
        return self._originals.wanted

    @cached_property
    def _is_doubtful(self) -> np.ndarray:
        stated = self._frame[self._frame.columns.intersection(["confidence", "melody_confidence"])]
        return (stated.select_dtypes("number") < _SURE).any(axis=1).to_numpy(bool)

    def _spread(self, rows: np.ndarray) -> np.ndarray:
        """Draw notes at random, no written note twice, and from different scores first."""
        pool = self._pool
        is_unread = np.array([path not in pool for path in self._sources])[self._source_at[rows]]
        tiers = 2 * is_unread + self._is_doubtful[rows]
        drawn = np.argsort(tiers + self._random.random(len(rows)))[:_MOST_DRAWN]
        rows, tiers = rows[drawn], tiers[drawn]
        written = self._sheet.column("score_id").iloc[rows].tolist()
        seen: dict[int, set[object]] = {}
        order: list[tuple[int, ...]] = []
        for row, tier, note in zip(rows.tolist(), tiers.tolist(), written, strict=True):
            if note not in (own := seen.setdefault(self._score_at[row], set())):
                own.add(note)
                order.append((tier, len(own), len(order), row))
        return np.array([row for *_, row in sorted(order)])

    @cached_property
    def _ranks(self) -> np.ndarray:
        names = [c.name for c in FEATURES if c.kind == "numeric" and c.name in self._frame]
        return self._frame[names].rank(pct=True).fillna(0.5).to_numpy(np.float32)

    def _typical_first(self, rows: np.ndarray) -> np.ndarray:
        """Order tunes by their distance from these tunes' centre, over the features' ranks."""
        ranks = self._ranks[rows]
        return rows[np.abs(ranks - ranks.mean(axis=0)).sum(axis=1).argsort(kind="stable")]
