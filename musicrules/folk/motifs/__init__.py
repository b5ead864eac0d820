"""Motifs of tunes: how a melody is spelt for them, and the search for a typed one."""
