"""Weighing sampled deals by how well they explain the opponents' latest moves.

An opponent is assumed to prefer what the network prefers, though not always to find it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.stepping import move_numbers
from cfsim.game.replay import replay
from cfsim.game.round import move_of
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.repeats import first_alike, forget, new_memory
from cfsim.network.schemas import REAL_CHOICES, position_schema
from cfsim.network.seated import SeatedNetwork
from cfsim.network.slips import VALUES_A_UNIT, odds_at
from cfsim.search.evidence import Slots
from cfsim.simd.kernels import compiled
from cfsim.simd.memory import KernelStruct
from cfsim.simd.phases import call_at
from cfsim.simd.scalars import struct_at, unchecked

_position_at: Any = None  # given when `_weigh` is compiled
_HALVING = 0.025 * VALUES_A_UNIT  # the loss that halves a move's chance: about 0.7 points
_AT_RANDOM = 0.15  # the share of an opponent's moves that are assumed to be random


class _OpponentsMove(NamedTuple):
    before: View
    """What its player knew, except for the hand."""
    move: Move
    draws_since: int
    """How many tiles that player has drawn since."""


def likelihoods(
    view: View, network: SeatedNetwork, slots: Slots, fillings: Array, moves: int
) -> Array:
    """Give each filling of the slots the chance of the opponents' last `moves` moves."""
    chances = np.ones(len(fillings))
    of_move = np.empty(len(fillings))
    for before, move, draws_since in islice(_opponents_moves(view), moves):
        position = network.position_of(before)
        position["wanted"] = REAL_CHOICES
        own = slots.of_seat[before.seat]
        held = fillings[:, own.start : own.stop - draws_since]
        kernel = _kernel(view.highest)
        kernel(position.address, network.valuer, held, move_numbers(view.rules)[move], of_move)
        chances *= of_move
    return chances


def _opponents_moves(view: View) -> Iterator[_OpponentsMove]:
    """Yield the opponents' moves of this round, the latest first."""
    plays = [event for event in view.events if event.action == "play"]
    if not plays or plays[0].on is not None:  # the round's start is not known
        return
    steps = list(replay(view.rules, view.events))
    sizes = list(view.hand_sizes)
    draws_since = [0] * view.players
    laid = len(plays)
    for index in reversed(range(len(steps))):
        event = steps[index].event
        seat = event.seat
        if seat is None or not event.playable:  # back at the opening
            return
        if event.action == "draw":
            sizes[seat] -= 1
            draws_since[seat] += 1
        elif event.action == "play":
            assert event.tile is not None and event.on is not None
            sizes[seat] += 1
            laid -= 1
            if seat == view.seat:
                continue
            before = replace(
                view,
                seat=seat,
                mover=seat,
                hand=(),
                played=view.played[:laid],
                board=steps[index].before,
                yard_size=view.yard_size + sum(draws_since),
                events=view.events[:index],
                hand_sizes=tuple(sizes),
            )
            move = move_of(view.rules, event.tile, event.on)
            yield _OpponentsMove(before, move, draws_since[seat])


def _weigh(address: int, valuer: int, received: Array, move: int, chances: Array) -> None:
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
            chances[world] = _chance_of(position, move)
        else:
            chances[world] = chances[first]


@unchecked
def _chance_of(position: KernelStruct, move: int) -> float:
    """Give the chance that an opponent makes this move, once the position is valued."""
    if position.move_count <= 1:
        return 1.0
    total = 0.0
    own = 0.0
    for place in range(position.move_count):
        share = odds_at(position, place, _HALVING)
        total += share
        if position.moves[place] == move:
            own += share
    return float((1 - _AT_RANDOM) * own / total + _AT_RANDOM / position.move_count)


@cache
def _kernel(highest: int) -> Callable[..., None]:
    number = numba.int64
    at = struct_at(position_schema(highest).numba_type)
    signature = numba.void(number, number, numba.uint8[:, :], number, numba.float64[::1])
    kernel: Callable[..., None] = compiled(_weigh, signature, f"double-{highest}", _position_at=at)
    return kernel
