"""Run work on many files, so that a bad file costs only itself and a run can be resumed."""

DEFAULT_TIMEOUT_SEC = 120.0
"""How long a batch run waits for one file."""
