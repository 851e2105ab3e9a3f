"""What a learner sees, and how it names a move."""

import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import Rules, finish_penalty, total_cost
from cfsim.game.tiles import Move, full_set
from cfsim.game.view import View


def observation_limits(rules: Rules, players: int) -> Array:
    """Give the most that each number in an `observation` can be."""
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
    return np.array(most, np.float32)


def observation(view: View, *, sees_scores: bool = True) -> Array:
    """Write a view as one row of numbers. A round that stands alone has zeros for the scores."""
    tiles = full_set(view.highest)
    numbers = range(view.highest + 1)
    seats = range(view.players)
    hand = set(view.hand)
    played = set(view.played)
    game = [view.rounds_left, *map(view.score_of, seats)]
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
        game if sees_scores else [0] * len(game),
    ]
    return np.concatenate(parts, dtype=np.float32)


def action_of(move: Move, rules: Rules) -> int:
    return move.covers * (rules.set + 1) + move.shows


def action_count(rules: Rules) -> int:
    return (rules.set + 1) ** 2


def action_mask(view: View) -> Array:
    mask = np.zeros(action_count(view.rules), bool)
    mask[[action_of(move, view.rules) for move in view.moves]] = True
    return mask


def move_of_action(view: View, action: int) -> Move:
    """Give the move that a legal action stands for."""
    return next(move for move in view.moves if action_of(move, view.rules) == action)
