import pytest

from cfsim.errors import CfsimError
from cfsim.files.values import fraction, typed_value, whole_number


@pytest.mark.parametrize("typed", ["1500000", "1_500_000", "1,500,000", "1.5M", "1500 k", 1.5e6])
def test_ways_to_write_a_count(typed):
    assert whole_number(typed, "games", 1, 10**9) == 1_500_000


@pytest.mark.parametrize("typed", ["1,5", "1.500", "1.0005k", "", "nan", True, None, 0, "2B"])
def test_what_is_no_count_within_the_limits_is_refused(typed):
    with pytest.raises(CfsimError, match="games must be .*from 1 to 1,000,000,000"):
        whole_number(typed, "games", 1, 10**9)


@pytest.mark.parametrize("typed", [0.05, "0.05", " 5% "])
def test_ways_to_write_a_fraction(typed):
    assert fraction(typed, "alpha") == 0.05


@pytest.mark.parametrize("typed", [0, 1, "5", "100%", "nan", "%"])
def test_what_is_no_fraction_is_refused(typed):
    with pytest.raises(CfsimError, match="alpha must lie between 0 and 1"):
        fraction(typed, "alpha")


@pytest.mark.parametrize(
    ("typed", "meant"), [("3", 3), ("3.0", 3.0), ("Yes", True), ("all", None), (" low ", "low")]
)
def test_text_becomes_what_it_spells(typed, meant):
    value = typed_value(typed)
    assert value == meant
    assert type(value) is type(meant)
