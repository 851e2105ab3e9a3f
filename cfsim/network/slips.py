"""Deliberate mistakes: choosing at random, with more chance for moves that the network prefers.

The less a move loses against the best, the likelier it is. `halving` is about the loss that halves
a move's chance.
"""

from typing import TypeVar

import numpy as np

from cfsim.arrays import Array
from cfsim.network.weights import ONE, WEIGHT_BITS
from cfsim.simd.memory import KernelStruct
from cfsim.simd.scalars import unchecked

VALUES_A_UNIT = ONE << WEIGHT_BITS
"""The network's value for one of `unit_of(rules)`."""

Loss = TypeVar("Loss", float, Array)


def odds_of(loss: Loss, halving: float) -> Loss:
    """Approximate 2 ** -(loss / halving), in arithmetic that every CPU rounds identically."""
    grown = 1 + loss / (11 * halving)
    grown = grown * grown
    grown = grown * grown
    return 1 / (grown * grown)


def chances_of(values: Array, halving: float) -> Array:
    """Give each move's chance of being played. With no halving, the best move has it all."""
    if not halving:
        return np.asarray(np.arange(len(values)) == values.argmax(), float)
    odds = odds_of(values.max() - values, halving)
    return np.asarray(odds / odds.sum())


_odds_of = unchecked(odds_of)


@unchecked
def odds_at(position: KernelStruct, place: int, halving: float) -> float:
    """Return the odds of a move of a valued position, relative to 1 for its best move."""
    return float(_odds_of(position.values[position.best] - position.values[place], halving))


@unchecked
def slip(position: KernelStruct, halving: float, roll: float) -> int:
    """Return the place of the move that a roll from 0 to 1 picks."""
    total = 0.0
    for place in range(position.move_count):
        total += odds_at(position, place, halving)
    left = roll * total
    picked: int = position.best
    for place in range(position.move_count):
        left -= odds_at(position, place, halving)
        if left < 0:
            picked = place
            break
    return picked
