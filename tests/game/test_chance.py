from collections import Counter

import numpy as np
import pytest
from scipy import stats

from cfsim.game import chance


def test_splitmix_gives_its_published_outputs():
    assert [chance.split(1234567, n) for n in range(2)] == [
        6457827717110365317,
        3203168211198807973,
    ]


def test_every_order_of_five_is_equally_likely():
    counts = Counter(tuple(chance.permutation(chance.deal_key(1, n), 5)) for n in range(24_000))
    assert len(counts) == 120
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.slow
def test_every_tile_is_equally_likely_in_every_place_and_after_every_other():
    decks = np.array([chance.permutation(chance.deal_key(2, n), 55) for n in range(8000)])
    by_place = np.array([np.bincount(place, minlength=55) for place in decks.T])
    assert stats.chi2_contingency(by_place).pvalue > 0.001
    steps = (decks[:, 1:] - decks[:, :-1]) % 55
    assert stats.chisquare(np.bincount(steps.ravel())[1:]).pvalue > 0.001


def test_random_is_uniform():
    values = [chance.uniform(chance.luck_key(7, 0, 0, n % 50), n // 50) for n in range(5000)]
    assert stats.kstest(values, "uniform").pvalue > 0.001
