"""From a score and a recording to an alignment: route, matches, ornaments, links."""

from dataclasses import replace

import numpy as np

from musicrules.alignment.chords import Chords, find_chords
from musicrules.alignment.notes.confidence import match_confidence, match_evidence
from musicrules.alignment.notes.matching import Matching, match_strikes
from musicrules.alignment.notes.ornaments import gather_ornaments
from musicrules.alignment.notes.strikes import Strikes, find_strikes
from musicrules.alignment.route.bars import Anchors, play_along
from musicrules.alignment.route.following import Path, follow
from musicrules.alignment.route.jumps import find_jumps
from musicrules.errors import MismatchError, ReadError
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import Performance
from musicrules.model.score import Score
from musicrules.model.unfolding import merge_ties

# A recording is of a score if the first share of it follows that score beyond chance, or the second
# share of one too short for that, or if it covers the third share of the score among other music.
_LEAST_SHARE, _SHORT_SHARE, _SCORE_SHARE = 0.3, 0.75, 0.6
_CHANCE_NOTES = 20
"""Two pieces in one style often share a scale or a cadence of about this many notes."""


def align_notes(score: Score, performance: Performance) -> Alignment:
    """Find the route that was played through a score, and match the notes along it.

    Parameters
    ----------
    score
        As written, or already unfolded.
    performance
        A recording of all of the score or of a part.

    Returns
    -------
    Alignment
        Its score holds the bars that were played, in the order played.

    Raises
    ------
    MismatchError
        If the recording is not of this score.
    """
    played, anchors = find_route(score, performance)
    strikes = find_strikes(played)
    matching = match_strikes(strikes, performance.notes, anchors)
    owner = gather_ornaments(strikes, performance.notes, matching)
    return Alignment(played, performance, _links(strikes, matching, owner))


def find_route(score: Score, performance: Performance) -> tuple[Score, Anchors]:
    """Give the score as it was played, and the notes that the search placed in it."""
    for music in (score, performance):
        if not len(music.notes):
            raise ReadError(music.name, "it has no notes to align")
    tied = score if score.route is not None else replace(score, notes=merge_ties(score.notes))
    chords = find_chords(tied)
    jumps = find_jumps(score, chords)
    path = follow(score, chords, jumps, performance.notes)
    if not _belong_together(chords, path):
        raise MismatchError(
            f"{performance.name} is not a recording of {score.name}: "
            f"only {len(path.inside):,} of its {len(path.move):,} notes follow that score"
        )
    return play_along(score, chords, jumps, path)


def _belong_together(chords: Chords, path: Path) -> bool:
    """Ask for a good part of the recording or most of the score, beyond what chance gives."""
    inside, played = len(path.inside), len(path.move)
    if inside >= min(_LEAST_SHARE * played + _CHANCE_NOTES, _SHORT_SHARE * played):
        return True
    of_score = len(np.unique(path.chord[path.inside])) / len(chords.bar)
    return of_score >= _SCORE_SHARE and inside >= min(3 * _CHANCE_NOTES, _LEAST_SHARE * played)


def _links(strikes: Strikes, matching: Matching, owner: np.ndarray) -> np.ndarray:
    """List a match or a deletion for each score note, and then the other performed notes."""
    matched = match_confidence(match_evidence(strikes, matching, owner))
    confidence = np.where(matching.note >= 0, matched, 1 - matching.played).clip(0, 1)

    written = np.zeros(len(strikes.of_note), LINK)
    written["score_row"], written["performance_row"] = np.arange(len(written)), -1
    written["performance_row"][strikes.row] = matching.note
    written["kind"] = np.where(written["performance_row"] >= 0, Link.MATCH, Link.DELETION)
    written["confidence"] = confidence[strikes.of_note]

    rows = np.setdiff1d(np.arange(len(owner)), matching.note)
    adorned, others = owner[rows], np.zeros(len(rows), LINK)
    others["kind"] = np.where(adorned >= 0, Link.ORNAMENT, Link.INSERTION)
    others["score_row"] = np.where(adorned >= 0, strikes.row[adorned], -1)
    others["performance_row"] = rows
    others["confidence"] = np.where(
        adorned >= 0, confidence[adorned], 1 - matching.taken[rows].clip(max=1)
    )
    return np.concatenate((written, others))
