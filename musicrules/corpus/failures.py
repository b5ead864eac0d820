"""The account of the inputs that a batch could not use."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from musicrules.errors import MusicRulesError, MusicRulesWarning


class Failure(NamedTuple):
    """An input that gave no result, and the reason in one line."""

    file: str
    error: str

    def __str__(self) -> str:
        return f"{self.file}: {self.error}"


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


def some(names: Sequence[str], shown: int = 3) -> str:
    """Name the first few of a list in a message.

    Examples
    --------
    >>> some(["a", "b", "c", "d", "e"])
    'a, b, c and 2 more'
    """
    rest = len(names) - shown
    return ", ".join(names[:shown]) + f" and {rest:,} more" * (rest > 0)
