"""Scores, performances, alignments and tunes, as NumPy record arrays with one schema each."""
