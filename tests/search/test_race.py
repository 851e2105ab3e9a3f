import numpy as np

import cfsim
from cfsim.search.racing import margins, race, win_chances


def test_clear_losers_drop_out_early_and_the_best_wins():
    generator = np.random.default_rng(1)
    tried = {0.0: 0, 0.9: 0, 1.0: 0}

    def values_of(moves, count):
        for move in moves:
            tried[move] += count
        luck = 100 * generator.normal(size=count)  # shared, so that it cancels
        return np.array([move + luck + generator.normal(size=count) for move in moves])

    assert race(list(tried), 8192, values_of) == [1.0]
    assert tried[0.0] == 64 < tried[0.9] <= 8192


def test_equal_moves_are_all_returned():
    assert race("abc", 512, lambda moves, count: np.zeros((len(moves), count))) == list("abc")


def test_margins_and_chances_in_the_last_round_by_hand():
    view = cfsim.position(
        hand="6-4", ends="6", opponents=[3, 3], scores=[100, 110, 130], round="last"
    )
    points = np.array([[0, 30, 40], [10, 20, 0], [30, 40, 8]])  # by seat, for three endings
    assert margins(view, points).tolist() == [20, 0, -36]
    assert win_chances(view, points).tolist() == [1, 0.5, 0]  # 100, a tie at 130, and 140 to 110
