"""Every experiment has the games of its tables."""

import shutil

import numpy as np
import pytest

import cfsim
from cfsim.progress import Progress

PAIR = "greedy", "doubles-first"
EXPERIMENTS = {
    "compare": lambda **how: cfsim.compare(*PAIR, **how),
    "compare with a field": lambda **how: cfsim.compare(*PAIR, field="greedy*2", **how),
    "tournament": lambda **how: cfsim.tournament([*PAIR, "random"], 40, **how),
    "ranking": lambda **how: cfsim.tournament(PAIR, 40, field="random", **how),
    "sweep": lambda **how: cfsim.sweep(PAIR, {"players": [2, 3], "double_finish": [9]}, 30, **how),
    "explain": lambda **how: cfsim.explain(*PAIR, games=40, tips=0, **how),
}


@pytest.mark.parametrize(
    "kind", [*list(EXPERIMENTS)[:-1], pytest.param("explain", marks=pytest.mark.slow)]
)
def test_frames_agree_with_the_summary_in_memory_and_on_disk(kind, folder):
    found = EXPERIMENTS[kind](seed=1)
    games = found.games
    assert found.rounds.score.sum() == games.score.sum()
    assert games.win.sum() == pytest.approx(found.game_count * (2 if kind == "explain" else 1))
    if kind != "sweep":
        for row in found.to_dict()["strategies"]:
            own = games[games.strategy == row["name"]]
            if kind in ("explain", "compare with a field"):
                own = own[own.table.str.startswith(row["name"])]
            assert own.win.mean() == pytest.approx(row["win_rate"])
    for other in EXPERIMENTS[kind](seed=1, out="kept"), cfsim.load("kept"):
        assert other.games.equals(games)
        assert other.rounds.equals(found.rounds)
        assert other.luck().equals(found.luck())


@pytest.mark.parametrize("kind", ["compare", "tournament", "ranking"])
def test_show_why_gives_the_luck_at_each_table(kind, cli, folder):
    luck = EXPERIMENTS[kind](seed=1, out="kept").luck()
    rows = cli("show kept --why --json").json["luck"]
    assert [row["skill_share"] for row in rows] == list(luck.skill_share)
    _, _, shown = cli("show kept --why").out.partition("How much is luck")
    assert all(table in shown for table in luck.index.unique("table"))
    shutil.rmtree(folder / "kept" / "table-0000")
    assert "table-0000" in cli("show kept --why").out
    assert cli("show kept --why --json").json["luck"] is None


def test_a_setting_does_not_replace_a_column_of_the_same_name():
    rounds = cfsim.sweep(PAIR, {"double_finish": [9]}, 30, seed=1).rounds
    assert (set(rounds.double_finish_setting), set(rounds.double_finish)) == ({9}, {0, 9})


def test_after_ctrl_c_frames_hold_only_the_games_that_count(monkeypatch):
    calls = iter(range(1000))

    def interrupt(*_):
        if next(calls) == 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", interrupt)
        found = cfsim.tournament([*PAIR, "random"], 60_000, seed=1, threads=1)
    assert found.interrupted
    assert set(found.games.groupby("table", observed=True).size()) == {2 * found.game_count // 3}


def test_the_limit_counts_all_the_tables(monkeypatch):
    monkeypatch.setattr("cfsim.results.frames.MOST_ROWS", 50)
    swept = cfsim.sweep(PAIR, {"toes": [2, 3]}, 20, seed=1)
    with pytest.raises(cfsim.CfsimError, match=r"80 rows.*game_chunks"):
        _ = swept.games


def test_a_missing_table_is_named(folder):
    EXPERIMENTS["tournament"](seed=1, out="kept")
    shutil.rmtree("kept/table-0001")
    with pytest.raises(cfsim.CfsimError, match="table-0001"):
        _ = cfsim.load("kept").games


@pytest.mark.slow
def test_games_that_are_played_again_are_checked(folder, monkeypatch):
    monkeypatch.setattr("cfsim.runs.traces._MOST_ROUNDS_KEPT", 0)
    sign = [1]

    def mine(view, move, weight=1):
        return sign[0] * weight * move.cost

    monkeypatch.setattr("cfsim.runs.backends.Backend.stores_choices", False)  # as for a quick run
    how = {"over": {"weight": [1, -1]}, "games": 4, "seed": 1, "python": True}
    first, second = (cfsim.sweep([mine, "greedy"], **how) for _ in range(2))
    cfsim.sweep([mine, "greedy"], out="kept", **how)
    assert np.array_equal(cfsim.load("kept", [mine]).rounds.score, first.rounds.score)
    assert cfsim.load("kept").games.equals(first.games)
    with pytest.raises(cfsim.CfsimError, match="is Python code"):
        cfsim.load("kept").game_stats()
    sign[0] = -1
    for changed in second, cfsim.load("kept", [mine]):
        with pytest.raises(cfsim.CfsimError, match="other games"):
            _ = changed.rounds
