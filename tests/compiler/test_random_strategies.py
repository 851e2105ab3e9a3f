"""Random functions play compiled as they do in Python."""

import pytest
from random_strategies import TABLE_SIZES, case_numbered, check

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")


@pytest.mark.slow
def test_a_few_random_functions_play_compiled_as_they_do_in_python():
    assert [check(case_numbered(number, (6,))) for number in range(6)].count("vector") > 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("numbers", "sets"),
    [(range(24), (6, 9, 6, 6, 12, 6)), (range(100, 150), (6, 9, 6, 12, 6, 6, 9, 6, 15, 6))],
)
def test_random_functions_play_compiled_as_they_do_in_python(numbers, sets):
    cases = [case_numbered(number, sets) for number in numbers]
    compared = [case for case in cases if check(case) == "vector"]

    # A function that is refused, or that raises, shows little. Enough of the others must be left.
    assert len(compared) > len(cases) / 2
    assert {case.rules.set for case in compared} == set(sets)
    whole_games = [case for case in compared if case.rules.rounds != "one"]
    assert {case.rules.set for case in whole_games} == {6, 9, 12}
    assert {case.players for case in whole_games} == set(TABLE_SIZES)
