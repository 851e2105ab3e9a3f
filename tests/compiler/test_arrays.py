"""numpy on short arrays compiles, and gives exactly what numpy gives."""

import array_strategies
import numpy as np
import pytest
from helpers import fast_and_plain
from random_strategies import strategy_from

import cfsim
from cfsim.compiler import array_functions
from cfsim.compiler.pairwise import is_numpys_order, pairwise_sum

SHORT = cfsim.Rules(set=6)


def way_of(strategy):
    fast, plain = fast_and_plain([strategy, "random"], 12, seed=1, rules=SHORT)
    assert fast.rounds.equals(plain.rounds)
    return fast.to_dict()["strategies"][0]["way"]


def function(body):
    lines = body.replace(";", "\n    ")
    return strategy_from(f"def value(view, move):\n    {lines}\n")


@pytest.mark.parametrize(
    "strategy",
    [
        pytest.param(each, marks=[] if each is array_strategies.by_array else pytest.mark.slow)
        for each in array_strategies.ALL
    ],
)
def test_it_compiles_and_plays_as_python_does(strategy):
    assert way_of(strategy) == "vector"


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        # The last digits of a sum show the order in which it was added.
        "return np.sum([0.1 * t.high + move.low / 7 for t in view.hand]) * 1e15 % 7",
        "return (REALS * (1 + view.random())).mean() * 1e15 % 7",
        # An empty list makes an array of floats.
        "total = np.sum([t.low for t in view.hand if move.shows in t and t != move.tile])"
        ";return isinstance(total, float), move.low",
        "return (np.array([move.low > 2, True]) + np.array([move.high > 4, False])).sum()",
        "row = np.array([move.low, 1]);row[0] = move.high / 2;return row[0]",
        "row = np.zeros(2);same = row;same += move.low;return row[0]",
        "row = np.zeros(2);copy = np.array(row);copy += move.low;return row[0], -move.cost",
        "row = [1, 2];row += np.array([move.low, 3]);return row[0], len(row)",
        "return ([move.low, 2] == np.array([2, 2])).sum()",
        "row = np.array([t.low for t in view.hand])"
        ";if len(row) == 2:;    row += np.array([move.low, 1]);return row.sum() * move.shows % 5",
        "return np.argmax([np.nan if view.hand_cost == 31 else 0.0, move.low, 3.0])",
    ],
)
def test_it_is_exact_where_numpy_differs_from_python(body):
    assert way_of(function(body)) == "vector"


def test_floats_are_added_in_numpys_order():
    assert is_numpys_order()
    values = np.random.default_rng(1).normal(size=100) ** 9
    assert pairwise_sum(list(values)) == values.sum() != sum(values)


def test_a_numpy_that_adds_in_another_order_is_left_to_python(monkeypatch):
    monkeypatch.setattr(array_functions, "is_numpys_order", lambda: False)
    assert function("return np.sum(REALS * view.random())").way(SHORT, 2).name == "python"
