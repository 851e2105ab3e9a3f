import pytest
from scipy import stats

from cfsim.stats.quantiles import beta_quantile, student_quantile


@pytest.mark.parametrize("share", [0.0001, 0.025, 0.975, 0.9999])
def test_the_series_for_large_samples_agree_with_scipy(share):
    for freedom in 20_000, 10**9:
        assert student_quantile(freedom, share) == pytest.approx(stats.t.ppf(share, freedom))
    for a, b in (20_000, 20_000), (20_000.5, 10**7), (10**6, 30_000):
        exact = stats.beta(a, b)
        assert beta_quantile(a, b, share) == pytest.approx(exact.ppf(share), abs=1e-6 * exact.std())


@pytest.mark.parametrize("share", [1e-9, 0.025, 0.5, 0.975, 0.9999])
def test_medium_samples_agree_with_scipy(share):
    for freedom in 60, 499, 19_999:
        exact = stats.t.ppf(share, freedom)
        assert student_quantile(freedom, share) == pytest.approx(exact, abs=1e-9)
    for a, b in (30, 30), (30.5, 99_000), (315.2, 185.8), (19_999, 70):
        exact = stats.beta(a, b)
        assert beta_quantile(a, b, share) == pytest.approx(exact.ppf(share), abs=1e-8 * exact.std())
