"""Engrave a few bars of a score as played, whatever file it came from.

The model holds times and pitches, not layout. Voices, note values, rests, beams, accidentals and
clefs are therefore worked out here, written as MEI and drawn by verovio.
"""
