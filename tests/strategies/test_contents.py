"""What is read of a strategy, and what is stored of it."""

import pytest

import cfsim

SHORT = cfsim.Rules(set=6, rounds="one")
MINE = """LIKING = {"high": [3, 1.5], "low": {2, 1}}

def helper(move):
    return LIKING["high"][0] * move.high

def mine(view, move, weight=2.0, pair=(1, 2)):
    return weight * helper(move)
"""


@pytest.fixture
def stored(folder):
    def of(text):
        (folder / "mine.py").write_text(text)
        return cfsim.find_strategy("mine.py:mine").stored()

    return of


def test_the_code_and_the_parameters_are_stored_for_people(stored):
    found = stored(MINE)
    assert "def mine(" in found.source
    assert "def helper(" in found.source
    assert found.parameters == {"weight": 2.0, "pair": "(1, 2)"}


def test_comments_and_blank_lines_are_no_change(stored):
    assert stored(MINE).is_surely(stored(f"# Mine.\n\n{MINE}"))


@pytest.mark.parametrize(
    ("old", "new"),
    [("1.5", "1.6"), ("{2, 1}", "{2}"), ("move.high", "move.low"), ("(1, 2)", "(1, 2.0)")],
)
def test_any_other_edit_may_be_a_change(old, new, stored):
    assert not stored(MINE).is_surely(stored(MINE.replace(old, new)))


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
