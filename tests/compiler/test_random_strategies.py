from collections import Counter

import pytest
from hypothesis import given, settings
from random_strategies import cases, check


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
def test_random_functions_play_compiled_as_they_do_in_python():
    outcomes = Counter()

    @settings(max_examples=80)
    @given(cases([6, 9]))
    def run(case):
        outcomes[check(*case)] += 1

    run()
    assert outcomes["vector"] > 40
