import numpy as np
import ordinary_strategies
import pandas as pd
import pytest
from helpers import seeds, tables
from hypothesis import given, settings
from sklearn.tree import DecisionTreeRegressor

import cfsim
from cfsim import features
from cfsim.game.record import turns

COLUMNS = ["cost", "held", ordinary_strategies.history]


def moves_from_records(result):
    choices = 0
    for game in range(result.game_count):
        record = result.replay(game)
        for view, made in (turn for turn in turns(record) if len(turn[0].moves) > 1):
            scores = record.rounds[view.round].scores
            margin = (sum(scores) - len(scores) * scores[view.seat]) / (len(scores) - 1)
            for move in view.moves:
                who = game, view.round, choices, view.seat, record.seats[view.seat]
                own = move.cost, features.held(view, move), ordinary_strategies.history(view, move)
                yield *who, move.high, move.low, move.covers, move == made, margin, *own
            choices += 1


@settings(max_examples=8)
@given(tables([6], most_players=4), seeds)
@pytest.mark.slow
def test_moves_follow_from_the_records(table, seed):
    players, rules = table
    seated = ["random", *["doubles-first"] * (players - 1)]
    result = cfsim.simulate(seated, 2 * players, seed=seed, rules=rules)
    assert list(result.moves(COLUMNS).itertuples(index=False)) == list(moves_from_records(result))


@pytest.mark.slow
def test_a_model_that_is_fitted_on_the_frame_plays_as_it_is():
    columns, result = ["cost", "double"], cfsim.simulate("doubles-first*2", 600, seed=1)
    chunks = list(result.move_chunks(columns))
    assert len(chunks) > 1
    moves = pd.concat(chunks)
    assert (moves.groupby("choice").chosen.sum() == 1).all()
    tree = DecisionTreeRegressor().fit(moves[columns].to_numpy(), 100 * moves.double + moves.cost)
    model = cfsim.batch_strategy(tree.predict, columns=columns)
    again = cfsim.simulate([model, "doubles-first"], 600, seed=1)
    assert np.array_equal(again.games.score, result.games.score)


def test_why_says_what_the_opening_double_is_worth(cli):
    shown = cli("run --strategies greedy,doubles-first --games 2000 --seed 1 --why").out
    rounds = cfsim.simulate("greedy,doubles-first", 2000, seed=1).rounds
    margin = rounds.groupby(["game", "round"]).score.transform("sum") - 2 * rounds.score
    assert f"{margin[rounds.opened].mean():+.1f} [" in shown
