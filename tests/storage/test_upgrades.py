"""What each release stored opens, replays and resumes.

The samples were written by 1.0 (commit 6e33d1f), 2.0.0 (d60b154) and 3.0.0 (c0fd6a6).
"""

import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, typed

import cfsim
from cfsim.storage.store import Store

QUICK = cfsim.Rules(set=6)
RUNS = {
    (1, "features"): ("players.py:featured,doubles-first", "family"),
    (1, "code"): ("players.py:borrowing,players.py:assorted,players.py:Alternating", QUICK),
    (1, "champion"): ("champion:samples=16,doubles-first", QUICK),
    (1, "family"): ("greedy,doubles-first", "family"),
    (2, "files"): ("block-with-chickie:keep=1,scarce.toml,weights.toml", QUICK),
    (2, "functions"): ("players.py:featured,players.py:by_number,players.py:model", QUICK),
    (2, "objects"): ("players.py:counting,players.py:Nth,players.py:last", QUICK),
    (2, "keeping"): ("players.py:keeper,hard", QUICK.replace(drawn_tile="optional")),
    (2, "network-run"): ("network.npz,greedy", QUICK),
    (3, "cards"): ("pocket.toml,points.toml,level:n=3", QUICK),
    (3, "dearest-run"): ("dearest.toml,greedy", QUICK),
    (3, "files"): ("block-with-chickie:keep=1,scarce.toml,weights.toml", QUICK),
    (3, "functions"): ("players.py:featured,players.py:by_number,players.py:model", QUICK),
    (3, "objects"): ("players.py:Alternating,players.py:tipped", QUICK),
    (3, "keeping"): ("players.py:keeper,hard", QUICK.replace(drawn_tile="optional")),
    (3, "network-run"): ("trained.npz,greedy", QUICK),
    (3, "next-lower"): ("greedy,doubles-first", cfsim.Rules(opening="next-lower")),
}
EXPERIMENTS = {
    (1, "tournament"): "tournament greedy,expert,hard --games 40",
    (1, "sweep"): "sweep keep-variety,doubles-first --over weight=1,8 --games 40",
    (1, "compare"): "compare players.py:featured greedy --field random --max-games 128",
    (2, "compare"): "compare players.py:featured greedy --field random --max-games 128 --set 6",
    (2, "tournament"): "tournament greedy,random,players.py:featured --games 40 --set 6",
    (2, "same-deals"): "tournament greedy,expert,hard --games 40 --set 6",
    (2, "sweep"): "sweep block-with-chickie,greedy --over keep=1,all --games 40 --set 6",
    (2, "ranking"): "tournament greedy,rule-card --field doubles-first --games 200 --set 6",
    (2, "explain"): "explain doubles-first greedy --games 40 --set 6",
    (3, "compare"): "compare players.py:featured greedy --field random --max-games 128 --set 6",
    (3, "tournament"): "tournament greedy,pocket.toml,players.py:featured --games 40 --set 6",
    (3, "dearest-tournament"): "tournament greedy,dearest.toml,random --games 20 --set 6",
    (3, "sweep"): "sweep block-with-chickie,greedy --over keep=1,all --games 40 --set 6",
    (3, "field-sweep"): "sweep greedy,doubles-first --field random --over players=3,4 --games 48",
    (3, "ranking"): "tournament greedy,rule-card --field doubles-first --games 200 --set 6",
    (3, "explain"): "explain doubles-first greedy --games 40 --set 6",
}
TUNINGS = {
    (1, "tuned.toml"): ("players.py:featured", {"games": 100}),
    (1, "weights.toml"): ("start.toml", {"games": 100}),
    (2, "scarce.toml"): ("show-scarce", {"games": 100, "rules": QUICK}),
    (2, "weights.toml"): ("start.toml", {"games": 100, "rules": QUICK}),
    (2, "tuned.toml"): (
        "players.py:featured",
        {"games": 20, "rules": QUICK, "field": "players.py:last"},
    ),
    (3, "scarce.toml"): ("show-scarce", {"games": 100, "rules": QUICK}),
    (3, "chickie.toml"): ("block-with-chickie", {"games": 100}),
    (3, "weights.toml"): ("start.toml", {"games": 100, "rules": QUICK}),
    (3, "against-dearest.toml"): (
        "show-scarce",
        {"games": 100, "rules": QUICK, "field": "dearest.toml"},
    ),
    (3, "against-card.toml"): (
        "show-scarce",
        {"games": 100, "rules": QUICK, "field": "pocket.toml"},
    ),
    (3, "tuned.toml"): (
        "players.py:featured",
        {"games": 20, "rules": QUICK, "field": "players.py:Alternating"},
    ),
}


