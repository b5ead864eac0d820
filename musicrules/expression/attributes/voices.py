"""The attributes of any note: its part in the texture, and those of the melody that carry over."""

from collections.abc import Callable

import numpy as np

from musicrules.expression.attributes import form, paper, shape, tonal, written
from musicrules.expression.attributes.definition import FAMILIES, needs, nominal, numeric
from musicrules.expression.context import Context
from musicrules.expression.markings import pedal_marks
from musicrules.expression.units.voices import Voices
from musicrules.model.score import Detail, Mark
from musicrules.tables.schema import Column
from musicrules.theory.groups import capped
from musicrules.theory.harmony import CHORD_TONES
from musicrules.theory.line import expand_ranges, first_of, named, previous, staff_numbers
from musicrules.theory.timeline import span_at

_ALONG_THE_VOICE = (
    *(paper.duration_quarter, paper.duration_beats, paper.beat_in_bar, paper.metr_strength),
    *(paper.prev_duration_ratio, paper.next_duration_ratio, paper.abstract_duration_context),
    *(paper.int_prev, paper.int_next, paper.dir_prev, paper.dir_next),
    *(paper.global_tempo, paper.time_signature, paper.metr_position),
    *(written.articulation_mark, written.link_next, written.link_prev, shape.notes_per_second),
    *(tonal.local_mode, tonal.local_degree, tonal.chord_root, tonal.chord_quality),
    form.repetition,
)
_AT_THE_MOMENT = (written.dynamic_level, written.hairpin, written.tempo_mark)
_WITH_THE_MELODY = (form.phrase_progress, form.beats_to_cadence)


@nominal("the note's part in the texture", "melody bass inner above")
def texture_role(voices: Voices) -> np.ndarray:
    """The bass has nothing sounding below it, and `above` is higher than the sounding melody."""
    melody, note = voices.melody, span_at(voices.melody.onset, voices.onset)
    since = voices.onset - melody.onset[note]
    sings = (since >= 0) & (since < melody.duration[note])
    cases = {
        "melody": voices.is_melody | np.append(voices.is_melody, False)[voices.main_note],
        "above": sings & (voices.pitch > melody.pitch[note]),
        "bass": voices.pitch <= _lowest_sounding(voices),
    }
    return first_of(cases, "inner")


@nominal("the note's staff", "upper lower")
def hand(voices: Voices) -> np.ndarray:
    """The first staff of the first part is the upper one. Missing in a score of one staff."""
    staff = staff_numbers(voices.score.notes)
    return named(np.where(staff.any(), staff > 0, np.nan), ("upper", "lower"))


@nominal("the note's place among those struck with it", "alone top middle bottom")
def chord_position(voices: Voices) -> np.ndarray:
    highest, lowest = _outer_pitches(voices, voices.moment)
    cases = {
        "alone": (highest == lowest) | voices.is_grace,
        "top": voices.pitch == highest,
        "bottom": voices.pitch == lowest,
    }
    return first_of(cases, "middle")


@numeric("the number of keys struck at that moment (at most 8)")
def chord_size(voices: Voices) -> np.ndarray:
    timed = np.flatnonzero(~voices.is_grace)
    keys = timed[np.unique(voices.score.unison_key[timed], return_index=True)[1]]
    size = np.bincount(voices.moment[keys], minlength=len(voices.moments))[voices.moment]
    return np.where(voices.is_grace, 1, capped(size))


@numeric("the stretch of the chord in the note's staff in semitones")
def hand_stretch(voices: Voices) -> np.ndarray:
    highest, lowest = _outer_pitches(
        voices, staff_numbers(voices.score.notes) * len(voices.moments) + voices.moment
    )
    return np.where(voices.is_grace, 0, highest - lowest)


@numeric("the note's octave (4 from middle C up)")
def octave(voices: Voices) -> np.ndarray:
    return voices.pitch // 12 - 1


