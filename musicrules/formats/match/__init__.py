"""Match files: a score, a performance and the links between their notes."""
