"""Features of time, all against the beat or the next note: metre, upbeat and typical rhythms."""

from functools import partial
from itertools import pairwise

import numpy as np

from musicrules.folk.features.definition import nominal, numeric, shared
from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.words import pick, rhythm

_METRES = {
    (): "free",
    (1,): "one beat",
    (1, 1): "duple",
    (1, 1, 1): "triple",
    (3, 3): "compound duple",
    (3, 3, 3): "compound triple",
    (3, 3, 3, 3): "compound quadruple",
}
_METRE_KINDS = ("simple", "compound", "additive")
_UPBEATS = ("none", "one note", "two notes", "three notes or more", "most of a bar")
_ENDINGS = ("on the downbeat", "after the downbeat")
_CHANGES = ("constant", "changing")
_UNIT_PARTS = 64


def _metre_name(groups: tuple[int, ...]) -> str:
    if groups in _METRES:
        return _METRES[groups]
    return f"bars of {len(groups)} beats" if len(set(groups)) == 1 else "+".join(map(str, groups))


def _metre_kind(groups: tuple[int, ...]) -> str | None:
    if len(set(groups)) > 1:
        return "additive"
    return ("compound" if groups[0] == 3 else "simple") if groups else None


def _upbeat(outline: Outline) -> np.ndarray:
    notes, barring = outline.notes, outline.barring
    in_first_bar = notes.sum(barring.bar == barring.bar[notes.first][notes.owner])
    count = in_first_bar.astype(np.int64) * (barring.place_tick[notes.first] > 0)
    is_long = (count > 0) & (3 * barring.place_tick[notes.first] < barring.bar_tick)
    return pick(_UPBEATS, np.where(is_long, 4, count.clip(0, 3)), ~barring.is_free)


def _ending(outline: Outline) -> np.ndarray:
    barring = outline.barring
    return pick(_ENDINGS, barring.place_tick[outline.notes.last].clip(0, 1), ~barring.is_free)


