"""After any edit of a strategy, each answer is that of a fresh process, or is refused."""

import pickle
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import edited_strategies as edited
import numpy as np
import pytest
from edited_strategies import about_a_run, answers, questions
from helpers import seeds
from hypothesis import given, settings

import cfsim
from cfsim.runs import machine
from cfsim.runs.processes import Processes

SHORT = {"seed": 1, "rules": cfsim.Rules(set=6)}


def fresh_answers(address):
    subprocess.run([sys.executable, edited.__file__, address], check=True)
    return pickle.loads(Path("fresh.pickle").read_bytes())


def check_an_edit(strategy, address, edit, *, is_harmless=False):
    edited.begin(strategy)
    in_memory = edited.run(strategy)
    as_played = answers(about_a_run(edited.run(strategy)))
    assert None not in as_played.values()

    edit()

    try:
        loaded = answers(about_a_run(cfsim.load("run", [strategy, "greedy"])))
    except cfsim.CfsimError:
        loaded = dict.fromkeys(as_played)
    fresh = fresh_answers(address)
    assert fresh["resume"]
    now = answers(questions(strategy, resume=True))
    pairs = [(loaded, as_played), (answers(about_a_run(in_memory)), as_played), (now, fresh)]
    for found, wanted in pairs:
        for name, answer in found.items():
            assert answer == wanted[name] or (answer is None and not is_harmless), name
    for name in "chances", "advise", "explain":  # which have no reason to refuse
        assert now[name] == fresh[name], name


@pytest.mark.slow
@pytest.mark.parametrize("name", edited.CODE)
@settings(max_examples=3)
@given(seed=seeds)
def test_an_edit_of_code(name, seed):
    chooser = random.Random(f"{name} {seed}")
    statement = chooser.choice(edited.STATEMENTS + edited.HARMLESS)
    is_in_a_notebook = chooser.random() < 0.5
    address = f"edited_bot.py:{name}"
    with tempfile.TemporaryDirectory() as folder, chdir(folder), pytest.MonkeyPatch.context() as m:
        m.syspath_prepend(folder)
        edited.write_files()
        bot = edited.imported_bot()

        def edit():
            with Path("edited_bot.py").open("a") as file:
                print(statement, file=file)
            exec(statement, vars(bot))

        strategy = getattr(bot, name) if is_in_a_notebook else address
        check_an_edit(strategy, address, edit, is_harmless=statement in edited.HARMLESS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "replacement"),
    [(file, each) for file, replacements in edited.REPLACEMENTS.items() for each in replacements],
)
def test_an_edit_of_data(file, replacement, folder):
    edited.write_files()
    check_an_edit(file, file, lambda: edited.edit_data(file, replacement))


SIGN = 1
SIGNS = {}


def signed(view, move):
    return SIGN * move.cost


def test_chances_follow_an_edited_global(monkeypatch):
    mine = cfsim.strategy(signed)

    def chance(strategy):
        return cfsim.chances([0, 0], 2, SHORT["rules"], strategies=[strategy, "random"]).chance[0]

    assert chance(mine) == chance("greedy")
    monkeypatch.setitem(globals(), "SIGN", -1)
    assert chance(mine) < chance("greedy") - 0.1


@pytest.mark.slow
def test_a_class_reads_the_dict_that_its_file_has_now(monkeypatch):
    class Bot:
        def __init__(self):
            self.signs = SIGNS

        def choose(self, view):
            return max(view.moves, key=lambda move: self.signs["cost"] * move.cost)

    def scores():
        return list(cfsim.simulate([Bot, "random"], 20, **SHORT).games.score)

    monkeypatch.setitem(globals(), "SIGNS", {"cost": 1})
    first = scores()
    SIGNS["cost"] = -1
    assert scores() != first
    monkeypatch.setitem(globals(), "SIGNS", {"cost": 1})
    assert scores() == first


@pytest.mark.parametrize("question", ["by_neighbours", "luck"])
def test_no_figure_comes_from_other_games(question, monkeypatch):
    monkeypatch.setattr("cfsim.runs.traces._MOST_ROUNDS_KEPT", 0)
    weights = np.array([1.0])
    model = cfsim.batch_strategy(lambda x: x @ weights, columns=["cost"])
    result = cfsim.simulate([model, "greedy", "random"], 60, **SHORT)
    weights *= -1
    with pytest.raises(cfsim.CfsimError, match="other games"):
        getattr(result, question)()


@pytest.fixture
def two_folders(folder):
    def write(bot):
        for name, sign in ("ann", 1), ("bob", -1):
            (folder / name).mkdir()
            (folder / name / "helpers.py").write_text(f"def value(move): return {sign} * move.cost")
            (folder / name / "bot.py").write_text(bot)
        return "ann/bot.py:f,bob/bot.py:f"

    return write


IMPORTS = {
    "at the top": "import helpers\ndef f(view, move):\n    return helpers.value(move)\n",
    "in play": "def f(view, move):\n    import helpers\n    return helpers.value(move)\n",
}


@pytest.mark.parametrize("threads", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("where", IMPORTS)
def test_each_folder_has_its_own_neighbours(where, threads, two_folders, monkeypatch, capsys):
    monkeypatch.setattr(machine, "_WORTH_PROCESSES", -1)
    sent = []
    submit = Processes.submit
    monkeypatch.setattr(Processes, "submit", lambda *task: sent.append(task) or submit(*task))
    found = cfsim.simulate(two_folders(IMPORTS[where]), 20, threads=threads, **SHORT)
    wanted = cfsim.simulate(["greedy", lambda view, move: -move.cost], 20, **SHORT)
    assert found.games.score.equals(wanted.games.score)
    said = capsys.readouterr().err
    assert "one at a time" not in said
    assert "one core" not in said
    assert bool(sent) == (threads == 2 and where == "in play")
    assert sys.modules["helpers"].seeds is seeds  # the tests have a module of that name too


def test_a_file_may_add_its_own_subfolder_to_the_path(folder):
    bot = "import sys, os\nsys.path.append(os.path.dirname(__file__) + '/lib')\nimport signs\n"
    for name, sign in ("ann", 1), ("bob", -1):
        (folder / name / "lib").mkdir(parents=True)
        (folder / name / "lib" / "signs.py").write_text(f"SIGN = {sign}")
        (folder / name / "bot.py").write_text(
            bot + "def f(view, move):\n    return signs.SIGN * move.cost\n"
        )
    found = cfsim.simulate("ann/bot.py,bob/bot.py", 20, **SHORT)
    wanted = cfsim.simulate(["greedy", lambda view, move: -move.cost], 20, **SHORT)
    assert found.games.score.equals(wanted.games.score)
