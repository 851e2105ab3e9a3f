import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

import cfsim
from cfsim.files import unfinished
from cfsim.files.writing import replacing, writable, write_whole
from cfsim.storage.folders import LOCK, claimed

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")

SLOW_WRITER = """
import pathlib, sys
from cfsim.files.writing import replacing

with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"slow")
    print("writing", flush=True)
    sys.stdin.read()
"""


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def start_writing(path):
    process = subprocess.Popen(
        [sys.executable, "-c", SLOW_WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline().strip() == b"writing"
    return process


@needs_posix
@pytest.mark.parametrize("target_exists", [True, False])
def test_a_link_stays_and_its_target_is_written(target_exists, folder):
    Path("elsewhere").mkdir()
    if target_exists:
        Path("elsewhere/real").write_text("old")
    Path("link").symlink_to("elsewhere/real")
    write_whole(writable("link", overwrite=target_exists), "new")
    assert Path("link").is_symlink()
    assert Path("elsewhere/real").read_text() == "new"


@needs_posix
@pytest.mark.parametrize(
    ("target", "message"),
    [("link", "symbolic links"), ("gone/real", "no folder .*gone"), ("full", "exists already")],
)
def test_a_link_that_cannot_be_written_is_refused_at_once(target, message, folder):
    Path("full").write_text("old")
    Path("link").symlink_to(target)
    with pytest.raises(cfsim.CfsimError, match=message):
        writable("link")


@needs_posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode_and_is_private_meanwhile(mode, folder):
    path = folder / "file"
    path.write_text("old")
    path.chmod(mode)
    with replacing(path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == mode


@needs_posix
def test_a_new_file_has_the_usual_mode(folder):
    Path("usual").touch()
    write_whole(Path("ours"), "new")
    assert Path("ours").stat().st_mode == Path("usual").stat().st_mode


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")
def test_a_replaced_file_keeps_its_owner(folder):
    path = folder / "file"
    path.touch()
    os.chown(path, 1234, 5678)
    write_whole(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@needs_posix
def test_a_named_pipe_is_written_to(folder):
    os.mkfifo("pipe")
    path = writable("pipe")  # with no reader yet, so opening it would hang
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(path, "rows")
        assert reader.read() == b"rows"
    assert path.is_fifo()


@needs_posix
def test_a_device_is_written_to():
    screen, terminal = os.openpty()
    path = writable(os.ttyname(terminal))
    write_whole(path, "rows")
    assert os.read(screen, 10) == b"rows"
    assert path.is_char_device()
    os.close(terminal)
    os.close(screen)


def test_a_dash_is_standard_output_unless_it_has_a_folder(folder, capsys):
    write_whole(writable("-"), "printed")
    write_whole(writable("./-"), "saved")
    assert capsys.readouterr().out == "printed"
    assert (folder / "-").read_text() == "saved"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(folder):
    Path("file").write_text("old")
    with pytest.raises(cfsim.CfsimError, match="Free some space"), replacing(Path("file")) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (names_in(folder), Path("file").read_text()) == (["file"], "old")


def test_a_killed_writers_file_is_cleared_but_not_a_live_writers_or_a_users(tmp_path, monkeypatch):
    monkeypatch.setattr(unfinished, "_SECONDS_TO_RENAME", -1)
    users = ["_unfinished-202601011200", "_unfinished-notes.txt"]
    for name in users:
        (tmp_path / name).write_text("mine")
    with start_writing(tmp_path / "live"):
        with start_writing(tmp_path / "killed") as killed:
            killed.kill()
        assert len(names_in(tmp_path)) == 4
        write_whole(tmp_path / "next", "new")
    assert names_in(tmp_path) == [*users, "live", "next"]
    assert (tmp_path / "live").read_text() == "slow"


def test_claiming_a_results_folder_leaves_a_users_file(tmp_path):
    (tmp_path / "_unfinished-notes.txt").write_text("mine")
    with claimed(tmp_path, "_manifest.json"):
        assert (tmp_path / "_unfinished-notes.txt").read_text() == "mine"


@needs_posix
def test_a_file_cleared_just_before_its_lock_is_made_again(folder, monkeypatch):
    lock = unfinished._lock

    def cleared_first(file):
        monkeypatch.setattr(unfinished, "_lock", lock)
        unfinished.remove_leftovers(folder)
        return lock(file)

    monkeypatch.setattr(unfinished, "_lock", cleared_first)
    write_whole(Path("file"), "new")
    assert (names_in(folder), Path("file").read_text()) == (["file"], "new")


def test_a_protected_folder_is_tried_once(cli, monkeypatch):
    """On Windows, `tempfile` takes a refusal for a clash of names, and tries another."""
    tries = []
    real_open = os.open

    def protected(path, *rest, **named):
        if "protected" not in str(path):
            return real_open(path, *rest, **named)
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    Path("protected").mkdir()
    monkeypatch.setattr(os, "open", protected)
    ran = cli("run --strategies greedy,random --plot protected/a.png")
    assert (ran.status, ran.err.count("\n"), len(tries)) == (2, 1, 1)
    assert "Access is denied" in ran.err


@pytest.fixture
def without_flock(monkeypatch):
    def missing(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", missing)


@needs_posix
def test_without_flock_files_are_written_and_none_in_use_is_cleared(without_flock, folder):
    with replacing(Path("first")) as file:
        write_whole(Path("second"), "2")
        file.write(b"1")
    assert names_in(folder) == ["first", "second"]


@needs_posix
def test_without_flock_a_killed_runs_lock_file_is_named(without_flock, tmp_path, monkeypatch):
    def held(lock, **_):
        raise filelock.Timeout(lock.lock_file)

    monkeypatch.setattr("filelock.FileLock.acquire", held)
    with pytest.raises(cfsim.CfsimError, match=f"delete .*{LOCK}"), claimed(tmp_path, "marker"):
        pass


def test_a_live_runs_lock_file_is_not_offered_for_deletion(tmp_path):
    with (
        claimed(tmp_path, "marker"),
        pytest.raises(cfsim.CfsimError, match=r"Wait, or use another out=\.+$"),
        claimed(tmp_path, "marker"),
    ):
        pass
