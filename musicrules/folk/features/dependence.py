"""What the paper's features take from the transcriber, not from the tune.

A feature depends on a choice if making it otherwise moves the values, on average, by more than a
twentieth of the spread between tunes; a nominal one, if it changes in a twentieth of the tunes.
``tests/folk/test_dependence.py`` makes that experiment on real tunes.
"""

KEY, NOTE_VALUES, LENGTH, TEMPO = CHOICES = ("key", "note values", "length", "tempo")

_FEATURES_BY_CHOICES = {
    (KEY,): """
        M_MostCommonPitch M_MostCommonPitchClass M_IntervalBetweenStrongestPitchClasses
        M_PrimaryRegister M_ImportanceOfBassRegister M_ImportanceOfMiddleRegister
        M_ImportanceOfHighRegister""",
    (NOTE_VALUES,): "A_durdev F_d.median F_d.mode F_step.cont.loc.var J_shortestlength J_meter",
    (LENGTH,): """
        A_numnotes A_syncop F_len F_step.cont.glob.dir F_int.cont.dir.change F_mean.entropy
        F_mean.productivity F_mean.Simpsons.D F_mean.Yules.K F_mean.Sichels.S F_mean.Honores.H""",
    (NOTE_VALUES, LENGTH): "A_silsignum A_ioidev",
    (NOTE_VALUES, TEMPO): """
        F_d.range F_note.dens F_int.cont.grad.mean F_int.cont.grad.std
        M_StrengthOfStrongestRhythmicPulse M_StrengthOfSecondStrongestRhythmicPulse
        M_CombinedStrengthOfTwoStrongestRhythmicPulses M_NumberOfStrongPulses
        M_NumberOfModeratePulses M_NumberOfRelativelyStrongPulses M_RhythmicLooseness M_Polyrhythms
        M_RhythmicVariability M_NoteDensity M_AverageNoteDuration M_VariabilityOfNoteDuration
        M_MaximumNoteDuration M_MinimumNoteDuration M_StaccatoIncidence
        M_AverageTimeBetweenAttacks M_AverageTimeBetweenAttacksForEachVoice""",
    (NOTE_VALUES, LENGTH, TEMPO): """
        F_glob.duration F_int.cont.glob.dir F_int.contour.class M_StrongestRhythmicPulse
        M_SecondStrongestRhythmicPulse M_HarmonicityOfTwoStrongestRhythmicPulses
        M_StrengthRatioOfTwoStrongestRhythmicPulses M_VariabilityOfTimeBetweenAttacks
        M_AverageVariabilityOfTimeBetweenAttacksForEachVoice""",
}
DEPENDS_ON: dict[str, tuple[str, ...]] = {
    name: choices for choices, names in _FEATURES_BY_CHOICES.items() for name in names.split()
}
"""The features that depend on any of the `CHOICES`, and on which."""

DEPENDENT = {
    f"{choice.replace(' ', '-')}-dependent": [
        name for name, own in DEPENDS_ON.items() if choice in own
    ]
    for choice in CHOICES
} | {"transcription-dependent": list(DEPENDS_ON)}
"""The groups that ``--include`` and ``--ignore`` know."""
