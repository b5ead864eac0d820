"""Read ABC tunes and books, after the ABC 2.1 standard.

``book`` finds the tunes, ``fields`` reads field values, ``parser`` walks a tune's lines into
``voice`` objects, ``form`` settles repeats and parts, and ``assembly`` builds the score.
"""
