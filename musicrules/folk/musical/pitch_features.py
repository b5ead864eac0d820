"""Features of pitch, all against the final: degrees, scale, mode, ambitus and the tune's course."""

from functools import partial

import numpy as np

from musicrules.folk.features.definition import nominal, numeric, shared
from musicrules.folk.features.spans import Spans
from musicrules.folk.musical.outline import OCTAVE_CENTS, Outline
from musicrules.folk.musical.tonic import (
    ABOVE_TONIC,
    MODES,
    degree_shares,
    is_microtone,
    modes,
    tonics,
)
from musicrules.folk.musical.words import PLACES, SHAPES, STEPS, pick, places, shapes
from musicrules.theory.keys import MAJOR_SCALE
from musicrules.theory.names import INTERVALS

_NEUTRAL_CENTS = {"second": 150, "third": 350, "sixth": 850, "seventh": 1050}
_LEAST_SHARE = 0.01  # a rarer degree is no part of the scale
_OPENING_SHARE, _LEAST_OPENING_NOTES = 0.1, 8
_PENTATONIC = {"do": 0, "re": 2, "mi": 4, "sol": 7, "la": 9}
_DIATONIC = np.isin(ABOVE_TONIC, MAJOR_SCALE)
_SCALES = (
    *(f"{name} pentatonic" for name in _PENTATONIC),
    *("four notes or fewer", "five notes with a semitone", "hexatonic", "diatonic"),
    *("seven notes, not diatonic", "more than seven notes"),
)
_FINALS = ("tonic", *INTERVALS[1:])

_tonics = shared(tonics)


def _time_share(outline: Outline, chosen: np.ndarray) -> np.ndarray:
    time = outline.duration_tick
    return outline.notes.sum(time * chosen) / outline.notes.sum(time)


def _degree_share(degree: int, outline: Outline) -> np.ndarray:
    return degree_shares(outline)[:, degree].copy()


def _neutral_share(cents: int, outline: Outline) -> np.ndarray:
    return _time_share(outline, np.abs(outline.cents % OCTAVE_CENTS - cents) < 25)


