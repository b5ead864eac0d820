"""The plots, under the name ``musicrules.plots``."""

from musicrules.report import plots

__all__ = ["plots"]
