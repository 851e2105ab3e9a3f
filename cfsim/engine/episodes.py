"""Rounds that each advance to one seat's next real choice, and are redealt when they end.

The learner has seat 0. A lane whose choice has come is held, by making its round look finished,
while the others go round the table again.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.games import round_code
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.layout import layout
from cfsim.engine.observing import mask_moves, observe
from cfsim.engine.policies import asking_code
from cfsim.engine.state import Policy, new_state
from cfsim.engine.stepping import Answerer, Turn, answer_all, plays_to_a_wait
from cfsim.engine.turns import score_round, start_round
from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import EVERY_BLOCK, LANES, Block, KernelStruct, Struct
from cfsim.simd.phases import phase
from cfsim.simd.scalars import unchecked

_BY_SEAT = "hands", "lacked", "still_lacked", "declined"
_OF_A_ROUND = (
    "open",
    "ends",
    "toes_left",
    "passes_left",
    "first_seat",
    "drawn",
    "last_double",
    "unplayed",
    "yard_pairs",
    "deal_key",
    *_BY_SEAT,
    "latest",
)
WAIT = -1
"""An action that leaves a round unchanged."""
MOST_CIRCUITS = 100_000
NO_CHOICE = "These rules never leave the learner a choice. Deal more tiles."
_KEY_STEP = (
    0xD1342543DE82EF95  # the step between deals' keys; any will do, since the shuffle mixes them
)
_CURSOR, _DEALS, _SEED = range(3)
"""The places in `_Supply.progress`: the next lane to hand out, the deals so far, and the seed."""


class _Supply(NamedTuple):
    """A spare state, whose freshly dealt lanes replace the rounds that end."""

    address: int
    memory: Array
    cells: Array
    """Which bytes make up a lane: see `_cells_of_a_lane`."""
    progress: Array


class _Rows(NamedTuple):
    """The rows of `Episodes`' arrays that belong to one state's lanes."""

    held: Array
    """A held lane's real `passes_left`, and 0 for any other."""
    observations: Array
    final_observations: Array
    masks: Array
    rewards: Array
    ended: Array


