"""Whole games, from the deal to the last score."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from cfsim.arrays import Array, Scratch
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import layout
from cfsim.engine.state import Policy, new_state
from cfsim.engine.turns import begin_turn, finish_turn, score_round, start_round
from cfsim.game.rules import Rules
from cfsim.simd.machine_code import compiled
from cfsim.simd.memory import LANES, State
from cfsim.simd.phases import call_at


class PolicyFaultError(Exception):
    """A strategy raised or gave NaN, in this rotation of the deal at this index."""

    def __init__(self, index: int, rotation: int) -> None:
        self.index, self.rotation = index, rotation


@register_jitable(inline="always")
def play_out(state: State) -> None:
    """Take turns until the round has ended in every lane."""
    state.any_busy = True
    while state.any_busy:
        begin_turn(state)
        present, policy = state.policies_at[state.place], 0
        while present:
            if present & 1:
                state.policy = policy
                call_at(state.policies[policy], state)
            present, policy = present >> 1, policy + 1
        finish_turn(state)
    score_round(state)


def play_deals(state: State, keys: Array, policy_at: Array, points: Array, flags: Array) -> int:
    """Returns -1, or index × players + rotation for a game in which a strategy failed."""
    players = np.int64(state.players)
    for start in range(0, len(keys), LANES):
        for lane in range(LANES):
            state.deal_key[lane] = keys[np.uint64(start + lane)]
        for place in range(players):
            present = 0
            for lane in range(LANES):
                state.policy_at[place, lane] = policy = policy_at[place, np.uint64(start + lane)]
                present |= 1 << policy
            state.policies_at[place] = present
        for round_number in range(state.round_count):
            state.round, state.lead_seat = round_number, round_number % players
            shuffle(state)
            deal(state)
            for rotation in range(players):
                state.rotation = state.place = rotation
                state.seat = state.step = 0
                start_round(state)
                play_out(state)
                if state.any_fault:
                    for lane in range(LANES):
                        if state.fault[lane]:
                            return int((start + lane) * players + rotation)
                for seat in range(players):
                    cell = round_number, rotation, seat
                    points_out, flags_out = points[cell], flags[cell]
                    for lane in range(LANES):
                        points_out[np.uint64(start + lane)] = state.points[seat, lane]
                    for lane in range(LANES):
                        flags_out[np.uint64(start + lane)] = state.flags[seat, lane]
    return -1


def game_kernel(highest: int) -> Any:
    by_round = numba.int16[:, :, :, ::1]
    signature = numba.int64(
        layout(highest).numba_type, numba.uint64[::1], numba.int16[:, ::1], by_round, by_round
    )
    return compiled(play_deals, signature, f"double-{highest}")


class Engine:
    """Plays deals between compiled policies, on one thread."""

    def __init__(self, rules: Rules, players: int, policies: Sequence[Policy]) -> None:
        self._policies, self._kernel = policies, game_kernel(rules.set)
        self._shape = rules.round_count, players, players
        self._state = new_state(rules, players, policies)
        self._state["hand_sizes"] = rules.tiles_dealt(players)
        self._outcomes = Scratch(np.int16)

    def play(self, keys: Array, policy_at: Array) -> tuple[Array, Array]:
        """Points and flags by round, rotation, seat and deal. The next call overwrites them.

        `policy_at[place, deal]` indexes the policies. In rotation r, seat s has place s + r.
        """
        deals = len(keys)
        if spare := -deals % LANES:  # spare lanes repeat the last deal, so they add no fault
            keys = np.pad(keys, (0, spare), "edge")
            policy_at = np.pad(policy_at, ((0, 0), (0, spare)), "edge")
        points, flags = self._outcomes.array(2, *self._shape, len(keys))
        fault = self._kernel(self._state, keys, np.ascontiguousarray(policy_at), points, flags)
        if fault >= 0:
            raise PolicyFaultError(*divmod(fault, len(policy_at)))
        return np.ascontiguousarray(points[..., :deals]), np.ascontiguousarray(flags[..., :deals])
