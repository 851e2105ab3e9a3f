"""A run with a slow entrant keeps its choices, and is then played back with none of its code."""

import gc
import shutil
from pathlib import Path

import pytest
from bots import AT_RANDOM, KEEPS_AT_RANDOM, bot, started
from helpers import DATA, seeds, tables
from hypothesis import example, given, settings

import cfsim
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.runs.playback import Playback
from cfsim.storage.parts import parts_in, write_part
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import find_strategies

SHORT = {"set": 6, "rounds": "one"}


class Rotating:
    """It remembers a view, so it plays as Python."""

    turns = 0

    def choose(self, view):
        self.turns += 1
        self.latest = view
        if view.can_keep and self.turns % 2:
            return cfsim.KEEP
        return view.moves[self.turns % len(view.moves)]


def has_choices(run, players=2):
    return [part.choices(players) is not None for part in parts_in(Path(run))]


@settings(max_examples=5)
@given(tables(sets=(6,), most_players=4), seeds)
@example((3, cfsim.Rules(set=6, drawn_tile="optional")), 97)  # greedy may keep its only move
def test_both_back_ends_note_the_same_choices_and_play_them_back(table, seed):
    players, rules = table
    rules = rules.replace(rounds="one")
    match = Match.seat(find_strategies([Rotating, f"greedy*{players - 1}"]), rules, seed)
    deals = range(5, 9)
    backends = [backend_for(match, python=python) for python in (False, True)]
    fast, plain = (play_batch(each, deals, Detail.STORED) for each in backends)
    assert fast.choices == plain.choices
    assert fast.choices.count("\n") == len(deals) * players**2
    playback = Playback(match.setup)
    playback.load(deals, fast.choices.split("\n")[:-1])
    played = play_batch(backends[0], deals, Detail.ROUNDS)
    for python in False, True:
        again = play_batch(backend_for(playback.match, python=python), deals, Detail.ROUNDS)
        assert again.rounds.tolist() == played.rounds.tolist()


@pytest.mark.slow
def test_a_stored_run_needs_no_code(cli):
    options = {"games": 12, "seed": 1, "rules": {"set": 6, "drawn_tile": "optional"}}
    table = [Rotating, "greedy", "random"]
    in_memory = cfsim.simulate(table, **options)
    cfsim.simulate(table, out="run", **options)
    loaded = cfsim.load("run")
    assert loaded.rounds.equals(in_memory.rounds)
    assert loaded.replay(7) == in_memory.replay(7)
    assert loaded.game_stats().equals(in_memory.game_stats())
    assert "From the first 12 games" in cli("show run --why").out


@pytest.mark.slow
def test_moves_and_reviews_of_batch_models_and_searches(cli):
    model = cfsim.batch_strategy(lambda x: x @ [1.0, -3.0], columns=["cost", "held"])
    for name, each, games in ("model", model, 600), ("search", "champion:samples=8", 2):
        options = {"games": games, "seed": 1, "rules": SHORT}
        cfsim.simulate([each, "greedy"], out=name, **options)
        assert all(has_choices(name))
        moves = cfsim.simulate([each, "greedy"], **options).moves(["held"])
        assert cfsim.load(name).moves(["held"]).equals(moves)
    assert cli("review model --game 1 --seat 0").status == 0


def test_a_quick_run_stores_no_choices(folder):
    cfsim.simulate("greedy,random", 10, out="run")
    assert has_choices("run") == [False]


def test_choices_are_checked_against_the_scores(folder):
    match = Match.seat(find_strategies([Rotating, "greedy"]), cfsim.Rules(set=6), 1)
    cfsim.simulate([Rotating, "greedy"], 4, seed=1, rules="quick", out="run")
    batch = play_batch(backend_for(match), range(2), Detail.STORED)
    for part in parts_in(Path("run")):
        part.path.unlink()
    object.__setattr__(batch, "choices", batch.choices.replace("1", "0"))
    write_part(Path("run"), Store.open(Path("run")).manifest, batch)
    for use in lambda run: run.rounds, lambda run: run.replay(0):
        with pytest.raises(cfsim.CfsimError, match="do not give their stored scores"):
            use(cfsim.load("run"))


def test_a_run_may_have_parts_with_and_without_choices(folder):
    options = {"seed": 1, "rules": SHORT}
    for games, python in (4, False), (8, True), (12, False):
        cfsim.simulate("greedy,random", games, out="run", resume=True, python=python, **options)
    assert has_choices("run") == [False, True, False]
    assert cfsim.load("run").rounds.equals(cfsim.simulate("greedy,random", 12, **options).rounds)


