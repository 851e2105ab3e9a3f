"""A result's command plays the same strategy again, or says that it cannot."""

import runpy
import shlex

import pytest

import cfsim

SCRIPT = """
import functools
import cfsim
import numpy as np

def by_number(view, move, weights=np.ones(10), pair=(0.0, 0.0), word="", table=None):
    return weights[move.shows] + pair[move.is_double]

def weighted(view, move, weight=4.0):
    return move.cost + weight * view.held(move.shows)

@cfsim.strategy
def decorated(view, move):
    return -move.cost

@cfsim.batch_strategy(columns=["cost", "double"])
def decorated_model(x):
    return x @ [1, 100]

def model(x):
    return x @ [1, 100]

def always(view, move):
    return True

class Nth:
    def __init__(self, index=0):
        self.index = index

    def choose(self, view):
        return view.moves[self.index]

def turned_round(function):
    @functools.wraps(function)
    def wrapper(view, move, weight=4.0):
        return -function(view, move, weight)
    return wrapper

def closure():
    def weighted(view, move):
        return move.low
    return weighted

MADE = {
    "function": weighted,
    "parameter": cfsim.strategy(weighted).with_params(weight=-9),
    "array": cfsim.strategy(by_number).with_params(weights=1 + np.arange(10) * 1e-10),
    "tuple": cfsim.strategy(by_number).with_params(pair=(1 / 3, 0.0)),
    "word that reads as None": cfsim.strategy(by_number).with_params(word="all"),
    "dict": cfsim.strategy(by_number).with_params(table={1: 2}),
    "decorated": decorated,
    "decorated model": decorated_model,
    "class": Nth,
    "partial": functools.partial(weighted, weight=-9.0),
    "instance": Nth(-1),
    "method": Nth(-1).choose,
    "model": cfsim.batch_strategy(model, columns=["cost", "double"]),
    "keeping": cfsim.keeping("rule-card", when=always),
    "wrapper": turned_round(weighted),
    "closure": closure(),
}
"""
NAMED = "function", "parameter", "array", "tuple", "decorated", "decorated model", "class"
SHORT = cfsim.Rules(rounds="one")


@pytest.fixture
def made(folder):
    (folder / "mine.py").write_text(SCRIPT)
    return runpy.run_path(str(folder / "mine.py"))["MADE"]


def played(strategy):
    return cfsim.simulate([strategy, "greedy"], 6, seed=1, rules=SHORT, python=True)


@pytest.mark.slow
def test_a_strategy_with_a_name_in_its_file_is_played_again(made):
    for kind in NAMED:
        first = played(made[kind])
        address = shlex.split(first.command)[3].removesuffix(",greedy")
        assert played(address).games.equals(first.games), kind


@pytest.mark.slow
def test_any_other_is_not_passed_off_as_the_function_inside_it(made, cli):
    commands = {kind: played(made[kind]).command for kind in made.keys() - set(NAMED)}
    assert all("FILE.py:NAME,greedy" in command for command in commands.values()), commands
    ran = cli(commands["partial"].removeprefix("cfsim "))
    assert ran.status and "Assign it to a variable" in ran.err


def test_arrays_that_print_alike_still_make_two_strategies(made):
    rising = made["array"]
    falling = rising.with_params(weights=rising.params["weights"][::-1])
    assert len(cfsim.simulate([rising, falling], 2, rules=SHORT, python=True).summary()) == 2


@pytest.mark.slow
def test_the_hint_for_resuming_a_run_of_code_can_be_followed(made, cli):
    cli("run --strategies mine.py:Nth,greedy*2 --rule rounds=one --games 3 --out own")
    hint = cli("run --out own --resume --games 6").err.split("Pass ")[1].split(" to ")[0]
    assert cli(f"run {hint} --rule rounds=one --out own --resume --games 6").status == 0
    assert cfsim.load("own").game_count == 6


def test_a_file_without_its_ending_is_pointed_out(made, cli):
    assert "Did you mean mine.py?" in cli("check mine:weighted").err


def test_a_function_that_expects_all_the_moves_is_refused():
    def first_of(view, moves):
        return moves[0]

    with pytest.raises(cfsim.CfsimError, match="one move at a time"):
        played(first_of)
