"""Which features a folk scholar would name first, and the limits that one would write.

A short rule is valued at its plainness times its gain, for each feature that it tests. So a
statistic is used only where a mode, a metre, a cadence, a range or a motif does not do nearly as
well.
"""

from musicrules.folk.features.registry import MUSICAL_FEATURES

_SHARES_OF_TIME = [column.name for column in MUSICAL_FEATURES if column.name.startswith("share_")]
_FAMILIAR_SHARES = [
    *("share_pentatonic", "repeated_notes", "steps", "leaps", "semitones", "wide_leaps"),
    *("dotted_rhythms", "snaps", "triplets", "syncopation"),
]
_ABSTRACT_SHARES = ["falls", "turns", "thirds", "broken_chords", "even_notes", "cadences_on_final"]
_HEIGHTS = ["tessitura", "opening_tessitura"]

PLAINNESS = {
    **dict.fromkeys(_HEIGHTS, 0.95),  # whether a makam starts and stays high or low is its course
    **dict.fromkeys([*_SHARES_OF_TIME, *_FAMILIAR_SHARES], 0.8),
    **dict.fromkeys(["notes_per_beat", "notes_per_syllable"], 0.8),
    **dict.fromkeys([*_ABSTRACT_SHARES, "rhythmic_contrast", "phrase_notes"], 0.6),
}

_PERCENTS = (*range(7), 8, 10, 12, *range(15, 100, 5), 98)
LIMITS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(
        [*_SHARES_OF_TIME, *_FAMILIAR_SHARES, *_ABSTRACT_SHARES], tuple(n / 100 for n in _PERCENTS)
    ),
    **dict.fromkeys(_HEIGHTS, (-5, -2, 0, 2, 3, 4, 5, 7, 8, 9, 12)),
    "notes_per_beat": (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 8),
    "notes_per_syllable": (1, 1.1, 1.2, 1.5, 2, 3, 4),
    "rhythmic_contrast": tuple(range(10, 101, 10)),
    "phrase_notes": tuple(range(4, 33)),
}