def slow_except(cases, *quick):
    """Most samples compile something of their own, so only a few are in the quick tests."""
    return [
        case if case in quick else pytest.param(*case, marks=pytest.mark.slow) for case in cases
    ]


@pytest.fixture
def samples(folder):
    return lambda release: shutil.copytree(DATA / f"release-{release}", folder, dirs_exist_ok=True)


@pytest.mark.parametrize(("release", "name"), slow_except(RUNS, (1, "family"), (2, "files")))
def test_runs_load_replay_and_resume(release, name, samples):
    samples(release)
    table, rules = RUNS[release, name]
    stored = pd.read_parquet(name)
    loaded = cfsim.load(name, table)
    assert loaded.games.equals(stored)
    assert list(loaded.replay(1).totals) == list(stored.score[stored.game == 1])
    assert list(loaded.rounds.groupby(["game", "seat"]).score.sum()) == list(stored.score)
    games = 2 * loaded.game_count
    resumed = cfsim.simulate(table, games, rules=rules, out=name, resume=True)
    fresh = cfsim.simulate(table, games, rules=rules, seed=1)
    assert resumed.games.equals(fresh.games)
    assert cfsim.load(name).games.equals(fresh.games)
    pd.testing.assert_frame_equal(resumed.breakdown(), fresh.breakdown())


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("100 *", "-100 *"), ("9, 2]", "9, 30]")])
def test_a_source_that_plays_otherwise_since_is_refused(old, new, samples, folder):
    samples(2)
    file = folder / "players.py"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(cfsim.CfsimError, match="the stored games now play differently"):
        cfsim.simulate(RUNS[2, "functions"][0], 24, rules=QUICK, out="functions", resume=True)


@pytest.mark.parametrize(("release", "name"), slow_except(EXPERIMENTS, (1, "sweep"), (2, "sweep")))
def test_experiments_load_and_resume_without_a_table(release, name, samples, cli, folder):
    samples(release)
    stored = json.loads((folder / name / "_experiment.json").read_text())["finding"]
    shown = cli(f"show {name} --json").json
    assert {key: shown[key] for key in stored} == stored
    before = cfsim.load(name)
    assert before.plot().axes
    tables = [pd.read_parquet(table) for table in sorted((folder / name).glob("table-*"))]
    assert list(before.games.score) == list(pd.concat(tables).score)
    rows = pd.read_parquet(f"{name}/table-0001")
    shutil.rmtree(f"{name}/table-0001")
    for _ in range(2):
        assert cli(f"{EXPERIMENTS[release, name]} --out {name} --resume").err.count("Error") == 0
    assert pd.read_parquet(f"{name}/table-0001").equals(rows)
    after = cfsim.load(name)
    if name == "explain":
        assert np.allclose(after.by("tile").worth, before.by("tile").worth)
    else:
        figures = ["win_rate", "margin"]
        assert np.allclose(after.summary()[figures], before.summary()[figures])


@pytest.mark.parametrize(
    ("name", "asked", "last_table"),
    [
        ("interrupted-sweep", "--over players=3,4,5", "greedy,doubles-first," * 2 + "greedy"),
        ("failed-sweep", "--over toes=1,2,3 --field greedy", "greedy,doubles-first,greedy"),
    ],
)
def test_a_stopped_sweep_resumes_with_the_seating_that_it_had(
    name, asked, last_table, samples, cli
):
    samples(3)
    stopped = cfsim.load(name)
    assert stopped.interrupted
    assert len(stopped.games) == 3 * stopped.game_count
    resumed = cli(
        f"sweep greedy,doubles-first {asked} --games 30 --out {name} --resume --json"
    ).json
    loaded = cfsim.load(name)
    assert np.array_equal(
        loaded.summary().tail(2), cfsim.simulate(last_table, 30, seed=1).summary()
    )
    assert cli(loaded.command.removeprefix("cfsim") + " --json").json == resumed


