"""The search for the best small rule set."""