def _most_dwelt_on(outline: Outline, values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Give the value that some notes spend most time on; NaN for a tune without such notes."""
    chosen = np.flatnonzero(among)
    best = outline.notes.select(chosen).commonest(values[chosen], outline.duration_tick[chosen])
    return np.append(values[chosen], np.nan)[best]


def _intonation(step: int, outline: Outline) -> np.ndarray:
    return _most_dwelt_on(outline, outline.cents % OCTAVE_CENTS, outline.step % 7 == step)


def _place_dwelt_on(outline: Outline, among: np.ndarray) -> np.ndarray:
    step = _most_dwelt_on(outline, outline.step, among)
    return places(np.nan_to_num(step).astype(np.int64), ~np.isnan(step))


@shared
def _above_tonic(outline: Outline) -> np.ndarray:
    return np.take_along_axis(degree_shares(outline), ABOVE_TONIC[_tonics(outline)], 1)


def _scale(outline: Outline) -> np.ndarray:
    used = _above_tonic(outline) >= _LEAST_SHARE
    used[:, 0] = True
    size, roots = used.sum(axis=1), list(_PENTATONIC.values())
    signs = [
        *((used == np.isin(ABOVE_TONIC[root], roots)).all(axis=1) for root in roots),
        *(size <= 4, size == 5, size == 6, (used[:, None] == _DIATONIC).all(axis=2).any(axis=1)),
        *(size == 7, size > 7),
    ]
    return pick(_SCALES, np.argmax(signs, axis=0))


def _semitones(outline: Outline) -> np.ndarray:
    return outline.cents / 100


def _level(outline: Outline, among: np.ndarray | bool = True) -> np.ndarray:
    time = outline.duration_tick * among
    return outline.notes.sum(outline.cents * time) / outline.notes.sum(time) / 100


@shared
def _opening(outline: Outline) -> np.ndarray:
    notes = outline.notes
    size = np.maximum(_OPENING_SHARE * notes.count, _LEAST_OPENING_NOTES)
    return notes.position < size[notes.owner]


def _direction(outline: Outline) -> np.ndarray:
    notes = outline.notes
    third = 3 * notes.position // notes.count[notes.owner]
    return pick(SHAPES, shapes(*(_level(outline, third == part) for part in range(3))))


def _approach(outline: Outline) -> np.ndarray:
    notes = outline.notes
    before = notes.max(np.where(outline.step != 0, np.arange(len(outline.step)), -1))
    return places(outline.step[before], before >= 0)


def _motion(least: int, most: float, outline: Outline) -> np.ndarray:
    pairs, earlier = outline.notes.pairs()
    size = np.abs(np.diff(outline.cents)[earlier])
    return pairs.mean((least <= size) & (size <= most))


def _pentatonic_share(outline: Outline) -> np.ndarray:
    roots = list(_PENTATONIC.values())
    on_each = degree_shares(outline)[:, ABOVE_TONIC[:, roots]].sum(axis=2)
    return np.asarray(on_each.max(axis=1).round(12))


@shared
def _moves(outline: Outline) -> tuple[Spans, np.ndarray]:
    """Give the moves from one pitch to another, without repeated notes, in cents."""
    pairs, earlier = outline.notes.pairs()
    cents = np.diff(outline.cents)[earlier]
    moving = np.abs(cents) >= 50
    return pairs.select(moving), cents[moving]


def _falls(outline: Outline) -> np.ndarray:
    moves, cents = _moves(outline)
    return moves.mean(cents < 0)


def _turns(outline: Outline) -> np.ndarray:
    moves, cents = _moves(outline)
    pairs, earlier = moves.pairs()
    return pairs.mean(cents[earlier] * cents[earlier + 1] < 0)


def _broken_chords(outline: Outline) -> np.ndarray:
    moves, cents = _moves(outline)
    pairs, earlier = moves.pairs()
    first, second = cents[earlier], cents[earlier + 1]
    skips = (np.abs(cents) > 250) & (np.abs(cents) < 550)
    return pairs.mean(skips[earlier] & skips[earlier + 1] & (first * second > 0))


FEATURES = (
    nominal(
        "final",
        "the last note's place above the tonic",
        lambda outline: pick(_FINALS, -_tonics(outline) % 12),
        *_FINALS,
    ),
    nominal("mode", "the mode", lambda outline: modes(_above_tonic(outline)), *MODES),
    nominal("scale", "the scale", _scale, *_SCALES),
    numeric("share_pentatonic", "the share of time on one pentatonic scale", _pentatonic_share),
    numeric("share_final", "the share of time on the final", partial(_degree_share, 0)),
    *(
        numeric(
            f"share_{name.replace(' ', '_')}",
            f"the share of time on the {name} above the final",
            partial(_degree_share, degree),
        )
        for degree, name in enumerate(INTERVALS[1:], 1)
    ),
    *(
        numeric(
            f"share_neutral_{name}",
            f"the share of time on the neutral {name} above the final",
            partial(_neutral_share, cents),
        )
        for name, cents in _NEUTRAL_CENTS.items()
    ),
    numeric(
        "share_microtones",
        "the share of time on microtones",
        lambda outline: _time_share(outline, is_microtone(outline)),
    ),
    *(
        numeric(
            f"{name}_cents",
            f"the usual size of the {name} above the final in cents",
            partial(_intonation, step),
        )
        for step, name in enumerate(STEPS[:-1], 1)
    ),
    numeric("ambitus", "the range in semitones", lambda o: o.notes.range(o.cents) / 100),
    numeric(
        "lowest_note",
        "the lowest note in semitones above the final",
        lambda outline: outline.notes.min(_semitones(outline)),
    ),
    numeric(
        "highest_note",
        "the highest note in semitones above the final",
        lambda outline: outline.notes.max(_semitones(outline)),
    ),
    numeric("tessitura", "the mean pitch in semitones above the final", _level),
    nominal("opening_note", "the first note", lambda o: places(o.step[o.notes.first]), *PLACES),
    numeric(
        "opening_tessitura",
        "the opening's mean pitch in semitones above the final",
        lambda outline: _level(outline, _opening(outline)),
    ),
    nominal(
        "opening_centre",
        "the note that the opening dwells on",
        lambda outline: _place_dwelt_on(outline, _opening(outline)),
        *PLACES,
    ),
    nominal(
        "dominant",
        "the dominant or reciting tone",
        lambda outline: _place_dwelt_on(outline, outline.step != 0),
        *PLACES,
    ),
    nominal("direction", "the course of the whole melody", _direction, *SHAPES),
    nominal("final_approach", "the note that leads to the final", _approach, *PLACES),
    numeric("repeated_notes", "the share of notes that are repeated", partial(_motion, 0, 49)),
    numeric("steps", "the share of moves by step", partial(_motion, 50, 250)),
    numeric("thirds", "the share of moves by a third", partial(_motion, 251, 450)),
    numeric("leaps", "the share of leaps of a fourth or more", partial(_motion, 451, np.inf)),
    numeric("semitones", "the share of moves by a semitone", partial(_motion, 50, 125)),
    numeric("wide_leaps", "the share of leaps of a sixth or more", partial(_motion, 751, np.inf)),
    numeric("broken_chords", "the share of broken chords", _broken_chords),
    numeric("falls", "the share of moves that go down", _falls),
    numeric("turns", "the share of moves that change direction", _turns),
)
