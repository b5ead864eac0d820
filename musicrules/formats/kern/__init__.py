"""Humdrum ``**kern``, after Huron's Humdrum User Guide and the Verovio Humdrum Viewer's manual.

``book`` cuts a file into pieces, ``spines`` follows their columns, ``clock`` times each line and
``reader`` makes the score. Pitches in kern are as they sound, so key signatures, octave signs and
an instrument's transposition change none.
"""