@pytest.mark.slow
def test_the_command_of_a_tournament_on_shared_deals_gives_its_games(samples, cli):
    samples(1)
    stored = cfsim.load("tournament")
    assert "all on the same 10 deals" in str(stored)
    again = cli(stored.command.removeprefix("cfsim") + " --json").json["strategies"]
    assert [row["margin"] for row in again] == pytest.approx(list(stored.summary().margin))


def test_a_card_in_earlier_words_equals_the_same_card_in_todays(samples, folder):
    samples(3)
    stored = Store.open(folder / "dearest-run").manifest.strategies[0]
    assert "Play the dearest tile." in stored.lines
    lines = cfsim.find_strategy("dearest.toml").description.splitlines()
    assert "Play the highest-scoring tile." in lines
    assert stored.is_surely(cfsim.card(lines).stored())
    assert stored.change_in_data(cfsim.card(lines[1:]).stored()) == "its lines"


def test_an_unfinished_experiment_opens(samples):
    samples(3)
    assert cfsim.load("unfinished").summary().games.tolist() == [20, 20]


@pytest.mark.slow
@pytest.mark.parametrize("release", [2, 3])
def test_an_explanation_gives_its_choices(release, samples):
    samples(release)
    explanation = cfsim.load("explain")
    assert explanation.choices.worth.sum() / 40 == pytest.approx(explanation.gap.value)


@pytest.mark.parametrize(("release", "out"), slow_except(TUNINGS, (2, "scarce.toml")))
def test_tuning_resumes(release, out, samples, folder):
    samples(release)
    start, how = TUNINGS[release, out]
    generations = len((folder / f"{out}.checkpoint").read_text().splitlines()) - 1
    tuned = cfsim.find_strategy(out).params
    again = cfsim.tune(start, generations=generations, out=out, resume=True, **how)
    assert again.strategy.params == tuned
    longer = cfsim.tune(start, generations=generations + 1, out=out, resume=True, **how)
    assert len(longer.to_dict()["history"]) == generations + 1


def test_a_tuned_file_that_was_edited_since_is_kept(samples, folder):
    samples(2)
    with (folder / "scarce.toml").open("a") as file:
        file.write("# my notes\n")
    with pytest.raises(cfsim.CfsimError, match="overwrite=True"):
        cfsim.tune("show-scarce", games=100, rules=QUICK, out="scarce.toml", resume=True)


@pytest.mark.slow
@pytest.mark.parametrize("release", [2, 3])
def test_training_resumes(release, samples):
    samples(release)
    how = {"minutes": 0.021, "out": "trained.npz", "resume": True}
    with pytest.raises(cfsim.CfsimError, match="the rules changed"):
        cfsim.train(field="players.py:featured", rules=QUICK.replace(toes=2), **how)
    resumed = cfsim.train(field="players.py:featured", rules=QUICK, **how)
    assert resumed.to_dict()["curve"][0]["positions"] == 23552


@pytest.mark.slow
def test_a_network_that_an_old_numpy_wrote_plays(samples):
    samples(2)
    shutil.copy("network.npz", "stray.npz")
    with (
        zipfile.ZipFile("stray.npz", "a") as archive,
        archive.open("allow_pickle.npy", "w") as member,
    ):
        np.save(member, False)
    view = cfsim.Game(seed=1).view()
    assert cfsim.find_strategy("stray.npz").choose(view) == cfsim.find_strategy(
        "network.npz"
    ).choose(view)


@pytest.mark.parametrize(("release", "opening"), [(2, "draw-in-turn"), (3, "next-lower")])
def test_games_rules_positions_and_sheets_open(release, opening, samples, cli, monkeypatch):
    samples(release)
    assert cfsim.find_rules("rules.toml") == cfsim.find_rules("family").replace(opening=opening)
    assert cli("advise position.toml --strategy greedy").out.startswith("greedy plays 0-0 on 0")
    assert cli("advise sheet.txt --strategy greedy").out.startswith("greedy plays 0-0 on 0")
    before = cfsim.load("game.json").rounds[0].events
    typed(monkeypatch, "1", "quit")
    assert cli("play game.json").status == 0
    after = cfsim.load("game.json").rounds[0].events
    assert after[: len(before)] == before != after


def test_a_record_opens(samples):
    samples(3)
    played = cfsim.simulate("greedy,random", 2, seed=1, rules=QUICK)
    assert cfsim.load("record.json") == played.replay(0)
