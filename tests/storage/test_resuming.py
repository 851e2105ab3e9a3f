"""Work goes on only with strategies that still play as they did."""

import json

import numpy as np
import pandas as pd
import pytest

import cfsim
from cfsim.storage import store
from cfsim.storage.resuming import spread

HOW = {"seed": 1, "rules": cfsim.Rules(set=6), "threads": 1}
READS_A_FILE = """
import functools, json
@functools.cache
def sign(): return json.load(open("sign.json"))
def f(view, move, weight=1.0): return sign() * move.cost * weight
"""
WAYS_TO_CHANGE = {
    "a file read in play": READS_A_FILE,
    "a file read by a class": """
import json
class f:
    def __init__(self): self.sign = json.load(open("sign.json"))
    def choose(self, view): return max(view.moves, key=lambda move: self.sign * move.cost)
""",
    "a private attribute": """
class f:
    _SIGN = SIGN_HERE
    def choose(self, view): return max(view.moves, key=lambda move: self._SIGN * move.cost)
""",
    "a function's attribute": """
def helper(): pass
helper.sign = SIGN_HERE
def f(view, move): return helper.sign * move.cost
""",
    "a library's object": """
import collections
QUEUE = collections.deque([SIGN_HERE])
def f(view, move): return QUEUE[0] * move.cost
""",
    "a wrapper's body": """
import functools
def wrapped(inner):
    @functools.wraps(inner)
    def wrapper(view, move): return SIGN_HERE * inner(view, move)
    return wrapper
@wrapped
def f(view, move): return move.cost
""",
    "a module imported in play": """
def f(view, move):
    import neighbour_of_mine
    return neighbour_of_mine.SIGN * move.cost
""",
    "a series": """
import pandas as pd
SIGNS = pd.Series({"cost": SIGN_HERE})
def f(view, move): return SIGNS["cost"] * move.cost
""",
    "a line taken off the end": """
def f(view, move):
    value = [move.cost]
LAST_LINE
    return value[0]
""",
}


@pytest.fixture
def written(folder):
    def write(text, sign):
        (folder / "sign.json").write_text(json.dumps(sign))
        (folder / "neighbour_of_mine.py").write_text(f"SIGN = {sign}")
        text = text.replace("LAST_LINE", "    value[0] *= -1" if sign > 0 else "")
        (folder / "mine.py").write_text(text.replace("SIGN_HERE", str(sign)))
        return "mine.py:f"

    return write


@pytest.mark.parametrize("way", WAYS_TO_CHANGE)
@pytest.mark.slow
def test_a_run_resumes_only_if_nothing_changed(way, written):
    def run(sign, games, **more):
        return cfsim.simulate(
            [written(WAYS_TO_CHANGE[way], sign), "greedy"], games, python=True, **HOW, **more
        )

    run(1, 8, out="run")
    with pytest.raises(cfsim.CfsimError, match="has changed"):
        run(-1, 16, out="run", resume=True)
    assert run(1, 16, out="run", resume=True).games.equals(run(1, 16).games)


def test_an_array_parameter_is_known_whole(folder):
    @cfsim.strategy
    def weighing(view, move, weights=np.ones(2000)):  # noqa: B008
        return weights[1000] * move.cost

    def run(sign, **more):
        weights = np.ones(2000)
        weights[1000] = sign  # which its repr leaves out
        table = [weighing.with_params(weights=weights), "greedy"]
        return cfsim.simulate(table, 4, python=True, out="run", **HOW, **more)

    run(1)
    with pytest.raises(cfsim.CfsimError, match="Cannot resume"):
        run(-1, resume=True)
    assert run(1, resume=True).game_count == 4


@pytest.mark.parametrize("command", ["run --strategies", "tournament"])
def test_a_card_that_lost_its_last_line_is_refused(command, cli, folder):
    lines = ["Play a double.", "Do not leave a blank open when 0-0 is unseen."]
    line = f"{command} mine.toml,greedy --games 20 --set 6 --seed 1 --out duel"
    (folder / "mine.toml").write_text(f"lines = {lines}")
    assert cli(line).status == 0
    (folder / "mine.toml").write_text(f"lines = {lines[:1]}")
    assert "mine has changed, in its lines" in cli(f"{line} --resume").err


RARELY = """
import os, time
START = time.time() if USES_THE_TIME else 0
FOLDER = os.path.dirname(__file__)
class Bot:
    _BEHIND = 150
    turns = 0
    def choose(self, view):  # the first tile, unless far behind
        self.turns += bool(START or FOLDER)
        return view.moves[-1 if view.score_of(0) - view.score_of(1) > self._BEHIND else 0]
"""


@pytest.fixture
def rarely(folder, monkeypatch):
    """Store a run. Only its last deal would be played again, were the code thought unchanged."""
    monkeypatch.setattr(store, "SECONDS_OF_PLAY", 0.0)

    def run(text, place="project", games=200, **more):
        (folder / place).mkdir(exist_ok=True)
        (folder / place / "bot.py").write_text(text.replace("USES_THE_TIME", "False"))
        return cfsim.simulate(f"{place}/bot.py:Bot,greedy", games, **HOW, **more)

    run(RARELY, out="run")
    return run


