"""How likely a player who follows the network was to make a move, on each of many deals."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.game.view import View
from cfsim.network.repeats import first_alike, forget, new_memory
from cfsim.network.schemas import REAL_CHOICES, position_schema
from cfsim.network.seated import SeatedNetwork
from cfsim.network.slips import VALUES_A_UNIT, odds_at
from cfsim.search.evidence import Slots
from cfsim.search.past_moves import PastMove, past_moves
from cfsim.simd.kernels import compiled
from cfsim.simd.memory import KernelStruct
from cfsim.simd.phases import call_at
from cfsim.simd.scalars import struct_at, unchecked

_position_at: Any = None  # given when `_weigh` is compiled


class Accuracy(NamedTuple):
    """How closely a player follows the network."""

    halving: float
    """The loss that halves a move's chance, in the rules' units. One is about 28 points."""
    at_random: float
    """The share of moves that are chosen at random."""


_FOR_GRANDMASTER = Accuracy(halving=0.025, at_random=0.15)  # its play is frozen


def likelihoods(
    view: View, network: SeatedNetwork, slots: Slots, fillings: Array, moves: int
) -> Array:
    """Give each filling of the slots the chance of the opponents' last `moves` moves."""
    chances = np.ones(len(fillings))
    for past in islice(past_moves(view, slots), moves):
        chances *= chances_by_network(past, network, [_FOR_GRANDMASTER], fillings)[0]
    return chances


def chances_by_network(
    past: PastMove, network: SeatedNetwork, accuracies: Sequence[Accuracy], fillings: Array
) -> Array:
    """Give the chance of a move, by accuracy and filling."""
    position = network.position_of(past.before)
    position["wanted"] = REAL_CHOICES
    chances = np.empty((len(accuracies), len(fillings)))
    settings = np.array(accuracies) * (VALUES_A_UNIT, 1)
    weigh = _kernel(network.rules.set)
    weigh(position.address, network.valuer, fillings[:, past.slots], past.move, settings, chances)
    return chances


def _weigh(
    address: int, valuer: int, received: Array, move: int, accuracies: Array, chances: Array
) -> None:
    """Fill `chances` with that of the move in each world, given the tiles `received` in it.

    The position comes with every unplayed tile unseen.
    """
    position = _position_at(address)
    unplayed = position.tiles[1].copy()
    memory = new_memory()
    forget(memory)
    for world in range(len(received)):
        position.tiles[0][:] = 0
        for rank in received[world]:
            position.tiles[0, rank >> 4] |= 1 << (rank & 15) & unplayed[rank >> 4]
        for word in range(len(unplayed)):
            position.tiles[1, word] = unplayed[word] & ~position.tiles[0, word]
        first = first_alike(memory, position, 1, world)  # the worlds differ in their tiles alone
        if first == world:
            call_at(valuer, position)
        for k in range(len(accuracies)):
            if first == world:
                chances[k, world] = _chance_of(position, move, accuracies[k, 0], accuracies[k, 1])
            else:
                chances[k, world] = chances[k, first]


@unchecked
def _chance_of(position: KernelStruct, move: int, halving: float, at_random: float) -> float:
    """Give the chance that an opponent makes this move, once the position is valued."""
    if position.move_count <= 1:
        return 1.0
    total = 0.0
    own = 0.0
    for place in range(position.move_count):
        share = odds_at(position, place, halving)
        total += share
        if position.moves[place] == move:
            own += share
    return float((1 - at_random) * own / total + at_random / position.move_count)


@cache
def _kernel(highest: int) -> Callable[..., None]:
    number = numba.int64
    table = numba.float64[:, ::1]
    at = struct_at(position_schema(highest).numba_type)
    signature = numba.void(number, number, numba.uint8[:, :], number, table, table)
    kernel: Callable[..., None] = compiled(_weigh, signature, f"double-{highest}", _position_at=at)
    return kernel
