"""Vector code, batch strategies and Python: each gives the readable game's games."""

import functools
import sys
from dataclasses import dataclass

import numpy as np
import ordinary_strategies
import pytest
from helpers import fast_and_plain

import cfsim

SHORT = cfsim.Rules(set=6)
WAYS = """
import cfsim, zlib

def vector(view, move):
    return sum(move.shows in tile for tile in view.hand)

def python(view, move):
    return zlib.crc32(bytes(len(view.events)), move.cost)

@cfsim.batch_strategy(columns=["cost", "double", vector])
def batch(x):
    return x @ [1.0, 100.0, 3.5]
"""


def weighted(view, move, weight):
    return move.cost + weight * view.held(move.shows)


@dataclass
class Weighing:
    weight: float

    def value(self, view, move):
        return weighted(view, move, self.weight)

    __call__ = value


@dataclass
class Choosing:
    weight: float

    def choose(self, view):
        return max(view.moves, key=lambda move: weighted(view, move, self.weight))


@cfsim.batch_strategy(columns=["cost", lambda view, move: view.held(move.shows)])
def linear(x, weight=4.0):
    return x @ [1, weight]


@pytest.mark.parametrize(
    ("made", "way"),
    [
        (functools.partial(weighted, weight=4.0), "vector"),
        (Weighing(4.0), "vector"),
        (Weighing(4.0).value, "vector"),
        (Choosing(4.0).choose, "vector"),
        (Choosing(4.0), "vector"),
        (linear, "batch"),
    ],
)
def test_anything_callable_is_a_strategy(made, way):
    def plain(view, move):
        return weighted(view, move, 4.0)

    found, wanted = (cfsim.simulate([s, "greedy"], 40, seed=1, rules=SHORT) for s in (made, plain))
    assert found.games.score.equals(wanted.games.score)
    assert found.to_dict()["strategies"][0]["way"] == way


@pytest.mark.slow
def test_a_column_that_does_not_compile_is_worked_out_in_python(capsys):
    model = cfsim.batch_strategy(
        lambda x: x.sum(axis=1), columns=["held", ordinary_strategies.dot_product]
    )
    fast, plain = fast_and_plain([model, "greedy*2"], 12, seed=1, rules=SHORT)
    assert fast.rounds.equals(plain.rounds)
    assert "A column of lambda is worked out in Python" in capsys.readouterr().err


@pytest.mark.slow
def test_a_model_is_given_thousands_of_moves_at_once():
    sizes = []
    model = cfsim.batch_strategy(lambda x: sizes.append(len(x)) or x[:, 0], columns=["cost"])
    result = cfsim.simulate([model, "doubles-first"], 8000, seed=1, threads=1)
    assert max(sizes) > 2000
    assert result.games.score.equals(
        cfsim.simulate("greedy,doubles-first", 8000, seed=1).games.score
    )


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda x: x, "one number for each row"),
        (lambda x: x[:, 0] * np.nan, "nan"),
        (lambda x: x[:, 5], "IndexError"),
    ],
)
def test_a_models_failure_is_explained(model, cause):
    with pytest.raises(cfsim.StrategyError, match=cause):
        cfsim.simulate([cfsim.batch_strategy(model, columns="cost,double"), "greedy"], 10)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "line"), [("vector", None), ("batch", None), ("python", 8)])
def test_each_way_is_checked_stored_resumed_and_replayed(name, line, cli, folder):
    (folder / "ways.py").write_text(WAYS)
    checked = cli(f"check ways.py:{name} --set 6 --json").json
    assert (checked["way"], checked["line"]) == (name, line)
    assert checked["games_per_second"] > 0
    run = f"run --strategies ways.py:{name},greedy --set 6 --seed 1 --json --games"
    cli(run, 10, "--out", "kept")
    resumed, plain = cli(run, 20, "--out", "kept", "--resume").json, cli(run, 20, "--python").json
    assert resumed["strategies"][0]["way"] == name
    assert resumed["strategies"][0]["margin"] == plain["strategies"][0]["margin"]
    assert cli(f"replay kept --game 3 --strategies ways.py:{name},greedy").status == 0


def by_array(view, move, weights=np.zeros(2)):  # noqa: B008
    return weights[0] * move.is_double + weights[1] * move.cost


@pytest.mark.slow
def test_an_array_parameter_is_tuned_without_compiling_again():
    start = cfsim.strategy(by_array)
    tuned = cfsim.tune(start, field="greedy", generations=4, games=400, seed=1, rules=SHORT)
    assert tuned.strategy.params["weights"][0] > 0
    assert tuned.strategy.policy(SHORT, 2).code is start.policy(SHORT, 2).code


@pytest.mark.parametrize(
    "model",
    [
        lambda x: (x[:, 0] - x[:, 0].mean()) ** 2,
        lambda x: np.cumsum(x[:, 0]) % 7,
        lambda x: x[:, 0] * (1 if len(x) < 500 else -1),
    ],
    ids=["far from the mean", "after the earlier rows", "in large batches only"],
)
def test_a_model_whose_choices_depend_on_the_other_rows_stops_the_run(model):
    table = [cfsim.batch_strategy(model, columns=["cost"]), "greedy"]
    with pytest.raises(cfsim.StrategyError, match="on that row only"):
        cfsim.simulate(table, 2000, seed=1, rules=SHORT, threads=1)


def test_a_model_that_moves_all_its_values_alike_plays():
    centred = cfsim.batch_strategy(lambda x: x[:, 0] - x[:, 0].mean(), columns=["cost"])
    assert cfsim.simulate([centred, "greedy"], 200, rules=SHORT).verdict.startswith(
        "No deal differed"
    )


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (lambda view, move: 1 / (move.low - move.low), "ZeroDivisionError"),
        (lambda view, move: sys.exit(3), "SystemExit"),
    ],
)
def test_a_column_that_fails_is_reported(column, cause):
    result = cfsim.simulate("greedy,doubles-first", 4, seed=1, rules=SHORT)
    with pytest.raises(cfsim.StrategyError, match=f"^The function for a column failed .{cause}"):
        result.moves([column])
    model = cfsim.batch_strategy(lambda x: x[:, 0], columns=["cost", column])
    with pytest.raises(cfsim.StrategyError, match=cause):
        cfsim.simulate([model, "greedy"], 4, rules=SHORT)
