"""The first stage: which way through the repeats was played."""
