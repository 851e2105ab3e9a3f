import json
import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import DATA

import cfsim
from cfsim.experiments.schedules import schedule
from cfsim.progress import Progress

PAIR = "greedy", "doubles-first"


def test_compare_finds_the_better_on_any_threads():
    one, two = (cfsim.compare(*PAIR, seed=3, threads=threads) for threads in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert (one.outcome, one.winner) == ("b", "doubles-first")
    assert one.win_rate_lead.low < 2 * 0.3684 - 1 < one.win_rate_lead.high < 0
    assert one.game_count < 5000


def test_compare_finds_equals_and_can_give_up():
    twins = cfsim.compare("greedy", "greedy", seed=1)
    assert twins.outcome == "equal"
    assert -0.01 < twins.win_rate_lead.low < 0 < twins.win_rate_lead.high < 0.01
    assert cfsim.compare("random", "random", seed=1, tolerance="5%").outcome == "equal"
    cut = cfsim.compare("random", "random", seed=1, max_games=300)
    assert (cut.outcome, cut.game_count, list(cut.summary().index)) == (
        "undecided",
        300,
        ["random", "random #2"],
    )


def test_against_a_field_each_takes_the_same_seat_and_deals(folder):
    found = cfsim.compare(*PAIR, field="random,greedy", seed=1, out="duel")
    a, b = (pd.read_parquet(f"duel/table-000{side}") for side in (0, 1))
    in_seat = b.strategy == "doubles-first"
    assert in_seat.equals(a.strategy == "greedy")
    assert found.win_rate_lead.value == pytest.approx((a.win - b.win)[in_seat].mean())
    assert found.game_count == 2 * a.game.nunique()


@pytest.mark.parametrize(
    ("entrants", "players"), [(5, 2), (5, 4), (3, 4), (2, 6), (20, 4), (21, 6)]
)
def test_schedules_are_balanced(entrants, players):
    tables = schedule(entrants, players)
    assert {len(table) for table in tables} == {players}
    assert len(set(Counter(e for table in tables for e in table).values())) == 1
    meetings = Counter(pair for table in tables for pair in combinations(sorted(set(table)), 2))
    assert len(meetings) == entrants * (entrants - 1) // 2
    assert max(meetings.values()) - min(meetings.values()) <= 2


def test_a_tournament_ranks_and_admits_ties():
    entrants = ["random", *PAIR, lambda view, move: move.cost]
    found = cfsim.tournament(entrants, 6000, seed=1)
    ranks = found.summary()[["best_rank", "worst_rank"]]
    assert ranks.to_numpy().tolist() == [[1, 1], [2, 3], [2, 3], [4, 4]]
    assert (ranks.index[0], found.cycles) == ("doubles-first", [])
    cell = found.head_to_head().loc[PAIR]
    assert cell.share_low < 0.3684 < cell.share_high < 0.4
    assert not cell.beats


def test_a_tournament_at_one_table_agrees_with_a_run():
    table = "random,greedy,doubles-first,block-with-chickie"
    rated = cfsim.tournament(table, 4000, players=4, seed=1).summary()
    played = cfsim.simulate(table, 4000, seed=1).summary().loc[rated.index]
    columns = ["win_rate", "win_rate_low", "margin", "margin_high"]
    assert np.allclose(rated[columns], played[columns])


def test_a_tiny_tournament_claims_nothing():
    summary = cfsim.tournament("random,greedy,doubles-first", 1, seed=1).summary()
    assert np.isfinite(summary.drop(columns=["rating_low", "rating_high"])).all(axis=None)
    assert set(summary.best_rank) == {1}


EXPERIMENTS = {
    "compare": lambda **how: cfsim.compare("greedy", "cover-high", **how),
    "tournament": lambda **how: cfsim.tournament([*PAIR, "random"], 6000, **how),
    "sweep": lambda **how: cfsim.sweep(PAIR, {"toes": [1, 2, 3, 4]}, 200, **how),
}


@pytest.mark.parametrize("kind", EXPERIMENTS)
@pytest.mark.slow
def test_experiments_are_kept_and_resume_after_ctrl_c(kind, folder, monkeypatch):
    run, calls = EXPERIMENTS[kind], iter(range(1000))

    def interrupt(*_):
        if next(calls) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", interrupt)
        assert run(seed=1, out="kept", threads=1).interrupted
    with pytest.raises(cfsim.CfsimError, match="not empty"):
        run(seed=1, out="kept")
    with pytest.raises(cfsim.CfsimError, match="its rules"):
        run(out="kept", resume=True, rules="quick")
    resumed = run(out="kept", resume=True)
    assert resumed.to_dict() == run(seed=1).to_dict() == cfsim.load("kept").to_dict()
    assert cfsim.load("kept").plot().axes


@pytest.mark.parametrize("kind", EXPERIMENTS)
def test_experiments_of_format_1_open(kind, folder):
    shutil.copytree(DATA / f"{kind}-1", "kept")
    loaded = cfsim.load("kept")
    assert loaded.verdict in repr(loaded)
    assert "win_rate_low" in loaded.summary()
    assert loaded.command.startswith(f"cfsim {kind}")


@pytest.mark.slow
def test_a_large_tournament_is_as_sure_as_its_games_allow():
    entrants = [f"show-scarce:weight={weight}" for weight in range(-6, 6)]
    found = cfsim.tournament(entrants, 5000, players=5, seed=1, rules=cfsim.Rules(rounds="one"))
    summary, data = found.summary(), found.to_dict()
    games = data["games"] * 5 / len(entrants)
    binomial = 2 * 1.96 * np.sqrt(summary.win_rate * (1 - summary.win_rate) / games)
    assert ((summary.win_rate_high - summary.win_rate_low) / binomial).between(0.5, 1.1).all()
    assert f"each with {data['deals']} deals of its own" in str(found)


@pytest.mark.slow
def test_a_player_enters_a_tournament_once(capsys):
    short = cfsim.Rules(rounds="one")
    names = set(cfsim.tournament("all", 1, players=3, rules=short).summary().index)
    assert {"expert", "rule-card"} <= names and not {"hard", "medium"} & names
    named = cfsim.tournament("hard,greedy,expert", 1, players=3, rules=short)
    assert set(named.summary().index) == {"hard", "greedy"}
    assert "expert plays exactly as hard" in capsys.readouterr().err


ROUT = "random,expert,block-with-chickie"


@pytest.mark.slow
def test_an_unbeaten_entrant_has_a_bound_and_moves_nobody_else(folder):
    few, many = (cfsim.tournament(ROUT, games, seed=1, out=f"t{games}") for games in (200, 2000))
    alone = cfsim.tournament("random,block-with-chickie", 20_000, seed=2).summary().rating["random"]
    for found in few, many:
        summary = found.summary()
        assert summary.rating_low["random"] < alone < summary.rating_high["random"]
        assert summary.rating_high["expert"] == np.inf
        assert "at least +" in str(found)
    assert few.summary().rating["expert"] < many.summary().rating["expert"]
    assert cfsim.load("t200").summary().equals(few.summary())
    assert "Infinity" not in json.dumps(few.to_dict())
    assert few.plot().axes


def test_an_anchor_is_rated_zero(cli):
    line = "tournament greedy,doubles-first,rule-card --games 4000 --seed 1 --json"
    free, anchored = (
        {row["name"]: row for row in ran.json["strategies"]}
        for ran in (cli(line), cli(line, "--anchor", "greedy"))
    )
    assert [anchored["greedy"][f"rating{end}"] for end in ("", "_low", "_high")] == [0, 0, 0]
    for name, row in anchored.items():
        assert row["rating"] == pytest.approx(free[name]["rating"] - free["greedy"]["rating"])
    assert "Did you mean 'greedy'" in cli(line, "--anchor", "gredy").err


def test_a_missing_table_is_played_again_and_a_foreign_one_is_named(folder, capsys):
    run = EXPERIMENTS["tournament"]
    whole, _ = run(seed=1, out="kept").to_dict(), run(seed=2, out="other")
    shutil.rmtree("kept/table-0001")
    (folder / "kept/table-0002/_manifest.json").unlink()
    assert cfsim.load("kept").to_dict() == whole
    assert "table-0001 is missing" in capsys.readouterr().err
    assert run(out="kept", resume=True).to_dict() == whole
    for table in "table-0003", "table-0001":
        shutil.rmtree(f"kept/{table}", ignore_errors=True)
        shutil.copytree("other/table-0001", f"kept/{table}")
        for call in lambda: cfsim.load("kept"), lambda: run(out="kept", resume=True):
            with pytest.raises(cfsim.CfsimError, match=table):
                call()
        shutil.rmtree(f"kept/{table}")
