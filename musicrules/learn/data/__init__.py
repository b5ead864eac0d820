"""A table as the learners see it: its encoding, conditions, motifs and the rows that they cover."""
