import shutil

import pytest
from helpers import DATA

import cfsim
from cfsim.progress import Progress

START = "cost = 0\ndouble = 0\nunseen = 0\nfrees_unseen_double = 0\n"


@pytest.mark.slow
def test_weights_from_zero_learn_to_beat_the_field(folder):
    (folder / "start.toml").write_text(START)
    tuning = cfsim.tune("start.toml", generations=15, games=1000, seed=1, out="tuned.toml")
    tuned, before = tuning.to_dict()["strategies"]
    assert before["win_rate"] < 0.4 < 0.75 < tuned["win_rate_low"]
    again = cfsim.simulate("tuned.toml,doubles-first", tuning.game_count, seed=1).summary()
    assert again.win_rate["tuned"] == pytest.approx(tuned["win_rate"])
    assert tuning.plot().axes


def test_an_interrupted_tuning_resumes_to_the_same_end(folder, monkeypatch):
    def tune(out, **more):
        return cfsim.tune("show-scarce", generations=5, games=200, out=out, **more)

    calls = iter(range(99))

    def interrupt(*_):
        if next(calls) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", interrupt)
        assert tune("a.toml", seed=1).interrupted
    assert cfsim.find_strategy("a.toml").label == "a"
    with (folder / "a.toml.checkpoint").open("a") as file:
        file.write('{"points": [[0.1')  # as kill -9 might leave it
    with pytest.raises(cfsim.CfsimError, match="resume=True"):
        tune("a.toml")
    with pytest.raises(cfsim.CfsimError, match="the field changed"):
        tune("a.toml", resume=True, field="greedy")
    resumed, whole = tune("a.toml", resume=True).to_dict(), tune("b.toml", seed=1).to_dict()
    for key in "history", "paths", "sensitivity":
        assert resumed[key] == whole[key]
    assert (folder / "a.toml").read_text() == (folder / "b.toml").read_text()


@pytest.mark.slow
def test_a_users_parameters_by_self_play(folder, cli):
    (folder / "mine.py").write_text(
        "def f(view, move, bonus=-5.0):\n    return move.cost + bonus * move.is_double\n"
    )
    (folder / "out").mkdir()
    found = cli(
        "tune mine.py:f --self-play --generations 12 --games 500 --seed 1 --out out/t.toml --json"
    ).json
    assert found["parameters"]["bonus"] > 0 < found["win_rate_lead_low"]
    assert cfsim.find_strategy("out/t.toml").params == found["parameters"]


@pytest.mark.parametrize("is_from_release_1", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [*lines[:2], "{}\n", *lines[2:]],
        lambda lines: [*lines[:2], *lines[1:]],
        lambda lines: [*lines[:2], *lines[3:]],
        lambda lines: [*lines[:2], "[1\n", *lines[3:]],
    ],
)
@pytest.mark.slow
def test_a_checkpoint_line_that_does_not_belong_is_named(damage, is_from_release_1, folder):
    def tune(**more):
        return cfsim.tune("start.toml", generations=4, games=100, out="weights.toml", **more)

    shutil.copytree(DATA / "release-1", folder, dirs_exist_ok=True)
    whole = tune(resume=True) if is_from_release_1 else tune(seed=2, overwrite=True)
    lines = damage((path := folder / "weights.toml.checkpoint").read_text().splitlines(True))
    path.write_text("".join(lines))
    with pytest.raises(cfsim.CfsimError, match="checkpoint is damaged: line 3"):
        tune(resume=True)
    path.write_text("".join(lines[:2]))
    assert len(tune(resume=True).to_dict()["history"]) == len(whole.to_dict()["history"])


def test_an_output_that_was_edited_is_replaced_only_on_request(folder):
    def tune(generations, **more):
        return cfsim.tune(
            "show-scarce", generations=generations, games=100, seed=1, out="t.toml", **more
        )

    tune(2)
    edited = (folder / "t.toml").read_text() + "# my notes\n"
    (folder / "t.toml").write_text(edited)
    with pytest.raises(cfsim.CfsimError, match="was edited.*overwrite=True"):
        tune(3, resume=True)
    assert (folder / "t.toml").read_text() == edited
    assert len(tune(3, resume=True, overwrite=True).to_dict()["history"]) == 3
    assert "my notes" not in (folder / "t.toml").read_text()


def test_the_hint_plays_the_table_that_was_tuned_for(cli):
    ran = cli(
        "tune show-scarce --field greedy --players 3 --set 6 --generations 2 --games 300 --seed 1"
    )
    hint = ran.out.split("Play it with: cfsim ")[1].strip()
    assert hint == "run --strategies tuned.toml,greedy,greedy --rule set=6"
    assert cli(hint, "--games", 30).status == 0


def has_idle_numbers(view, move, bonus=-5.0, idle=(1.0, 2.0)):
    return move.cost + bonus * move.is_double


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["margin", "wins", "score"])
def test_sensitivity_is_what_a_run_with_that_value_shows(objective):
    tuning = cfsim.tune("long-suit", objective=objective, generations=2, games=200, seed=1)
    found = tuning.sensitivity().loc["weight"]
    column, factor = {"margin": ("margin", 1), "wins": ("win_rate", 100)}.get(
        objective, ("mean_score", -1)
    )

    def measured(weight):
        table = [tuning.strategy.with_params(weight=weight), "doubles-first"]
        return factor * cfsim.simulate(table, 200, seed=1).summary()[column].iloc[0]

    assert len(found) == 2
    for tried, row in found.iterrows():
        assert row.change == pytest.approx(measured(tried) - measured(row.tuned))
        assert row.change_low < row.change < row.change_high


@pytest.mark.slow
def test_each_number_of_an_array_has_a_path_and_an_unused_one_does_not_matter():
    tuning = cfsim.tune(has_idle_numbers, params="bonus,idle", generations=3, games=200, seed=1)
    paths = tuning.to_dict()["paths"]
    tuned = tuning.strategy.params
    assert {name: path[0] for name, path in paths.items()} == {
        "bonus": -5,
        "idle[0]": 1,
        "idle[1]": 2,
    }
    assert [path[3] for path in paths.values()] == [tuned["bonus"], *tuned["idle"]]
    changes = tuning.sensitivity().change
    assert changes["bonus"].any() and not changes["idle[1]"].any()
    first_label, *_ = tuning.plot().axes[1].get_yticklabels()
    assert first_label.get_text().startswith("bonus")
