"""The package's errors, and the limits past which input is refused."""

MAX_FILE_BYTES = 256 * 2**20
"""The largest music file or unpacked archive member."""
MAX_NOTES = 2_000_000
"""The most notes in one piece, repeats played."""
MAX_BARS = 200_000
"""The most bars in one piece, repeats played."""
MAX_TICK = 2**52
"""The latest score time; up to here a tick is exact as a float too."""


class MusicRulesError(ValueError):
    """Bad input or settings. The message is one line, fit to show to a user."""


class ReadError(MusicRulesError):
    """A file cannot be read.

    Examples
    --------
    >>> str(ReadError("a.mid", "the track is cut short", "byte 40"))
    'a.mid, byte 40: the track is cut short'
    """

    def __init__(self, file: str, cause: str, place: str = "") -> None:
        super().__init__(file, cause, place)
        self.file, self.cause, self.place = file, cause, place

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.cause}"


class MismatchError(MusicRulesError):
    """A score and a recording are not the same piece."""


class MusicRulesWarning(UserWarning):
    """Something was left out of a result, such as a file that failed in a batch."""
