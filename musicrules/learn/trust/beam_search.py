"""The strongest short rule, found with a beam. It stands in for the searches of `subgroups`."""

from collections.abc import Callable

import numpy as np

from musicrules.learn.data.bitsets import pack
from musicrules.learn.data.search_space import SearchSpace, beam_search
from musicrules.learn.data.strength import strength

_WIDTH = 20
_BITS = 3  # rounding to eight steps adds a few hundredths to the deviations' variance


def short_search(space: SearchSpace, max_conditions: int) -> Callable[[np.ndarray], np.ndarray]:
    """Make a search of a space's rows. Given their deviations, it gives the best strength."""

    def strongest(deviations: np.ndarray) -> np.ndarray:
        if not space.conditions or not deviations.any():
            return np.zeros(1)
        step, steps, planes = _binary_digits(space, deviations)
        mean = steps.mean()

        def score(rules: np.ndarray) -> np.ndarray:
            covered = space.count_extensions(rules)
            total = sum(plane.count_extensions(rules) << at for at, plane in enumerate(planes))
            return strength(step * (total - mean * covered), covered, space.size)

        found = beam_search(score, _WIDTH, max_conditions)
        return np.array([max(scores.max() for _, scores in found)])

    return strongest


def _binary_digits(
    space: SearchSpace, deviations: np.ndarray
) -> tuple[float, np.ndarray, list[SearchSpace]]:
    """Write the deviations in whole steps, so that counting the rows of each digit sums them."""
    raised = deviations - deviations.min()
    if ((raised == 0) | (raised == raised.max())).all():
        return raised.max(), raised > 0, [space.select(raised > 0)]
    step = raised.max() / (2**_BITS - 1)
    steps = np.rint(raised / step).astype(np.uint8)
    digits = (space.bits & pack(steps >> at & 1) for at in range(_BITS))
    return step, steps, [SearchSpace(space.conditions, bits, space.size) for bits in digits]
