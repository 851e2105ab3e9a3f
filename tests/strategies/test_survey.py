"""What is read of a strategy. Manifests store this text, so it is pinned here."""

import pytest

import cfsim

SHORT = cfsim.Rules(set=6, rounds="one")
MINE = """LIKING = {"high": [3, 1.5], "low": {2, 1}}

def helper(move):
    return LIKING["high"][0] * move.high

def mine(view, move, weight=2.0, pair=(1, 2)):
    return weight * helper(move)
"""
STORED = """# mine
def mine(view, move, weight=2.0, pair=(1, 2)):
    return weight * helper(move)
# helper
def helper(move):
    return LIKING["high"][0] * move.high
mine defaults = tuple(2.0, tuple(1, 2))
helper defaults = tuple()
LIKING = dict(tuple('high', list(3, 1.5)), tuple('low', set(1, 2)))
parameter pair = tuple(1, 2)"""


def test_the_stored_text_has_the_code_and_then_the_values(folder):
    (folder / "mine.py").write_text(MINE)
    stored = cfsim.find_strategy("mine.py:mine").stored()
    assert stored.source == STORED
    assert stored.parameters == {"weight": 2.0, "pair": "(1, 2)"}


class Settings(dict):
    __getattr__ = dict.__getitem__


class Link:
    def __init__(self, following):
        self.following = following
        self.weight = 2


def reads_keys_as_attributes():
    settings = Settings(weight=2)
    return lambda view, move: settings.weight * move.cost


def reads_a_long_chain():
    chain = None
    for _ in range(2000):
        chain = Link(chain)
    return lambda view, move: chain.weight * move.cost


def reads_a_huge_int():
    huge = 10**5000
    return lambda view, move: (huge > 0) * move.cost


@pytest.mark.parametrize("make", [reads_keys_as_attributes, reads_a_long_chain, reads_a_huge_int])
def test_a_value_that_is_hard_to_read_does_not_stop_a_run(make):
    played = cfsim.simulate([make(), "random"], 4, seed=1, rules=SHORT)
    as_greedy = cfsim.simulate("greedy,random", 4, seed=1, rules=SHORT)
    assert played.games.score.equals(as_greedy.games.score)
