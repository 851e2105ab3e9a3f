"""Turns in bytes play the games that the readable game does."""

import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import seeds, tables
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import OLDER_CPUS, as_cpu

import cfsim
from cfsim.engine.state import new_state
from cfsim.game.rules import SETS
from cfsim.runs.backends import on_engine
from cfsim.runs.match import Match
from cfsim.runs.readable import play_deals
from cfsim.simd.bytewise import works_in_bytes
from cfsim.simd.target import cpu_has

pytestmark = pytest.mark.slow
SIMPLE = "greedy", "doubles-first", "block-with-chickie"
DEALS = np.arange(300)
CHECKED = DEALS[[0, 45, 255, 299]]


@pytest.mark.skipif(not works_in_bytes(), reason="this CPU plays in words")
@pytest.mark.parametrize("highest", SETS)
@settings(max_examples=8)
@given(data=st.data(), seed=seeds)
def test_they_equal_the_readable_game(highest, data, seed):
    players, rules = data.draw(tables([highest]).filter(has_no_extra_steps))
    names = data.draw(st.lists(st.sampled_from(SIMPLE), min_size=players, max_size=players))
    match = Match.seat(list(map(cfsim.find_strategy, names)), rules, seed)
    assert new_state(rules, players, [way.policy for way in match.ways()])["byte_state"]
    play = on_engine(match).part_player(None, counts=False)
    outcomes, _ = play(DEALS, match.setup.entrants_at(DEALS))
    checked = CHECKED if players < 5 else CHECKED[-1:]
    assert (outcomes[..., checked] == play_deals(match, checked, None)[:2]).all()


def has_no_extra_steps(table):
    players, rules = table
    return not new_state(rules, players, [])["has_extra_steps"]


@pytest.mark.parametrize(("cpu", "which_set"), [("AVX2", ""), ("no AVX", "[9]")])
def test_on_an_older_cpu(cpu, which_set):
    if not cpu_has(OLDER_CPUS[cpu][2]):
        pytest.skip("this CPU is no newer")
    test = f"{__file__}::test_they_equal_the_readable_game{which_set}"
    command = [sys.executable, "-m", "pytest", "-q", "-n0", "-m", "slow", test]
    done = subprocess.run(command, env=os.environ | as_cpu(cpu), capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout
