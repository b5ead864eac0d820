"""The account of the inputs that a batch could not use."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from musicrules.errors import MusicRulesError, MusicRulesWarning, ReadError


class Failure(NamedTuple):
    """An input that gave no result, and the reason in one line."""

    file: str
    error: str

    def __str__(self) -> str:
        return f"{self.file}: {self.error}"


def failure(file: str, error: BaseException) -> Failure:
    """Put any error in one line, without repeating the file's name."""
    if isinstance(error, ReadError):
        text = f"{error.place}: {error.cause}" if error.place else error.cause
    elif isinstance(error, OSError) and error.strerror:
        text = error.strerror.lower()
    elif isinstance(error, MusicRulesError):
        text = str(error)
    else:
        text = f"a fault in musicrules ({type(error).__name__}: {error})"
    return Failure(file, " ".join(text.split()).encode(errors="replace").decode())


class FailureWarning(MusicRulesWarning):
    """Some inputs failed and the others gave a result. ``failures`` lists them."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(failures)
        self.failures = list(failures)

    def __str__(self) -> str:
        count = len(self.failures)
        return (
            f"{count:,} input{'s' * (count > 1)} failed and gave no rows; the table's "
            f"attrs['failures'] has the list. First: {self.failures[0]}"
        )


class BatchError(MusicRulesError):
    """Every input failed. ``failures`` lists them."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(failures)
        self.failures = list(failures)

    def __str__(self) -> str:
        count = len(self.failures)
        return f"{self.failures[0]}" + f" (all {count:,} inputs failed)" * (count > 1)


def report_failures(failures: Sequence[Failure], *, any_result: bool) -> None:
    """Warn of failures or, if nothing else came of the run, raise them."""
    if failures and not any_result:
        raise BatchError(failures)
    if failures:
        warnings.warn(FailureWarning(failures), stacklevel=2)


def warn_of(remarks: list[str], shown: int = 10) -> None:
    """Raise a warning for each of the first few remarks, and count the rest."""
    rest = len(remarks) - shown
    for remark in remarks[:shown] + [f"and {rest:,} more such notes"] * (rest > 0):
        warnings.warn(remark, MusicRulesWarning, stacklevel=2)


def some(names: Sequence[str], shown: int = 3) -> str:
    """Name the first few of a list in a message.

    Examples
    --------
    >>> some(["a", "b", "c", "d", "e"])
    'a, b, c and 2 more'
    """
    rest = len(names) - shown
    return ", ".join(names[:shown]) + f" and {rest:,} more" * (rest > 0)
