"""Which route through the repeats was played, and which note is which.

The costs and thresholds are tuned, not derived. Their comments say what each one weighs, and
``benchmarks/alignment_quality.py`` shows what a change does.

1. The route. The score becomes a line of chords, in which every repeat, ending and da capo is a
   jump that may be taken any number of times. A Viterbi search follows the recording note by note.
   It keeps a fixed number of guesses, each with its own tempo, so many repeats cost no more than
   few.
2. Leaps. If 16 or more notes in a row stay unexplained, a second search may leap anywhere around
   them. This finds cuts and repeats without signs. Leaps are not open from the start, because a
   written-out reprise would be mistaken for its model.
3. Faulty scores. Where notes are still unexplained, the search is repeated with pitches allowed an
   octave away, since scores often lack an 8va. Leaps that cancel out, so that the pianist arrives
   where playing on would lead, are closed: a like passage only fitted better.
4. The notes. Each written note's time is predicted from its chord, its staff and the chords around
   it, never from its own match. The forward-backward algorithm then weighs all matchings that keep
   each pitch in order, up to four times over.
"""
