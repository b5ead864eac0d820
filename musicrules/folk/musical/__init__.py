"""Tunes in a musician's terms: pitch against the final, time against the beat."""
