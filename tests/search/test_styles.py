"""Styles of play: the chances that they give, the deals that explain them, and their rollouts."""

from collections import Counter

import numpy as np
import pytest

import cfsim
from cfsim.engine.rollouts import Rollouts
from cfsim.engine.stepping import move_numbers
from cfsim.search import leanings, metropolis
from cfsim.search.evidence import slots_of
from cfsim.search.leanings import Leaning, chances_by_leaning, rival_odds
from cfsim.search.past_moves import past_choices
from cfsim.search.reading import drawn_styles
from cfsim.search.worlds import Worlds

LEANING = Leaning(per_point=0.5, for_a_double=2)


def view_after(moves, players=3, seed=4):
    game = cfsim.Game(players, seed=seed)
    for _ in range(moves):
        game.play(game.moves[0])
    return game.view()


def odds_by_hand(move):
    """Half a doubling counts as 1.5, since straight lines join the powers of two."""
    return 2 ** (move.cost // 2 + 2 * move.is_double) * (1.5 if move.cost % 2 else 1)


def test_a_leaning_plays_each_move_as_often_as_its_odds_say():
    view = view_after(9)
    assert len(view.moves) > 3 and len({move.tile for move in view.moves}) < len(view.moves)
    rollouts = Rollouts(view.rules, 3, [leanings.policy_of(LEANING, view.rules)])
    rollouts.start_from(view, [0, 0, 0])
    counts = Counter(rollouts.choices(Worlds(view, slots_of(view, {}), 1).decks(8000)))
    total = sum(map(odds_by_hand, view.moves))
    for move in view.moves:
        share = counts[move_numbers(view.rules)[move]] / 8000
        assert share == pytest.approx(odds_by_hand(move) / total, abs=0.02)


def test_each_run_of_decks_has_its_own_policy():
    view = view_after(9)
    policies = [leanings.policy_of(Leaning(per_point), view.rules) for per_point in (20, -20)]
    rollouts = Rollouts(view.rules, 3, policies)
    rollouts.start_from(view, np.array([[0, 1, 0]] * 3))
    chosen = rollouts.choices(Worlds(view, slots_of(view, {}), 1).decks(300))
    costs = [view.rules.cost(view.rules.tiles[number // 2]) for number in chosen]
    high, low = view.moves[0].cost, view.moves[-1].cost
    assert costs == [high] * 100 + [low] * 100 + [high] * 100


def test_the_chain_draws_deals_in_proportion_to_the_chance_of_the_moves():
    view = view_after(9)
    slots = slots_of(view, {})
    worlds = Worlds(view, slots, 1)
    moves = past_choices(view, slots)
    uniform = worlds.fillings(60_000)
    weights = np.prod([chances_by_leaning(past, [LEANING], uniform)[0] for past in moves], axis=0)
    expected = np.average(worlds.hands_of(uniform), axis=-1, weights=weights)
    pools = worlds.fillings(8000).reshape(8, 1000, -1)
    odds = np.array([[rival_odds(past, [LEANING])[0] for past in moves]] * 8)
    metropolis.redraw(worlds, pools, moves, odds, key=2)
    found = worlds.hands_of(np.vstack(pools)).mean(axis=-1)
    assert abs(found - expected).max() < 0.05
    assert abs(worlds.hands_of(uniform).mean(axis=-1) - expected).max() > 0.2


def test_styles_are_drawn_in_proportion_and_apart_for_each_seat():
    drawn = drawn_styles(np.array([[0.5, 0, 0.25, 0.25]] * 2), 32, key=1)
    assert [np.bincount(each).tolist() for each in drawn] == [[16, 0, 8, 8]] * 2
    assert (drawn[0] != drawn[1]).any()
