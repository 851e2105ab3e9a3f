"""Asking "what if": a copy of a waiting state, in which another policy has the seat to move."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.games import call_policies
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.layout import layout
from cfsim.engine.stepping import Answerer, Turn, answer_all, finish_round
from cfsim.simd.kernels import Kernel
from cfsim.simd.memory import LANES
from cfsim.simd.phases import phase

_call_policies = phase(call_policies)


class Fork:
    """A second state, which copies another state's turns and lets a different policy move."""

    def __init__(self, turn: Turn, policy: int) -> None:
        schema = layout(turn.rules.set)
        self._policy = policy
        self._state = schema.new_struct()
        self._addresses = (self._state.address, turn.state.address)
        self._round = (-1, -1)
        before_log = slice(schema.offsets["events"])
        self._state.bytes[before_log] = turn.state.bytes[before_log]
        if not turn.state["keeps_history"]:
            self._state["stops_at"] = 0

        def spans(*bounds: tuple[int, int]) -> list[tuple[Array, Array]]:
            return [(self._state.bytes[a:b], turn.state.bytes[a:b]) for a, b in bounds]

        # Past `totals`, only it, `latest` and the log change at all. From `deck` to `lacked`, a
        # round changes nothing.
        at = schema.offsets
        in_use = turn.state["hands"][: turn.state["players"]].nbytes
        self._of_a_round = spans((0, at["totals"]))
        self._of_a_turn = spans((0, at["hands"] + in_use), (at["lacked"], at["totals"]))
        self._kernels = _kernels(turn.rules.set)

    def ask(self, turn: Turn, answerers: Sequence[Answerer]) -> Turn:
        """The same turn, as the other policy answers it."""
        now = (turn.first_deal, turn.round)
        is_same_round = self._round == now
        self._round = now
        for copy, original in self._of_a_turn if is_same_round else self._of_a_round:
            copy[:] = original
        self._kernels.take_seat(*self._addresses, self._policy)
        twin = Turn(self._state, turn.rules, turn.history and turn.history.copy())
        answer_all([twin], answerers)
        return twin

    def differing(self) -> Array:
        """The lanes in which the two answers differ."""
        return np.asarray(self._kernels.differing(*self._addresses))

    def follow(self, lanes: Array) -> None:
        """Make the original's move in these lanes, and end the round in the rest."""
        self._kernels.follow(*self._addresses, lanes)

    def margins(self, twin: Turn, answerers: Sequence[Answerer]) -> Array:
        """Each lane's margin for the seat at the end of the round, times its opponents' count."""
        finish_round(twin, answerers)
        return np.asarray(self._kernels.margins(self._state.address, twin.seat))


def _margins(address: int, seat: int) -> Array:
    state = state_at(address)
    points = state.points
    margins = np.zeros(LANES, np.int64)
    for other in range(state.players):
        for lane in range(LANES):
            margins[lane] += np.int64(points[other, lane]) - np.int64(points[seat, lane])
    return margins


def _take_seat(fork: int, original: int, policy: int) -> None:
    twin = state_at(fork)
    state = state_at(original)
    for seat in range(state.players if state.keeps_views else 0):
        for lane in range(LANES):
            twin.totals[state.rotation, seat, lane] = state.totals[state.rotation, seat, lane]
    for place in range(len(state.latest) if state.keeps_order else 0):
        for lane in range(LANES):
            twin.latest[place, lane] = state.latest[place, lane]
    for place in range(state.event_count.max() if state.keeps_events else 0):
        for lane in range(LANES):
            twin.events[place, lane] = state.events[place, lane]
            twin.playable_at_events[place, lane] = state.playable_at_events[place, lane]
    for place in range(state.players):
        twin.policies_at[place] = state.policies_at[place]
    twin.policies_at[state.place] = 1 << policy
    twin.any_asked = False
    for lane in range(LANES):
        twin.policy_at[state.place, lane] = policy
        twin.asked[lane] = 0
    _call_policies(twin)


def _differing(fork: int, original: int) -> Array:
    twin = state_at(fork)
    state = state_at(original)
    lanes = np.empty(LANES, np.int64)
    no_tile = len(state.latest)
    count = 0
    for lane in range(LANES):
        high = state.open[lane] & (1 << state.high[state.tile[lane]])
        is_other_end = (state.covers[lane] ^ twin.covers[lane]) & high != 0
        is_in_play = state.passes_left[lane] != 0
        plays = is_in_play & (max(state.tile[lane], twin.tile[lane]) < no_tile)
        lanes[count] = lane
        count += plays & ((state.tile[lane] != twin.tile[lane]) | is_other_end)
    return lanes[:count]


def _follow(fork: int, original: int, lanes: Array) -> None:
    twin = state_at(fork)
    state = state_at(original)
    for lane in range(LANES):
        twin.passes_left[lane] = 0
    for lane in lanes:
        twin.passes_left[lane] = state.passes_left[lane]
        twin.tile[lane] = state.tile[lane]
        twin.covers[lane] = state.covers[lane]


class _Kernels(NamedTuple):
    take_seat: Kernel
    differing: Kernel
    follow: Kernel
    margins: Kernel


@cache
def _kernels(highest: int) -> _Kernels:
    number = numba.int64
    ints = numba.int64[::1]
    return _Kernels(
        set_kernel(_take_seat, numba.void(number, number, number), highest),
        set_kernel(_differing, ints(number, number), highest),
        set_kernel(_follow, numba.void(number, number, ints), highest),
        set_kernel(_margins, ints(number, number), highest),
    )
