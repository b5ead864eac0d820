"""Whole runs, from a table and settings to a result with its record."""