class Episodes:
    """Many rounds in play, which each step advances to the learner's next choice.

    Its arrays have a row for each round, and are overwritten by each step.
    """

    def __init__(
        self,
        rules: Rules,
        opponents: Sequence[Policy],
        answerers: Sequence[Answerer],
        count: int,
        observation_size: int,
    ) -> None:
        players = len(opponents) + 1
        self._policies = [Policy(asking_code(rules.set, sees_forced_moves=False)), *opponents]
        self._rules = rules
        self._answerers = [None, *answerers]
        self._count = count
        self._spare = new_state(rules, players, self._policies)
        self._states = [new_state(rules, players, self._policies) for _ in range(0, count, LANES)]
        for state in self._spare, *self._states:
            state["hand_sizes"] = rules.tiles_dealt(players)
            state["stops_at"] = 1
            state["is_used"] = 1
            state["yard_start"] = players * rules.tiles_dealt(players)
            state["policy_at"][:players] = np.arange(players)[:, None]
            state["policies_at"][:players] = 1 << np.arange(players)
        cells = _cells_of_a_lane(rules.set, players)
        self._supply = _Supply(
            self._spare.address, self._spare.bytes, cells, np.zeros(3, np.uint64)
        )
        self._held = np.zeros(count, np.int64)
        self.observations = np.zeros((count, observation_size), np.float32)
        self.final_observations = np.zeros_like(self.observations)
        self.masks = np.zeros((count, (rules.set + 1) ** 2), bool)
        self.rewards = np.zeros(count, np.float32)
        self.ended = np.zeros(count, bool)
        self._rows = [self._rows_from(first) for first in range(0, count, LANES)]

    def _rows_from(self, first: int) -> _Rows:
        own = slice(first, first + LANES)
        return _Rows(
            self._held[own],
            self.observations[own],
            self.final_observations[own],
            self.masks[own],
            self.rewards[own],
            self.ended[own],
        )

    def deal_afresh(self, chosen: Array, seed: int | None = None) -> None:
        """Abandon the chosen rounds for new ones, which a `seed` fixes."""
        if seed is not None:
            progress = self._supply.progress
            progress[_CURSOR] = LANES
            progress[_DEALS] = 0
            progress[_SEED] = seed
        self._held[chosen] = 0  # and a lane that is not held looks finished
        self._advance(is_first=True)

    def saved(self) -> list[Array]:
        """Copy all that changes in play, for `restore`."""
        return [array.copy() for array in self._changing()]

    def restore(self, saved: Sequence[Array]) -> None:
        """Load what other episodes of the same kind `saved`, perhaps in another process."""
        states = self._spare, *self._states
        addresses = [(state["policies"].copy(), state["parameters"].copy()) for state in states]
        for array, contents in zip(self._changing(), saved, strict=True):
            array[:] = contents
        for state, (policies, parameters) in zip(states, addresses, strict=True):
            state["policies"] = policies
            state["parameters"] = parameters

    def _changing(self) -> list[Array]:
        memory = [state.bytes for state in (self._spare, *self._states)]
        return [
            *memory,
            self._held,
            self._supply.progress,
            self.observations,
            self.final_observations,
            self.masks,
        ]

    def step(self, actions: Array) -> None:
        """Make a move in each round, and play on to the next choices.

        An action is the number covered times the count of numbers, plus the number shown.
        """
        act = _kernels(self._rules.set).act
        for first, state in zip(range(0, self._count, LANES), self._states, strict=True):
            act(state.address, actions[first : first + LANES], self._held[first : first + LANES])
        self._advance(is_first=False)

    def _advance(self, *, is_first: bool) -> None:
        self.rewards[:] = 0
        self.ended[:] = is_first
        for state, rows in zip(self._states, self._rows, strict=True):
            if not is_first:
                self._play_to_learner(state)
            self._hold_every_lane(state, rows)

    def _hold_every_lane(self, state: Struct, rows: _Rows) -> None:
        settle = _kernels(self._rules.set).settle
        for _ in range(MOST_CIRCUITS):
            if settle(state.address, state.bytes, rows, self._supply):
                return
            self._play_to_learner(state)
        raise CfsimError(NO_CHOICE)

    def _play_to_learner(self, state: Struct) -> None:
        code = round_code(self._rules.set)
        while plays_to_a_wait(code, state) and state["place"] != 0:
            turn = Turn(state, self._rules, None)
            answer_all([turn], self._answerers)
            turn.close()


def _cells_of_a_lane(highest: int, players: int) -> Array:
    """For each byte of lane 0 that a round needs: its offset, and the stride between lanes."""
    schema = layout(highest)
    cells = []
    for name in _OF_A_ROUND:
        field = schema.fields[name]
        if name in _BY_SEAT:
            values = players * math.prod(field.shape[1:])
        elif name == "latest":
            values = 1  # only the opening double has been laid
        else:
            values = math.prod(field.shape)
        size = field.dtype.itemsize
        starts = schema.offsets[name] + size * LANES * np.arange(values)
        cells += [(start + byte, size) for start in starts for byte in range(size)]
    return np.array(cells, np.int64)


