"""From a score and a recording to an alignment: route, matches, ornaments, links."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from musicrules.alignment.chords import Chords, find_chords
from musicrules.alignment.notes.candidates import Matching
from musicrules.alignment.notes.confidence import match_confidence, match_evidence
from musicrules.alignment.notes.matching import match_strikes
from musicrules.alignment.notes.ornaments import gather_ornaments
from musicrules.alignment.notes.strikes import Strikes, find_strikes
from musicrules.alignment.route.bars import Anchors, route_of_path
from musicrules.alignment.route.following import Follower
from musicrules.alignment.route.jumps import find_jumps
from musicrules.alignment.route.paths import Path, find_detours
from musicrules.errors import MismatchError, ReadError
from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import Performance
from musicrules.model.score import Score
from musicrules.model.unfolding import pass_numbers, unfold

# A recording is of a score if the first share of it follows that score beyond chance, or the second
# share of one too short for that, or if it covers the third share of the score among other music.
_LEAST_SHARE, _SHORT_SHARE, _SCORE_SHARE = 0.3, 0.75, 0.6
_CHANCE_NOTES = 20
"""Two pieces in one style often share a scale or a cadence of about this many notes."""
_KEPT_ROUTES = 4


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
    return Aligner(score).align(performance)


class Aligner:
    """Aligns recordings with one score, which it prepares once for them all."""

    def __init__(self, score: Score) -> None:
        _check_notes(score)
        self._score = score
        self._played = lru_cache(_KEPT_ROUTES)(partial(_along, score))
        self._strikes: dict[Score, Strikes] = {}
        self._chords = find_chords(self._played(tuple(range(len(score.bars)))))
        self._jumps = find_jumps(score, self._chords)
        self._follower = Follower(score, self._chords, self._jumps)

    def align(self, performance: Performance) -> Alignment:
        """As :func:`align_notes`."""
        return self.align_with_evidence(performance)[0]

    def align_with_evidence(self, performance: Performance) -> tuple[Alignment, dict]:
        """Also give what the confidence of each score note's match rests on."""
        route, anchors = self._find_route(performance)
        played, notes = self._played(route), performance.notes
        if played not in self._strikes:
            self._strikes = {played: find_strikes(played)}
        strikes = self._strikes[played]
        matching = match_strikes(strikes, notes, anchors)
        owner = gather_ornaments(strikes, notes, matching)
        evidence = match_evidence(strikes, matching, owner)
        links = _links(strikes, matching, owner, match_confidence(evidence))
        return Alignment(played, performance, links), {
            name: values[strikes.of_note] for name, values in evidence.items()
        }

    def _find_route(self, performance: Performance) -> tuple[tuple[int, ...], Anchors]:
        _check_notes(performance)
        notes = performance.notes
        path = self._follower.follow(notes)
        if not _belong_together(self._chords, path):
            raise MismatchError(
                f"{performance.name} is not a recording of {self._score.name}: "
                f"only {len(path.inside):,} of its {len(path.move):,} notes follow that score"
            )
        # It is lenient only now, since other music would follow the score more easily too.
        if path.strays or find_detours(self._chords, self._jumps, path, notes["onset_sec"]):
            forgiving = self._follower.follow(notes, lenient=True)
            path = forgiving if len(forgiving.inside) else path
        return route_of_path(self._score, self._chords, self._jumps, path, notes["pitch"])


def _check_notes(music: Score | Performance) -> None:
    if not len(music.notes):
        raise ReadError(music.name, "it has no notes to align")


def _along(score: Score, route: tuple[int, ...]) -> Score:
    """Unfold a score, or take another route through one that is already unfolded."""
    if score.route is None:
        return unfold(score, route)
    if route == tuple(range(len(score.bars))):
        return score
    played = unfold(score, route)
    played.notes["pass"] = pass_numbers(played.notes["id"].tolist())
    return replace(played, route=tuple(score.route[bar] for bar in route))


def _belong_together(chords: Chords, path: Path) -> bool:
    """Ask for a good part of the recording or most of the score, beyond what chance gives."""
    inside, played = len(path.inside), len(path.move)
    if inside >= min(_LEAST_SHARE * played + _CHANCE_NOTES, _SHORT_SHARE * played):
        return True
    of_score = len(np.unique(path.chord[path.inside])) / len(chords.bar)
    return of_score >= _SCORE_SHARE and inside >= min(3 * _CHANCE_NOTES, _LEAST_SHARE * played)


def _links(
    strikes: Strikes, matching: Matching, owner: np.ndarray, matched: np.ndarray
) -> np.ndarray:
    """List a match or a deletion for each score note, and then the other performed notes."""
    confidence = np.where(matching.note >= 0, matched, 1 - matching.played).clip(0, 1)

    written = np.zeros(len(strikes.of_note), LINK)
    written["score_row"], written["performance_row"] = np.arange(len(written)), -1
    written["performance_row"][strikes.row] = matching.note
    written["kind"] = np.where(written["performance_row"] >= 0, Link.MATCH, Link.DELETION)
    written["confidence"] = confidence[strikes.of_note]

    rows = np.delete(np.arange(len(owner)), matching.note[matching.note >= 0])
    adorned, others = owner[rows], np.zeros(len(rows), LINK)
    others["kind"] = np.where(adorned >= 0, Link.ORNAMENT, Link.INSERTION)
    others["score_row"] = np.where(adorned >= 0, strikes.row[adorned], -1)
    others["performance_row"] = rows
    others["confidence"] = np.where(
        adorned >= 0, confidence[adorned], 1 - matching.taken[rows].clip(max=1)
    )
    return np.concatenate((written, others))
