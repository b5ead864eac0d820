"""Finding and pairing files, batch runs and downloads."""

DEFAULT_TIMEOUT_SEC = 120.0
"""How long a batch run waits for one file."""