@pytest.mark.slow
def test_an_edit_that_changes_few_games_is_refused(rarely):
    edited = RARELY.replace("150", "135")
    differ = rarely(edited).games.score != cfsim.load("run").games.score
    assert 0 < differ.mean() < 0.05
    with pytest.raises(cfsim.CfsimError, match="Bot has changed"):
        rarely(edited, games=204, out="run", resume=True)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (RARELY.replace("the first tile", "the heaviest tile"), "project"),
        (RARELY + "def another(view, move): return 0\n", "project"),
        (RARELY.replace("USES_THE_TIME", "True"), "project"),
        (RARELY, "moved"),
    ],
    ids=["a comment", "another function", "the time", "a moved folder"],
)
@pytest.mark.slow
def test_a_harmless_edit_goes_on(text, place, rarely):
    resumed = rarely(text, place, 204, out="run", resume=True)
    assert resumed.games.equals(rarely(RARELY, games=204).games)


def test_a_built_in_does_not_go_on_for_a_function_of_the_same_name(folder):
    def greedy(view, move):
        return -move.cost

    cfsim.simulate([greedy, "random"], 4, python=True, out="run", **HOW)
    with pytest.raises(cfsim.CfsimError, match="instead of the built-in greedy"):
        cfsim.simulate("greedy,random", 8, out="run", resume=True, **HOW)


def test_a_file_that_named_code_and_now_names_a_built_in_is_checked_by_play(folder):
    (folder / "mine.py").write_text("def f(view, move):\n    return -move.cost\n")
    (folder / "mine.toml").write_text('strategy = "mine.py:f"')
    cfsim.simulate("mine.toml,random", 4, python=True, out="run", **HOW)
    (folder / "mine.toml").write_text('strategy = "greedy"')
    with pytest.raises(cfsim.CfsimError, match="mine has changed"):
        cfsim.simulate("mine.toml,random", 8, python=True, out="run", resume=True, **HOW)


def test_a_parameter_that_was_none_and_is_now_a_list_may_have_changed():
    @cfsim.strategy
    def liking(view, move, numbers=None):
        return move.shows in (numbers or [])

    changed = liking.with_params(numbers=[6])
    assert not liking.stored().is_surely(changed.stored())
    assert changed.stored().is_surely(liking.with_params(numbers=[6]).stored())


@pytest.mark.slow
def test_the_sample_reaches_every_part(written, monkeypatch, folder):
    monkeypatch.setattr(store, "_PART_ROWS", 1)
    table = [written(READS_A_FILE, 1), "greedy"]
    for games in 4, 8, 12:
        cfsim.simulate(table, games, out="run", resume=True, **HOW)
    samples = list(store._samples(store.parts_in(folder / "run"), 1, 0.0))
    assert sorted(deal for _, deals in samples for deal in deals) == [0, 1, 2, 3, 4, 5]
    assert spread(range(9))[:4] == [8, 0, 4, 2]


@pytest.mark.slow
def test_experiments_and_tuning_are_checked_by_play(written):
    def compare(sign, **more):
        return cfsim.compare(
            written(READS_A_FILE, sign), "random", max_games=8, out="duel", **HOW, **more
        )

    def tune(sign, **more):
        return cfsim.tune(
            written(READS_A_FILE, sign), generations=1, games=4, out="t.toml", **HOW, **more
        )

    for work in compare, tune:
        first = work(1)
        with pytest.raises(cfsim.CfsimError, match="the stored games now play differently"):
            work(-1, resume=True)
        assert work(1, resume=True).summary().equals(first.summary())


SEEN = []


def logs_its_calls(view, move):
    SEEN.append(move)
    return move.low


@pytest.mark.slow
def test_a_strategy_that_keeps_a_log_resumes_and_replays(folder):
    cfsim.simulate([logs_its_calls, "greedy"], 4, out="run", **HOW)
    cfsim.simulate([logs_its_calls, "greedy"], 8, out="run", resume=True, **HOW)
    totals = cfsim.load("run").replay(7, logs_its_calls).totals
    assert list(totals) == list(pd.read_parquet("run").score[-2:])


@pytest.mark.slow
def test_nothing_stored_names_our_modules_or_quotes_our_text(folder):
    (folder / "file.toml").write_text('strategy = "show-scarce"\n[parameters]\nweight = 3')
    cfsim.simulate("master,file.toml", 2, out="run", **HOW)
    stored = json.loads((folder / "run" / "_manifest.json").read_text())["strategies"]
    assert [(each["built_on"], each["revision"], each.get("source", "")) for each in stored] == [
        ("master", 1, ""),
        ("show-scarce", 1, ""),
    ]
