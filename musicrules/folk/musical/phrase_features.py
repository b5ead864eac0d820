"""Features of phrases: their lengths, contours and cadence tones, the form, and the words."""

import numpy as np

from musicrules.folk.features.definition import nominal, numeric, shared
from musicrules.folk.features.spans import Spans
from musicrules.folk.musical.form import forms
from musicrules.folk.musical.outline import Outline
from musicrules.folk.musical.phrases import phrases_of
from musicrules.folk.musical.words import PLACES, SHAPES, pick, places, shapes


def _bars(outline: Outline) -> np.ndarray:
    phrases, barring = phrases_of(outline), outline.barring
    end = (outline.onset_tick + outline.span_tick)[phrases.last]
    length = (end - outline.onset_tick[phrases.first]) / barring.bar_tick[phrases.spans.owner]
    bars = np.floor(length + 0.5).clip(1)
    return np.where(barring.is_free, np.nan, bars[phrases.spans.commonest(bars)])


@shared
def _contours(outline: Outline) -> np.ndarray:
    """Compare each phrase's first note, the mean of its inner notes and its last, as Huron does."""
    phrases, cents = phrases_of(outline), outline.cents
    first, last = cents[phrases.first], cents[phrases.last]
    inner = phrases.last - phrases.first - 1
    total = np.add.reduceat(cents, phrases.first) - first - last
    middle = np.where(inner > 0, total / inner.clip(1), (first + last) / 2)
    return shapes(first / 100, middle / 100, last / 100)


def _usual_contour(outline: Outline) -> np.ndarray:
    contours = _contours(outline)
    return pick(SHAPES, contours[phrases_of(outline).spans.commonest(contours)])


@shared
def _cadences(outline: Outline) -> tuple[Spans, np.ndarray]:
    """Give the last notes of all phrases but each tune's last."""
    phrases = phrases_of(outline)
    inner = phrases.spans.following > 0
    return phrases.spans.select(inner), phrases.last[inner]


def _cadence_tone(outline: Outline, preference: np.ndarray) -> np.ndarray:
    """Name the cadence tone that comes first in a ``preference``, which has a value a note."""
    cadences, note = _cadences(outline)
    best = cadences.best(preference[note])
    return places(np.append(outline.step[note], 0)[best], best >= 0)


def _middle_cadence(outline: Outline) -> np.ndarray:
    notes, end = outline.notes, outline.onset_tick + outline.span_tick
    whole = outline.onset_tick[notes.first] + end[notes.last]
    return _cadence_tone(outline, -np.abs(2 * end - whole[notes.owner]))


def _cadences_on_final(outline: Outline) -> np.ndarray:
    cadences, note = _cadences(outline)
    return cadences.mean(outline.degree[note] == 0)


def _notes_per_syllable(outline: Outline) -> np.ndarray:
    """A syllable lasts until the next or a rest, and the last one to the end of its phrase."""
    notes = outline.notes
    sung = np.zeros(len(notes.owner), bool)
    for tune, first in zip(outline.tunes, notes.first.tolist(), strict=True):
        if tune.syllables:
            sung[first : first + len(tune.syllables)] = [bool(text) for text in tune.syllables]
    index = np.arange(len(sung))
    after_words = index > notes.max(index * sung)[notes.owner]
    breaks = np.roll(outline.rests_after, 1) | (notes.position == 0)
    breaks |= after_words & phrases_of(outline).starts
    return notes.sum(sung[np.maximum.accumulate(index * (sung | breaks))]) / notes.sum(sung)


FEATURES = (
    numeric(
        "phrase_notes",
        "the mean number of notes in a phrase",
        lambda outline: outline.notes.count / phrases_of(outline).spans.count,
    ),
    numeric("phrase_bars", "the usual number of bars in a phrase", _bars),
    nominal("phrase_contour", "the usual contour of a phrase", _usual_contour, *SHAPES),
    nominal(
        "first_contour",
        "the contour of the first phrase",
        lambda outline: pick(SHAPES, _contours(outline)[phrases_of(outline).spans.first]),
        *SHAPES,
    ),
    nominal(
        "last_contour",
        "the contour of the last phrase",
        lambda outline: pick(SHAPES, _contours(outline)[phrases_of(outline).spans.last]),
        *SHAPES,
    ),
    nominal(
        "first_cadence",
        "the note that ends the first phrase",
        lambda outline: _cadence_tone(outline, outline.notes.following),
        *PLACES,
    ),
    nominal("middle_cadence", "the note that ends the first half", _middle_cadence, *PLACES),
    nominal(
        "penultimate_cadence",
        "the note that ends the last phrase but one",
        lambda outline: _cadence_tone(outline, outline.notes.position),
        *PLACES,
    ),
    numeric("cadences_on_final", "the share of inner cadences on the final", _cadences_on_final),
    nominal("form", "the form", lambda outline: forms(outline, phrases_of(outline))),
    numeric("notes_per_syllable", "the number of notes to a syllable", _notes_per_syllable),
)
