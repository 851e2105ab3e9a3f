"""A strategy's failure shows the user's own lines, and a line of Python that repeats it."""

import subprocess
import sys
import traceback

import numpy as np
import pytest

import cfsim
from cfsim.runs import machine
from cfsim.runs.readable import FailedGameError

SHORT = {"set": 6, "rounds": "one"}


def is_rare(view):
    return view.hand_size == 2 and view.yard_size == 1 and view.hand[0].high == 3


def rarely_fails(view, move, divisor=0):
    return move.cost / divisor if view.hand_size == 2 and view.yard_size == 1 else move.cost


class Forgetful:
    def __init__(self, room=99):
        self.room = room
        self.seen = []

    def choose(self, view):
        self.seen.append(view.hand_size)
        assert len(self.seen) < self.room and not is_rare(view)
        return view.moves[0]


def picky_model(rows):
    if (rows == [11, 2]).all(axis=1).any():
        raise ArithmeticError
    return rows[:, 0]


model = cfsim.batch_strategy(picky_model, columns=["cost", lambda view, move: view.hand_size])
bots = {"small": Forgetful(5)}


def failure_of(call, *arguments, **keywords):
    with pytest.raises(FailedGameError) as raised:
        call(*arguments, **keywords)
    return raised.value


def check_it_repeats(error, innermost):
    line = str(error).rpartition("replay:")[2].strip()
    again = failure_of(eval, line, globals())
    assert (again.game, again.record) == (error.game, error.record)
    assert type(again.__cause__) is type(error.__cause__)
    frames = traceback.extract_tb(error.__traceback__)
    assert {frame.filename for frame in frames} == {__file__}
    assert frames[-1].name == innermost  # where a post-mortem debugger opens


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "innermost"),
    [
        pytest.param(rarely_fails, "rarely_fails", id="compiled, on a thread"),
        pytest.param(Forgetful, "choose", id="class"),
        pytest.param(cfsim.strategy(Forgetful).with_params(room=4), "choose", id="parameters"),
        pytest.param(bots["small"], "choose", id="instance in a dict"),
        pytest.param(model, "picky_model", id="batch"),
    ],
)
def test_the_line_repeats_the_failure(strategy, innermost):
    table = ["long-suit:weight=3", strategy, "random"]
    error = failure_of(cfsim.simulate, table, 30_000, rules=SHORT, seed=1, threads=2)
    check_it_repeats(error, innermost)


class Unlucky:
    def choose(self, view):
        self.luck = view.random()
        if self.luck < 1e-4:
            raise KeyError
        return view.moves[0]


@pytest.mark.slow
def test_a_failure_in_a_worker_process_has_the_users_frames(monkeypatch):
    monkeypatch.setattr(machine, "_WORTH_PROCESSES", -1)
    monkeypatch.setattr(machine.ThisMachine, "_play_here", None)
    table = [Unlucky, "greedy"]
    error = failure_of(cfsim.simulate, table, 30_000, rules=SHORT, seed=1, threads=2)
    check_it_repeats(error, "choose")


def by_weights(view, move, weights=np.array([1.0, 0.0])):  # noqa: B008
    return weights[0] if weights[1] <= 0.5 else [][0]


@pytest.mark.slow
def test_the_line_repeats_a_failure_in_tuning():
    check_it_repeats(failure_of(cfsim.tune, by_weights, games=10, seed=1), "by_weights")


def test_a_strategy_without_a_variable_gets_a_placeholder():
    error = failure_of(cfsim.replay, [lambda view: 1 / 0, "greedy"], seed=1, keep_order=True)
    assert error.python_line == (
        "cfsim.replay([STRATEGY, 'greedy'], game=0, seed=1, keep_order=True)"
        "  # write lambda in place of STRATEGY"
    )


def test_the_command_line_gives_a_command_and_python_gives_the_file(cli, folder):
    (folder / "bot.py").write_text("def bot(view, move):\n    return 1 / 0\n")
    command = "cfsim replay --strategies bot.py:bot,greedy --game 3 --seed 1"
    assert cli(command.removeprefix("cfsim")).err.endswith(f"  replay:   {command}\n")
    error = failure_of(cfsim.replay, "bot.py,greedy", 3, seed=1)
    assert error.python_line == "cfsim.replay(['bot.py:bot', 'greedy'], game=3, seed=1)"


@pytest.mark.slow
def test_a_script_shows_only_its_own_lines(folder):
    (folder / "script.py").write_text(
        "import cfsim\n"
        "def careless(view, move):\n"
        "    return 1 / move.shows\n"
        "cfsim.simulate([careless, 'greedy'], 100, seed=1)\n"
    )
    shown = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stderr
    assert len(shown.splitlines()) <= 18
    assert "return 1 / move.shows" in shown and "cfsim.replay([careless, 'greedy']" in shown
