"""Whole games, from the deal to the last score."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from cfsim.engine.compiling import compiled
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import layout
from cfsim.engine.scratch import Scratch
from cfsim.engine.simd.memory import LANES, Record
from cfsim.engine.simd.phases import call_at
from cfsim.engine.table import Policy, new_table
from cfsim.engine.turns import begin_turn, finish_turn, score_round, start_round
from cfsim.game.rules import Rules

Array = NDArray[Any]


class PolicyFaultError(Exception):
    """A strategy raised or gave NaN, in this rotation of the deal at this index."""

    def __init__(self, index: int, rotation: int) -> None:
        self.index, self.rotation = index, rotation


@register_jitable(inline="always")
def play_out(table: Record) -> None:
    """Take turns until the round has ended in every lane."""
    table.any_busy = True
    while table.any_busy:
        begin_turn(table)
        present, policy = table.policies_at[table.place], 0
        while present:
            if present & 1:
                table.policy = policy
                call_at(table.policies[policy], table)
            present, policy = present >> 1, policy + 1
        finish_turn(table)
    score_round(table)


def _play_deals(table: Record, keys: Array, policy_at: Array, points: Array, marks: Array) -> int:
    """Returns -1, or index × players + rotation for a game in which a strategy failed."""
    players = np.int64(table.players)
    for start in range(0, len(keys), LANES):
        for lane in range(LANES):
            table.deal_key[lane] = keys[np.uint64(start + lane)]
        for place in range(players):
            present = 0
            for lane in range(LANES):
                table.policy_at[place, lane] = policy = policy_at[place, np.uint64(start + lane)]
                present |= 1 << policy
            table.policies_at[place] = present
        for round_number in range(table.round_count):
            table.round, table.lead_seat = round_number, round_number % players
            shuffle(table)
            deal(table)
            for rotation in range(players):
                table.rotation = table.place = rotation
                table.seat = table.step = 0
                start_round(table)
                play_out(table)
                if table.any_fault:
                    for lane in range(LANES):
                        if table.fault[lane]:
                            return int((start + lane) * players + rotation)
                for seat in range(players):
                    cell = round_number, rotation, seat
                    points_out, marks_out = points[cell], marks[cell]
                    for lane in range(LANES):
                        points_out[np.uint64(start + lane)] = table.points[seat, lane]
                    for lane in range(LANES):
                        marks_out[np.uint64(start + lane)] = table.marks[seat, lane]
    return -1


def game_kernel(highest: int) -> Any:
    by_round = numba.int16[:, :, :, ::1]
    signature = numba.int64(
        layout(highest).numba_type, numba.uint64[::1], numba.int16[:, ::1], by_round, by_round
    )
    return compiled(_play_deals, signature, f"double-{highest}")


class Engine:
    """Plays deals between compiled policies, on one thread."""

    def __init__(self, rules: Rules, players: int, policies: Sequence[Policy]) -> None:
        self._policies, self._kernel = policies, game_kernel(rules.set)
        self._shape = rules.round_count, players, players
        self._table = new_table(rules, players, policies)
        self._table["hand_sizes"] = rules.tiles_dealt(players)
        self._outcomes = Scratch(np.int16)

    def play(self, keys: Array, policy_at: Array) -> tuple[Array, Array]:
        """Points and marks by round, rotation, seat and deal. The next call overwrites them.

        `policy_at[place, deal]` indexes the policies. In rotation r, seat s has place s + r.
        """
        deals = len(keys)
        if spare := -deals % LANES:  # spare lanes repeat the last deal, so they add no fault
            keys = np.pad(keys, (0, spare), "edge")
            policy_at = np.pad(policy_at, ((0, 0), (0, spare)), "edge")
        points, marks = self._outcomes.array(2, *self._shape, len(keys))
        fault = self._kernel(self._table, keys, np.ascontiguousarray(policy_at), points, marks)
        if fault >= 0:
            raise PolicyFaultError(*divmod(fault, len(policy_at)))
        return np.ascontiguousarray(points[..., :deals]), np.ascontiguousarray(marks[..., :deals])