def _act(address: int, actions: Array, held: Array) -> None:
    state = state_at(address)
    for lane in range(len(actions)):
        if actions[lane] == WAIT:
            continue
        covers, shows = divmod(actions[lane], len(state.numbers))
        high = max(covers, shows)
        low = min(covers, shows)
        state.tile[lane] = state.rank_of[high * (high + 1) // 2 + low]
        state.covers[lane] = 1 << covers
        state.passes_left[lane] = held[lane]
        held[lane] = 0


@phase
def _deal_and_start(state: Block) -> None:
    shuffle(state)
    deal(state)
    start_round(state)


_score_round = phase(score_round)


@unchecked
def _deal_spare(spare: KernelStruct, progress: Array) -> None:
    """Redeal the spare state. Its rounds follow each other as a game's do."""
    dealt = np.int64(progress[_DEALS])
    for lane in range(LANES):
        number = np.uint64(dealt * LANES + lane)
        spare.deal_key[lane] = progress[_SEED] + number * np.uint64(_KEY_STEP)
    spare.round = dealt % spare.round_count
    lead = dealt
    if spare.round_count % spare.players == 0:  # or one seat would always lead the same round
        lead += dealt // spare.round_count
    spare.lead_seat = lead % spare.players
    _deal_and_start(spare)
    progress[_CURSOR] = 0
    progress[_DEALS] = dealt + 1


@unchecked
def _take_fresh_round(
    state: KernelStruct, memory: Array, lane: int, spare: KernelStruct, supply: _Supply
) -> None:
    if supply.progress[_CURSOR] == LANES:
        _deal_spare(spare, supply.progress)
    source = np.int64(supply.progress[_CURSOR])
    supply.progress[_CURSOR] = source + 1
    for cell in range(len(supply.cells)):
        offset = supply.cells[cell, 0]
        size = supply.cells[cell, 1]
        memory[offset + lane * size] = supply.memory[offset + source * size]
    # Seat 0's turn in this circuit is past, so a round that it leads waits for the next.
    state.first_seat[lane] = spare.first_seat[source] or np.int64(state.players)


@unchecked
def _learners_margin(state: KernelStruct, lane: int) -> float:
    players = np.int64(state.players)
    total = np.int64(0)
    for seat in range(players):
        total += np.int64(state.points[seat, lane]) - np.int64(state.points[0, lane])
    return total / (players - 1)


def _settle(address: int, memory: Array, rows: _Rows, supply: _Supply) -> bool:
    """At the learner's turn, hold each lane with a choice, and replace each round that has ended.

    It returns whether every lane is held. `memory` is the bytes of the state at `address`.
    """
    state = state_at(address)
    spare = state_at(supply.address)
    held = rows.held
    all_held = True
    no_tile = len(state.latest)
    _score_round(state)
    for lane in range(len(held)):
        state.first_seat[lane] = 0
        if held[lane] or state.asked[lane] or not state.passes_left[lane]:
            state.tile[lane] = no_tile
        if not held[lane] and state.asked[lane] and state.passes_left[lane]:
            observe(state, lane, 0, rows.observations[lane])
            mask_moves(state, lane, rows.masks[lane])
            held[lane] = state.passes_left[lane]
            state.passes_left[lane] = 0
        elif not held[lane] and not state.passes_left[lane]:
            if not rows.ended[lane]:  # or it was dealt, and ended, with no choice for the learner
                rows.ended[lane] = True
                rows.rewards[lane] = _learners_margin(state, lane)
                observe(state, lane, 0, rows.final_observations[lane])
            _take_fresh_round(state, memory, lane, spare, supply)
        state.asked[lane] = 0
        all_held &= held[lane] != 0
    state.seat = state.place = state.step = state.turns_in_sight = 0
    state.any_asked = False
    state.busy = EVERY_BLOCK
    state.is_waiting = True
    return all_held


class _Kernels(NamedTuple):
    act: Kernel
    settle: Kernel


@cache
def _kernels(highest: int) -> _Kernels:
    number = numba.int64
    ints = numba.int64[::1]
    memory = numba.uint8[::1]
    floats = numba.float32
    flags = numba.bool_
    row_types = ints, floats[:, ::1], floats[:, ::1], flags[:, ::1], floats[::1], flags[::1]
    rows = numba.types.NamedTuple(row_types, _Rows)
    supply = numba.types.NamedTuple((number, memory, number[:, ::1], numba.uint64[::1]), _Supply)
    return _Kernels(
        set_kernel(_act, numba.void(number, ints, ints), highest),
        set_kernel(_settle, numba.bool_(number, memory, rows, supply), highest),
    )
