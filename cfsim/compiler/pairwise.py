"""The order in which numpy adds floats, in plain Python, which the compiler can compile."""

from collections.abc import Sequence
from functools import cache

import numpy as np

_SUMS = 8  # that numpy keeps going at once
_LONGEST = 128  # beyond which it splits an array in two
_NOTHING_YET = np.float64(-0.0)  # adding it changes no float


def pairwise_sum(values: Sequence[np.float64]) -> np.float64:
    if len(values) > _LONGEST:
        raise ValueError
    in_whole_groups = len(values) - len(values) % _SUMS
    sums = [_NOTHING_YET] * _SUMS
    for place, value in enumerate(values):
        if place < in_whole_groups:
            sums[place % _SUMS] += value
    a, b, c, d, e, f, g, h = sums
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for place, value in enumerate(values):
        if place >= in_whole_groups:
            total += value
    return total + 0.0


@cache
def is_numpys_order() -> bool:
    """Check it against the numpy that is installed, which does not promise any order."""
    generator = np.random.default_rng(0)
    arrays = [generator.normal(size=size) ** 9 for size in range(_LONGEST + 1) for _ in range(4)]
    arrays += [np.full(size, -0.0) for size in (1, _SUMS + 1)]
    return all(pairwise_sum(list(each)).tobytes() == each.sum().tobytes() for each in arrays)
