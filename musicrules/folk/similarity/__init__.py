"""How alike tunes are, by melodic alignment: their nearest neighbours and their variants."""

VARIANT_SIMILARITY = 0.65
"""From this similarity on, two tunes are variants of each other."""
USUAL_TOP = 10
