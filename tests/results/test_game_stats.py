import shutil
from itertools import groupby

import numpy as np
import pandas as pd
import pytest

import cfsim
from cfsim.game.record import turns

RULES = [
    ("greedy,random", {}),
    ("greedy,random", {"opening": "set-aside", "draw": "until-fits", "round_ends": "dead-table"}),
    ("greedy,random,greedy", {"drawn_tile": "wait", "round_ends": "first-pass", "toes": 1}),
    ("random*4", {"drawn_tile": "optional", "opening": "draw-together", "yard_reserve": 2}),
    ("greedy,random", {"rounds": "one", "opening": "highest-held", "hand_size": 7}),
]


def counted_in(record):
    """Count one game's statistics from its record alone."""
    players = len(record.totals)
    scores = np.array([round_.scores for round_ in record.rounds])
    count = dict.fromkeys(["turns", "draws", "opener_margin"], 0)
    for round_, points in zip(record.rounds, scores, strict=True):
        opening = [event.action for event in round_.events].index("play")
        seats = [event.seat for event in round_.events[opening:]]
        count["turns"] += len(list(groupby(seats[1:])))
        count["draws"] += sum(event.action == "draw" for event in round_.events) / players
        opener = seats[1] if seats[0] is None else seats[0]
        count["opener_margin"] += (np.delete(points, opener).mean() - points[opener]) / len(scores)
    count["blocked_share"] = np.mean([round_.ending == "blocked" for round_ in record.rounds])
    count["choices"] = sum(len(v.moves) + v.can_keep > 1 for v, _ in turns(record)) / players
    half, totals = scores[: len(scores) // 2].sum(axis=0), scores.sum(axis=0)
    wins = (totals == totals.min()) / np.sum(totals == totals.min())
    count["comeback_share"] = wins[half == half.max()].mean() if len(scores) > 1 else np.nan
    return count


@pytest.mark.parametrize(("table", "rules"), RULES)
@pytest.mark.slow
def test_they_equal_a_count_on_the_records(table, rules):
    fast, plain = (cfsim.simulate(table, 12, seed=2, rules=rules, python=p) for p in (False, True))
    counted = pd.DataFrame([counted_in(fast.replay(game)) for game in range(12)])
    stats = fast.game_stats()
    assert np.allclose(stats[counted.columns], counted.mean(), equal_nan=True)
    assert stats.equals(plain.game_stats())


def test_intervals_are_over_deals():
    result = cfsim.simulate("greedy,doubles-first", 400, seed=1)
    by_deal = result.rounds.groupby("deal").draws.sum() / 4
    expected = by_deal.mean() + np.array([-1.97196, 1.97196]) * by_deal.sem()  # t for 200 deals
    assert np.allclose(result.game_stats()[["draws_low", "draws_high"]], expected)
    first = cfsim.simulate("greedy,doubles-first", 100, seed=1).game_stats()
    assert result.game_stats(games=100).turns.equals(first.turns)


def test_why_names_the_shortest_and_admits_ties(cli):
    line = "sweep greedy,random --over rounds=down,one --games 200 --seed 1"
    assert "Shortest: rounds=one." in cli(f"{line} --why --out kept").out
    rows = cli("show kept --why --json").json["game_stats"]
    assert [row["comeback_share"] is None for row in rows] == [False, True]
    twins = cli("sweep greedy,random --over double_blank=50,51 --games 200 --seed 1 --why").out
    assert "Shortest: too close to call." in twins
    assert cli("run --strategies greedy,random --games 20 --why --json").json["game_stats"]["turns"]


@pytest.mark.slow
def test_a_sweeps_page_draws_them_if_its_games_can_be_had(folder):
    cfsim.sweep("greedy,random", {"toes": [2, 3]}, 20, seed=1, out="kept")
    cfsim.report(cfsim.load("kept"), "whole.html")
    shutil.rmtree(folder / "kept" / "table-0000")
    cfsim.report(cfsim.load("kept"), "damaged.html")
    whole, damaged = ((folder / f"{name}.html").read_text("utf-8") for name in ("whole", "damaged"))
    assert whole.count("<img") == 2 and "Rules, except for toes" in whole
    assert damaged.count("<img") == 1 and "table-0000" in damaged
