"""Rules and rule sets: their figures, file, notation, predictions and words."""
