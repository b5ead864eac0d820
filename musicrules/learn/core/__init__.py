"""Conditions, rules, and the rows that they cover."""
