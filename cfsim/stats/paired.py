"""Exact sums over deals, for series that were measured on the same deals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.stats.intervals import Moments


@dataclass(frozen=True)
class PairedSums:
    """The totals of some series, and of the products of every two.

    That is enough for the mean and the spread of any difference between them, in constant
    memory. Leading axes, if there are any, hold separate sets of series, and `sums[k]` picks one.
    The arrays hold Python's ints, which cannot overflow.
    """

    deals: int
    totals: Array
    products: Array

    @classmethod
    def of(cls, values: Array) -> "PairedSums":
        """Sum integers whose last two axes are the series and the deal."""
        wide = values.astype(np.int64)
        deals = wide.shape[-1]
        if deals * int(np.abs(wide).max(initial=0)) ** 2 >= 2**63:
            wide = wide.astype(object)
        products = wide @ wide.swapaxes(-1, -2)
        return cls(deals, wide.sum(axis=-1).astype(object), products.astype(object))

    @classmethod
    def apart(cls, values: Array) -> "PairedSums":
        """Sum series that will not be compared, so that each is a set of its own."""
        return cls.of(values[..., None, :])

    @classmethod
    def empty(cls, *shape: int) -> "PairedSums":
        return cls.of(np.zeros((*shape, 0)))

    def __add__(self, other: "PairedSums") -> "PairedSums":
        deals = self.deals + other.deals
        return PairedSums(deals, self.totals + other.totals, self.products + other.products)

    def __getitem__(self, index: int | tuple[int, ...]) -> "PairedSums":
        return PairedSums(self.deals, self.totals[index], self.products[index])

    def moments(self, series: int = 0, scale: int = 1) -> Moments:
        """Return the moments of one series, whose numbers are `scale` times too large."""
        return Moments(self.deals, self.totals[series], self.products[series, series], scale)

    def difference(self, series: int, other: int, scale: int = 1) -> Moments:
        """Return the moments of one series minus another, deal by deal."""
        factors = [0] * len(self.totals)
        factors[series] += 1
        factors[other] -= 1
        return self.combination(factors, scale)

    def combination(self, factors: Sequence[int], scale: int = 1) -> Moments:
        """Return the moments of the sum of the series, each times its factor."""
        weights = np.array(factors, object)
        return Moments(self.deals, weights @ self.totals, weights @ self.products @ weights, scale)


def in_groups(deals: range, values: Array, groups: int) -> Array:
    """Sum integers over every `groups`-th deal. The last axis, of deals, becomes the groups.

    Groups stand in for deals where the deals cannot all be kept.
    """
    before = deals.start % groups
    after = -(before + len(deals)) % groups
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(before, after)])
    return np.asarray(padded.reshape(*values.shape[:-1], -1, groups).sum(axis=-2))
