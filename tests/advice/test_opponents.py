"""The judge learns from the opponents' moves: who they are, and what they hold."""

from collections import Counter

import numpy as np
import pytest
from helpers import fast_and_plain, play_randomly, scoresheet, seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.advice.advise import judgement_of
from cfsim.advice.lineups import Lineup
from cfsim.advice.named_opponents import NamedOpponents
from cfsim.advice.playouts import Playouts
from cfsim.advice.sheets import Sheet
from cfsim.game.earlier_rounds import earlier_views
from cfsim.game.game import rounds_of
from cfsim.game.record import decisions
from cfsim.game.view import earlier_rounds, with_earlier_rounds
from cfsim.reports.opponents import whose_play
from cfsim.runs.backends import EngineBackend
from cfsim.runs.match import Match
from cfsim.runs.readable import play_game
from cfsim.search.evidence import slots_of
from cfsim.search.past_moves import past_choices
from cfsim.search.worlds import Worlds
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.web.history import StoredView


def roughly_highest(view, move):
    return move.high + move.low + 3 * view.random()


def doubles_then_roughly_highest(view, move):
    return move.is_double, move.high + move.low + 3 * view.random()


def lowest_on_the_lower_end(view, move):
    return -move.cost, -move.covers


def game_at(opponents, round_, tiles, seed=1):
    """Play until seat 0, which is `master`, has a choice with that many tiles on the table."""
    seated = [cfsim.find_strategy(each) for each in ("master", *opponents)]
    game = cfsim.Game(len(seated), seed=seed)
    while True:
        view = game.view()
        is_late_enough = (view.round, len(view.played)) >= (round_, tiles)
        if is_late_enough and view.seat == 0 and len(view.moves) > 1:
            return game
        game.play(seated[view.seat].choose(view))


@pytest.mark.slow
def test_advice_says_what_it_took_each_opponent_to_be():
    view = game_at([roughly_highest, doubles_then_roughly_highest, "master"], 5, 6).view()
    advice = cfsim.advise(view, samples=32)
    assert [each[:2] for each in advice.opponents] == [
        (1, "high_tiles"),
        (2, "doubles_first"),
        (3, "strong"),
    ]
    assert "so far: the next player plays high tiles first; the second" in str(advice)
    assert advice.to_dict()["opponents"][1]["style"] == "doubles_first"
    forgetful = cfsim.advise(with_earlier_rounds(view, []), samples=32)
    assert forgetful.opponents[0].chance < advice.opponents[0].chance
    for unread in {"against": "master"}, {"against": "greedy"}:
        assert cfsim.advise(view, samples=32, **unread).opponents == []


@pytest.mark.slow
def test_an_opponent_who_has_had_no_choice_is_given_no_style():
    game = cfsim.Game(4, seed=3)
    opener = game.view().events[-1].seat
    game.play(game.moves[0])
    advice = cfsim.advise(game.view(), samples=32)
    chooser = (opener + 1) % 4
    assert [each.seat for each in advice.opponents] == [chooser]
    assumed = whose_play(judgement_of(advice))
    assert "anybody who has had no choice yet is taken to play like master" in assumed


@pytest.mark.slow
def test_a_game_that_is_dealt_again_recalls_what_its_view_did_and_no_partial_round():
    view = game_at(["greedy"], 2, 5).view()
    assert earlier_rounds(cfsim.redeal(view, seed=1).view()) == earlier_rounds(view) != ()
    typed = cfsim.position(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3)
    game = cfsim.redeal(typed, seed=1)
    while game.round < typed.round + 2:
        game.play(game.moves[0])
    assert [each.round for each in earlier_views(game.view())] == [typed.round + 1]


