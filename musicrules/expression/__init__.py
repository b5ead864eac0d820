"""Melody, note attributes and expressive labels."""
