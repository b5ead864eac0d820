"""Which attributes and conditions a musician would name first.

A rule is valued at a share of its gain for each thing that it tests. So one that is hard to say is
used only where no plain one does nearly as well.
"""

_COUNTS_OF_CUES = "emphasis prominence arrival arrival_change separation"
_TWO_STEPS_AWAY = """prev_span_ratio prev_duration_context prev_pitch_change prev_slur_position
    next_span_ratio next_strength_gain"""
_DERIVED = """span_ratio strength_gain relative_duration recent_height local_height thickening
    prev_notes_per_second next_notes_per_second beat_phase accompaniment_rate accompaniment_onsets
    slur_remaining run_elapsed run_remaining rise_count rise_ahead notes_since_rest"""

PLAINNESS = {
    name: share
    for names, share in ((_COUNTS_OF_CUES, 0.3), (_TWO_STEPS_AWAY, 0.75), (_DERIVED, 0.85))
    for name in names.split()
}
# "Detached" stands for a staccato mark or a repeated note, which are two findings.
PLAINNESS |= dict.fromkeys(("link_next = detached", "link_prev = detached"), 0.2)

# One spelling for each fact, so that other music with the same habit gives the same rule.
_FIRST = """
abstract_duration_context = equal-longer, abstract_duration_context = longer-longer,
abstract_prev_duration = longer, per doubling of prev_duration_ratio,
per doubling of span_ratio from 2 to 16, per doubling of prev_span_ratio from 0.125 to 8,
duration_quarter <= 0.25, duration_quarter >= 1, note_value = dotted, note_value = tuplet,
syncopation = syncopated, per metr_strength, next_metr_strength >= 3, prev_metr_strength >= 3,

dir_next = same, dir_next = up, dir_next = down, dir_prev = same, contour = up-down,
contour = down-up, rise_ahead <= -2, rise_ahead >= 2, abstract_int_next = step,
abstract_int_next = leap, abstract_int_prev = step, abstract_int_prev = leap, int_next >= 12,
per pitch_change, per pitch_change from -7 to 7, per register, melodic_peak = peak,

link_next = slurred, slur_position = first, slur_position = last, articulation_mark = staccato,
articulation_mark = tenuto, articulation_mark = fermata, dynamic_level >= 6,
dynamic_change = louder, dynamic_change = softer, next_dynamic_change = louder,
next_dynamic_change = softer, stress_mark = present, accent_mark = present, hairpin = crescendo,
hairpin = diminuendo, tempo_mark = slower, tempo_mark = faster, pedal_mark = new, pedal_mark = held,

ornament = trill, ornament = grace-note, ornament = arpeggio, next_ornament = grace-note,
prev_ornament = trill, per grace_shift from -5 to 5, note_kind = grace, note_kind = trill,
note_kind = arpeggio, note_kind = after-grace,

doubling >= 1, next_doubling >= 1, notes_struck >= 1, per thickening, accompaniment = silent,
texture_role = melody, texture_role = bass, texture_role = inner, chord_position = top,
chord_position = middle, chord_position = bottom, chord_size > 1, per melody_height,
per doubling of onsets_per_beat from 1 to 8, motion_change = calmer, motion_change = busier,
staccato_share > 0, attack = silent, attack = held,
beat_role = downbeat, beat_role = last, beat_role = other,

harmony_change = new, next_harmony_change = new, harmonic_role = appoggiatura,
harmonic_role = resolution, dissonance = dissonant, scale_membership = chromatic,
chord_quality = diminished-seventh, local_mode = minor, modulation = new, cadence = perfect,
cadence = half, next_cadence = perfect,

rest_before > 0, rest_after > 0, phrase_position = first, phrase_position = last, phrase_peak = at,
beats_to_phrase_end <= 2, section_position = first, section_position = last, repetition = repeat,
phrase_opening = upbeat, phrase_ending = rest, phrase_ending = fermata
"""
# These say much the same as one above, or less clearly.
_SECOND = """
abstract_next_duration = longer, abstract_next_duration = shorter, abstract_prev_duration = shorter,
per doubling of next_span_ratio, per doubling of duration_quarter, metr_position = downbeat,
metr_position = off-beat, metr_strength >= 2, next_metr_strength >= 2, prev_metr_strength >= 2,
per next_strength_gain from 0 to 4, strength_gain <= -3, beat_phase > 0.5,
per next_metr_strength, dir_prev = up, dir_prev = down, next_pitch_change >= 8,
next_pitch_change <= -8, pitch_change >= 8, pitch_change <= -8, per next_pitch_change, per int_next,
next_slur_position = first, dynamic_level <= 3, next_ornament = trill, notes_struck <= 0,
accompaniment = moving, hand = lower, per octave, chord_size <= 1, slurred_share > 0,
per section_progress, notes_to_rest <= 2, per doubling of phrase_bars from 2 to 16,
per melody_range, global_tempo = fast, global_tempo = slow
"""
FAMILIAR = {
    words.strip(): share
    for listed, share in ((_FIRST, 1), (_SECOND, 0.6))
    for words in listed.split(",")
}

NOTATION = ("grace_shift", "grace_position", "grace_notes", "grace_group", "grace-note")
"""A score gives grace notes no time, so they upset the timing of three notes. It is said once."""
