"""Observing users' code leaves the process as it found it."""

import builtins
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from cfsim.strategies.users_code.observing import WaitsForAPerson, observing


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_threads_may_stop_observing_in_any_order(order):
    before = sys.stdin, sys.stdout, builtins.input
    threads = [ThreadPoolExecutor(1) for _ in order]
    observations = [observing() for _ in order]
    for thread, observation in zip(threads, observations, strict=True):
        thread.submit(observation.__enter__).result()
    for index in order:
        with pytest.raises(WaitsForAPerson):
            input()
        threads[index].submit(observations[index].__exit__, None, None, None).result()
        threads[index].shutdown()
    assert (sys.stdin, sys.stdout, builtins.input) == before
