"""What a learner sees, and how it names a move."""

import numpy as np
from gymnasium import spaces

from cfsim.arrays import Array
from cfsim.game.rules import Rules, finish_penalty, total_cost
from cfsim.game.tiles import Move, full_set
from cfsim.game.view import View


def observation_space(rules: Rules, players: int) -> spaces.Box:
    """The limits of each number in an `observation`."""
    tiles = len(rules.tiles)
    numbers = rules.set + 1
    highest_score = rules.round_count * (total_cost(rules) + finish_penalty(rules))
    most = [
        *[1] * tiles,  # in the hand
        *[1] * tiles,  # played
        *[rules.set] * numbers,  # open ends
        *[1] * numbers,  # playable
        rules.set,  # toes left
        tiles,  # in the yard
        *[tiles] * players,  # in each hand
        *[1] * (2 * numbers * (players - 1)),  # what each opponent lacked, and still lacks
        rules.round_count,  # rounds left
        *[highest_score] * players,
    ]
    return spaces.Box(0, np.array(most, np.float32), dtype=np.float32)


def observation(view: View) -> Array:
    """Write a view as one row of numbers."""
    tiles = full_set(view.highest)
    numbers = range(view.highest + 1)
    seats = range(view.players)
    hand = set(view.hand)
    played = set(view.played)
    parts: list[list[int]] = [
        [tile in hand for tile in tiles],
        [tile in played for tile in tiles],
        [view.open_ends(n) for n in numbers],
        [n in view.playable for n in numbers],
        [view.toes_left, view.yard_size],
        [view.tiles_of(k) for k in seats],
        [
            lacks(k, n)
            for k in seats[1:]
            for lacks in (view.lacks, view.still_lacks)
            for n in numbers
        ],
        [view.rounds_left, *map(view.score_of, seats)],
    ]
    return np.concatenate(parts, dtype=np.float32)


def action_of(move: Move, rules: Rules) -> int:
    return move.covers * (rules.set + 1) + move.shows


def action_space(rules: Rules) -> "spaces.Discrete[np.int64]":
    return spaces.Discrete((rules.set + 1) ** 2)
