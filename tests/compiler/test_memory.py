"""A class that remembers things compiles, and plays as its instances do in Python."""

from collections import Counter
from functools import cached_property

import numpy as np
import pytest
import remembering_strategies
from helpers import fast_and_plain
from remembering_strategies import Alternating, Persistent

import cfsim
from cfsim.compiler import trial
from cfsim.compiler.memory import Memory

SHORT = cfsim.Rules(set=6)
SHARED = [0]


def way_of(strategy, others=("random",), games=12, rules=SHORT):
    fast, plain = fast_and_plain([strategy, *others], games, seed=1, rules=rules)
    assert fast.rounds.equals(plain.rounds)
    return fast.to_dict()["strategies"][0]["way"]


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(each, marks=[] if each is Persistent else pytest.mark.slow)
        for each in remembering_strategies.ALL
    ],
)
def test_it_compiles_and_plays_as_python_does(kind):
    assert way_of(kind) == "vector"


@pytest.mark.slow
def test_each_seat_and_each_strategy_has_its_own_memory():
    assert way_of(Alternating, [Persistent, Alternating], games=18) == "vector"


@pytest.mark.slow
def test_an_instance_starts_each_game_with_what_it_was_given():
    given = Persistent()
    given.round, given.shown = 0, list(range(19))
    assert way_of(given) == "vector"
    assert given.shown == list(range(19))


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
def test_a_lane_forgets_its_earlier_game(threads):
    table = [Alternating, "greedy"]
    run = cfsim.simulate(table, 6000, seed=1, rules=SHORT, threads=threads)
    for game in 0, 513, 1030, 5999:
        in_python = cfsim.replay(table, game, seed=1, rules=SHORT)
        totals = run.games[run.games.game == game].sort_values("seat").score
        assert totals.tolist() == list(in_python.totals)


class SometimesInPython:
    """In a few games a list outgrows its memory, and Python needs all that it remembers."""

    def __init__(self):
        self.turns, self.level, self.last, self.long = 0, 0, None, []
        self.recent, self.seen, self.tally = [], set(), Counter()
        self.row, self.grid = np.zeros(7), {"by": [0, 0]}

    def choose(self, view):
        def worth(move):
            total = self.turns + len(self.long) + self.level + sum(self.recent) + len(self.seen)
            total += self.tally[move.shows] + self.row[move.low] + self.grid["by"][move.low % 2]
            follows = self.last is not None and self.last.shows == move.covers
            return (total + follows + isinstance(self.level, int)) * (1 + move.shows) % 5

        move = max(view.moves, key=worth)
        self.turns += 1
        if view.round == 5 and view.hand_cost == 53:
            self.long = [1] * 41
        self.level = move.low if move.low else self.level + 0.5
        self.last = move
        self.recent = [*self.recent[-2:], move.high]
        self.seen ^= {move.shows}
        self.tally[move.covers] += 1
        self.row[move.low] += 0.25
        self.grid["by"][move.high % 2] += 1
        return move


@pytest.mark.slow
def test_python_takes_over_a_game_with_all_that_was_remembered(monkeypatch):
    def noting(*arguments):
        taken_over.append(arguments)
        return player(*arguments)

    taken_over, player = [], Memory.player
    monkeypatch.setattr(Memory, "player", noting)
    monkeypatch.setattr(trial, "_MOST_LEFT_TO_PYTHON", 1)
    assert way_of(SometimesInPython, games=120) == "vector"
    assert taken_over


class TwoNames:
    def __init__(self):
        self.a = self.b = [0]

    def choose(self, view):
        self.a[0] += 1
        return view.moves[self.b[0] % len(view.moves)]


class RepeatedRow(TwoNames):
    def __init__(self):
        self.rows = [[0]] * 2

    def choose(self, view):
        self.rows[0][0] += 1
        return view.moves[self.rows[1][0] % len(view.moves)]


class AnArraysView(TwoNames):
    def __init__(self):
        self.a = np.zeros(2, int)
        self.b = self.a[:1]


class TakesAGlobal:
    def __init__(self):
        self.a = [0]

    def choose(self, view):
        self.a[0] += 0
        self.a = SHARED
        return view.moves[0]


class Cached(Alternating):
    @cached_property
    def first(self):
        return self.turns

    def choose(self, view):
        self.turns += view.hand_size
        return view.moves[self.first % len(view.moves)]


class Guarded(Alternating):
    def __setattr__(self, name, value):
        super().__setattr__(name, 2 * value % 11)


@pytest.mark.parametrize(
    "kind", [TwoNames, RepeatedRow, AnArraysView, TakesAGlobal, Cached, Guarded]
)
def test_memory_that_something_else_can_see_or_change_stays_in_python(kind):
    obstacle = cfsim.strategy(kind).way(SHORT, 2).obstacle
    assert "bug" not in obstacle.rewrite


@pytest.mark.slow
def test_work_that_copies_a_game_plays_it_as_python(capsys):
    found = cfsim.explain("greedy", Alternating, games=40, tips=0, rules=SHORT, seed=1)
    assert "because of its memory" in capsys.readouterr().err
    assert found.gap.value > 0
    with pytest.raises(cfsim.CfsimError, match="remembers things"):
        cfsim.advise(hand="9-4 6-6 3-0", ends="6 4", against=Alternating)


@pytest.mark.slow
def test_a_rule_for_keeping_tiles_sees_the_same_memory():
    keeps = cfsim.keeping(Alternating, lambda view, move: move.cost < 4)
    assert way_of(keeps, rules=SHORT.replace(drawn_tile="optional")) == "python"
