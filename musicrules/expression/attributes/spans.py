"""The attributes of beats, bars and phrases. In a meaning, ``{unit}`` stands for any of them."""

from dataclasses import replace

import numpy as np

from musicrules.expression.attributes import paper, shape, tonal, written
from musicrules.expression.attributes.definition import FAMILIES, Computation, nominal, numeric
from musicrules.expression.markings import pedal_marks, tempo_drift
from musicrules.expression.playing import fermata_ends
from musicrules.expression.units.spans import Spans
from musicrules.model.score import Detail, Mark
from musicrules.tables.schema import Column
from musicrules.theory.groups import (
    capped,
    group_ends,
    notes_after,
    notes_before,
    place_in_group,
    progress_in_group,
)
from musicrules.theory.harmony import QUALITIES
from musicrules.theory.line import by_sign, count_between, first_of, following, named, previous
from musicrules.theory.metre import HALF_BAR, beats_per_bar
from musicrules.theory.phrases import CADENCES, closes_part
from musicrules.theory.timeline import span_at

_PLACES = "first inside last alone"


@nominal("the section's tempo", "slow fast")
def global_tempo(spans: Spans) -> np.ndarray:
    return spans.moments.global_tempo[spans.moment]


@nominal("the time signature")
def time_signature(spans: Spans) -> np.ndarray:
    return paper.time_signature(spans.moments)[spans.moment]


@nominal("the time that the passage is played", "first repeat")
def repetition(spans: Spans) -> np.ndarray:
    return named(spans.bar_pass > 1, ("first", "repeat"))


@numeric("the written dynamic at the start of the {unit} (2 for pp, 3 for p, 5 for mf, 6 for f)")
def dynamic_level(spans: Spans) -> np.ndarray:
    return spans.moments.dynamics.level[spans.moment]


@nominal("the written dynamic against the previous {unit}'s", "softer equal louder")
def dynamic_change(spans: Spans) -> np.ndarray:
    """Each is the mean over its onsets and beats."""
    level = spans.mean(spans.moments.onset, spans.moments.dynamics.level).round(6)
    return by_sign(level - previous(level), ("softer", "equal", "louder"))


@nominal("the prevailing hairpin or word in the {unit}", "diminuendo none crescendo")
def hairpin(spans: Spans) -> np.ndarray:
    swell = spans.mean(spans.moments.onset, spans.moments.dynamics.swell)
    return by_sign(_if_told(spans, swell), ("diminuendo", "none", "crescendo"))


@nominal("the written change of tempo in the {unit}", "slower none faster")
def tempo_mark(spans: Spans) -> np.ndarray:
    drift = spans.mean(spans.moments.onset, tempo_drift(spans.moments))
    return by_sign(_if_told(spans, drift), ("slower", "none", "faster"))


@nominal("the local key against the home key", "home parallel dominant subdominant relative other")
def local_key(spans: Spans) -> np.ndarray:
    return tonal.local_key(spans.moments)[spans.moment]


@nominal("the mode of the local key", "major minor")
def local_mode(spans: Spans) -> np.ndarray:
    return tonal.local_mode(spans.moments)[spans.moment]


@nominal("the cadence that arrives in the {unit}", CADENCES)
def cadence(spans: Spans) -> np.ndarray:
    strongest = spans.greatest(spans.melody.onset, spans.melody.phrases.cadence)
    return named(np.nan_to_num(strongest), CADENCES)


@numeric("the number of onsets a beat in the {unit}")
def onsets_per_beat(spans: Spans) -> np.ndarray:
    onsets = np.unique(spans.notes["onset_tick"])
    return (spans.count(onsets) / np.where(spans.beats > 0, spans.beats, np.nan)).round(1)


@numeric("the usual number of notes struck at once in the {unit}")
def chord_size(spans: Spans) -> np.ndarray:
    onsets, sizes = np.unique(spans.notes["onset_tick"], return_counts=True)
    return spans.mean(onsets, sizes).round(1)


@numeric("the melody's height in the {unit} above its median in semitones")
def melody_height(spans: Spans) -> np.ndarray:
    return spans.mean(spans.melody.onset, shape.register(spans.melody)).round()


@numeric("the share of the {unit}'s notes that are marked staccato")
def staccato_share(spans: Spans) -> np.ndarray:
    marked = spans.notes["marks"] & int(Mark.STACCATO | Mark.STACCATISSIMO) != 0
    return _if_told(spans, spans.mean(spans.notes["onset_tick"], marked).round(1), Detail.MARKS)


@numeric("the share of the {unit}'s melody notes that are slurred to the next")
def slurred_share(spans: Spans) -> np.ndarray:
    return _if_told(spans, spans.mean(spans.melody.onset, spans.melody.slurred).round(1))


