"""What release 1 (commit 6e33d1f) stored still opens, and what it offered is still there."""

import json
import shutil
import sys

import pandas as pd
import pytest
from helpers import DATA
from surface import public_surface

import cfsim

CODE = "players.py:borrowing,players.py:assorted,players.py:Alternating"
RUNS = {
    "features": ("players.py:featured,doubles-first", "family"),
    "code": (CODE, "quick"),
    "champion": ("champion:samples=16,doubles-first", "quick"),
    "family": ("greedy,doubles-first", "family"),
}
EXPERIMENTS = {
    "tournament": "tournament greedy,expert,hard --games 40",
    "sweep": "sweep keep-variety,doubles-first --over weight=1,8 --games 40",
    "compare": "compare players.py:featured greedy --field random --max-games 128",
}


@pytest.fixture(autouse=True)
def samples(folder):
    shutil.copytree(DATA / "release-1", folder, dirs_exist_ok=True)


@pytest.mark.parametrize("name", RUNS)
def test_runs_load_replay_and_resume(name):
    table, rules = RUNS[name]
    if name == "code" and sys.version_info[:2] != (3, 11):  # its dataclass is known by bytecode
        assert cfsim.load(name).games.equals(pd.read_parquet(name))
        with pytest.raises(cfsim.CfsimError, match="the run's version of Python"):
            cfsim.load(name, table)
        return
    stored, loaded = pd.read_parquet(name), cfsim.load(name, table)
    assert loaded.games.equals(stored)
    assert list(loaded.replay(1).totals) == list(stored.score[stored.game == 1])
    assert list(loaded.rounds.groupby(["game", "seat"]).score.sum()) == list(stored.score)
    games = 2 * loaded.game_count
    resumed = cfsim.simulate(table, games, rules=rules, out=name, resume=True)
    fresh = cfsim.simulate(table, games, rules=rules, seed=1)
    assert resumed.games.equals(fresh.games)
    pd.testing.assert_frame_equal(resumed.breakdown(), fresh.breakdown())


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_experiments_load_and_resume_without_a_table(name, cli, folder):
    stored = json.loads((folder / name / "_experiment.json").read_text())["finding"]
    shown = cli(f"show {name} --json --plot {name}.png").json
    assert all(shown[key] == stored[key] for key in stored.keys() - {"command"})
    before, rows = cfsim.load(name).summary(), pd.read_parquet(f"{name}/table-0001")
    shutil.rmtree(f"{name}/table-0001")
    for _ in range(2):
        assert cli(f"{EXPERIMENTS[name]} --out {name} --resume").status == 0
    assert pd.read_parquet(f"{name}/table-0001").equals(rows)
    figures = ["win_rate", "margin"]
    pd.testing.assert_frame_equal(cfsim.load(name).summary()[figures], before[figures])


@pytest.mark.parametrize(
    ("start", "out"), [("players.py:featured", "tuned.toml"), ("start.toml", "weights.toml")]
)
def test_checkpoints_resume(start, out):
    tuned = cfsim.find_strategy(out).params
    assert (
        cfsim.tune(start, generations=4, games=100, out=out, resume=True).strategy.params == tuned
    )
    longer = cfsim.tune(start, generations=6, games=100, out=out, resume=True)
    assert len(longer.to_dict()["history"]) == 6


def test_public_names_arguments_and_options_are_kept():
    released, now = json.loads((DATA / "release-1" / "surface.json").read_text()), public_surface()
    for name, parts in released.items():
        assert set(parts) <= set(now[name]), name
        if name.startswith("call"):
            positional = [part for part in parts if "POSITIONAL" in part]
            assert now[name][: len(positional)] == positional, name
            assert not [part for part in now[name] if part not in parts and "required" in part]


def test_a_file_of_parameters_keeps_the_hash_of_its_built_in():
    for name, digest in json.loads((DATA / "release-1" / "built-ins.json").read_text()).items():
        assert cfsim.find_strategy(name).stored().sha256.startswith(digest), name