@pytest.mark.slow
def test_with_no_moves_to_go_by_everybody_is_master():
    position = {"hand": "9-4 6-6 0-0", "ends": "6 4 4 0", "opponents": 3, "samples": 32}
    advice = cfsim.advise(**position)
    assert advice.to_dict() == cfsim.advise(**position, against="master").to_dict()
    assert "everybody then plays like master" in str(advice)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("opponent", "is_named"),
    [("greedy", True), (roughly_highest, False), (lowest_on_the_lower_end, True)],
)
def test_past_moves_bring_the_sampled_hands_closer_to_the_real_ones(opponent, is_named):
    errors = []
    for seed in range(10):
        game = game_at([opponent], 2, 14, seed)
        view = game.view()
        real = [tile in rounds_of(game)[-1].hands[1] for tile in view.rules.tiles]
        lineup = Lineup.against([opponent] if is_named else None, view.rules, 2)
        hands, chances = Playouts(view, lineup, 768, 0).hands()
        worlds = Worlds(view, slots_of(view, {}), 0)
        guesses = hands[1] @ chances, worlds.hands_of(worlds.fillings(2048))[1].mean(axis=-1)
        errors.append([((guess - real) ** 2).sum() for guess in guesses])
    weighed, by_draws_alone = np.mean(errors, axis=0)
    assert weighed < 0.9 * by_draws_alone


@pytest.mark.slow
@pytest.mark.parametrize("opponent", ["doubles-first", "expert", "pocket-card"])
def test_a_named_opponent_makes_its_past_moves_again_with_its_real_hand(opponent):
    game = game_at([opponent] * 2, 1, 25)
    view, round_ = game.view(), game.record().rounds[-1]
    slots = slots_of(view, {})
    filling = Worlds(view, slots, 0).fillings(1)
    for seat, places in slots.of_seat.items():
        drawn = [event.tile for event in round_.events if event[:2] == (seat, "draw")]
        filling[0, places] = [
            view.rules.tiles.index(each) for each in (*round_.hands[seat], *drawn)
        ]
    named = NamedOpponents(view, Lineup.against(opponent, view.rules, 3))
    moves = past_choices(view, slots)
    assert len(moves) > 10
    assert all(named.chances(past, filling)[0] > 0.9 for past in moves)


@settings(max_examples=15)
@given(tables([6, 9], most_players=5), seeds)
@pytest.mark.slow
def test_a_game_its_record_a_sheet_and_an_exercise_recall_the_same_rounds(table, seed):
    players, rules = table
    seat = seed % players
    game = cfsim.Game(players, seed=seed, rules=rules)
    live = []
    for _ in play_randomly(game, seed):
        if game.round > 2:
            break
        if not game.is_over and game.seat == seat:
            live.append(game.view())
    record = game.record()
    recorded = [each.view for each in decisions(record) if each.view.seat == seat]
    written = [each.view for each in Sheet(scoresheet(record, seat), "it", rules).choices]

    def known(view):
        recalled = earlier_views(view)
        return [(each.hand, each.hand_sizes, each.yard_size, each.played) for each in recalled]

    for view in recorded[-1:]:
        assert len(earlier_rounds(view)) == view.round
        others = live[live.index(view)], StoredView.of(view).view()
        assert all(earlier_rounds(other) == earlier_rounds(view) for other in others)
        assert known(written[-1]) == known(view)
        for recalled, round_ in zip(earlier_views(view), rounds_of(game), strict=False):
            assert set(recalled.hand) <= set(round_.hands[seat])
            assert recalled.played == tuple(round_.played)
            assert not any(e.action == "draw" and e.tile for e in recalled.events if e.seat != seat)


@settings(max_examples=10)
@given(tables([6, 9], most_players=4), seeds)
@pytest.mark.slow
def test_the_engine_recalls_the_rounds_that_the_readable_game_does(table, seed):
    players, rules = table
    recalled = []

    class Recalling(BaseStrategy):
        recalls_rounds = True

        def player(self):
            def choose(view):
                recalled.append((view.seat, view.played, earlier_rounds(view)))
                return view.moves[-1]

            return choose

    seated = [Recalling("recalling", "", {}), *[cfsim.find_strategy("greedy")] * (players - 1)]
    match = Match.seat(seated, rules, seed)
    for number in range(2 * players):
        play_game(match, number)
    expected = Counter(recalled)
    recalled.clear()
    ways = [each.way_on_engine(rules, players) for each in match.entrants]
    deals = np.arange(2)
    EngineBackend(match, ways).part_player(None, counts=False)(
        deals, match.setup.entrants_at(deals)
    )
    assert Counter(recalled) == expected


def test_other_strategies_recall_no_round_on_either_back_end():
    def forgetful(view):
        assert not earlier_rounds(view)
        return view.moves[0]

    fast, plain = fast_and_plain([forgetful, "greedy"], 2, seed=1, rules="quick")
    assert fast.games.equals(plain.games)
