"""Weighing sampled deals by how well they explain the opponents' latest moves.

An opponent is taken to prefer what the network prefers, though not always to find it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.stepping import move_numbers
from cfsim.game.events import Event
from cfsim.game.round import ends_after, legal_moves
from cfsim.game.view import View, facts_of
from cfsim.network.schemas import REAL_CHOICES, position_schema
from cfsim.network.seated import SeatedNetwork
from cfsim.network.weights import ONE, WEIGHT_BITS
from cfsim.search.evidence import Slots
from cfsim.simd.kernels import compiled
from cfsim.simd.phases import call_at
from cfsim.simd.scalars import struct_at

_position_at: Any = None  # given when `_weigh` is compiled
_HALVING = 0.025 * (ONE << WEIGHT_BITS)  # the loss that halves a move's chance: about 0.7 points
_AT_RANDOM = 0.15  # the share of an opponent's moves that need no explaining


def likelihoods(
    view: View, network: SeatedNetwork, slots: Slots, fillings: Array, moves: int
) -> Array:
    """For each filling of the slots, the chance of the last so many moves by opponents."""
    chances = np.ones(len(fillings))
    for before, play, draws_since in islice(_opponents_plays(view), moves):
        assert play.tile is not None and play.on is not None
        position = network.position_of(before)
        own = slots.of_seat[before.seat]
        position["wanted"] = REAL_CHOICES
        (move,) = legal_moves(view.rules, [play.tile], frozenset([play.on]))
        held = fillings[:, own.start : own.stop - draws_since]
        kernel = _kernel(view.highest)
        kernel(position.address, network.valuer, held, move_numbers(view.rules)[move], chances)
    return chances


def _opponents_plays(view: View) -> Iterator[tuple[View, Event, int]]:
    """The latest first: the player's view but for the hand, the play, and their draws since."""
    plays = [event for event in view.events if event.action == "play"]
    if not plays or plays[0].on is not None or plays[0].tile is None:
        return
    tables = [([0] * (view.highest + 1), plays[0].tile.high, view.rules.opening_arms)]
    for _, _, tile, on, _ in plays[1:-1]:
        assert tile is not None and on is not None
        tables.append(ends_after(view.rules, *tables[-1], on, sum(tile) - on))
    sizes = list(facts_of(view).hand_sizes)
    drawn = [0] * view.players
    laid = len(plays)
    for index, event in reversed(list(enumerate(view.events))):
        if (seat := event.seat) is None or not event.playable:
            return
        if event.action == "draw":
            sizes[seat] = sizes[seat] - 1
            drawn[seat] = drawn[seat] + 1
        elif event.action == "play":
            sizes[seat] = sizes[seat] + 1
            laid = laid - 1
            if seat == view.seat:
                continue
            ends, foot, toes_left = tables[laid - 1]
            facts = replace(facts_of(view), ends=tuple(ends), hand_sizes=tuple(sizes), mover=seat)
            before = View(
                rules=view.rules,
                seat=seat,
                round=view.round,
                hand=(),
                played=view.played[:laid],
                foot=foot if toes_left else -1,
                toes_left=toes_left,
                yard_size=view.yard_size + sum(drawn),
                events=view.events[:index],
                _facts=facts,
            )
            yield before, event, drawn[seat]


def _weigh(address: int, valuer: int, received: Array, move: int, chances: Array) -> None:
    """The position comes with every unplayed tile unseen."""
    position = _position_at(address)
    unplayed = position.tiles[1].copy()
    for world in range(len(received)):
        position.tiles[0][:] = 0
        for rank in received[world]:
            position.tiles[0, rank >> 4] |= 1 << (rank & 15) & unplayed[rank >> 4]
        for word in range(len(unplayed)):
            position.tiles[1, word] = unplayed[word] & ~position.tiles[0, word]
        call_at(valuer, position)
        if position.move_count > 1:
            total = own = 0.0
            for place in range(position.move_count):
                loss = position.values[position.best] - position.values[place]
                # Close to 2 ** -(loss / _HALVING), in arithmetic that every CPU rounds alike.
                share = 1 / (1 + loss / (11 * _HALVING)) ** 8
                total = total + share
                own = own + share * (position.moves[place] == move)
            chances[world] *= (1 - _AT_RANDOM) * own / total + _AT_RANDOM / position.move_count


@cache
def _kernel(highest: int) -> Any:
    number = numba.int64
    at = struct_at(position_schema(highest).numba_type)
    signature = numba.void(number, number, numba.uint8[:, :], number, numba.float64[::1])
    return compiled(_weigh, signature, f"double-{highest}", _position_at=at)
