"""Asking "what if": a copy of a waiting state, in which another policy has the seat to move."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.games import call_policies
from cfsim.engine.layout import layout
from cfsim.engine.stepping import Turn, answer_all, finish_round
from cfsim.simd.machine_code import compiled
from cfsim.simd.memory import LANES, State


class Fork:
    """For the turns of one state."""

    def __init__(self, turn: Turn, policy: int) -> None:
        schema = layout(turn.rules.set)
        self._policy, self._state = policy, schema.new_record()
        self._from, self._to = _bytes_of(turn.state), _bytes_of(self._state)
        self._to[:] = self._from
        if not turn.state["keeps_history"]:
            self._state["stops_at"] = 0
        # Past this, only `totals` and `latest` change within a round.
        self._from, self._to = (each[: schema.offsets["totals"]] for each in (self._from, self._to))
        self._take_seat, self._differing, self._follow = _kernels(turn.rules.set)

    def ask(self, turn: Turn, answerers: Sequence[Any]) -> Turn:
        """The same turn, as the other policy answers it."""
        self._to[:] = self._from
        self._take_seat(self._state, turn.state, self._policy)
        twin = Turn(self._state, turn.rules, turn.history and turn.history.copy())
        if self._state["any_asked"]:
            answer_all([twin], answerers)
        return twin

    def differing(self, turn: Turn) -> Array:
        """The lanes in which the two answers differ."""
        return self._differing(self._state, turn.state)  # type: ignore[no-any-return]

    def follow(self, turn: Turn, lanes: Array) -> None:
        """Make the original's move in these lanes, and end the round in the rest."""
        self._follow(self._state, turn.state, lanes)

    def margins(self, twin: Turn, answerers: Sequence[Any]) -> Array:
        """By lane, the seat's margin once the round is played out, times the other seats."""
        finish_round(twin, answerers)
        points = self._state["points"][: (players := int(self._state["players"]))]
        return points.sum(axis=0, dtype=int) - players * points[twin.seat].astype(int)  # type: ignore[no-any-return]


def _bytes_of(state: State) -> Array:
    return np.asarray(state).reshape(1).view(np.uint8)


def _take_seat(twin: State, state: State, policy: int) -> None:
    for seat in range(state.players if state.keeps_views else 0):
        for lane in range(LANES):
            twin.totals[state.rotation, seat, lane] = state.totals[state.rotation, seat, lane]
    for place in range(len(state.latest) if state.keeps_order else 0):
        for lane in range(LANES):
            twin.latest[place, lane] = state.latest[place, lane]
    for place in range(state.players):
        twin.policies_at[place] = state.policies_at[place]
    twin.policies_at[state.place], twin.any_asked = 1 << policy, False
    for lane in range(LANES):
        twin.policy_at[state.place, lane], twin.asked[lane] = policy, 0
    call_policies(twin)


def _differing(twin: State, state: State) -> Array:
    lanes, count = np.empty(LANES, np.int64), 0
    for lane in range(LANES):
        high = state.open[lane] & 1 << state.high[state.tile[lane]]
        is_other_end = (state.covers[lane] ^ twin.covers[lane]) & high != 0
        plays = (state.passes_left[lane] != 0) & (state.tile[lane] < len(state.latest))
        lanes[count] = lane
        count += plays & ((state.tile[lane] != twin.tile[lane]) | is_other_end)
    return lanes[:count]


def _follow(twin: State, state: State, lanes: Array) -> None:
    for lane in range(LANES):
        twin.passes_left[lane] = 0
    for lane in lanes:
        twin.passes_left[lane] = state.passes_left[lane]
        twin.tile[lane], twin.covers[lane] = state.tile[lane], state.covers[lane]


@cache
def _kernels(highest: int) -> list[Any]:
    state, ints = layout(highest).numba_type, numba.int64[::1]
    signatures = {
        _take_seat: numba.void(state, state, numba.int64),
        _differing: ints(state, state),
        _follow: numba.void(state, state, ints),
    }
    return [compiled(each, its, f"double-{highest}") for each, its in signatures.items()]
