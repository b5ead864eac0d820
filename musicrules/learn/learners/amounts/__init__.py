"""Rules with amounts, for a numeric target."""
