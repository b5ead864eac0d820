"""A place for caches where neither the install nor the home folder can be written."""

import os
import stat
import tempfile
from pathlib import Path


def private_cache(name: str) -> Path | None:
    """Give a lasting folder among the temporary files, or None if others could write to it.

    Its name can be guessed, and a cache holds code that is run, so nobody else may have made it.
    """
    try:
        if os.name != "posix":  # Windows gives each user a temporary folder
            return Path(tempfile.gettempdir(), "musicrules", name)
        folder = Path(tempfile.gettempdir(), f"musicrules-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
    return folder / name if ours and not status.st_mode & 0o077 else None
