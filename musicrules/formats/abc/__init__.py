"""Read ABC tunes and books, after the ABC 2.1 standard and the transpositions of 2.2.

``book`` finds the tunes, ``fields`` reads field values, ``parser`` walks a tune's ``tokens``
into ``voice`` objects, with their ``transposition`` and ``lyrics``. ``form`` settles repeats and
parts, and ``assembly`` builds the score.

The reader is our own because music21 drops accidentals that carry through a bar, and abc2midi gives
no bars, repeats or grace notes. Where ABC leaves a choice:

- A field's first value counts, and the file's header gives defaults.
- Pitch is as it sounds; ``score=`` moves only the print.
- Each voice is a part, under the first one's bars.
- An open quote or bracket costs at most its bar. An impossible ``K:``, ``M:`` or ``L:`` is ignored
  in the music, but refuses the tune in the header.
"""
