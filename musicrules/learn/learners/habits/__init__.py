"""What sets each of some groups apart in a measurement: the search behind ``--compare``."""
