"""A tune's features, one module a set.

Symbols in the definitions
--------------------------
A tune has n >= 3 notes, none overlapping, ties merged. Note i has MIDI pitch p, onset o and length
d in ticks (q to the quarter), and onset T and length D in seconds. x are the n - 1 signed
intervals, taken across rests too, and a = |x|. ``sd`` is the sample deviation and ``sdp`` that of
the population; both are 0 for fewer than two values. ``rnd`` rounds halves to even.
"""
