"""An alignment in a few figures: its route, the shares matched, and the doubtful bars."""

from dataclasses import dataclass

import numpy as np

from musicrules.alignment.chords import run_starts
from musicrules.alignment.notes.strikes import find_strikes
from musicrules.model.alignment import DOUBTFUL_BELOW, Alignment, Link
from musicrules.model.score import Mark, Score
from musicrules.model.unfolding import pass_numbers

# The faults that make a bar doubtful: a share for a full bar, and a least number for a thin one.
_DOUBTFUL_SHARE, _DOUBTFUL_NOTES = 0.25, 3


@dataclass(frozen=True)
class Summary:
    """How well an alignment went. Bars go by their printed numbers.

    Attributes
    ----------
    route
        The stretches played straight through, such as ``1-8, 1-7, 9-24``.
    score_matched
        The share of the route's visible notes that was played, with unisons counted once.
    performance_matched
        The share of the performed notes that is matched or belongs to an ornament.
    doubtful_matches
        The number of matches that give no labels.
    doubtful_bars
        Such as ``12-13, 5 (pass 2)``, or empty. See :func:`doubtful_bars`.
    """

    route: str
    score_matched: float
    performance_matched: float
    doubtful_matches: int
    doubtful_bars: str


def summarize(alignment: Alignment) -> Summary:
    """Sum up an alignment, whether found or read from a match file."""
    score, matches = alignment.score, alignment.matches
    bar, missed = _written_strikes(alignment)
    extra = np.count_nonzero(alignment.links["kind"] == Link.INSERTION)
    every_bar, passes = np.arange(len(score.bars)), pass_numbers(_written_bars(score).tolist())
    return Summary(
        route=_stretches(score, every_bar, np.ones_like(every_bar)),
        score_matched=1 - int(missed.sum()) / max(len(missed), 1),
        performance_matched=1 - int(extra) / max(len(alignment.performance.notes), 1),
        doubtful_matches=int(np.count_nonzero(matches["confidence"] < DOUBTFUL_BELOW)),
        doubtful_bars=_stretches(score, _doubtful_bars(alignment, bar, missed), passes),
    )


def doubtful_bars(alignment: Alignment) -> np.ndarray:
    """Give the rows of ``alignment.score.bars`` that deserve a look.

    Such a bar has a doubtful match, or its missed and extra notes number at least three and a
    quarter of its written ones.
    """
    return _doubtful_bars(alignment, *_written_strikes(alignment))


def _doubtful_bars(alignment: Alignment, bar: np.ndarray, missed: np.ndarray) -> np.ndarray:
    score, matches, links = alignment.score, alignment.matches, alignment.links
    matched_bar = score.notes["bar"][matches["score_row"]]
    faulty = bar[missed]
    if len(matches):
        order = np.argsort(matches["performance_row"])
        extra = links["performance_row"][links["kind"] == Link.INSERTION]
        before = np.searchsorted(matches["performance_row"][order], extra) - 1
        within = (before >= 0) & (before < len(order) - 1)
        faulty = np.append(faulty, matched_bar[order][before[within]])
    written, faults = (np.bincount(rows, minlength=len(score.bars)) for rows in (bar, faulty))
    doubtful = faults >= np.maximum(_DOUBTFUL_NOTES, _DOUBTFUL_SHARE * written)
    doubtful[matched_bar[matches["confidence"] < DOUBTFUL_BELOW]] = True
    return np.flatnonzero(doubtful)


def _written_strikes(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Give the bar of each visible strike, and whether it was missed."""
    strikes = find_strikes(alignment.score)
    missed = np.ones(len(strikes.row), np.bool_)
    missed[strikes.of_note[alignment.matches["score_row"]]] = False
    visible = ~strikes.has(Mark.HIDDEN)
    return alignment.score.notes["bar"][strikes.row[visible]], missed[visible]


def _written_bars(score: Score) -> np.ndarray:
    return np.array(score.route or range(len(score.bars)), np.int64)


def _stretches(score: Score, rows: np.ndarray, passes: np.ndarray) -> str:
    """Name these bars, joining those that follow each other as written, as played and in pass."""
    if not len(rows):
        return ""
    steps = np.arange(len(rows))
    starts = run_starts(rows - steps, _written_bars(score)[rows] - steps, passes[rows])
    numbers, names = score.bars["number"], []
    for first, last in zip(rows[starts], rows[np.roll(starts, -1)], strict=True):
        name = "-".join(dict.fromkeys((numbers[first], numbers[last])))
        names.append(name if passes[first] == 1 else f"{name} (pass {passes[first]})")
    return ", ".join(names)
