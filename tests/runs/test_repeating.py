"""Memory or chance that cfsim cannot read either changes no game, or stops the run."""

import functools
import os
import subprocess
import sys
import threading
import types

import numpy as np
import pandas as pd
import pytest
from helpers import fast_and_plain

import cfsim
from cfsim.errors import notice_once
from cfsim.runs import choosing, second_process
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match

HOW = {"seed": 1, "rules": cfsim.Rules(set=6)}


def nth(view, number):
    return view.moves[number % len(view.moves)]


class SharedDefault:
    def __init__(self, seen=[]):  # noqa: B006
        self.seen = seen

    def choose(self, view):
        self.seen.append(view.seat)
        return nth(view, len(self.seen))


class PrivateList:
    _seen = []  # noqa: RUF012

    def choose(self, view):
        self._seen.append(view.seat)
        return nth(view, len(self._seen))


@functools.cache
def notes():
    return {"calls": 0}


def in_a_cache(view):
    notes()["calls"] += 1
    return nth(view, notes()["calls"])


def samples_a_frame(view):
    return nth(view, pd.Series(range(9)).sample(1).iloc[0])


@pytest.mark.parametrize("python", [False, True])
@pytest.mark.parametrize("strategy", [SharedDefault, PrivateList, in_a_cache, samples_a_frame])
def test_what_does_not_repeat_stops_the_run(strategy, python):
    with pytest.raises(
        cfsim.StrategyError, match=f"^{strategy.__name__} played the same game differently"
    ):
        cfsim.simulate(["greedy", strategy], 40, python=python, **HOW)


def test_memory_that_shows_only_late_stops_the_run():
    def tires(view):
        tires.calls += 1
        return nth(view, tires.calls > 2000)

    tires.calls = 0
    with pytest.raises(cfsim.StrategyError, match="differently the second time"):
        cfsim.simulate([tires, "greedy"], 400, threads=1, **HOW)


HASHES = "import cfsim; cfsim.simulate([lambda v, m: hash(str(m)) % 7, 'greedy'], 4, seed=1)"


@pytest.mark.slow
def test_hashing_text_stops_the_run(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED")
    ran = subprocess.run([sys.executable, "-c", HASHES], capture_output=True, text=True)
    assert "plays differently in another process" in ran.stderr.splitlines()[-1]


@pytest.mark.slow
def test_a_closure_of_an_imported_module_is_tried_in_a_second_process(monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(second_process, "_is_hashing_random", lambda: True)
    with pytest.raises(cfsim.StrategyError, match="differently in another process"):
        cfsim.simulate([lambda view: nth(view, os.getpid() == here), "greedy"], 4, **HOW)


def test_an_attribute_named_input_skips_no_check():
    memory = types.SimpleNamespace(input=[])

    def remembers(view):
        memory.input.append(0)
        return nth(view, len(memory.input))

    with pytest.raises(cfsim.StrategyError, match="differently the second time"):
        cfsim.simulate([remembers, "greedy"], 40, **HOW)


@pytest.mark.slow
def test_a_method_named_randint_plays():
    class Dice:
        def randint(self, view, highest):
            return int(view.random() * (highest + 1))

        def choose(self, view):
            return view.moves[self.randint(view, len(view.moves) - 1)]

    fast, plain = fast_and_plain([Dice, "greedy"], 10, **HOW)
    assert fast.games.equals(plain.games)


def test_a_person_is_asked_only_in_the_games_of_the_run(monkeypatch):
    asked = []
    monkeypatch.setattr("builtins.input", lambda: asked.append(0) or "0")
    moves = cfsim.simulate("greedy,random", 2, **HOW).moves()
    cfsim.simulate([lambda view: view.moves[int(input())], "random"], 2, **HOW)
    assert len(asked) == moves[moves.strategy == "greedy"].choice.nunique()


def per_round(view):
    """Its memory is outside it, but starts afresh in each round."""
    memory = per_round.memory
    if memory.get("round") != (view.round, view.played[:2]):
        memory.update(round=(view.round, view.played[:2]), calls=0)
    memory["calls"] += 1
    return nth(view, memory["calls"])


per_round.memory = {}


@pytest.mark.slow
def test_memory_of_one_game_is_played_one_game_at_a_time(capsys):
    notice_once.cache_clear()
    fast, plain = (
        cfsim.simulate([per_round, "greedy"], 40, python=python, **HOW) for python in (False, True)
    )
    assert fast.games.equals(plain.games)
    assert "one at a time" in capsys.readouterr().err
    with pytest.raises(cfsim.StrategyError, match="played at once"):
        cfsim.explain(per_round, "greedy", games=4, **HOW)


CALLS = 0


@functools.cache
def liking(tile):
    return len(str(tile)) + tile.low


def counts_and_caches(view, move):
    global CALLS
    CALLS += 1
    return liking(move.tile) + len({tile.low for tile in view.hand})


@pytest.mark.slow
def test_counting_calls_and_caching_a_pure_function_still_play():
    found, wanted = (
        cfsim.simulate([each, "greedy"], 20, **HOW)
        for each in (counts_and_caches, lambda view, move: move.low)
    )
    assert found.games.score.equals(wanted.games.score)


def test_the_games_that_are_played_twice_print_nothing(capsys):
    def announces(view):
        print("choice")
        return view.moves[0]

    moves = cfsim.simulate("greedy,random", 2, **HOW).moves()
    cfsim.simulate([announces, "random"], 2, **HOW)
    assert (
        capsys.readouterr().out.count("choice")
        == moves[moves.strategy == "greedy"].choice.nunique()
    )


class Notes:
    def __init__(self, pad):
        self.pad = pad

    def choose(self, view):
        self.pad[0] += 1
        return nth(view, int(self.pad[0]))


@pytest.mark.parametrize("pad", [np.zeros(20_000), pd.Series([0])], ids=["array", "series"])
@pytest.mark.slow
def test_each_seat_of_each_game_has_its_own_instance(pad):
    found, wanted = (cfsim.simulate([Notes(each)] * 2, 6, **HOW) for each in (pad, [0]))
    assert found.games.equals(wanted.games)
    assert pad[0] == 0


def test_a_large_model_is_shared_only_if_it_is_read_only():
    def deals_at_once(weights):
        bot = Notes(pd.Series([0]))  # which keeps it in Python
        bot.weights = weights
        match = Match.seat([cfsim.strategy(bot), cfsim.find_strategy("greedy")], HOW["rules"], 1)
        return backend_for(match).most_deals

    weights = np.zeros(2**20)  # 8 MB
    assert deals_at_once(weights) * 4 * weights.nbytes <= 2**28
    weights.flags.writeable = False
    assert deals_at_once(weights) > 10_000


def test_an_instance_that_cannot_be_copied_is_explained():
    with pytest.raises(cfsim.StrategyError, match="cannot be copied"):
        cfsim.simulate([Notes([0, threading.Lock()]), "greedy"], 2, **HOW)


def test_built_ins_and_compiled_code_are_not_played_twice(monkeypatch):
    monkeypatch.setattr(choosing, "behaviour_of", None)
    table = [lambda view, move: move.low, "master"]
    assert cfsim.simulate(table, 2, **HOW).game_count == 2
