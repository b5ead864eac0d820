"""MEI 3 to 5 in common notation: ``edition`` settles the text, and ``sheet`` walks its bars.

The reader is our own, although verovio engraves our reports. Verovio 6.4 plays only the accidentals
and octaves that a file spells out as performed, leaves bar repeats and copied beams empty, takes
``sic`` before ``corr``, and gives times as floats. Being C++, it also ends the whole process on a
damaged attribute such as ``n="x"``, and with it a batch. The tests use it as an independent check.
"""