@pytest.mark.slow
def test_a_run_from_an_earlier_release_gains_choices_as_it_is_extended(folder):
    shutil.copytree(DATA / "release-1" / "champion", "run")
    old = cfsim.load("run")
    games = old.game_count + 2
    table = old.command.split()[3]
    cfsim.simulate(table, games, rules=old.rules, out="run", resume=True)
    assert has_choices("run")[0] is False
    assert has_choices("run")[-1] is True
    extended = cfsim.load("run")
    assert extended.rounds.groupby(["game", "seat"]).score.sum().tolist() == list(
        extended.games.score
    )
    assert extended.replay(0) == old.replay(0)


def test_a_built_in_that_always_stores_its_choices_may_change(cli, monkeypatch):
    random = cfsim.find_strategy("random")
    monkeypatch.setattr(random, "always_stores_choices", True)
    played = cfsim.simulate("random,greedy", 4, seed=1, rules="quick")
    cfsim.simulate("random,greedy", 4, seed=1, rules="quick", out="run")
    rounds, record = played.rounds, played.replay(1)
    monkeypatch.setattr(random, "revision", 2)
    assert cfsim.load("run").rounds.equals(rounds)
    assert cfsim.load("run").replay(1) == record
    assert "another version of random. Start a new run" in cli("run --out run --resume").err


def test_the_games_of_a_random_program_are_those_that_were_played(folder):
    rules = {"set": 6, "drawn_tile": "optional"}
    result = cfsim.simulate([bot(KEEPS_AT_RANDOM), "greedy"], 4, seed=1, rules=rules, threads=1)
    scores = list(result.games.score)
    assert result.rounds.groupby(["game", "seat"]).score.sum().tolist() == scores
    assert list(result.replay(3).totals) == scores[6:]
    assert len(started()) == 1
    assert "the seed does not fix these games, because bot does not repeat itself" in str(result)
    assert result.to_dict()["unrepeatable"] == ["bot"]
    temporary = result._source._store.folder
    del result
    gc.collect()
    assert not temporary.exists()


@pytest.mark.slow
def test_experiments_with_a_random_program(folder):
    path = bot(AT_RANDOM)
    options = {"games": 20, "seed": 1, "rules": SHORT, "threads": 1}
    swept = cfsim.sweep([path, Rotating], {"toes": [2, 3]}, **options)
    cfsim.tournament([path, "greedy", "random"], out="kept", **options)
    explained = cfsim.explain(path, "greedy", tips=0, **options)
    for found in swept, cfsim.load("kept"), explained:
        assert found.rounds.score.tolist() == found.games.score.tolist()
        assert found.unrepeatable == ["bot"]
        assert "does not fix these games" in str(found)
    wins = explained.games.query("strategy == 'bot'").win.mean()
    assert wins == pytest.approx(explained.to_dict()["strategies"][0]["win_rate"])
    assert len(started()) == 3


def test_a_stored_program_is_started_only_by_name(cli):
    run = f"run --strategies {bot()},greedy --rules quick --threads 1 --out run --games"
    assert "does not fix" not in cli(f"{run} 2").out
    assert cli("show run --why").status == cli("replay run --game 1").status == 0
    assert "a stored run never starts. Pass --strategies" in cli("run --out run --resume").err
    assert len(started()) == 1


def test_a_resume_compares_the_command_and_the_files(cli):
    path = bot(AT_RANDOM)
    Path("bot/weights.txt").write_text("1")
    run = f"run --strategies {path},greedy --rules quick --seed 1 --out bot/run --resume --games"
    assert cli(f"{run} 2").status == 0
    for games in 4, 6:
        Path("bot/added.csv").write_text(str(games))
        assert "does not fix these games" in cli(f"{run} {games}").out
    for file, old, new, words in [
        ("weights.txt", "1", "2", "weights.txt has changed in the folder of bot"),
        ("play.py", "\n", "\n\n", "bot has changed, in its file play.py"),
        ("bot.toml", "-S", "-I", "bot has changed, in its command"),
    ]:
        text = Path("bot", file).read_text()
        Path("bot", file).write_text(text.replace(old, new))
        assert words in cli(f"{run} 8").err
        Path("bot", file).write_text(text)
    assert cfsim.load("bot/run").game_count == 6
