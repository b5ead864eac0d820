"""MusicXML 1.0 to 4.0: ``reader`` opens the file, and ``part`` walks each part's measures.

The reader is our own because music21 and partitura spend most of their time on a full object model,
which we don't need. Over half of ours goes to lxml, for parsing and for handing out the elements.

Where MusicXML leaves a choice:

- Note ids are kept. A note without one gets partitura's, so that its match files fit.
- Ties are merged after the repeats are played. A tie over a gap holds if its end is marked and lies
  in the same or the next bar.
- A tuplet's rounded duration gets its written value.
- Marks on one note of a chord hold for the chord.
- If a Turkish signature counts commas, or slashed signs have no ``alter``, a flat is 5 commas of
  53, a slashed flat and a sharp 4, and a quarter-tone sign 1, unless the signature says otherwise.
- A faulty value costs that note or sign alone.
"""
