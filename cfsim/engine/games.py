"""Whole games, from the deal to the last score. They can stop at a turn, and go on."""

from functools import cache
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import set_kernel, state_at
from cfsim.engine.turns import ask_keepers, begin_turn, finish_turn, score_round, start_round
from cfsim.simd.memory import LANES, State
from cfsim.simd.phases import call_at
from cfsim.simd.scalars import unchecked


@unchecked
def call_policies(state: State) -> None:
    present, policy = state.policies_at[state.place], 0
    while present:
        if present & 1:
            state.policy = policy
            call_at(state.policies[policy], state)
        present, policy = present >> 1, policy + 1
    if state.keepers:
        ask_keepers(state)


@unchecked
def play_out(state: State) -> bool:
    """Take turns until the round has ended in every lane. False if it stops to wait instead."""
    while state.any_busy:
        if not state.is_waiting:
            begin_turn(state)
            call_policies(state)
            if state.any_asked or state.stops_at >> state.place & 1:
                state.is_waiting = True
                return False
        state.is_waiting = False
        finish_turn(state)
    score_round(state)
    return True


def play_deals(address: int, keys: Array, policy_at: Array, outcomes: Array) -> bool:
    """Play on from `first_deal` to `end_deal`. False if it stops to wait for answers."""
    state = state_at(address)
    players = np.int64(state.players)
    while state.first_deal < state.end_deal:
        start = np.int64(state.first_deal)
        if not state.is_waiting:
            if state.rotation == 0:
                if state.round == 0:
                    for lane in range(LANES):
                        state.deal_key[lane] = keys[np.uint64(start + lane)]
                        state.is_used[lane] = start + lane < state.end_deal
                    for place in range(players):
                        present = 0
                        for lane in range(LANES):
                            policy = policy_at[place, np.uint64(start + lane)]
                            state.policy_at[place, lane] = policy
                            present |= 1 << policy
                        state.policies_at[place] = present
                state.lead_seat = state.round % players
                shuffle(state)
                deal(state)
            state.seat, state.step, state.place, state.any_busy = 0, 0, state.rotation, True
            start_round(state)
        if not play_out(state):
            return False
        for seat in range(players):
            number, rotation = state.round, state.rotation
            _copy_lanes(outcomes[0, number, rotation, seat], start, state.points[seat])
            _copy_lanes(outcomes[1, number, rotation, seat], start, state.flags[seat])
            for k in range(len(outcomes) - 2):
                _copy_lanes(outcomes[2 + k, number, rotation, seat], start, state.counts[k, seat])
        state.rotation = (state.rotation + 1) % players
        if state.rotation == 0:
            state.round = (state.round + 1) % state.round_count
            if state.round == 0:
                state.first_deal += LANES
    return True


@unchecked
def _copy_lanes(by_deal: Array, start: int, by_lane: Array) -> None:
    for lane in range(LANES):
        by_deal[np.uint64(start + lane)] = by_lane[lane]


def _play_round(address: int) -> bool:
    return play_out(state_at(address))  # type: ignore[no-any-return]


@cache
def game_kernel(highest: int) -> Any:
    arrays = numba.uint64[::1], numba.int16[:, ::1], numba.int16[:, :, :, :, ::1]
    return set_kernel(play_deals, numba.boolean(numba.int64, *arrays), highest)


@cache
def round_kernel(highest: int) -> Any:
    return set_kernel(_play_round, numba.boolean(numba.int64), highest)
