"""Two entrants are one only if they are the same object, or have the same address."""

from dataclasses import dataclass

import numpy as np
import pytest

import cfsim

SHORT = cfsim.Rules(set=6)


class Opaque:
    """Nothing that can be read of it gives its sign away."""

    def __init__(self, sign):
        self._values = memoryview(np.array([float(sign)]))

    def __repr__(self):
        return "Opaque"

    def __mul__(self, other):
        return self._values[0] * other


def closure(sign):
    hidden = Opaque(sign)
    return lambda view, move: hidden * move.cost


def model(sign):
    hidden = Opaque(sign)
    return cfsim.batch_strategy(lambda x: hidden * x[:, 0], columns=["cost"])


def private_attribute(sign):
    class Bot:
        _sign = sign

        def choose(self, view):
            return max(view.moves, key=lambda move: self._sign * move.cost)

    return Bot


@cfsim.strategy
def with_a_model(view, move, sign=Opaque(1)):  # noqa: B008
    return sign * move.cost


def parameter(sign):
    return with_a_model.with_params(sign=Opaque(sign))


@pytest.mark.parametrize(
    "make",
    [
        closure,
        private_attribute,
        pytest.param(model, marks=pytest.mark.slow),
        pytest.param(parameter, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_opposites_that_read_alike_are_two_entrants(make):
    pair = [make(1), make(-1)]
    wins = cfsim.simulate(pair, 40, seed=1, rules=SHORT).summary().win_rate
    assert list(wins) == [0.95, 0.05]
    assert len(cfsim.tournament([*pair, "random"], 4, seed=1, rules=SHORT).summary()) == 3


@dataclass
class Nth:
    index: int

    def choose(self, view):
        return view.moves[self.index]


@pytest.mark.slow
def test_the_same_object_or_address_is_one_entrant(folder):
    (folder / "mine.py").write_text(
        "def f(view, move, weight=1.0):\n    return weight * move.low\n"
    )
    last = Nth(-1)
    for table in [last, last], [last.choose, last.choose], "mine.py:f,./mine.py:f:weight=1":
        assert len(cfsim.simulate(table, 2, rules=SHORT, python=True).summary()) == 1


def test_a_stored_run_of_two_that_read_alike_replays_with_each_in_its_place(folder):
    pair = [closure(1), closure(-1)]
    played = cfsim.simulate(pair, 6, seed=1, rules=SHORT, out="run")
    assert cfsim.load("run", pair).replay(3) == played.replay(3)
    assert cfsim.load("run", pair[::-1]).rounds.equals(played.rounds)  # from the stored choices