@shared
def _beats(outline: Outline) -> tuple[np.ndarray, np.ndarray]:
    """Give the start of each note's beat within the bar, and its end, in ticks."""
    barring, owner = outline.barring, outline.notes.owner
    bar = barring.bar_tick[owner]
    start, end = np.zeros_like(bar), bar.copy()
    for groups in filter(None, set(barring.groups)):
        own = np.array([groups == other for other in barring.groups])[owner] & barring.in_main
        edges = np.cumsum((0, *groups))
        beat = edges.searchsorted(barring.place_tick[own] * edges[-1] // bar[own], "right")
        start[own], end[own] = edges[[beat - 1, beat]] * bar[own] // edges[-1]
    return start, end


def _typical_rhythm(outline: Outline, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Name the commonest rhythm of the stretches, within bars, that the notes start in."""
    notes, barring = outline.notes, outline.barring
    place = barring.place_tick - start
    first = np.flatnonzero(np.diff(barring.bar, prepend=-1) | np.diff(start, prepend=-1))
    sizes = np.diff(first, append=len(place))
    scrambled = (place * 2**20 // (end - start).clip(1) + 1).astype(np.uint64) * np.uint64(
        0x9E3779B1
    )
    pattern = np.add.reduceat((scrambled ^ (scrambled >> np.uint64(15))) ** np.uint64(2), first)
    whole = barring.in_main & ~barring.is_free[notes.owner]
    whole &= (notes.position > 0) | (place == 0)  # an upbeat is only the end of a bar
    first, sizes, pattern = (column[whole[first]] for column in (first, sizes, pattern))
    named = np.full(notes.tunes, None, object)
    for tune, best in enumerate(notes.select(first).commonest(pattern).tolist()):
        if best >= 0:
            at = first[best]
            onsets = [*place[at : at + sizes[best]].tolist(), int(end[at] - start[at])]
            lengths = [later - earlier for earlier, later in pairwise(onsets)]
            named[tune] = rhythm(lengths, late=onsets[0] > 0)
    return named


def _bar_rhythm(outline: Outline) -> np.ndarray:
    bar = outline.barring.bar_tick[outline.notes.owner]
    return _typical_rhythm(outline, np.zeros_like(bar), bar)


def _per_beat(outline: Outline) -> np.ndarray:
    return np.where(outline.barring.is_free, np.nan, outline.beat_tick / outline.mean_tick)


def _syncopation(outline: Outline) -> np.ndarray:
    barring, notes, (start, end) = outline.barring, outline.notes, _beats(outline)
    weak = np.flatnonzero((barring.place_tick > start) & barring.in_main & (notes.following > 0))
    owner, onset = notes.owner[weak], barring.place_tick[weak]
    offset = onset + outline.duration_tick[weak]
    parts = _UNIT_PARTS * np.array([sum(groups) for groups in barring.groups])[owner]
    (first, uneven), stop = (divmod(t * parts, barring.bar_tick[owner]) for t in (onset, offset))
    within = (uneven == 0) & (stop[1] == 0) & _straddles(first, stop[0])  # a triplet does not
    share = notes.select(weak).sum((offset > end[weak]) | within) / notes.count
    return np.where(barring.is_free, np.nan, share)


def _straddles(first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """Tell the notes that hold over a stronger place than those on which they start and end.

    Places count parts of a unit, so the highest bit that changes marks the strongest one passed.
    """
    passed = np.minimum(1 << (np.frexp(first ^ (stop - 1))[1] - 1).clip(0, 30), _UNIT_PARTS)
    return np.asarray((first % passed > 0) & (stop % passed > 0))


def _pairs(outline: Outline) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each note's span and the next note's, and whether neither note is the last."""
    return outline.span_tick, np.roll(outline.span_tick, -1), outline.notes.following > 1


def _ratio_share(first: int, second: int, outline: Outline) -> np.ndarray:
    span, following, counts = _pairs(outline)
    notes = outline.notes
    return notes.sum(counts & (span * second == following * first)) / notes.sum(counts)


def _contrast(outline: Outline) -> np.ndarray:
    """The normalised pairwise variability index, as Patel and Daniele (2003) apply it to tunes."""
    span, following, counts = _pairs(outline)
    contrast = 200 * np.abs(span - following) / (span + following).clip(1)
    return outline.notes.sum(counts * contrast) / outline.notes.sum(counts)


def _snaps(outline: Outline) -> np.ndarray:
    """A snap's short note is the strong one, unlike that between two dotted notes."""
    span, following, counts = _pairs(outline)
    barring, notes = outline.barring, outline.notes
    strong = (barring.place_tick - _beats(outline)[0]) % (4 * span) == 0
    share = notes.sum(counts & strong & (following == 3 * span)) / notes.sum(counts)
    return np.where(barring.is_free, np.nan, share)


def _triplets(outline: Outline) -> np.ndarray:
    notes = outline.notes
    quarter = np.array([tune.ticks_per_quarter for tune in outline.tunes])[notes.owner]
    span = outline.span_tick
    in_thirds = (span * 64 % quarter != 0) & (span * 3 * 64 % quarter == 0)
    return notes.sum(in_thirds & (notes.following > 0)) / (notes.count - 1)


FEATURES = (
    nominal(
        "metre",
        "the metre",
        lambda outline: np.array([_metre_name(g) for g in outline.barring.groups], object),
    ),
    nominal(
        "metre_kind",
        "the kind of metre",
        lambda outline: np.array([*map(_metre_kind, outline.barring.groups)], object),
        *_METRE_KINDS,
    ),
    nominal(
        "metre_change",
        "the metre in the course of the tune",
        lambda o: pick(_CHANGES, o.barring.changes.astype(np.int64), ~o.barring.is_free),
        *_CHANGES,
    ),
    nominal("upbeat", "the upbeat", _upbeat, *_UPBEATS),
    nominal("ending", "the last note's place in the bar", _ending, *_ENDINGS),
    nominal("beat_rhythm", "the usual rhythm of a beat", lambda o: _typical_rhythm(o, *_beats(o))),
    nominal("bar_rhythm", "the usual rhythm of a bar", _bar_rhythm),
    numeric("notes_per_beat", "the number of notes to a beat", _per_beat),
    numeric("even_notes", "the share of notes as long as the next", partial(_ratio_share, 1, 1)),
    numeric("rhythmic_contrast", "the contrast of successive note lengths (nPVI)", _contrast),
    numeric("dotted_rhythms", "the share of dotted rhythms", partial(_ratio_share, 3, 1)),
    numeric("snaps", "the share of Scotch snaps", _snaps),
    numeric("triplets", "the share of triplet notes", _triplets),
    numeric("syncopation", "the share of syncopated notes", _syncopation),
)
