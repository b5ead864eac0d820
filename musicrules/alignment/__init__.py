"""Which route through the repeats was played, and which note is which."""
