"""Humdrum ``**kern``, after Huron's Humdrum User Guide and the Verovio Humdrum Viewer's manual.

``book`` cuts a file into pieces, ``spines`` follows their columns, ``clock`` times each line and
``reader`` makes the score. Pitches in kern are as they sound, so key signatures, octave signs and
an instrument's transposition change none.

The reader is our own because music21 loses voices where spines split, and reads no expansion list.
Where kern leaves a choice:

- Text that is not UTF-8, UTF-16 or Western Windows is DOS text. Spaces may stand for tabs, unless
  they also part chords.
- Spines that share ``*part1``, a keyboard instrument or ``*staff1/2`` are the staves of one part,
  and their branches are voices.
- Quarter tones come from ``!LO:N:acc=1qs`` and its like.
- ``q`` and ``Q`` take no time; an appoggiatura (``P``) keeps its length. A note without a length
  is a quarter.
- A stated key (``*g:``) counts before the signature, and ``*MX`` is free metre.
- Tempo words come from ``OMD``, ``!LO:TX`` or the title, and syllables from the first ``**text``
  or ``**silbe``. A hairpin without an end is "cresc." or "dim.".
"""
