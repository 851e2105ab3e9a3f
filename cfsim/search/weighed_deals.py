"""Deals of the hidden tiles, drawn by how well they explain the opponents' latest moves."""

import copy
from typing import Self

import numpy as np

from cfsim.arrays import Array
from cfsim.game import chance
from cfsim.game.view import View
from cfsim.search.worlds import Worlds


class WeighedDeals:
    """Independent pools of deals. `fillings` and `weights` are by pool and deal."""

    def __init__(
        self, view: View, worlds: Worlds, fillings: Array, weights: Array, key: int
    ) -> None:
        self.view = view
        self.worlds = worlds
        self._key = self._first_key = key
        self._fillings = fillings
        self._weights = weights.ravel()
        self._running_weights = weights.cumsum(axis=1)

    def fork(self) -> Self:
        """Return the same pools with other draws, which do not depend on the draws made here."""
        forked = copy.copy(self)
        forked._key = chance.split(self._first_key, 1)
        return forked

    def hands(self) -> tuple[Array, Array]:
        """Return `Worlds.hands_of` every deal in the pools, and the chance of each deal."""
        fillings = self._fillings.reshape(len(self._weights), -1)
        return self.worlds.hands_of(fillings), self._weights / self._weights.sum()

    def decks(self, count: int) -> Array:
        """Draw as `fillings` does, and lay the deals out for `Rollouts.play`."""
        return self.worlds.decks_of(self.fillings(count))

    def fillings(self, count: int) -> Array:
        """Draw `count` deals from each pool in turn. Each has a new order for its yard."""
        self._key = chance.split(self._key, 0)
        pools = range(len(self._fillings))
        fillings = np.concatenate([self._drawn_from(pool, count) for pool in pools])
        yard = self.view.yard_size
        if yard:
            places = np.arange(1, len(fillings) * yard + 1, dtype=np.uint64)
            order = chance.split(self._key, places).reshape(-1, yard).argsort(axis=1)
            fillings[:, -yard:] = np.take_along_axis(fillings[:, -yard:], order, axis=1)
        return fillings

    def _drawn_from(self, pool: int, count: int) -> Array:
        """Draw by weight, with systematic resampling."""
        weights = self._running_weights[pool]
        start = chance.uniform(self._key, pool << 32)  # far from the numbers that order the yards
        steps = (np.arange(count) + start) * (weights[-1] / count)
        chosen = np.searchsorted(weights, steps).clip(max=len(weights) - 1)
        return np.asarray(self._fillings[pool, chosen])
