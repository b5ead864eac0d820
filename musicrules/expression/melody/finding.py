"""From a score to its melody, which is the same in every repeat and every performance."""

from dataclasses import replace
from functools import lru_cache
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from musicrules.expression.melody.corrections import corrected
from musicrules.expression.melody.cues import Candidates
from musicrules.expression.melody.passages import best_melody
from musicrules.expression.melody.voices import Place, Voices, melody_notes
from musicrules.expression.melody.weights import WITH_VOICES, WITHOUT_VOICES
from musicrules.expression.settings import ExpressionSettings
from musicrules.model.content import KEPT_SCORES, ByContent
from musicrules.model.score import Score
from musicrules.model.unfolding import as_played, unfold

CLEAR_FROM = 0.5
"""A melody note of lower confidence has no labels."""


class Melody(NamedTuple):
    """Rows of ``score.notes``, at most one for each onset, and the confidence in each, 0 to 1."""

    rows: np.ndarray
    confidence: np.ndarray


def find_melody(score: Score, settings: ExpressionSettings | None = None) -> Melody:
    """Find the melody of a score, with the user's corrections. It has no grace notes.

    Raises
    ------
    MusicRulesError
        If the score has no notes, or none where the settings or a correction put the melody.
    """
    settings = settings or ExpressionSettings()
    place = Place(settings.melody_part, settings.melody_staff, settings.melody_voice)
    known = _by_id(ByContent(_once_through(score.written or score)), place)
    confidence = np.array(list(map(known.get, score.notes["id"].tolist(), repeat(np.nan))))
    if np.isnan(confidence).all():  # only bars without a melody are played
        rows, sure = _search(score, place)
        confidence[rows] = sure
    if settings.corrected_melody:
        confidence = corrected(score, confidence, settings.corrected_melody)
    rows = np.flatnonzero(~np.isnan(confidence))
    rows = rows[np.unique(score.notes["onset_tick"][rows], return_index=True)[1]]
    return Melody(rows, confidence[rows])


def _once_through(written: Score) -> Score:
    """Leave out the repeats that a match file lists. They would count double."""
    if written.route is None:
        return written
    is_kept = np.ones(len(written.bars), bool)
    is_kept[written.notes["bar"]] = False
    is_kept[written.notes["bar"][_first_rows(written)]] = True
    score = unfold(written, np.flatnonzero(is_kept).tolist())
    score.bars["number"] = ""
    route = tuple(range(len(score.bars)))
    return replace(score, markings=score.markings[:0], route=route, written=None)


@lru_cache(KEPT_SCORES)
def _by_id(music: ByContent, place: Place) -> dict[str, float]:
    """The confidence in each melody note, judged where it first comes."""
    score = as_played(music.score, repeats=False)
    rows, confidence = _search(score, place)
    first = np.isin(rows, _first_rows(score))
    return dict(
        zip(score.notes["id"][rows[first]].tolist(), confidence[first].tolist(), strict=True)
    )


def _first_rows(score: Score) -> np.ndarray:
    ids = score.notes["id"].tolist()
    if len(set(ids)) == len(ids):
        return np.arange(len(ids))
    backwards = zip(reversed(ids), count(len(ids) - 1, -1))
    return np.array(list(dict(backwards).values()), np.intp)


def _search(score: Score, place: Place) -> Melody:
    rows = melody_notes(score, place)
    voices = Voices(score, score.notes[rows])
    # A melody that the user or the file has named is taken as it stands.
    if place.voice is not None or set(np.unique(voices.notes["voice"])) == {0, 1}:
        return Melody(rows[voices.lead], np.ones(len(voices.lead)))
    # The cues are those of piano music: a singer keeps the melody, whatever the piano plays.
    if np.ptp(voices.notes["part"]) and voices.staff.max() > 1:
        line = voices.followed()
        return Melody(rows[line], np.ones(len(line)))
    found = Candidates(voices)
    if not found.strand.any():
        return Melody(rows[found.rows], np.ones(len(found)))
    path, confidence = best_melody(found, WITH_VOICES if voices.are_stated else WITHOUT_VOICES)
    return Melody(rows[found.rows[path]], confidence)
