"""Finding and pairing files, batch runs and downloads."""
