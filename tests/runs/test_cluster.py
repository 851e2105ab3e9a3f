"""A real scheduler and two workers, on loopback."""

import json
import logging
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import cfsim
from cfsim.progress import Progress
from cfsim.runs import cluster

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")


@contextmanager
def running(folder, workers, preload="import os"):
    file, processes = folder / "scheduler.json", []

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--no-nanny", "--preload", preload)
        with distributed.Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
            yield client, json.loads(file.read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask"), 2) as started:
        yield started


def test_a_worker_with_another_cfsim_is_named(folder, cli):
    with running(folder, 1, "import cfsim; cfsim.__version__ = '0.9'") as (_, address, _):
        ran = cli("run --strategies greedy*2 --scheduler", address)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "cfsim is 0.9 on tcp://" in ran.err


@pytest.mark.parametrize(
    "definition",
    [
        "def f(view, move):\n    return liking.of(move)",
        "def f(view, move):\n    return liking.of(move) + len(bytes(len(view.events)))",
        "f = cfsim.batch_strategy(lambda x: x[:, 0], columns=[lambda v, m: liking.of(m)])",
    ],
    ids=["vector", "python", "batch"],
)
def test_a_users_file_and_its_neighbour_travel(definition, dask, cli, folder):
    (folder / "liking.py").write_text("def of(move):\n    return move.low\n")
    (folder / "mine.py").write_text(f"import cfsim, liking\n{definition}\n")
    line = "run --strategies mine.py:f,greedy --games 100 --seed 1 --json"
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
    client, _, (*_, worker) = dask
    local = cfsim.simulate("greedy,doubles-first", 2_000_000, seed=1)
    monkeypatch.setattr(Progress, "advance", lambda *_: worker.kill())
    remote = cfsim.simulate("greedy,doubles-first", 2_000_000, seed=1, client=client)
    assert worker.wait(10) != 0
    assert remote.summary().equals(local.summary())


def test_losing_the_scheduler_gets_one_line(dask):
    eager = "import cfsim.progress as p; p._SECONDS_BETWEEN_LINES = 0; import cfsim.__main__"
    words = f"run --strategies greedy*2 --games 10B --scheduler {dask[1]}".split()
    with subprocess.Popen([sys.executable, "-c", eager, *words], stderr=-1, text=True) as process:
        next(line for line in process.stderr if "a second" in line)
        dask[2][0].kill()
        lines = [line for line in process.stderr if not re.search("a second|^Compiling", line)]
    assert (process.returncode, len(lines)) == (2, 1), lines
    assert "The cluster failed" in lines[0]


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


def test_tls_follows_dasks_settings_and_logging_is_left_as_it_was(folder):
    import dask.config

    security = distributed.Security.temporary()
    (folder / "cert.pem").write_text(security.tls_client_cert)
    (folder / "key.pem").write_text(security.tls_client_key)
    files = {"ca-file": "cert.pem", "client.cert": "cert.pem", "client.key": "key.pem"}
    how = {"n_workers": 1, "processes": False, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(protocol="tls", security=security, **how) as local:
        loggers = [logging.getLogger(name) for name in ("distributed", "tornado", "asyncio")]
        levels = [logger.level for logger in loggers]
        with dask.config.set({f"distributed.comm.tls.{key}": file for key, file in files.items()}):
            found = cfsim.simulate("greedy,random", 100, seed=1, client=local.scheduler_address)
        assert found.games.equals(cfsim.simulate("greedy,random", 100, seed=1).games)
        with pytest.raises(cfsim.CfsimError, match="certificates"):
            cfsim.simulate("greedy,random", 100, client=local.scheduler_address)
        assert [logger.level for logger in loggers] == levels


SCRATCH = {"best": 0}


def with_scratch_memory(view):
    SCRATCH["best"] = 0
    for number, move in enumerate(view.moves):
        if move.low > view.moves[min(SCRATCH["best"], len(view.moves) - 1)].low:
            SCRATCH["best"] = number
        time.sleep(0)  # which lets another thread run
    return view.moves[min(SCRATCH["best"], len(view.moves) - 1)]


def test_a_workers_threads_do_not_share_scratch_memory():
    def scores(**more):
        table = [with_scratch_memory, "greedy"]
        return cfsim.simulate(table, 200, seed=1, rules=cfsim.Rules(set=6), **more).games.score

    local = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(n_workers=1, threads_per_worker=4, **local) as client:
        assert scores(client=client).equals(scores(threads=1))
