"""A network at a table: it values the moves of a view, or chooses in the engine's lanes."""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from numba.core.typing import Signature

from cfsim.arrays import Array
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.layout import SPARE_ROWS, layout
from cfsim.engine.state import Policy, bits_of, tile_words
from cfsim.engine.stepping import Turn
from cfsim.engine.turns import busy_blocks
from cfsim.engine.view import random_in
from cfsim.game.rules import Rules
from cfsim.game.view import View, numbers_declined, numbers_lacked
from cfsim.network.repeats import NO_LANE, forget, join_alike, new_memory
from cfsim.network.schemas import (
    EVERY_MOVE,
    MINE,
    REAL_CHOICES,
    UNSEEN,
    new_model,
    points_per_value,
    position_schema,
)
from cfsim.network.slips import VALUES_A_UNIT, slip
from cfsim.network.valuing import valuer
from cfsim.network.weights import Network
from cfsim.simd.functions import c_function
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import LANES, Block, KernelStruct, Struct
from cfsim.simd.phases import call_at, phase
from cfsim.simd.scalars import bit_count, lowest_place, struct_on_stack, unchecked

_MODEL, _VALUER, HORIZON, _HALVING = range(4)
"""A policy's parameters. From step HORIZON on, it ends the round, and leaves its `worth`."""
_NEVER = 2.0**15


def _new_position() -> KernelStruct:
    """An undefined position. `with_positions` puts that of its set in this function's place."""
    raise NotImplementedError


class SeatedNetwork:
    """A network, made ready for some rules and a size of table."""

    def __init__(self, network: Network, rules: Rules, players: int) -> None:
        self.rules = rules
        self._model = new_model(network, rules, players)
        self.model = self._model.address
        """The address of its struct."""
        self.valuer = valuer(network.shape, rules.set).address
        """The address of the C function that values a position."""

    def policy(self, halving: float = 0.0) -> Policy:
        """Make a policy. It makes mistakes if `halving`, in the rules' units, is above 0."""
        addresses = float(self.model), float(self.valuer)  # a float holds any address exactly
        parameters = *addresses, _NEVER, halving * VALUES_A_UNIT
        return Policy(_chooser(self.rules.set), parameters, keeps_alive=self)

    def position_of(self, view: View) -> Struct:
        position = position_schema(view.highest).new_struct()
        position["model"] = self.model
        position["wanted"] = EVERY_MOVE
        for side, tiles in enumerate([view.hand, view.unseen_tiles]):
            words = tile_words(self.rules, tiles)
            position["tiles"][side, : len(words)] = words
        position["ends"][: len(view.board.ends)] = view.board.ends
        position["yard"] = view.yard_size
        position["playable"] = bits_of(view.playable)
        position["foot"] = view.foot
        position["toes_left"] = view.toes_left
        seats = [(view.seat + k) % view.players for k in range(view.players)]
        position["sizes"][: len(seats)] = [view.hand_sizes[seat] for seat in seats]
        shown = *numbers_lacked(view), numbers_declined(view)
        for name, by_seat in zip(("lacked", "still_lacked", "declined"), shown, strict=True):
            position[name][: len(seats)] = [bits_of(by_seat[seat]) for seat in seats]
        return position

    def values(self, view: View) -> Array:
        """For each of `view.moves`, the round's expected margin in points."""
        position = self.position_of(view)
        c_function(self.valuer, 1)(position.address)
        return np.asarray(position["values"][: len(view.moves)] * points_per_value(self.rules))

    def values_at(self, turn: Turn, lanes: Array) -> Array:
        """Return `values` by lane and by the move's number. An illegal move has 0."""
        values = np.zeros((len(lanes), 2 * len(self.rules.tiles)))
        _lane_valuer(self.rules.set)(turn.state.address, self.model, self.valuer, lanes, values)
        return values * points_per_value(self.rules)


