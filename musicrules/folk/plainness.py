"""Which features a folk scholar would name first.

A short rule is valued at this share of its gain for each feature that it tests. So a statistic is
used only where a mode, a metre, a cadence or a motif does not do nearly as well.
"""

from musicrules.folk.features.registry import MUSICAL_FEATURES

_SHARES_OF_TIME = [column.name for column in MUSICAL_FEATURES if column.name.startswith("share_")]
_STATISTICS = ["falls", "turns", "even_notes", "rhythmic_contrast", "phrase_notes", "thirds"]

PLAINNESS = dict.fromkeys(_SHARES_OF_TIME, 0.9) | dict.fromkeys(_STATISTICS, 0.85)