@numeric("the share of the section (between double bars) that has passed")
def section_progress(spans: Spans) -> np.ndarray:
    return progress_in_group(spans.start, _ends_section(spans))


@nominal("the {unit}'s place in its section (between double bars)", _PLACES)
def section_position(spans: Spans) -> np.ndarray:
    return place_in_group(_ends_section(spans))


_OF_ALL = tuple(FAMILIES[__name__].values())


@nominal("the {unit}'s place in its phrase", _PLACES)
def phrase_position(spans: Spans) -> np.ndarray:
    return place_in_group(_ends_phrase(spans))


@numeric("the share of the phrase that has passed")
def phrase_progress(spans: Spans) -> np.ndarray:
    return progress_in_group(spans.start, _ends_phrase(spans))


@nominal("the {unit}'s place against its phrase's highest note", "before at after")
def phrase_peak(spans: Spans) -> np.ndarray:
    peak = spans.melody.onset[_peaks(spans)][spans.opening_note]
    return first_of({"after": peak < spans.start, "at": peak < spans.stop}, "before")


@nominal("the cadence that arrives in the next {unit}", CADENCES)
def next_cadence(spans: Spans) -> np.ndarray:
    return following(cadence(spans))


@nominal("the start of the {unit}", "struck held silent")
def attack(spans: Spans) -> np.ndarray:
    onsets = spans.notes["onset_tick"]
    until = np.append(-1, np.maximum.accumulate(onsets + spans.notes["duration_tick"]))
    is_held = until[np.searchsorted(onsets, spans.start)] > spans.start
    return first_of({"struck": np.isin(spans.start, onsets), "held": is_held}, "silent")


@nominal("the motion in the {unit} against the previous one", "calmer equal busier")
def motion_change(spans: Spans) -> np.ndarray:
    """By the number of onsets a beat."""
    rate = onsets_per_beat(spans)
    return by_sign(rate - previous(rate), ("calmer", "equal", "busier"))


@numeric("the melody's rise since the previous {unit} in semitones (a fall is negative)")
def melody_rise(spans: Spans) -> np.ndarray:
    pitch = spans.mean(spans.melody.onset, spans.melody.pitch)
    return (pitch - previous(pitch)).round()


@nominal("the chord's root in the local key", tonal.ROOTS)
def chord_root(spans: Spans) -> np.ndarray:
    return tonal.chord_root(spans.moments)[spans.moment]


@nominal("the chord at the start of the {unit}", QUALITIES)
def chord_quality(spans: Spans) -> np.ndarray:
    return tonal.chord_quality(spans.moments)[spans.moment]


@nominal("the harmony at the start of the {unit}", "unchanged new")
def harmony_change(spans: Spans) -> np.ndarray:
    return tonal.harmony_change(spans.moments)[spans.moment]


@nominal("the harmony at the start of the next {unit}", "unchanged new")
def next_harmony_change(spans: Spans) -> np.ndarray:
    return following(harmony_change(spans))


@nominal("the written stress in the {unit} (sf, fp or an accent on the melody)", "absent present")
def stress_mark(spans: Spans) -> np.ndarray:
    melody = spans.melody
    is_stressed = spans.count(melody.onset[melody.dynamics.stressed]) > 0
    return named(_if_told(spans, is_stressed), ("absent", "present"))


@nominal("the melody's ornament in the {unit}", "trill grace-note arpeggio none")
def ornament(spans: Spans) -> np.ndarray:
    names = ("trill", "grace-note", "arpeggio")
    kinds = written.ornament(spans.melody)
    holds = [spans.count(spans.melody.onset[kinds == name]) > 0 for name in names]
    first = np.select(holds, range(len(names)), len(names))
    return named(_if_told(spans, first, Detail.MARKS), (*names, "none"))


@nominal("the written pedal in the {unit}", "none new held")
def pedal_mark(spans: Spans) -> np.ndarray:
    marks = spans.greatest(spans.moments.onset, pedal_marks(spans.moments))
    return named(marks, ("none", "held", "new"))


_OF_BEATS_AND_BARS = tuple(FAMILIES[__name__].values())


@numeric("the beat's number in the bar")
def beat_in_bar(spans: Spans) -> np.ndarray:
    return paper.beat_in_bar(spans.moments)[spans.moment]


@nominal("the beat's place in the bar", "downbeat middle last other")
def beat_role(spans: Spans) -> np.ndarray:
    """The middle is the third beat of four."""
    beat = beat_in_bar(spans)
    count = beats_per_bar(spans.score)[spans.bar]
    is_middle = spans.moments.strength[spans.moment] == HALF_BAR
    cases = {"downbeat": beat == 1, "middle": is_middle, "last": beat == count, "other": beat > 1}
    return first_of(cases)


