import multiprocessing
import os
import signal
import subprocess
import sys
import time

import ordinary_strategies
import pytest

import cfsim
from cfsim.runs import machine
from cfsim.runs.processes import Processes

HOW = {"seed": 1, "rules": cfsim.Rules(set=6)}


class First:
    """It remembers a view, and so plays as Python."""

    def choose(self, view):
        self.latest = view
        return view.moves[0]


@pytest.fixture
def eager(monkeypatch):
    """Processes are used at once."""
    monkeypatch.setattr(machine, "_WORTH_PROCESSES", -1)


@pytest.mark.slow
def test_a_tournament_survives_a_worker_that_dies_between_tables(eager, monkeypatch, capsys):
    def play(threads):
        return cfsim.tournament([First, "random", "easy"], 40, threads=threads, **HOW).summary()

    alone = play(1)
    submit, calls = Processes.submit, iter(range(999))

    def submit_after_a_death(pool, *task):
        if next(calls) == 2:
            os.kill(next(iter(pool._executor._processes)), signal.SIGTERM)
            time.sleep(0.5)
        return submit(pool, *task)

    monkeypatch.setattr(Processes, "submit", submit_after_a_death)
    assert play(2).equals(alone)
    assert next(calls) > 3


@pytest.mark.slow
def test_a_strategy_that_plays_otherwise_in_another_process_stays_here(eager, capsys):
    class AtHome:
        def choose(self, view):
            return view.moves[-1 if multiprocessing.parent_process() else 0]

    found, wanted = (
        cfsim.simulate([each, "random"], 20, threads=2, **HOW) for each in (AtHome, "greedy")
    )
    assert found.games.score.equals(wanted.games.score)
    assert "plays differently there" in capsys.readouterr().err


def games_played(_):
    machine._WORTH_PROCESSES = -1
    return cfsim.simulate([First, "random"], 20, threads=2, **HOW).game_count


@pytest.mark.slow
def test_a_class_plays_inside_a_pool_of_the_users():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(games_played, [0]).get(timeout=300) == 20


def test_the_cores_are_those_that_loky_allows(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert machine.ThisMachine().size == 1


STUCK = """\
import multiprocessing, pathlib
class Stuck:
    def choose(self, view):
        if {when}:
            pathlib.Path("stuck").touch()
            while True: pass
        return view.moves[0]
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGINT")
@pytest.mark.parametrize(
    "when", ["True", "multiprocessing.parent_process()"], ids=["here", "in a worker"]
)
def test_ctrl_c_names_a_strategy_that_never_returns(when, folder):
    (folder / "mine.py").write_text(STUCK.format(when=when))
    program = "import cfsim.runs.machine as w; w._WORTH_PROCESSES = -1; import cfsim.__main__"
    words = ["run", "--strategies", "mine.py:Stuck,greedy", "--set", "6", "--threads", "2"]
    with subprocess.Popen(
        [sys.executable, "-c", program, *words],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            while not (folder / "stuck").exists():
                assert process.poll() is None
                time.sleep(0.05)
            time.sleep(0.2 if when == "True" else 3)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Stuck.choose (mine.py, line 6)" in said


@pytest.mark.slow
def test_python_is_spread_over_processes_with_the_same_games(eager, monkeypatch):
    table = [ordinary_strategies.Nostalgic, "greedy"]
    alone = cfsim.simulate(table, 60, threads=1, **HOW)
    sent = []
    submit = Processes.submit
    monkeypatch.setattr(
        Processes, "submit", lambda pool, task: sent.append(task) or submit(pool, task)
    )
    assert cfsim.simulate(table, 60, threads=2, **HOW).rounds.equals(alone.rounds)
    assert sent


@pytest.mark.slow
def test_a_class_travels_whatever_the_order_of_its_members(eager, capsys):
    class Counting:
        turns = 0

        def choose(self, view):
            self.turns += 1
            self.latest = view  # which keeps it in Python
            return view.moves[0]

    cfsim.simulate([Counting, "greedy"], 60, threads=2, **HOW)
    assert "Playing on one core" not in capsys.readouterr().err


def test_a_run_on_one_thread_plays_its_frames_on_one(monkeypatch):
    sizes = []
    start = machine.ThisMachine.__init__
    monkeypatch.setattr(
        machine.ThisMachine,
        "__init__",
        lambda executor, *given: start(executor, *given) or sizes.append(executor.size),
    )
    assert len(cfsim.simulate("greedy,random", 20, threads=1, **HOW).games) == 40
    explanation = cfsim.explain("greedy", "random", games=20, tips=0, threads=1, **HOW)
    assert len(explanation.by(lambda view, move: move.low))
    assert set(sizes) == {1}
