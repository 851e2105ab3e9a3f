"""Training data from the engine: positions, each with its TD(λ) target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.kernels import state_at
from cfsim.engine.policies import asking_code
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Engine, Turn, answer_all
from cfsim.game.rules import Rules
from cfsim.network.schemas import EVERY_MOVE, points_per_value, unit_of
from cfsim.network.seated import SeatedNetwork, take_up_lane, with_positions
from cfsim.network.weights import OVERALL, PER_NUMBER, Network
from cfsim.simd.phases import call_at
from cfsim.strategies.interface.ways import Way

_new_position: Any = None  # see `with_positions`
_TD_LAMBDA = 0.7
_EXPLORATION_RATE = 0.03  # the share of moves that are made at random


@dataclass(frozen=True)
class Experience:
    """The inputs after each move made, and targets in the rules' units."""

    inputs: Array
    """For each move, the overall inputs followed by the inputs for each number."""
    targets: Array


def _choose_and_note(
    address: int, addresses: Array, lanes: Array, dice: Array, notes: Array, inputs: Array
) -> None:
    """Record each lane's move and best value. Where `dice` is below 1, the move is random."""
    state = state_at(address)
    position = _new_position()
    position.model = addresses[0]
    for k in range(len(lanes)):
        take_up_lane(position, state, lanes[k])
        position.wanted = EVERY_MOVE
        call_at(addresses[1], position)
        chosen = np.int64(dice[k] * position.move_count) if dice[k] < 1 else position.best
        notes[k, 0] = position.moves[chosen]
        notes[k, 1] = position.values[position.best]
        if chosen != position.move_count - 1:
            position.wanted = chosen
            call_at(addresses[1], position)
        for pair in range(OVERALL // 2):
            inputs[k, pair] = position.overall[pair]
        for n in range((2 * inputs.shape[1] - OVERALL) // PER_NUMBER):
            for pair in range(PER_NUMBER // 2):
                inputs[k, (OVERALL + n * PER_NUMBER) // 2 + pair] = position.rows[pair, n]


def play_for_experience(
    network: Network,
    rules: Rules,
    players: int,
    field: Sequence[Way],
    deals: int,
    generator: np.random.Generator,
) -> Experience:
    """Play with the network in every seat or, given a `field`, in each seat in turn."""
    seated = SeatedNetwork(network, rules, players)
    addresses = np.array([seated.model, seated.valuer])
    arrays = *[numba.int64[::1]] * 2, numba.float64[::1], numba.int64[:, ::1], numba.int32[:, ::1]
    signature = numba.void(numba.int64, *arrays)
    kernel = with_positions(_choose_and_note, signature, rules.set)
    steps = []
    seen = []
    answerers = [None, *(way.answerer() for way in field)]

    def answer(turns: list[Turn]) -> None:
        (turn,) = turns
        if turn.rotation and not field:  # it would be the same round again
            turn.end_round()
            return
        answer_all(turns, answerers)
        if len(lanes := turn.asked(0)):
            dice = generator.random(len(lanes)) / _EXPLORATION_RATE
            notes = np.empty((len(lanes), 2), int)
            seen.append(np.empty((len(lanes), OVERALL + (rules.set + 1) * PER_NUMBER), np.int16))
            kernel(turn.state.address, addresses, lanes, dice, notes, seen[-1].view(np.int32))
            turn.answer(lanes, notes[:, 0])
            cell = turn.round, turn.rotation, turn.seat, turn.first_deal + lanes
            steps.append((cell, notes[:, 1] * points_per_value(rules), dice < 1))

    policies = [Policy(asking_code(rules.set, sees_forced_moves=True))]
    policies += [way.policy for way in field if way.policy]
    cycles = np.zeros((players, deals), np.int16)
    if field:
        cycles[1:] = generator.permuted(np.indices((players - 1, deals))[0] + 1, axis=0)
    keys = generator.integers(2**64, size=deals, dtype=np.uint64)
    points = Engine(rules, players, policies).play(keys, cycles, answer)[0].astype(float)
    to_come = (points.sum(axis=2, keepdims=True) - players * points) / (players - 1)
    targets = []
    for cell, best, is_random in reversed(steps):
        targets.append(to_come[cell])
        to_come[cell] = best + np.where(is_random, 0, _TD_LAMBDA) * (targets[-1] - best)
    width = OVERALL + (rules.set + 1) * PER_NUMBER
    inputs = np.concatenate([np.empty((0, width), np.int16), *seen])
    return Experience(inputs, np.concatenate([[], *targets[::-1]]) / unit_of(rules))
