"""Sections: stretches with one time signature and one global tempo."""

import re
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musicrules.errors import MusicRulesError
from musicrules.model.score import Bars, Score
from musicrules.theory.metre import beat_ticks, time_signatures
from musicrules.theory.tempo_words import FAST_FROM, is_heading, nominal_tempo, restores_first_tempo
from musicrules.theory.timeline import distinct, span_at

DEFAULT_PACE = 120.0  # as in a MIDI file that states no tempo
_NEW_TEMPO = np.log(1.5)  # a lasting change by this factor is a new tempo, not rubato
_LASTING_BARS = 8  # a period; a shorter change is a cadenza or a ritardando
_STRAY_BARS = 2  # so many of those may be faster, and so many slower, as at a fermata
_PASSING_METRE_BARS = 2  # a time signature for so few bars is a way of writing, not a section
_LEAST_BAR_SEC = 1e-3  # keeps the pace finite where no time passes
_GOES_BACK = re.compile(r"da capo|dal segno|\bd\. ?[cs]\b", re.I)  # "Menuetto da capo"


class WrittenSections(NamedTuple):
    """The sections that the score itself shows."""

    start_tick: np.ndarray
    word_pace: np.ndarray  # beats a minute by the tempo word in force; NaN before the first
    has_word: np.ndarray  # whether that word stands at this section's start


class Sections(NamedTuple):
    """The sections of one performance."""

    start_tick: np.ndarray
    tempo: np.ndarray  # "slow" or "fast"


def written_sections(score: Score) -> WrittenSections:
    """Start a section at each tempo word, heading ("Var. II") and lasting change of metre."""
    titles = _titles(score)
    starts = sorted({int(score.bars["start_tick"][0]), *titles, *_metre_changes(score.bars)})
    paces: list[float] = []
    has_word, first = [], None
    for tick in starts:
        text = " ".join(titles.get(tick, ()))
        pace = nominal_tempo(text) or (first if restores_first_tempo(text) else None)
        first = first or pace
        has_word.append(pace is not None)
        paces.append(pace or (paces[-1] if paces else np.nan))
    return WrittenSections(np.array(starts), np.array(paces), np.array(has_word))


def nominal_pace(score: Score, written: WrittenSections) -> np.ndarray:
    """Each section's beats a minute by its tempo word, else its metronome mark, else 120."""
    marks = score.markings[score.markings["quarters_per_minute"] > 0]
    stated = np.full(len(written.start_tick), DEFAULT_PACE)
    if len(marks):
        quarters = marks["quarters_per_minute"][span_at(marks["onset_tick"], written.start_tick)]
        stated = quarters * pace_per_quarter(score, written.start_tick)
    return np.where(np.isnan(written.word_pace), stated, written.word_pace)


def unplayed_sections(score: Score, written: WrittenSections) -> Sections:
    """Class each section as slow or fast from the score alone."""
    return Sections(written.start_tick, _slow_or_fast(nominal_pace(score, written)))


def played_sections(
    score: Score, written: WrittenSections, ticks: np.ndarray, seconds: np.ndarray
) -> Sections:
    """Class each section by its tempo word or, where it has none, by the tempo played.

    ``ticks`` and ``seconds`` are the onsets of the melody notes that were played. A lasting change
    of tempo that the score does not announce starts a section too. A section without a word keeps
    the last word's class unless it is played at a clearly different tempo; after a change of
    metre a smaller difference is enough.
    """
    if len(ticks) < 2:
        return unplayed_sections(score, written)
    edges = distinct(np.clip([*score.bars["start_tick"], ticks[-1]], ticks[0], ticks[-1]))
    minutes = np.diff(np.interp(edges, ticks, seconds)).clip(_LEAST_BAR_SEC) / 60
    quarters = np.diff(edges) / score.ticks_per_quarter
    log_pace = np.log(quarters / minutes * pace_per_quarter(score, edges[:-1]))
    bounds = np.append(span_at(edges, written.start_tick), len(log_pace))
    metres = time_signatures(score.bars)[span_at(score.bars["start_tick"], written.start_tick)]
    starts, paces, under_word, word_metre = [], [], np.nan, None
    for index, nominal in enumerate(nominal_pace(score, written)):
        bars = log_pace[bounds[index] : bounds[index + 1]]
        changes = _tempo_changes(bars)
        starts += [written.start_tick[index], *edges[bounds[index] + changes]]
        for place, stretch in enumerate(np.split(bars, changes)):
            played = np.median(stretch) if len(stretch) else np.nan
            if place == 0 and written.has_word[index]:
                under_word, word_metre = played, metres[index]
            away = (played - under_word) * (1 if nominal < FAST_FROM else -1)
            limit = _NEW_TEMPO if metres[index] == word_metre else _NEW_TEMPO / 2
            unworded = np.isnan(written.word_pace[index]) and len(stretch)
            paces.append(np.exp(played) if unworded or away > limit else nominal)
    return Sections(np.array(starts), _slow_or_fast(np.array(paces)))