@numeric("the number of beats left in the phrase (at most 8)")
def beats_to_phrase_end(spans: Spans) -> np.ndarray:
    return notes_after(_ends_phrase(spans))


@numeric("the bar's number in its phrase (at most 8)")
def bar_in_phrase(spans: Spans) -> np.ndarray:
    return capped(notes_before(_ends_phrase(spans)) + 1)


@numeric("the number of bars left in the phrase (at most 8)")
def bars_to_phrase_end(spans: Spans) -> np.ndarray:
    return notes_after(_ends_phrase(spans))


@numeric("the number of new harmonies a bar")
def harmonic_rhythm(spans: Spans) -> np.ndarray:
    changes = spans.moments.onset[tonal.harmony_change(spans.moments) == "new"]
    return (spans.count(changes) / spans.bars_between(spans.start, spans.stop).clip(1)).round(1)


@numeric("the phrase's length in bars (at most 16)")
def phrase_bars(spans: Spans) -> np.ndarray:
    return np.floor(spans.bars_between(spans.start, spans.stop) + 0.5).clip(max=16)


@nominal("the phrase's start", "downbeat upbeat after-downbeat")
def phrase_opening(spans: Spans) -> np.ndarray:
    """An upbeat starts in the second half of the bar."""
    beat = beat_in_bar(spans) - 1
    is_late = 2 * beat >= beats_per_bar(spans.score)[spans.bar]
    return first_of({"downbeat": beat == 0, "upbeat": is_late, "after-downbeat": beat > 0})


@numeric("the share of the phrase that has passed at its highest note")
def peak_place(spans: Spans) -> np.ndarray:
    last = spans.closing_note
    peak, end = spans.melody.onset[_peaks(spans)][last], spans.melody.onset[last]
    return ((peak - spans.start) / np.where(end > spans.start, end - spans.start, np.nan)).round(1)


@numeric("the range of the phrase's melody in semitones")
def melody_range(spans: Spans) -> np.ndarray:
    onset, pitch = spans.melody.onset, spans.melody.pitch
    return spans.greatest(onset, pitch) + spans.greatest(onset, -pitch)


@nominal("the key at the phrase's end", "unchanged new")
def modulation(spans: Spans) -> np.ndarray:
    key = spans.melody.chords.key
    return named(key[spans.closing_note] != key[spans.opening_note], ("unchanged", "new"))


@nominal("the break after the phrase", "fermata rest none")
def phrase_ending(spans: Spans) -> np.ndarray:
    melody, last = spans.melody, spans.closing_note
    pauses = count_between(fermata_ends(spans.score), melody.onset[last] + 1, spans.stop + 1)
    return first_of({"fermata": pauses > 0, "rest": melody.rest_after[last] > 0}, "none")


def _if_told(spans: Spans, values: np.ndarray, detail: Detail = Detail.DIRECTIONS) -> np.ndarray:
    return np.where(spans.score.untold & detail, np.nan, values)


def _ends_phrase(spans: Spans) -> np.ndarray:
    """A beat or bar is of the phrase that it starts in, which lasts until the next one begins."""
    phrase = group_ends(spans.melody.phrases.is_last)[0][spans.opening_note]
    return following(phrase) != phrase


def _ends_section(spans: Spans) -> np.ndarray:
    moments = spans.moments
    section = span_at(moments.sections.start_tick, moments.onset)
    is_last = closes_part(moments) | (following(section) != section)
    return spans.count(moments.onset[is_last]) > 0


def _peaks(spans: Spans) -> np.ndarray:
    """For each melody note, the first of its phrase's highest notes."""
    first = group_ends(spans.melody.phrases.is_last)[0]
    return np.lexsort((-spans.melody.pitch, first))[first]


def _attributes(unit: str, *chosen: Computation) -> dict[Column, Computation]:
    return {
        replace(column, meaning=column.meaning.format(unit=unit)): compute
        for column, compute in FAMILIES[__name__].items()
        if compute in chosen
    }


BEAT_ATTRIBUTES = _attributes(
    "beat", *_OF_BEATS_AND_BARS, beat_in_bar, beat_role, beats_to_phrase_end
)
BAR_ATTRIBUTES = _attributes(
    "bar", *_OF_BEATS_AND_BARS, bar_in_phrase, bars_to_phrase_end, harmonic_rhythm
)
PHRASE_ATTRIBUTES = _attributes(
    "phrase",
    *(*_OF_ALL, harmonic_rhythm, phrase_bars, phrase_opening, peak_place),
    *(melody_range, modulation, phrase_ending),
)
