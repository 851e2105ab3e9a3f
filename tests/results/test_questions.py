"""Hands, luck and neighbours, each against the games themselves."""

import numpy as np
import pytest
from helpers import seeds, tables
from hypothesis import given, settings

import cfsim
from cfsim.results import hand_rows
from cfsim.stats.leading import games_to_lead

FOUR = "greedy,doubles-first,random,easy"


@settings(max_examples=15)
@given(tables([6, 9], most_players=5), seeds)
def test_hands_are_those_of_the_replayed_game(table, seed):
    players, rules = table
    result = cfsim.simulate(f"greedy*{players}", 2 * players, seed=seed, rules=rules)
    game = players + 1
    dealt = [
        (game, number, seat, *tile)
        for number, round_ in enumerate(result.replay(game).rounds)
        for seat, hand in enumerate(round_.hands)
        for tile in hand
    ]
    rows = result.hands[result.hands.game == game]
    assert sorted(rows.itertuples(index=False, name=None)) == sorted(dealt)


def test_hands_join_the_rounds_of_a_stored_run_in_any_chunks(folder, monkeypatch):
    result = cfsim.simulate("greedy,doubles-first", 1200, seed=1, out="run")
    whole = result.hands
    monkeypatch.setattr(hand_rows, "_ROWS_A_CHUNK", 100_000)
    stored = cfsim.load("run")
    assert len(list(stored.hand_chunks())) > 2
    assert stored.hands.equals(whole)
    holders = whole.query("high == 0").merge(result.rounds, on=["game", "round", "seat"])
    assert holders.query("round == 9").opened.all()


def test_a_lead_of_a_tenth_of_the_spread_takes_271_games():
    assert games_to_lead(np.array([1.0]), np.array([[100.0]])) == pytest.approx(271, rel=0.02)


@pytest.mark.parametrize("table", ["greedy,doubles-first", "doubles-first,greedy*3"])
@pytest.mark.slow
def test_matches_of_that_length_are_led_nineteen_times_in_twenty(table):
    luck = cfsim.simulate(table, 100_000, seed=1).luck()
    assert luck.games_to_lead["greedy"] == np.inf
    length = int(luck.games_to_lead["doubles-first"])
    games = cfsim.simulate(table, 600_000, seed=2).games
    players = games.seat.max() + 1
    fresh = games[games.game % players == games.deal % players]  # one game of each deal
    scores = fresh.sort_values(["game", "strategy"], kind="stable").score.to_numpy()
    by_game = scores.reshape(-1, players)
    totals = by_game[: len(by_game) // length * length].reshape(-1, length, players).sum(axis=1)
    best = list(luck.index).index("doubles-first")
    assert (totals.argmin(axis=1) == best).mean() == pytest.approx(0.95, abs=0.015)


def test_skill_is_the_variance_that_knowing_the_strategy_explains():
    result = cfsim.simulate("greedy,doubles-first", 20_000, seed=1)
    games = result.games
    margin = games.groupby("game").score.transform("sum") - 2 * games.score
    explained = margin.groupby(games.strategy, observed=True).transform("mean").var() / margin.var()
    assert result.luck().skill_share.tolist() == pytest.approx([explained] * 2)


def test_between_equals_nobody_is_sure_to_lead():
    luck = cfsim.simulate(["random", lambda view, move: -view.random()], 2000, seed=1).luck()
    assert (luck.skill_share_low == 0).all()
    assert (luck.games_to_lead_high == np.inf).all()


@pytest.mark.parametrize("table", [FOUR, "greedy,random,easy"])
def test_neighbours_are_those_who_sat_there(table):
    result = cfsim.simulate(table, 6000, seed=1)
    games = result.games
    seated = games.strategy.to_numpy().reshape(result.game_count, -1)
    games = games.assign(
        before=np.roll(seated, 1, axis=1).ravel(), after=np.roll(seated, -1, axis=1).ravel()
    )
    for side in None, "before", "after":
        found = result.by_neighbours(side)
        wins = games.groupby(found.index.names, observed=True).win
        assert found.win_rate.to_dict() == pytest.approx(wins.mean().to_dict())
        assert found.games.to_dict() == wins.size().to_dict()
        assert (found.win_rate_low <= found.win_rate).all()


@pytest.mark.slow
def test_why_tells_of_luck_and_neighbours(cli):
    printed = cli(f"run --strategies {FOUR} --games 4000 --seed 1 --why").out
    assert "who plays just before it" in printed
    assert "doubles-first is 95% likely to have the lowest total" in printed
    data = cli(f"run --strategies {FOUR} --games 4000 --seed 1 --why --json").json
    assert len(data["by_neighbours"]) == 4 * 3 * 2
    assert [row["games_to_lead"] is None for row in data["luck"]] == [True, False, True, True]


@pytest.mark.slow
def test_many_strategies_get_a_grid_for_each_neighbour(cli):
    shown = cli("run --strategies greedy,random,easy,doubles-first,long-suit --games 500 --why").out
    assert "Win rate by who plays just before it" in shown
    assert "Win rate by who plays just after it" in shown