def override_tempo(score: Score, sections: Sections, overrides: dict[str, str]) -> Sections:
    """Set the global tempo from the given bar numbers on, each time that those bars come round."""
    if not overrides:
        return sections
    numbers = [str(number).lower() for number in score.bars["number"]]
    for number in overrides.keys() - {"", *numbers}:
        raise MusicRulesError(f"{score.name}: global_tempo names bar {number}, which is not played")
    # Bars first come round in written order, so a repeat finds the tempo that its bars had before.
    tempo_of, current = {}, overrides.get("", "")
    if numbers[0] == "0":
        current = overrides.get("1", current)  # an upbeat belongs to bar 1
    for number in dict.fromkeys(numbers):
        tempo_of[number] = current = overrides.get(number, current)
    given = np.array([tempo_of[number] for number in numbers], object)
    bar_starts = score.bars["start_tick"]
    starts = np.union1d(sections.start_tick, bar_starts[1:][given[1:] != given[:-1]])
    given = given[span_at(bar_starts, starts)]
    found = sections.tempo[span_at(sections.start_tick, starts)]
    return Sections(starts, np.where(given == "", found, given))


def _titles(score: Score) -> dict[int, list[str]]:
    """The tempo words and headings by tick, except those that a repeat merely brings back."""
    words = score.markings[np.isin(score.markings["kind"], ("tempo", "words"))]
    titles: dict[int, list[str]] = {}
    for text, bar, tick in words[["text", "bar", "onset_tick"]].tolist():
        is_title = nominal_tempo(text) or restores_first_tempo(text) or is_heading(text)
        if is_title and not _GOES_BACK.search(text):
            start, length = score.bars[["start_tick", "length_tick"]][bar].tolist()
            opens_bar = bar == 0 or 2 * (tick - start) < length
            titles.setdefault(start if opens_bar else tick, []).append(text)
    return dict(next(alike) for _, alike in groupby(titles.items(), lambda title: title[1]))


def _metre_changes(bars: Bars) -> list[int]:
    """Where one time signature gives way to another, not counting those of a bar or two."""
    metre = bars[["beats", "beat_unit"]]
    runs = np.flatnonzero(np.append(True, metre[1:] != metre[:-1]))
    lasting = runs[np.diff(runs, append=len(bars)) > _PASSING_METRE_BARS]
    return bars["start_tick"][lasting[1:][metre[lasting[1:]] != metre[lasting[:-1]]]].tolist()


def _tempo_changes(log_pace: np.ndarray) -> np.ndarray:
    """The bars from which the tempo is clearly and lastingly not what it was."""
    width = _LASTING_BARS
    if len(log_pace) < 2 * width:
        return np.empty(0, int)
    windows = sliding_window_view(log_pace, width)
    ordered = np.sort(windows)
    low, high = ordered[:, _STRAY_BARS], ordered[:, -1 - _STRAY_BARS]
    means = windows.mean(axis=1)
    clear = np.maximum(low[width:] - high[:-width], low[:-width] - high[width:]) > _NEW_TEMPO
    step = np.where(clear, np.abs(means[width:] - means[:-width]), 0)
    largest = sliding_window_view(np.pad(step, width), 2 * width + 1).argmax(axis=1) == width
    return np.flatnonzero(clear & largest) + width


def pace_per_quarter(score: Score, ticks: np.ndarray) -> np.ndarray:
    """Turn quarters a minute into a pace: their geometric mean with the beats a minute.

    Beats alone would make an Allegro in 2/2 slow and an Andante in 3/8 fast.
    """
    beat = beat_ticks(score)[span_at(score.bars["start_tick"], ticks)]
    return np.sqrt(score.ticks_per_quarter / beat)


def _slow_or_fast(pace: np.ndarray) -> np.ndarray:
    return np.where(pace < FAST_FROM, "slow", "fast").astype(object)
