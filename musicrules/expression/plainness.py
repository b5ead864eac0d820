"""Which attributes a musician would name first.

A rule with an amount is valued at this share of its gain for each attribute that it tests. So one
that is hard to say is used only where no plain one does nearly as well. Any other counts in full.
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

NOTATION = ("grace_shift", "grace_position", "grace_notes", "grace_group", "grace-note")
"""A score gives grace notes no time, so they upset the timing of three notes. It is said once."""
