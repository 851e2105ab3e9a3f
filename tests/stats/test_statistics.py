import numpy as np
import pytest
from scipy import stats

from cfsim.stats import ratings
from cfsim.stats.intervals import Moments, mean_interval, rate_interval
from cfsim.stats.stopping import confidence_sequence, looks


def test_the_mean_interval_is_students():
    values = np.array([3, 9, 4, 7, 1, 8])
    expected = stats.t.interval(0.95, 5, values.mean() / 2, stats.sem(values) / 2)
    assert mean_interval(Moments.of(values, 2), -99, 99, step=1)[1:] == pytest.approx(expected)


def test_plain_wins_and_losses_get_clopper_pearson():
    exact = stats.binomtest(3, 100).proportion_ci()
    assert rate_interval(Moments(100, 3, 3))[1:] == pytest.approx(exact)
    assert rate_interval(Moments(100, 0, 0)) == pytest.approx((0, 0, 1 - 0.025**0.01))


@pytest.mark.parametrize("values", [[1], [1, 1], [0] * 50, [2] * 50, [1] * 5000])
def test_no_spread_is_never_certainty(values):
    moments = Moments.of(np.array(values), 2)
    for estimate in rate_interval(moments), mean_interval(moments, 0, 1, step=1):
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.low < estimate.high


def test_huge_values_are_summed_exactly():
    assert Moments.of(np.array([2**40, 2**40 + 2])).scatter == 2


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5])
def test_rates_are_covered_in_small_lopsided_samples(rate):
    samples = np.random.default_rng(1).binomial(2, rate, (2000, 100))
    found = [rate_interval(Moments.of(sample, 2)) for sample in samples]
    assert np.mean([each.low <= rate <= each.high for each in found]) >= 0.94


def test_looking_again_and_again_keeps_the_error_rate():
    generator, wrong, naive = np.random.default_rng(1), 0, 0
    for _ in range(600):
        outcomes, signs = generator.integers(-1, 2, 20_000), []
        for size in looks(20_000):
            moments = Moments.of(outcomes[:size])
            sequence = confidence_sequence(moments, -1, 1, 0.05, 1)
            signs.append((sequence.sign, mean_interval(moments, -1, 1, step=1).sign))
        wrong, naive = np.add((wrong, naive), np.any(signs, axis=0))
    assert wrong / 600 <= 0.05 < 0.15 < naive / 600


def test_ratings_recover_known_strengths():
    strengths = np.array([1.0, 10.0, 100.0])
    seats = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1], [2, 1, 1]])
    wins = 1e7 * seats * strengths / (seats @ strengths)[:, None]
    assert ratings.luce_ratings(seats, wins) == pytest.approx([-400, 0, 400], abs=0.1)
    assert np.isfinite(ratings.luce_ratings(seats[:1, :2], np.array([[50.0, 0]]))).all()


def test_a_clean_record_gives_the_bound_of_a_binomial():
    seats = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1]])
    wins = np.array([[50.0, 50, 0], [0, 0, 20], [0, 0, 20]])
    group = ratings.comparable_group(seats, wins)
    assert group.tolist() == [True, True, False]
    bound = ratings.rating_bound(seats, wins, group, np.zeros(2), 2, 0.05)
    least = stats.binomtest(40, 40).proportion_ci().low
    assert bound[1:] == pytest.approx((400 * np.log10(least / (1 - least)), np.inf))


def test_a_far_away_player_hardly_moves_the_zero():
    seats, everybody = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1]]), np.ones(3, bool)
    for upsets in 1, 10:
        wins = np.array([[5000.0, 5000, 0], [upsets, 0, 10_000], [0, upsets, 10_000]])
        assert ratings.group_ratings(seats, wins, everybody)[:2] == pytest.approx([0, 0], abs=1)


def test_holm_and_cycles():
    lead = np.array([[0, 9, -9, 2.1], [-9, 0, 9, 0], [9, -9, 0, 0], [-2.1, 0, 0, 0]])
    beats = ratings.significant_leads(lead, np.ones((4, 4)), 1000, 0.05)
    assert np.argwhere(beats).tolist() == [[0, 1], [1, 2], [2, 0]]  # 2.1 would pass alone
    assert ratings.cycles(beats) == [(0, 1, 2)]
