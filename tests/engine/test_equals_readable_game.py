import random

import numba
import numpy as np
import pytest
from helpers import fast_and_plain, seeds, tables
from hypothesis import given, settings
from hypothesis import strategies as st

import cfsim
from cfsim.engine.compiling import compiled
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.layout import layout
from cfsim.engine.table import new_table
from cfsim.engine.turns import begin_turn, finish_turn, score_round, start_round
from cfsim.game import chance
from cfsim.game.rules import SETS

LANES_CHECKED = 3


def _step(table, phase):
    if phase == 0:
        shuffle(table)
        deal(table)
        start_round(table)
    elif phase == 1:
        begin_turn(table)
    elif phase == 2:
        finish_turn(table)
    else:
        score_round(table)


def unpacked(rules, words):
    return {tile for rank, tile in enumerate(rules.tiles) if words[rank // 16] >> rank % 16 & 1}


@pytest.mark.parametrize("highest", SETS)
@settings(max_examples=25)
@given(st.data(), seeds)
def test_move_for_move(highest, data, seed):
    players, rules = data.draw(tables([highest]))
    step = compiled(
        _step, numba.void(layout(highest).numba_type, numba.int64), str(highest), on_disk=False
    )
    table, chooser = new_table(rules, players, []), random.Random(seed)
    table["hand_sizes"] = rules.tiles_dealt(players)
    table["deal_key"] = [chance.deal_key(seed, lane % LANES_CHECKED) for lane in range(256)]
    games = [
        cfsim.Game(players, seed=seed, rules=rules, number=n * players)
        for n in range(LANES_CHECKED)
    ]
    for number in range(rules.round_count):
        table["round"], table["lead_seat"] = number, number % players
        table["seat"] = table["step"] = 0
        table["any_busy"] = True
        step(table, 0)
        while table["any_busy"]:
            step(table, 1)
            table["tile"] = len(rules.tiles)
            for lane, game in enumerate(games):
                if table["patience"][lane] and (legal := unpacked(rules, table["legal"][:, lane])):
                    assert (game.round, game.seat) == (number, table["seat"])
                    assert legal == {move.tile for move in game.moves}
                    assert unpacked(rules, table["hands"][game.seat, :, lane]) == set(
                        game.view().hand
                    )
                    game.play(move := chooser.choice(game.moves))
                    table["tile"][lane::LANES_CHECKED] = rules.tiles.index(move.tile)
                    table["covers"][lane::LANES_CHECKED] = 1 << move.covers
            step(table, 2)
        step(table, 3)
        for lane, game in enumerate(games):
            assert tuple(table["points"][:players, lane]) == game.record().rounds[number].scores


@settings(max_examples=25)
@given(tables(most_players=5), seeds, st.data())
def test_lane_forms_equal_their_definitions(table, seed, data):
    players, rules = table
    names = st.sampled_from(["greedy", "doubles-first", "block-with-chickie"])
    seated = data.draw(st.lists(names, min_size=players, max_size=players))
    fast, plain = fast_and_plain(seated, players, seed=seed, rules=rules)
    assert fast.rounds.equals(plain.rounds)


def test_every_lane_of_a_batch_plays_its_own_deal():
    rules = cfsim.Rules(rounds="one")
    fast, plain = fast_and_plain("greedy,doubles-first,random", 900, seed=3, rules=rules)
    assert np.array_equal(fast.games.score, plain.games.score)
