import errno
import json
import os
import pathlib
import shutil
import subprocess
import sys
import time

import pandas as pd
import pytest
from helpers import DATA

import cfsim
from cfsim.storage import store

TABLE = "greedy,doubles-first"
MINE = "open('ran', 'w').close()\ndef mine(view, move):\n    return move.low\n"


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(store, "_PART_ROWS", 1)
    monkeypatch.setattr("cfsim.runs.backends.Backend.most_deals", 256)


def unbroken(games):
    return cfsim.simulate(TABLE, games, seed=1).games


def parts(folder):
    return sorted(folder.glob("part-*"))


def test_pandas_and_load_give_back_the_same(folder, small_parts):
    written = cfsim.simulate("greedy*2,random", 3000, seed=1, rules="family", out="run")
    loaded, direct = (
        cfsim.load("run"),
        cfsim.simulate("greedy*2,random", 3000, seed=1, rules="family"),
    )
    assert len(parts(folder / "run")) > 1
    for frame in pd.read_parquet("run"), written.games, loaded.games:
        pd.testing.assert_frame_equal(frame, direct.games)
    assert loaded.to_dict() | {"seconds": 0} == direct.to_dict() | {"seconds": 0}
    assert loaded.rounds.equals(direct.rounds)
    assert loaded.replay(2999) == direct.replay(2999)


def test_resume_extends_and_keeps_the_finished_parts(folder):
    cfsim.simulate(TABLE, 1002, seed=1, out="run")
    before = {path: path.stat().st_mtime_ns for path in parts(folder / "run")}
    assert cfsim.simulate(TABLE, 5000, out="run", resume=True).games.equals(unbroken(5000))
    assert before == {path: path.stat().st_mtime_ns for path in before}


@pytest.mark.slow
def test_kill_9_a_second_writer_and_resume(folder):
    words = f"-m cfsim run --strategies {TABLE} --games 1B --seed 1 --out run".split()
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.DEVNULL) as process:
        try:
            while not parts(folder / "run"):
                assert process.poll() is None
                time.sleep(0.01)
            with pytest.raises(cfsim.CfsimError, match="Another run"):
                cfsim.simulate(TABLE, out="run", resume=True)
        finally:
            process.kill()
    cut = cfsim.load("run")
    assert cut.interrupted
    games = cut.game_count + 1000
    assert not cfsim.simulate(TABLE, games, out="run", resume=True).interrupted
    assert pd.read_parquet("run").equals(unbroken(games))


def test_a_full_disk_loses_nothing(folder, small_parts, monkeypatch):
    def full_after_two_parts(descriptor):
        if len(parts(folder / "run")) >= 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_after_two_parts)
        with pytest.raises(cfsim.CfsimError, match="No space left"):
            cfsim.simulate(TABLE, 4000, seed=1, out="run")
    assert not list((folder / "run").glob("_unfinished*"))
    assert cfsim.simulate(TABLE, out="run", resume=True).games.equals(unbroken(4000))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"resume": False}, "not empty"),
        ({"rules": cfsim.Rules(toes=2)}, "its rules"),
        ({"seed": 2}, "its seed"),
        ({"strategies": "greedy,random"}, "its strategies"),
        ({"games": 10}, "200 games already"),
    ],
)
def test_what_would_mix_or_overwrite_is_refused(changes, message, folder):
    cfsim.simulate(TABLE, 200, seed=1, out="run")
    before = {path: path.read_bytes() for path in (folder / "run").iterdir()}
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.simulate(
            **{"strategies": TABLE, "games": 400, "out": "run", "resume": True} | changes
        )
    assert before == {path: path.read_bytes() for path in (folder / "run").iterdir()}


def test_somebody_elses_folder_is_left_alone(folder):
    (folder / "thesis.txt").touch()
    with pytest.raises(cfsim.CfsimError, match="not empty"):
        cfsim.simulate(TABLE, 2, out=".", resume=True)
    assert [path.name for path in folder.iterdir()] == ["thesis.txt"]


@pytest.mark.slow
def test_loading_runs_no_code_and_checks_the_code_it_is_given(folder):
    (folder / "mine.py").write_text(MINE)
    original = cfsim.simulate("mine.py:mine,greedy", 20, seed=1, out="run").replay(3)
    (folder / "ran").unlink()
    loaded = cfsim.load("run")
    assert len(loaded.games) == 40
    with pytest.raises(cfsim.CfsimError, match="not loaded with a run"):
        loaded.replay(3)
    assert not (folder / "ran").exists()
    assert loaded.replay(3, "mine.py:mine") == original
    (folder / "mine.py").write_text(MINE.replace("low", "high"))
    with pytest.raises(cfsim.CfsimError, match="has changed"):
        loaded.replay(3, "mine.py:mine")
    with pytest.raises(cfsim.CfsimError, match="has changed"):
        cfsim.simulate("mine.py:mine,greedy", 40, out="run", resume=True)


