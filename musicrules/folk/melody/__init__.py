"""From a file's notes to one clean melody.

``parts`` picks the part, by its ``tunefulness``, and its top line. ``timing`` undoes the way that a
MIDI file was played, ``ornaments`` folds what was played out, ``barlines`` finds the pickup, and
``words`` gives the notes their syllables and phrases.

The thresholds are tuned, not derived. Their comments say what each one tells apart, and
``benchmarks/melody_quality.py`` shows what a change does.
"""

from musicrules.folk.melody.extraction import CLEAN_MARK, extract_melody

__all__ = ["CLEAN_MARK", "extract_melody"]
