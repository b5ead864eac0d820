"""Which route through the repeats was played, and which note is which.

``align_notes`` loads on first use, so that ``summary`` and ``comparison`` do without Numba.
"""

from typing import TYPE_CHECKING

__all__ = ["align_notes"]

if TYPE_CHECKING:
    from musicrules.alignment.aligner import align_notes
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from musicrules.alignment.aligner import align_notes

        return align_notes
