"""Real loops, the round's events, and classes that do not change."""

import itertools

import looping_strategies
import ordinary_strategies
import pytest
from helpers import fast_and_plain, seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.compiler import policies
from cfsim.compiler.calls import call
from cfsim.compiler.flow import Flow, Plan

SHORT = cfsim.Rules(set=6)
QUICK = looping_strategies.no_orphans, looping_strategies.all_they_lack, looping_strategies.Cautious


def way_of(strategy, rules=SHORT, players=2, seed=1):
    table = [strategy, *["random"] * (players - 1)]
    fast, plain = fast_and_plain(table, 4 * players, seed=seed, rules=rules)
    assert fast.rounds.equals(plain.rounds)
    return fast.to_dict()["strategies"][0]["way"]


@pytest.mark.parametrize(
    "strategy",
    [
        pytest.param(each, marks=[] if each in QUICK else pytest.mark.slow)
        for each in [*looping_strategies.ALL, ordinary_strategies.history]
    ],
)
def test_it_compiles_and_plays_as_python_does(strategy):
    assert way_of(strategy, cfsim.Rules(rounds="one")) == "vector"


def every_field_of_every_event(view, move):
    total = 0
    for event in view.events:
        seat = 12 if event.seat is None else event.seat
        tile = 0 if event.tile is None else 1 + 7 * event.tile.high + event.tile.low
        on = 0 if event.on is None else 1 + event.on
        action = {"play": 1, "draw": 2, "pass": 3}[event.action]
        total = (31 * total + seat + 13 * tile + 5 * on + action + sum(event.playable)) % 1009
    return (total + move.covers) * (1 + move.cost) % 11


@pytest.mark.slow
@settings(max_examples=25)
@given(tables([6], most_players=4), seeds)
def test_the_engine_logs_the_events_of_the_readable_game_under_any_rules(table, seed):
    players, rules = table
    rules = rules.replace(double_blank=50, blank_half=0)  # so that it is compiled less often
    assert way_of(every_field_of_every_event, rules, players, seed) == "vector"


@pytest.mark.slow
def test_a_strategy_that_reads_the_events_can_be_explained():
    found = cfsim.explain(
        "greedy", every_field_of_every_event, games=40, tips=0, rules=SHORT, seed=1
    )
    assert found.summary().worth.sum() == pytest.approx(found.gap.value)


@pytest.mark.slow
def test_the_code_of_nested_loops_does_not_grow_with_the_set():
    def size(highest):
        request = policies.Request(
            looping_strategies.triangles, 2, {}, highest, 2, cfsim.Rules(set=highest)
        )
        flow = Flow(Plan(loops="real"), request.place, call)
        policies._policy_text(request, flow)
        return flow.size

    assert size(18) == size(9)


class Numbered:
    numbers = itertools.count()

    def __init__(self):
        self.number = next(self.numbers)

    def choose(self, view):
        return view.moves[self.number % len(view.moves)]


def test_a_class_whose_instances_differ_is_not_compiled():
    assert cfsim.strategy(Numbered).way(SHORT, 2).name == "python"


class Hoarder:
    def choose(self, view):
        return cfsim.KEEP if view.can_keep else view.moves[0]


class Careless:
    def choose(self, view):
        return view.moves[1]


@pytest.mark.slow
def test_a_class_is_asked_for_forced_moves_too():
    way_of(Hoarder, SHORT.replace(drawn_tile="optional"))
    with pytest.raises(cfsim.StrategyError, match="IndexError"):
        cfsim.simulate([Careless, "greedy"], 2, seed=1, rules=SHORT)
