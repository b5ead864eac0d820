"""Widmer's tables and figures, computed again and set beside the published ones."""

from musicrules.studies.widmer.study import reproduce_widmer

__all__ = ["reproduce_widmer"]
