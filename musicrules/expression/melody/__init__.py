"""Which notes are the melody, from the score alone. The method is in docs/expression.md."""

from musicrules.expression.melody.finding import CLEAR_FROM, Melody, find_melody

__all__ = ["CLEAR_FROM", "Melody", "find_melody"]
