"""From a file's notes to one clean melody.

``parts`` picks the part and its top line, ``timing`` undoes the way that a MIDI file was played,
``ornaments`` folds what was played out, and ``barlines`` finds the pickup.

The thresholds are tuned, not derived. Their comments say what each one tells apart, and
``benchmarks/melody_quality.py`` shows what a change does.
"""

from musicrules.folk.melody.extraction import CLEAN_MARK, extract_melody

__all__ = ["CLEAN_MARK", "extract_melody"]
