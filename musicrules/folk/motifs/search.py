"""Find a typed motif in tunes, and say where it stands."""

from collections.abc import Sequence

import numpy as np

from musicrules.folk.motifs.query import Query
from musicrules.folk.motifs.spelling import phrase_ends, words_of
from musicrules.folk.musical.outline import Outline
from musicrules.model.score import Score, blank_notes
from musicrules.model.tune import Tune
from musicrules.theory.bars import tune_bars
from musicrules.theory.metre import places
from musicrules.theory.timeline import span_at

_LEEWAY = 0.02  # of a length: 0.33 will do for a third, and ticks may not divide evenly


def first_notes(tunes: Sequence[Tune], query: Query) -> list[np.ndarray]:
    """Give, for each tune, the indices of the notes on which the motif starts.

    A tune that is written out twice has it each time, but never across the join.
    """
    outline = Outline(tunes)
    notes = outline.notes
    starts = np.flatnonzero(notes.following >= query.size - 1)
    if query.place == "opening":
        starts = starts[notes.position[starts] == 0]
    elif query.place != "anywhere":
        ends = phrase_ends(outline) if query.place == "cadence" else notes.following == 0
        starts = starts[ends[starts + query.size - 1]]
    if query.line:
        line = words_of(outline)[query.line]
        held = line.values % 12 if query.any_octave else line.spelt()
        for at, word in enumerate(query.words):
            starts = starts[held[starts + at] == (int(word) % 12 if query.any_octave else word)]
    for at, length in enumerate(query.proportions):
        ratio = outline.span_tick[starts + at] / outline.span_tick[starts]
        starts = starts[np.isclose(ratio, float(length / query.proportions[0]), rtol=_LEEWAY)]
    found = np.split(notes.position[starts], starts.searchsorted(notes.first[1:]))
    return [
        np.add.outer(np.arange(0, len(tune.notes), period), own).ravel()
        for tune, period, own in zip(tunes, notes.count.tolist(), found, strict=True)
    ]


def written_places(tune: Tune, notes: np.ndarray) -> list[tuple[int, str, float]]:
    """Give each note's index, bar and beat. A place that is played again comes once."""
    bars, ticks = tune_bars(tune), tune.notes["onset_tick"][notes]
    played = span_at(bars["start_tick"], ticks)
    beats = places(Score(tune.name, tune.ticks_per_quarter, blank_notes(0), bars), ticks).beat
    shown = np.where(bars["beats"][played] > 0, beats.round(6) + 1, np.nan)
    rows = np.take(tune.route, played) if tune.route else played
    found: dict[tuple[int, float], tuple[int, str, float]] = {}
    for at, place in enumerate(zip(rows.tolist(), beats.tolist(), strict=True)):
        found.setdefault(place, (int(notes[at]), bars["number"][played[at]], float(shown[at])))
    return list(found.values())
