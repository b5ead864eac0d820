"""Note values in the ticks of a quantised tune."""

QUARTER = 480
"""The same in every tune, as some features depend on the resolution."""
EIGHTH, SIXTEENTH, THIRTY_SECOND, TRIPLET = QUARTER // 2, QUARTER // 4, QUARTER // 8, QUARTER // 3
FINEST = QUARTER // 24
"""The coarsest grid that holds all of these."""
