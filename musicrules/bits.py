"""Count set bits inside Numba kernels, which lack `numpy.bitwise_count`."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """Count the set bits of an integer with the processor's own instruction."""
    return types.int64(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])
