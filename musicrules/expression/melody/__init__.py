"""Which notes are the melody, from the score alone.

A note that rises above the leading voice joins it, unless it is a shorter note of the other hand.
So do runs, solos, lead-ins and other upper voices during its rests. In a file without voices, the
leading voice is the top line, which takes in the accompaniment during rests.

For a hidden melody, each note earns points for being long, on a beat, accented, a peak or doubly
stemmed, and loses them in broken chords and repeated figures. Moving by step or within one voice
earns points too. Within the fortepiano's five octaves, passagework counts as the tune, unless it
circles on a few pitches or fills most of the piece. A song or an ensemble keeps its leading voice.
"""

from musicrules.expression.melody.finding import CLEAR_FROM, Melody, find_melody

__all__ = ["CLEAR_FROM", "Melody", "find_melody"]
