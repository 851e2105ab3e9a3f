"""Whole games, from the deal to the last score. They can stop at a turn, and continue later.

Code that has stopped leaves `is_waiting` set, and resumes that turn when it is called again.
"""

from functools import cache

from cfsim.engine.byte_turns import play_in_bytes
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import COUNTS, layout
from cfsim.engine.turns import (
    ask_keepers,
    begin_turn,
    call_each_policy,
    finish_turn,
    score_round,
    start_round,
)
from cfsim.simd.bytewise import works_in_bytes
from cfsim.simd.control import leave, loop, repeat_while, when
from cfsim.simd.functions import MachineFunction, described, kept_on_disk
from cfsim.simd.lanes import bits_in_any_lane, lane_numbers, negated, where
from cfsim.simd.memory import BLOCK, LANES, Block
from cfsim.simd.outside import OutsideArray

_OUTCOME = 0, 2**15 - 1


def call_policies(state: Block) -> None:
    call_each_policy(state)
    with when(state.keepers):
        ask_keepers(state)


def play_out(state: Block) -> None:
    """Take turns until the round has ended in every lane."""
    with repeat_while(lambda: state.busy):
        with when(negated(state.is_waiting)):
            begin_turn(state)
            call_policies(state)
            with when(state.any_asked | ((state.stops_at >> state.place) & 1)):
                state.is_waiting = True
                leave()
        state.is_waiting = False
        finish_turn(state)
    score_round(state)


def play_deals(state: Block) -> None:
    """Play on from `first_deal` to `end_deal`."""
    with repeat_while(lambda: state.first_deal < state.end_deal):
        with when(negated(state.is_waiting)):
            _begin_round(state)
            if works_in_bytes():
                with when((state.byte_state != 0) & (state.stops_at == 0)):
                    play_in_bytes(state)
        play_out(state)
        _hand_in_outcome(state)
        state.rotation = where(state.rotation + 1 < state.rotations, state.rotation + 1, 0)
        with when(state.rotation == 0):
            state.round = where(state.round + 1 < state.round_count, state.round + 1, 0)
            state.first_deal += where(state.round == 0, LANES, 0)


def _begin_round(state: Block) -> None:
    with when(state.rotation == 0):
        with when(state.round == 0):
            _take_up_deals(state)
        state.lead_seat = state.round % state.players
        shuffle(state)
        deal(state)
    state.seat = 0
    state.step = 0
    state.place = state.rotation
    start_round(state)


def _take_up_deals(state: Block) -> None:
    fields = state.schema.fields
    keys = OutsideArray(state.all_keys, fields["deal_key"].range, BLOCK)
    policy_at = OutsideArray(state.all_policy_at, fields["policy_at"].range, BLOCK)
    for place in loop(0, state.players):
        state.policies_at[place] = 0
    for block in state.blocks():
        first = state.first_deal + block.first
        block.deal_key = keys[first,]
        block.is_used = first + lane_numbers(BLOCK) < state.end_deal
        for place in loop(0, state.players):
            policy = policy_at[place, first]
            block.policy_at[place] = policy
            state.policies_at[place] |= bits_in_any_lane(1 << policy)


def _hand_in_outcome(state: Block) -> None:
    outcomes = OutsideArray(state.all_outcomes, _OUTCOME, BLOCK)
    for seat in loop(0, state.players):
        for block in state.blocks():
            cell = state.round, state.rotation, seat, state.first_deal + block.first
            outcomes[0, *cell] = block.points[seat]
            outcomes[1, *cell] = block.flags[seat]
            with when(block.keeps_counts):
                for count in range(len(COUNTS)):
                    outcomes[2 + count, *cell] = block.counts[count][seat]


@cache
def game_code(highest: int) -> MachineFunction:
    return kept_on_disk(f"games, double-{highest}", lambda: described(play_deals, layout(highest)))


@cache
def round_code(highest: int) -> MachineFunction:
    return kept_on_disk(f"round, double-{highest}", lambda: described(play_out, layout(highest)))