def flip_a_byte(run):
    content = bytearray((path := parts(run)[1]).read_bytes())
    content[200] ^= 1
    path.write_bytes(content)


def edit_manifest(run, **changes):
    path = run / "_manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (flip_a_byte, "parquet is damaged"),
        (lambda run: parts(run)[0].write_bytes(b""), "parquet is damaged"),
        (lambda run: parts(run)[1].unlink(), "are missing"),
        (lambda run: parts(run)[-1].unlink(), "are missing"),
        (lambda run: (run / "_manifest.json").write_text("{"), "json is damaged"),
        (lambda run: edit_manifest(run, seed=2), "json is damaged"),
        (lambda run: edit_manifest(run, version=99), "newer cfsim"),
    ],
)
def test_damage_is_named(damage, message, folder, small_parts):
    cfsim.simulate(TABLE, 2000, seed=1, out="run")
    damage(folder / "run")
    with pytest.raises(cfsim.CfsimError, match=message):
        cfsim.load("run")


def test_resume_plays_a_deleted_part_again(folder, small_parts):
    cfsim.simulate(TABLE, 2000, seed=1, out="run")
    parts(folder / "run")[1].unlink()
    cfsim.simulate(TABLE, out="run", resume=True)
    assert pd.read_parquet("run").equals(unbroken(2000))


@pytest.mark.slow
def test_a_run_of_format_1_opens_replays_and_resumes(folder):
    shutil.copytree(DATA / "run-1", "run")
    table = ["block-with-chickie:keep=1", DATA / "weights-1.toml", f"{DATA / 'mine.py'}:mine"]
    loaded, again = cfsim.load("run", table), cfsim.simulate(table, 30, seed=1, rules="family")
    assert loaded.games.equals(again.games)
    assert loaded.rounds.equals(again.rounds)
    assert loaded.summary().equals(again.summary())
    assert cfsim.simulate(table, 60, rules="family", out="run", resume=True).game_count == 60


@pytest.mark.parametrize("is_from_release_1", [False, True])
def test_a_part_of_another_run_is_refused_by_name(is_from_release_1, folder):
    cfsim.simulate(TABLE, 400, seed=2, rules="family", out="run")
    if not is_from_release_1:
        cfsim.simulate(TABLE, 400, seed=1, rules="family", out="other")
    (foreign,) = parts(DATA / "release-1" / "family" if is_from_release_1 else folder / "other")
    parts(folder / "run")[0].unlink()
    shutil.copy(foreign, "run")
    with pytest.raises(cfsim.CfsimError, match=f"{foreign.name} holds games that are not from"):
        cfsim.load("run")
    with pytest.raises(cfsim.CfsimError, match=f"{foreign.name} holds games that are not from"):
        cfsim.simulate(TABLE, rules="family", out="run", resume=True)


def test_a_rename_that_is_refused_for_a_moment_is_tried_again(folder, monkeypatch):
    refusals = [PermissionError(errno.EACCES, "Access is denied")] * 2
    replace = pathlib.Path.replace

    def scanned(old, new):
        if refusals:
            raise refusals.pop()
        return replace(old, new)

    monkeypatch.setattr(pathlib.Path, "replace", scanned)
    assert cfsim.simulate(TABLE, 200, seed=1, out="run").games.equals(unbroken(200))
    assert not refusals


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOLCK, "No locks available"), NotImplementedError()]
)
def test_a_file_system_without_locks_is_named(failure, cli, monkeypatch):
    def refuse(*_, **__):
        raise failure

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    ran = cli(f"run --strategies {TABLE} --games 2 --out run")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "cannot lock files" in ran.err


@pytest.mark.slow
def test_a_tournament_that_failed_shows_its_tables_and_goes_on_once_mended(cli, folder):
    (folder / "mine.py").write_text("def f(view, move):\n    return len(view.events) / 0\n")
    line = f"tournament {TABLE},mine.py:f --games 40 --set 6 --seed 1 --json"
    assert cli(line, "--out", "kept").status == 1
    shown = cli("show kept --plot partial.png")
    assert "is partial" in shown.out
    assert list(cfsim.load("kept").summary().index) == [
        ("table-0000", name) for name in TABLE.split(",")
    ]
    (folder / "mine.py").write_text("def f(view, move):\n    return move.low\n")
    assert cli(line, "--out", "kept", "--resume").json == cli(line).json
