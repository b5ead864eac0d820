"""Read ABC tunes and books, after the ABC 2.1 standard and the transpositions of 2.2.

``book`` finds the tunes, ``fields`` reads field values, ``parser`` walks a tune's ``tokens``
into ``voice`` objects, with their ``transposition`` and ``lyrics``. ``form`` settles repeats and
parts, and ``assembly`` builds the score.
"""
