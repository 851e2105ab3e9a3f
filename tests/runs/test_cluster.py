"""A real scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys

import pytest

import cfsim
from cfsim.runs import cluster
from cfsim.runs.progress import Progress

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    file, processes = folder / "scheduler.json", []

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, json.loads(file.read_text())["address"], processes[-1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_users_file_and_its_neighbour_travel(dask, cli, folder):
    (folder / "liking.py").write_text("def of(move):\n    return move.low\n")
    (folder / "mine.py").write_text(
        "import liking\ndef f(view, move):\n    return liking.of(move)\n"
    )
    line = "run --strategies mine.py:f,greedy --games 20000 --seed 1 --json"
    assert cli(line, "--scheduler", dask[1]).json["strategies"] == cli(line).json["strategies"]


def test_experiments_and_failures_come_back(dask):
    pair = "greedy", "doubles-first"
    assert (
        cfsim.compare(*pair, seed=1, client=dask[0]).to_dict()
        == cfsim.compare(*pair, seed=1).to_dict()
    )
    with pytest.raises(cfsim.StrategyError, match="test_cluster.py, line .*ZeroDivisionError"):
        cfsim.simulate([lambda view, move: 1 / view.yard_size, "greedy"], 100, client=dask[0])


def test_losing_a_worker_mid_run_changes_nothing(dask, monkeypatch):
    client, _, worker = dask
    local = cfsim.simulate("greedy,doubles-first", 2_000_000, seed=1)
    monkeypatch.setattr(Progress, "advance", lambda *_: worker.kill())
    remote = cfsim.simulate("greedy,doubles-first", 2_000_000, seed=1, client=client)
    assert worker.wait(10) != 0
    assert remote.summary().equals(local.summary())


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer(listens, cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        ran = cli("run --strategies greedy*2 --scheduler", f"127.0.0.1:{silent.getsockname()[1]}")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "No Dask scheduler answers" in ran.err