@nominal("the note's part in the chord", "root third fifth seventh foreign")
def chord_member(voices: Voices) -> np.ndarray:
    chord = voices.chords.chord
    above_root = (voices.pitch - chord) % 12
    cases = {
        "foreign": ~CHORD_TONES[chord, voices.notes["pitch"] % 12],
        "root": above_root == 0,
        "third": above_root <= 4,
        "fifth": above_root <= 7,
    }
    return first_of(cases, "seventh")


@nominal("the chord at the note", "unchanged new")
def harmony_change(voices: Voices) -> np.ndarray:
    root = voices.moments.chords.chord % 12
    return named((root != previous(root))[voices.moment], ("unchanged", "new"))


@nominal("the kind of note", "grace trill turn mordent tremolo arpeggio after-grace plain")
@needs(Detail.MARKS)
def note_kind(voices: Voices) -> np.ndarray:
    signs = (Mark.TRILL, Mark.TURN, Mark.MORDENT, Mark.TREMOLO, Mark.ARPEGGIO)
    cases = {
        "grace": voices.is_grace,
        **{str(sign.name).lower(): voices.has(sign) for sign in signs},
        "after-grace": np.isin(voices.rows, voices.main_note),
    }
    return first_of(cases, "plain")


@numeric("the number of grace notes in the group that the note is in or follows (at most 8)")
@needs(Detail.MARKS)
def grace_group(voices: Voices) -> np.ndarray:
    main = voices.main_note
    sizes = np.bincount(main[main >= 0], minlength=len(voices))
    return capped(sizes[np.where(main >= 0, main, voices.rows)])


@nominal("the accent on the note", "absent present")
@needs(Detail.MARKS)
def accent_mark(voices: Voices) -> np.ndarray:
    return named(voices.has(Mark.ACCENT), ("absent", "present"))


@nominal("the written pedal", "none new held")
def pedal_mark(voices: Voices) -> np.ndarray:
    return named(pedal_marks(voices.moments)[voices.moment], ("none", "held", "new"))


def _outer_pitches(voices: Voices, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The highest and the lowest pitch of each note's group, leaving out grace notes."""
    pitch = np.where(voices.is_grace, np.nan, voices.pitch)
    highest, lowest = np.full((2, group.max() + 1), np.nan)
    np.fmax.at(highest, group, pitch)
    np.fmin.at(lowest, group, pitch)
    return highest[group], lowest[group]


def _lowest_sounding(voices: Voices) -> np.ndarray:
    ticks, timed = voices.moments.onset, np.flatnonzero(~voices.is_grace)
    timed = timed[np.argsort(voices.pitch[timed], kind="stable")]
    pitch, end = voices.pitch[timed], (voices.onset + voices.duration)[timed]
    # Each key has the moments to itself, so that notes that overlap on it count only once.
    shift = len(ticks) * pitch.astype(np.int64)
    stop = np.maximum.accumulate(np.searchsorted(ticks, end) + shift)
    note, moment = expand_ranges(
        np.maximum(voices.moment[timed] + shift, np.append(0, stop[:-1])), stop
    )
    lowest = np.full(len(ticks), np.inf)
    np.minimum.at(lowest, moment - shift[note], pitch[note])
    return lowest[voices.moment]


def _carried_over(compute: Callable[[Context], np.ndarray]) -> Callable[[Voices], np.ndarray]:
    if compute in _AT_THE_MOMENT:
        return lambda voices: compute(voices.moments)[voices.moment]
    if compute in _WITH_THE_MELODY:
        return lambda voices: compute(voices.melody)[span_at(voices.melody.onset, voices.onset)]
    return compute


_COLUMN_OF = {compute: column for family in FAMILIES.values() for column, compute in family.items()}

NOTE_ATTRIBUTES: dict[Column, Callable[[Voices], np.ndarray]] = FAMILIES[__name__] | {
    _COLUMN_OF[compute]: _carried_over(compute)
    for compute in (*_ALONG_THE_VOICE, *_AT_THE_MOMENT, *_WITH_THE_MELODY)
}
