"""Strategies that use numpy, as bots for other domino games do. All of them compile."""

import numpy as np

import cfsim

PREFERENCE = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3])


def by_argmax(view):
    return view.moves[np.argmax([move.high + move.low for move in view.moves])]


def by_array(view, move):
    held = np.array([view.held(number) for number in range(view.highest + 1)])
    return move.cost + 2 * held[move.shows] - np.sum(held == 1)


def counted_suits(view, move):
    counts = np.zeros(view.highest + 1)
    for tile in view.hand:
        counts[tile.high] += 1
        counts[tile.low] += 1
    counts[move.covers] -= 1
    return move.cost + 3 * counts[move.shows] + np.count_nonzero(counts)


def two_columns(view):
    costs = np.array([move.cost for move in view.moves])
    held = np.array([view.held(move.shows) for move in view.moves])
    return view.moves[int(np.argmax(costs + 2.5 * held))]


def filled_scores(view):
    scores = np.zeros(len(view.moves))
    for index, move in enumerate(view.moves):
        scores[index] = move.cost + 20 * move.is_double - 0.5 * view.unseen(move.shows)
    return view.moves[scores.argmax()]


def weighted_features(view, move, weights=np.array([1.0, 25.5, 3.2, -1.7])):  # noqa: B008
    features = np.array([move.cost, move.is_double, view.held(move.shows), view.unseen(move.shows)])
    return np.sum(weights * features)


def scarcest_number(view, move):
    unseen = np.array([view.unseen(number) for number in range(view.highest + 1)])
    return (
        move.cost + 10 * (move.shows == unseen.argmin()) - 4 * (unseen[move.shows] > unseen.mean())
    )


def doubles_then_least_liked(view):
    is_double = np.array([move.is_double for move in view.moves])
    liked = PREFERENCE[[move.covers for move in view.moves]]
    return view.moves[np.argmin(np.where(is_double, -1, liked))]


@cfsim.strategy
class PlayedCounts:
    """It remembers an array."""

    def __init__(self):
        self.shown = np.zeros(19, dtype=int)

    def choose(self, view):
        values = [move.cost + self.shown[move.shows] % 5 for move in view.moves]
        best = view.moves[np.argmax(values)]
        self.shown[best.shows] += 1
        return best


ALL = [by_argmax, by_array, counted_suits, two_columns, filled_scores, weighted_features]
ALL += [scarcest_number, doubles_then_least_liked, PlayedCounts]
