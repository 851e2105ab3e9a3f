import numpy as np

from cfsim.search.racing import race


def test_clear_losers_drop_out_early_and_the_best_wins():
    generator, tried = np.random.default_rng(1), {0.0: 0, 0.9: 0, 1.0: 0}

    def values_of(moves, count):
        for move in moves:
            tried[move] += count
        luck = 100 * generator.normal(size=count)  # shared, so that it cancels
        return np.array([move + luck + generator.normal(size=count) for move in moves])

    assert race(list(tried), 8192, values_of) == [1.0]
    assert tried[0.0] == 64 < tried[0.9] <= 8192


def test_equal_moves_are_all_returned():
    assert race("abc", 512, lambda moves, count: np.zeros((len(moves), count))) == list("abc")
