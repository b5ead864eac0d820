"""MEI 3 to 5 in common notation: ``edition`` settles the text, and ``sheet`` walks its bars.

The reader is our own, although verovio engraves our reports. Verovio 6.4 plays only the accidentals
and octaves that a file spells out as performed, leaves bar repeats and copied beams empty, takes
``sic`` before ``corr``, and gives times as floats. Being C++, it also ends the whole process on a
damaged attribute such as ``n="x"``, and with it a batch. The tests use it as an independent check.

Where MEI leaves a choice:

- Written-out copies and repeats get ids such as ``n1_copy1`` and ``n1_repeat1``.
- Octave lines give the sounding pitch, and *coll'ottava* adds the octave.
- A tremolo is one note. Cue-size and hidden notes are kept.
- A tuplet with a bare number is 3 in the time of 2 and so on, unless only another ratio fills the
  bar. A note without a value gets the default, or what its bar has left.
- An overfull bar is timed by ``dur.ppq``, if that fills it exactly.
- Staves under a brace are one part, unless each has a name. Separate ``parts`` are read if there
  is no ``score``.
"""
