"""From a score and rules to a performance."""
