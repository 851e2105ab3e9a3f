"""A strategy that the engine stops for sees just what the readable game would show it."""

from collections import Counter
from typing import ClassVar

import pytest
from helpers import seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.runs.backends import EngineBackend
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.match import Match
from cfsim.runs.readable import play_game


def everything_in(view):
    seats = range(view.players)
    numbers = range(view.highest + 1)
    return (
        *(view.seat, view.round, view.hand, view.played, view.events, view.moves, view.playable),
        *(view.foot, view.toes_left, view.yard_size, view.can_keep),
        *(view.unseen_cost, view.hand_cost),
        tuple((view.tiles_of(k), view.score_of(k)) for k in seats),
        tuple((view.lacks(k, n), view.still_lacks(k, n)) for k in seats for n in numbers),
        tuple(map(view.open_ends, numbers)),
    )


class Witness:
    seen: ClassVar = []

    def choose(self, view):
        move = view.moves[int(view.random() * len(view.moves))]
        if view.round < 3:
            self.seen.append((everything_in(view), everything_in(view.after(move))))
        return cfsim.KEEP if view.can_keep and view.random() < 0.5 else move


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, cfsim.Rules(set=6, drawn_tile="optional", draw="until-fits", hand_size=5)),
        (3, cfsim.Rules(set=6, drawn_tile="optional", hand_size=4)),
    ],
)
def test_views_on_the_engine_equal_the_readable_ones_when_tiles_are_kept(players, rules):
    assert_views_are_equal(players, rules, seed=1)


@pytest.mark.slow
@settings(max_examples=20)
@given(tables([6], most_players=4), seeds)
def test_views_on_the_engine_equal_the_readable_ones(table, seed):
    assert_views_are_equal(*table, seed)


def assert_views_are_equal(players, rules, seed):
    match = Match.seat([cfsim.strategy(Witness)] * players, rules, seed)
    Witness.seen.clear()
    play_batch(EngineBackend(match, [match.entrants[0].way(rules, players)]), range(1), Detail.SUMS)
    on_engine = Counter(Witness.seen)
    Witness.seen.clear()
    for game in range(players):
        play_game(match, game)
    assert on_engine == Counter(Witness.seen)


@settings(max_examples=15)
@given(tables([6], most_players=4), seeds)
def test_the_view_after_a_move_is_the_games_own_while_nobody_else_has_acted(table, seed):
    players, rules = table
    game = cfsim.Game(players, seed=seed, rules=rules)
    while not game.is_over:
        view = game.view()
        move = view.moves[-1]
        after = view.after(move)
        game.play(move)
        real = game.view(view.seat)
        if not game.is_over and real.events == after.events:
            assert everything_in(after) == everything_in(real)