@unchecked
def take_up_lane(position: KernelStruct, state: KernelStruct, lane: int) -> None:
    """Copy into the position what the seat to move knows in one lane."""
    seat = np.int64(state.seat)
    players = np.int64(state.players)
    words = len(state.all_tiles)
    for word in range(words):
        hand = state.hands[seat, word, lane]
        position.tiles[MINE, word] = hand
        position.tiles[UNSEEN, word] = state.unplayed[word, lane] & ~hand
    for n in range(len(position.ends)):
        position.ends[n] = 0
    for plane in range(len(state.ends)):
        numbers = np.int64(state.ends[plane, lane])
        while numbers:
            position.ends[lowest_place(numbers)] += 1 << plane
            numbers &= numbers - 1
    position.playable = state.open[lane]
    position.toes_left = state.toes_left[lane]
    position.foot = lowest_place(position.playable)
    position.yard = np.int64(state.deck_size) - np.int64(state.drawn[lane])
    for k in range(1, players):
        other = seat + k - players * (seat + k >= players)
        size = 0
        for word in range(words):
            size += bit_count(state.hands[other, word, lane])
        position.sizes[k] = size
        position.lacked[k] = state.lacked[other, lane]
        position.still_lacked[k] = state.still_lacked[other, lane]
        position.declined[k] = state.declined[other, lane]


@unchecked
def is_to_move(state: KernelStruct, lane: int) -> bool:
    has_tile = False
    for word in range(len(state.all_tiles)):
        has_tile |= state.legal[word, lane] != 0
    return has_tile and state.passes_left[lane] != 0


@phase
def roll_dice(state: Block) -> None:
    for block in busy_blocks(state):
        block.roll = random_in(block, 0)


def _choose(state: KernelStruct) -> None:
    position = _new_position()
    no_tile = len(state.deck) - SPARE_ROWS
    parameters = state.parameters[state.policy]
    is_at_horizon = state.step >= parameters[HORIZON]
    position.model = np.int64(parameters[_MODEL])
    position.wanted = EVERY_MOVE if is_at_horizon else REAL_CHOICES
    halving = parameters[_HALVING]
    if halving:
        roll_dice(state)
    memory = new_memory()
    forget(memory)
    for lane in range(LANES):
        memory.is_first[lane] = False
        if state.policy_at[state.place, lane] != state.policy:
            continue
        state.tile[lane] = no_tile
        if is_to_move(state, lane):
            take_up_lane(position, state, lane)
            join_alike(memory, position, state.players, lane)
    for first in range(LANES):
        if not memory.is_first[first]:
            continue
        take_up_lane(position, state, first)
        call_at(np.int64(parameters[_VALUER]), position)
        lane = first
        while lane != NO_LANE:
            place = position.best
            if is_at_horizon:
                state.worth[lane] = position.values[place]
                state.passes_left[lane] = 0
            elif halving and position.move_count > 1:
                place = slip(position, halving, state.roll[lane])
            rank, on_low = divmod(position.moves[place], 2)
            state.tile[lane] = rank
            state.covers[lane] = 1 << (state.low[rank] if on_low else state.high[rank])
            lane = memory.next_alike[lane]


@cache
def _chooser(highest: int) -> Kernel:
    signature = numba.void(layout(highest).numba_type)
    return with_positions(_choose, signature, highest, as_c=True)


def _value_lanes(address: int, model: int, valuer: int, lanes: Array, values: Array) -> None:
    state = state_at(address)
    position = _new_position()
    position.model = model
    position.wanted = EVERY_MOVE
    for k in range(len(lanes)):
        take_up_lane(position, state, lanes[k])
        call_at(valuer, position)
        for place in range(position.move_count):
            values[k, position.moves[place]] = position.values[place]


@cache
def _lane_valuer(highest: int) -> Kernel:
    number = numba.int64
    signature = numba.void(number, number, number, number[::1], numba.float64[:, ::1])
    return with_positions(_value_lanes, signature, highest)


def with_positions(
    kernel: Callable[..., None], signature: Signature, highest: int, *, as_c: bool = False
) -> Kernel:
    """Compile a kernel in which `_new_position()` gives a position of this set."""
    new = struct_on_stack(position_schema(highest).numba_type)
    return set_kernel(kernel, signature, highest, as_c=as_c, _new_position=new)
