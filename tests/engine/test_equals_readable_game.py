import random
from functools import cache

import numpy as np
import pytest
from helpers import fast_and_plain, seeds, tables
from hypothesis import given, settings
from hypothesis import strategies as st

import cfsim
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import layout
from cfsim.engine.state import new_state
from cfsim.engine.turns import begin_turn, finish_turn, score_round, start_round
from cfsim.game import chance
from cfsim.game.rules import SETS
from cfsim.simd.functions import described, machine_function

LANES_CHECKED = 3
EVERY_SET = [pytest.param(each, marks=() if each == 9 else pytest.mark.slow) for each in SETS]


def _start(state):
    shuffle(state)
    deal(state)
    start_round(state)


@cache
def phases(highest):
    each = _start, begin_turn, finish_turn, score_round
    return [machine_function(described(phase, layout(highest))) for phase in each]


def unpacked(rules, words):
    return {tile for rank, tile in enumerate(rules.tiles) if words[rank // 16] >> rank % 16 & 1}


@pytest.mark.parametrize("highest", EVERY_SET)
@settings(max_examples=25)
@given(st.data(), seeds)
def test_move_for_move(highest, data, seed):
    players, rules = data.draw(tables([highest]))
    last_round = 2 if highest > 12 else rules.round_count  # the largest sets take long
    start, begin, finish, score = phases(highest)
    state = new_state(rules, players, [])
    chooser = random.Random(seed)
    state["hand_sizes"] = rules.tiles_dealt(players)
    state["is_used"] = True
    state["deal_key"] = [chance.deal_key(seed, lane % LANES_CHECKED) for lane in range(256)]
    games = [
        cfsim.Game(players, seed=seed, rules=rules, number=n * players)
        for n in range(LANES_CHECKED)
    ]
    for number in range(min(last_round + 1, rules.round_count)):
        state["round"] = number
        state["lead_seat"] = number % players
        state["seat"] = state["step"] = 0
        start(state.address)
        while state["busy"]:
            begin(state.address)
            state["tile"] = len(rules.tiles)
            for lane, game in enumerate(games):
                legal = unpacked(rules, state["legal"][:, lane])
                if state["passes_left"][lane] and legal:
                    assert (game.round, game.seat) == (number, state["seat"])
                    assert legal == {move.tile for move in game.moves}
                    hand = unpacked(rules, state["hands"][game.seat, :, lane])
                    assert hand == set(game.view().hand)
                    move = chooser.choice(game.moves)
                    game.play(move)
                    state["tile"][lane::LANES_CHECKED] = rules.tiles.index(move.tile)
                    state["covers"][lane::LANES_CHECKED] = 1 << move.covers
            finish(state.address)
        score(state.address)
        for lane, game in enumerate(games):
            assert tuple(state["points"][:players, lane]) == game.record().rounds[number].scores


@pytest.mark.parametrize("highest", EVERY_SET)
@settings(max_examples=6)
@given(st.data(), seeds)
def test_lane_forms_equal_their_definitions(highest, data, seed):
    players, rules = data.draw(tables([highest], most_players=5))
    names = st.sampled_from(["greedy", "doubles-first", "block-with-chickie"])
    seated = data.draw(st.lists(names, min_size=players, max_size=players))
    fast, plain = fast_and_plain(seated, players, seed=seed, rules=rules)
    assert fast.rounds.equals(plain.rounds)


def test_every_lane_of_a_batch_plays_its_own_deal():
    rules = cfsim.Rules(rounds="one")
    fast, plain = fast_and_plain("greedy,doubles-first,random", 900, seed=3, rules=rules)
    assert np.array_equal(fast.games.score, plain.games.score)
