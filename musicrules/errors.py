"""The package's errors and warnings, and the limits and checks by which input is refused."""

import math
import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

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
    """A file cannot be read. ``advice`` names an option that would help, apart from the ``cause``.

    Examples
    --------
    >>> str(ReadError("a.mid", "the track is cut short", "byte 40"))
    'a.mid, byte 40: the track is cut short'
    """

    def __init__(self, file: str, cause: str, place: str = "", advice: str = "") -> None:
        super().__init__(file, cause, place, advice)
        self.file, self.cause, self.place, self.advice = file, cause, place, advice
        self.reason = f"{cause}; {advice}" if advice else cause

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.reason}"


class MismatchError(MusicRulesError):
    """A score and a recording are not the same piece."""


class MusicRulesWarning(UserWarning):
    """Something was left out of a result, such as a file that failed in a batch."""


class Failure(NamedTuple):
    """An input that gave no result, and the reason in one line."""

    file: str
    error: str

    def __str__(self) -> str:
        return f"{self.file}: {self.error}"


def failure(file: str, error: BaseException) -> Failure:
    """Put any error in one line, without repeating the file's name."""
    if isinstance(error, ReadError):
        text = f"{error.place}: {error.reason}" if error.place else error.reason
    elif isinstance(error, OSError) and error.strerror:
        text = error.strerror.lower()
    elif isinstance(error, MemoryError):
        text = "it needs more memory than there is"
    elif isinstance(error, MusicRulesError):
        text = str(error)
    else:
        text = f"a fault in musicrules ({type(error).__name__}: {error})"
    return Failure(file, " ".join(text.split()).encode(errors="replace").decode())


class _Failures(Exception):
    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(failures)
        self.failures = list(failures)


class FailureWarning(_Failures, MusicRulesWarning):
    """Some inputs failed and the others gave a result. ``failures`` lists them."""

    def __str__(self) -> str:
        count = len(self.failures)
        return (
            f"{count:,} input{'s' * (count > 1)} failed and gave no rows; in Python, "
            f"musicrules.failed_inputs() has the list. First: {self.failures[0]}"
        )


class BatchError(_Failures, MusicRulesError):
    """Every input failed. ``failures`` lists them."""

    def __str__(self) -> str:
        count = len(self.failures)
        return f"{self.failures[0]}" + f" (all {count:,} inputs failed)" * (count > 1)


def warn(remark: str) -> None:
    """Tell the user of something that did not stop the work; a command prints it as a note."""
    warnings.warn(remark, MusicRulesWarning, stacklevel=3)


def warn_of(remarks: list[str], shown: int = 10) -> None:
    """Raise a warning for each of the first few remarks, and count the rest."""
    remarks = list(dict.fromkeys(remarks))
    rest = len(remarks) - shown
    for remark in remarks[:shown] + [f"and {rest:,} more such notes"] * (rest > 0):
        warn(remark)


def some(names: Sequence[str], shown: int = 3) -> str:
    """Name the first few of a list in a message.

    Examples
    --------
    >>> some(["a", "b", "c", "d", "e"])
    'a, b, c and 2 more'
    """
    rest = len(names) - shown
    return ", ".join(names[:shown]) + f" and {rest:,} more" * (rest > 0)


def require_number(name: str, value: Any, low: float = 0, high: float = 1) -> None:
    """Refuse a setting that is not a finite number within limits; by default, a share."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        limits = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
        raise MusicRulesError(f"{name} must be a number {limits}, not {value!r}")


def require_whole(name: str, value: Any, low: int, high: float = math.inf) -> None:
    """Refuse a setting that is not a whole number within limits."""
    require_number(name, value, low, high)
    if not isinstance(value, Integral):
        raise MusicRulesError(f"{name} must be a whole number, not {value!r}")
