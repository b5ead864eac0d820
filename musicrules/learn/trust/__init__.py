"""The figures that say how far a rule can be trusted."""
