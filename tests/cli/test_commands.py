import csv
import io
import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import cfsim
from cfsim.cli.main import app

RUN = "run --strategies greedy,doubles-first"


def test_a_run_prints_a_table_a_verdict_and_its_seed(cli, folder):
    ran = cli(f"{RUN} --plot scores.png --why")
    assert ran.status == 0
    for part in (
        "100,000 games",
        "seed ",
        "win rate",
        "doubles-first is better than greedy",
        "by seat",
    ):
        assert part in ran.out
    assert (folder / "scores.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("count", ["1e3", "1_000", "1,000", "1k", "0.001M", "999"])
def test_counts_as_people_type_them(count, cli):
    found = cli(f"{RUN} --seed 1 --json --games {count}").json
    assert found["games"] == 1000
    assert {"name", "win_rate_low", "margin_high", "mean_score"} <= set(found["strategies"][0])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --strategies gredy,random", "Did you mean 'greedy'"),
        ("run --strategies greedy", "not 1"),
        ("run --strategies greedy*12,random", "not 13"),
        ("run --strategies greedy*13", "not 13"),
        ("run", "--strategies"),
        (f"{RUN} --games 0", "from 1 to"),
        (f"{RUN} --games -5", "from 1 to"),
        (f"{RUN} --games 1e30", "from 1 to"),
        (f"{RUN} --games 1,5", "whole number"),
        (f"{RUN} --games 1B --plot nowhere/a.png", "no folder nowhere"),
        (f"{RUN} --games 1B --plot a.doc", ".png"),
        (f"{RUN} --threads 0", "threads"),
        (f"{RUN} --seed x", "seed"),
        (f"{RUN} --set 7", "set must be"),
        (f"{RUN} --rule toes", "name=value"),
        (f"{RUN} --rules familly", "Did you mean 'family'"),
        (f"{RUN} --resume", "--out"),
        (f"{RUN} --gmes 5", "--games"),
        ("compare greedy", "Missing argument"),
        ("compare greedy random --tolerance 2", "between 0 and 1"),
        ("tournament greedy", "2 to 64"),
        ("sweep greedy random --over tose=2", "Did you mean 'toes'"),
        ("sweep greedy random --games 1B --over toes=2,99", "from 1 to 8"),
        ("tune greedy", "no numeric parameter to tune"),
        ("show nowhere", "nowhere does not exist"),
        ("report .", "_manifest.json"),
        ("advise --ends 4", "needs a hand"),
        ("replay --seed 1", "Say which game"),
        ("play --against easy*12", "not 13"),
        ("rn", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, message, cli):
    ran = cli(line)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err


@pytest.mark.parametrize(
    "line",
    [
        f"{RUN} --games 100 --rules family --rule toes=2 --keep-order",
        "compare greedy random --field greedy*2 --set 6",
        "tournament greedy random doubles-first --games 100",
        "sweep --strategies greedy,random --over toes=2,3 --games 100",
    ],
)
@pytest.mark.slow
def test_stored_results_are_shown_reported_and_reproduced(line, cli, folder):
    first = cli(f"{line} --out kept --json").json | {"seconds": 0}
    assert cli("show kept --json --plot kept.svg --csv kept.csv").json | {"seconds": 0} == first
    assert first["verdict"] in cli("show kept").out
    assert "strategy" in next(csv.reader((folder / "kept.csv").read_text().splitlines()))
    assert cli("report kept --json").json == {"report": "kept.html"}
    assert "exists already" in cli("report kept").err
    _, *words = shlex.split(cfsim.load("kept").command)
    assert cli("", *words, "--json").json | {"seconds": 0} == first


def test_resume_needs_only_the_folder(cli):
    cli(f"{RUN} --games 100 --out kept --rule toes=2")
    assert cli("run --out kept --resume --games 300 --json").json["games"] == 300


def test_lists(cli, folder):
    names = [each["name"] for each in cli("strategies --json").json["strategies"]]
    listed, all_listed = (cli(line).out.split() for line in ["strategies", "strategies --all"])
    assert set(names) <= set(all_listed)
    assert "pocket-card" in listed
    assert "champion" not in listed
    assert "keep = None" in cli("strategies block_with_chickie").out
    assert "cost" in cli("features --json").json["features"]
    assert "2 toes must be filled" in " ".join(cli("rules --rule toes=2").out.split())
    (folder / "ours.toml").write_text(cli("rules family --toml").out)
    assert cli("rules ours.toml --json").json["rules"]["opening_arms"] == 6


def test_users_text_stays_text(cli, folder):
    (folder / "w.toml").write_text('name = "=SUM(1)\\u001b[2J[red]"\ncost = 1\n')
    ran = cli("run --strategies w.toml,random --games 10 --out kept")
    assert "=SUM(1)\\x1b[2J[red]" in ran.out
    cli("show kept --csv rows.csv")
    assert ",'=SUM" in (folder / "rows.csv").read_text()


def test_a_strategy_that_prints_leaves_the_json_alone(cli, folder):
    (folder / "a.py").write_text(
        "print('hello')\ndef f(view, move):\n    print(move)\n    return 1\n"
    )
    assert cli("run --strategies a.py:f,greedy --games 2 --json").json["games"] == 2


def test_the_replay_command_of_a_failure_shows_that_failure(cli, folder):
    (folder / "a.py").write_text("def f(view, move):\n    return 1 / (view.hand_size - 2)\n")
    failed = cli("run --strategies a.py:f,greedy*2 --games 3000 --seed 1")
    assert (failed.status, failed.out) == (1, "")
    assert "a.py, line 2" in failed.err
    again = cli("", *shlex.split(failed.err.partition("replay:   cfsim")[2]))
    assert again.err == failed.err
    assert "unfinished" in again.out


@pytest.mark.slow
def test_replay_by_seed_or_from_a_stored_run(cli):
    cli(f"{RUN} --games 10 --seed 4 --out kept")
    by_seed = cli("replay --strategies greedy,doubles-first --seed 4 --game 7 --json").json
    assert cli("replay kept --game 7 --save g.json --json").json == by_seed
    assert f"greedy {by_seed['totals'][1]}" in cli("replay g.json").out.splitlines()[-1]
    assert cli("advise g.json --move 9 --json").json["moves"]


def test_advise(cli):
    words = "--hand", "9-4 6-6 3-0 0-0", "--ends", "6 4 4 0", "--opponents", "3,5"
    assert cli("advise", *words).out.startswith("Play 0-0 on 0.")
    assert len(cli("advise --json --drew 1:6,4 --drew 2:0", *words).json["moves"]) == 4
    assert cli("advise --strategy greedy --json", *words).json["moves"] == [
        {"tile": "0-0", "on": 0}
    ]


@pytest.mark.slow
def test_play_asks_again_hints_hides_and_saves(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("banana\n9-9\n99\nhint\n" + "1\n" * 200))
    ran = cli("play --against easy,medium --seed 3 --set 6")
    assert ran.status == 0
    for part in "Cannot read 'banana'", "no 9-9", "Play ", "draws a tile", "The game goes to":
        assert part in ran.out
    assert all("a tile" in line for line in ran.out.splitlines() if " draws " in line)
    assert len(cfsim.load("game-1.json").rounds) == 7
    assert "you play" in cli("replay game-1.json --review").out


def test_leaving_a_game_early_keeps_its_record(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n1\nquit\n"))
    assert cli("play --seed 3 --json").json["record"] == "game-1.json"
    assert "unfinished" in cli("replay game-1.json").out


def test_help_loads_nothing_heavy():
    check = (
        "import sys, cfsim.cli.main as cli; cli.execute(['--help']); cli.execute(['strategies']);"
        "assert not {'numba', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.slow
def test_ctrl_c_reports_the_games_so_far():
    eager = "import cfsim.progress as p; p._SECONDS_BETWEEN_LINES = 0; import cfsim.__main__"
    with subprocess.Popen(
        [sys.executable, "-c", eager, *RUN.split(), "--games", "10B", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "left" in next(line for line in process.stderr if "a second" in line)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["interrupted"]) == (130, True)
    assert json.loads(out)["games"] > 0
    assert "Traceback" not in err


def in_new_process(line, stdout=subprocess.PIPE, **settings):
    words = [sys.executable, "-m", "cfsim", *line.split()]
    return subprocess.run(
        words, stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | settings
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", [f"{RUN} --games 10 --json", "--help"])
@pytest.mark.slow
def test_a_full_standard_output_gets_one_line(line):
    with Path("/dev/full").open("w") as full:
        done = in_new_process(line, full)
    (message,) = [text for text in done.stderr.splitlines() if not text.startswith("Compiling")]
    assert done.returncode == 1 and "No space left" in message


@pytest.mark.slow
def test_a_closed_pipe_does_not_cost_the_plot(folder):
    reading, writing = os.pipe()
    os.close(reading)
    done = in_new_process(f"{RUN} --games 10 --plot p.svg", writing)
    os.close(writing)
    assert "<svg" in (folder / "p.svg").read_text() and "Error" not in done.stderr


@pytest.mark.slow
def test_without_the_jit_it_plays_the_same_games_and_says_so(cli):
    line = f"{RUN} --games 20 --seed 1 --json"
    done = in_new_process(line, NUMBA_DISABLE_JIT="1")
    plain = cli(f"{line} --python").json
    assert json.loads(done.stdout) | {"seconds": 0} == plain | {"seconds": 0}
    assert "NUMBA_DISABLE_JIT" in done.stderr


@pytest.mark.slow
def test_why_draws_the_breakdown(cli, folder):
    cli(f"{RUN} --games 100 --out kept --why --plot run.svg")
    cli("show kept --why --plot show.svg")
    assert all("Points by cause" in (folder / f"{n}.svg").read_text() for n in ("run", "show"))


def test_an_option_means_the_same_in_every_command_and_each_has_an_example():
    meanings = {}
    for name, command in typer.main.get_command(app).commands.items():
        assert f"For example: cfsim {name}" in command.help
        for parameter in command.params:
            if parameter.opts[0].startswith("--"):
                first_sentence = parameter.help.split(". ")[0].rstrip(".")
                assert meanings.setdefault(parameter.opts[0], first_sentence) == first_sentence
