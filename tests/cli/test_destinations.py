"""Where commands write: standard output, pipes and links, in any terminal."""

import io
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from cfsim import progress
from cfsim.reports.grids import Grid

RUN = "run --strategies greedy,doubles-first --games 20 --seed 1"
REPLAY = "replay --strategies greedy,doubles-first --seed 1 --set 6"
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def in_new_process(line, **options):
    return subprocess.run([sys.executable, "-m", "cfsim", *line.split()], check=True, **options)


@pytest.mark.parametrize(
    "line", ["show kept --csv", "report kept --out", f"{REPLAY} --html", f"{REPLAY} --save"]
)
@pytest.mark.slow
def test_standard_output_holds_just_what_the_file_would(line, cli):
    cli(f"{RUN} --out kept")
    cli(line, "file")
    ran = cli(line, "-")
    assert (ran.status, ran.out) == (0, Path("file").read_text("utf-8"))
    assert not Path("-").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show kept --csv - --json", "--csv and --json would both"),
        (f"{REPLAY} --html - --save -", "--html and --save would both"),
        (f"{RUN} --out -", "cannot be a pipe or standard output"),
        ("play --out -", "cannot be a pipe or standard output"),
        ("tune show-scarce --out -", "cannot be a pipe or standard output"),
    ],
)
def test_standard_output_is_refused_where_it_cannot_hold_one_file(line, message, cli, folder):
    ran = cli(line)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert not list(folder.iterdir())


@needs_posix
@pytest.mark.parametrize("command", ["play", "tune show-scarce", RUN])
def test_a_pipe_is_refused_for_what_is_saved_again_and_again(command, cli):
    os.mkfifo("pipe.toml")
    assert "cannot be a pipe" in cli(f"{command} --out pipe.toml").err
    assert Path("pipe.toml").is_fifo()


@needs_posix
def test_a_saved_game_and_a_checkpoint_keep_their_links_and_modes(cli, monkeypatch):
    links = [Path(name) for name in ("game.json", "t.toml", "t.toml.checkpoint")]
    for link in links:
        Path(f"real-{link}").touch(0o600)
        link.symlink_to(f"real-{link}")
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\nquit\n"))
    cli("play --seed 3 --against greedy --out game.json --overwrite")
    cli("tune show-scarce --generations 1 --games 20 --seed 1 --out t.toml --overwrite")
    for link in links:
        assert link.is_symlink()
        assert stat.S_IMODE(link.stat().st_mode) == 0o600
    assert json.loads(Path("real-game.json").read_text())["seed"] == 3
    assert "show-scarce" in Path("real-t.toml").read_text()
    assert len(Path("real-t.toml.checkpoint").read_text().splitlines()) == 2


@pytest.mark.slow
def test_a_file_that_standard_output_is_redirected_to_holds_nothing_else(cli):
    cli(f"{RUN} --out kept")
    with Path("rows.csv").open("wb") as file:
        in_new_process("show kept --csv rows.csv", stdout=file)
    assert Path("rows.csv").read_text() == cli("show kept --csv -").out


@pytest.mark.slow
def test_a_plot_is_piped_as_png_whatever_backend_the_environment_names(folder):
    settings = os.environ | {"MPLBACKEND": "not-installed-here"}
    done = in_new_process(f"{RUN} --plot -", capture_output=True, env=settings)
    assert done.stdout.startswith(b"\x89PNG")
    assert done.stdout.endswith(b"IEND\xaeB`\x82")
    assert b"win rate" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["not-installed-here", "svg"])
def test_python_plots_under_any_backend_and_keeps_one_that_is_installed(backend):
    program = (
        "import cfsim, os; cfsim.simulate('greedy,random', 20, seed=1).plot(); import matplotlib;"
        "print(os.environ['MPLBACKEND'], dict.get(matplotlib.rcParams, 'backend') == 'svg')"
    )
    settings = os.environ | {"MPLBACKEND": backend}
    printed = subprocess.check_output([sys.executable, "-c", program], env=settings, text=True)
    assert printed.split() == [backend, str(backend == "svg")]


def test_a_wide_table_is_the_same_on_a_dumb_terminal(monkeypatch):
    grid = Grid(["strategy", "win rate"], [["a" * 50, "b" * 50]])
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    assert str(grid).splitlines()[2] == f"{'a' * 50}  {'b' * 50}"


def test_a_dumb_terminal_gets_progress_as_lines(monkeypatch, capsys):
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    with progress.Progress(10, shown=True) as counter:
        counter._started -= 1
        counter.advance(5)
    assert capsys.readouterr().err.startswith("5 games, ")
