"""Subgroup discovery: short rules that pick out rows in which a class is unusually common."""
