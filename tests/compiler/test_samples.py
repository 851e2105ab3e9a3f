"""What people write compiles, and plays as Python does."""

import importlib
import math

import ordinary_strategies
import pytest
import treacherous_strategies
from helpers import fast_and_plain
from random_strategies import strategy_from

import cfsim
from cfsim.compiler import arithmetic, policies

SHORT = cfsim.Rules(set=6)
TREACHEROUS = [pytest.param(each, marks=pytest.mark.slow) for each in treacherous_strategies.ALL]


def way_of(function):
    fast, plain = fast_and_plain([function, "greedy"], 20, seed=1, rules=SHORT)
    assert fast.rounds.equals(plain.rounds)
    return fast.to_dict()["strategies"][0]["way"]


@pytest.mark.parametrize("function", ordinary_strategies.COMPILED + TREACHEROUS)
def test_it_compiles_and_plays_as_python_does(function):
    assert way_of(function) == "vector"


@pytest.mark.parametrize("function", ordinary_strategies.IN_PYTHON)
@pytest.mark.slow
def test_the_rest_play_as_python_on_the_engine(function):
    assert way_of(function) == "python"


def test_a_local_that_is_sometimes_unbound_raises_as_in_python():
    table = [treacherous_strategies.sometimes_unbound, "greedy"]
    with pytest.raises(cfsim.StrategyError, match="UnboundLocalError"):
        cfsim.simulate(table, 60, seed=1, rules=SHORT)


def test_the_trial_catches_code_that_is_wrong_only_late_in_a_lopsided_game(monkeypatch):
    def roots(view, move):
        return math.fabs(view.random() - 2) if view.score_of(0) > 150 else move.cost

    monkeypatch.setitem(arithmetic._RULES, (math.fabs, 1), lambda a: (a.lanes, False))
    assert cfsim.strategy(roots).way(SHORT, 2).obstacle.construct == policies.DIFFERING


@pytest.mark.slow
def test_a_function_that_is_too_large_plays_as_python():
    def sorted_again_and_again(view, move):
        lows = [view.held(tile.low) for tile in view.hand]
        return sorted(lows)[len(lows) // 2] + sorted(lows + lows)[len(lows)]

    obstacle = cfsim.strategy(sorted_again_and_again).way(cfsim.Rules(), 2).obstacle
    assert "too large" in obstacle.construct


@pytest.mark.slow
@pytest.mark.parametrize("change", ["seen.sort()", "seen.reverse()", "seen.extend(seen)"])
def test_a_list_whose_code_would_double_with_every_pass_is_given_up_early(change):
    strategy = strategy_from(
        "def value(view, move):\n"
        "    seen = [move.low]\n"
        "    for n in range(18):\n"
        "        if view.held(n % 7):\n"
        f"            {change}\n"
        "    return len(seen)\n"
    )
    assert "too large" in strategy.way(SHORT, 2).obstacle.construct


@pytest.mark.slow
def test_random_numbers_count_towards_the_size():
    def many_draws(view, move):
        return [view.random() for _ in range(400)][-1]

    assert "too large" in cfsim.strategy(many_draws).way(SHORT, 2).obstacle.construct


def test_source_that_was_edited_after_loading_is_not_compiled(tmp_path, monkeypatch):
    (file := tmp_path / "edited_later.py").write_text("def f(view, move):\n    return move.low\n")
    monkeypatch.syspath_prepend(tmp_path)
    function = importlib.import_module("edited_later").f
    file.write_text("def f(view, move):\n    return -move.low\n")
    assert way_of(function) == "python"
