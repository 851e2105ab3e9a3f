"""Contests, with real worker processes and entrants that really fail."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import cfsim
from cfsim.cli.main import execute
from cfsim.experiments.contests import feedback

pytestmark = pytest.mark.slow

OPTIONS = {"games": 600, "seed": 1, "rules": {"rounds": "one"}}
GOOD = {
    "amy.py": "def bot(view, move):\n    print(f'{move}', len(view.hand))\n    return move.cost\n",
    "ben.toml": "cost = 1\ndouble = 30\n",
    "cho/helpers.py": "import math\ndef value(move):\n    return math.floor(-move.cost)\n",
    "cho/bot.py": (
        "import helpers\nclass Bot:\n    def choose(self, view):\n        self.last = view\n"
        "        print('my turn')\n        return max(view.moves, key=helpers.value)\n"
    ),
}
RARE = "view.holds(0, 0) and view.holds(1, 1) and view.holds(2, 2) and view.holds(3, 3)"
"""True in about one game in fifty."""


def failing(statement, when=RARE):
    return (
        "import ctypes, math, os, random, sys, time\n"
        f"def bot(view, move):\n    if {when}:\n        {statement}\n    return move.cost\n"
    )


IN_PLAY = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("sys.exit(0)", "it called exit()"),
    "quits": ("os._exit(0)", "ended its process"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "crashes": ("ctypes.string_at(0)", "crashed its process"),
    "prints-badly": ("print(1 / (move.cost - move.cost))", "ZeroDivisionError"),
    "loops": ("while view.hand_size: pass", "time limit of 1 second for one choice"),
    "sleeps": ("time.sleep(1000)", "time limit"),
    "holds-the-interpreter": ("any(range(1)) or sum(range(10**12))", "time limit"),
    "grows": ("kept = b'x' * 300_000_000; time.sleep(0.5)", "memory limit of 200 MB"),
    "asks": ("input()", "asks for input"),
}
OTHERWISE = {
    "syntax": ("def bot(view, move)\n", "failed to load (syntax.py, line 1)"),
    "stuck": ("x = 1\nwhile x: pass\n", "failed to load (stuck.py, line 2): it passed the time"),
    "illegal": ("def bot(view):\n    return 7\n", "return one of view.moves"),
    "dice": (failing("return random.random()", "True"), "differently the second time"),
    "patches": ("import math\nmath.floor = abs\n" + failing("pass"), "replaces math.floor"),
    "patches-late": (failing("math.floor = lambda x: 1 / 0"), "replaces math.floor"),
    "drifts": (
        "calls = [0]\ndef bot(view, move):\n    calls[0] += 1\n"
        "    return move.cost if calls[0] < 6000 else -move.cost\n",
        "differently the second time",
    ),
}


def folder_of(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")
    return top


def figures(result):
    return {key: result.to_dict()[key] for key in ("games", "strategies", "head_to_head")}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return cfsim.tournament(folder_of(tmp_path_factory.mktemp("clean"), GOOD), **OPTIONS)


@pytest.fixture
def no_tips(monkeypatch):
    monkeypatch.setattr(feedback, "_FEWEST_ROUNDS_EXPLAINED", 10**9)


def test_every_kind_of_failure_is_withdrawn_and_changes_nothing(tmp_path, clean, capfd):
    files = {f"{name}.py": failing(statement) for name, (statement, _) in IN_PLAY.items()}
    files |= {f"{name}.py": text for name, (text, _) in OTHERWISE.items()}
    folder_of(tmp_path, GOOD | files)
    found = cfsim.tournament(tmp_path, **OPTIONS, time_limit=1, memory_limit=200)
    withdrawn = {each["name"]: each for each in found.withdrawn}
    assert withdrawn.keys() == IN_PLAY.keys() | OTHERWISE.keys()
    for name, (_, words) in (IN_PLAY | OTHERWISE).items():
        assert words in withdrawn[name]["reason"]
    for name in IN_PLAY:
        assert withdrawn[name]["line"] == f"{name}.py, line 4"
        assert {"1-1", "0-0"} <= set(withdrawn[name]["position"].replace(";", "").split())
        assert f"in game {withdrawn[name]['game']} " in withdrawn[name]["reason"]
    assert figures(found) == figures(clean)
    assert "my turn" not in "".join(capfd.readouterr())
    commands = [child.as_dict(["cmdline"]) for child in psutil.Process().children()]
    assert "supervised" not in str(commands)


def test_the_line_named_is_the_last_one_run_and_not_an_earlier_slow_one(tmp_path):
    after_a_pause = RARE + " and not time.sleep(0.2)"
    files = {
        "grows.py": failing("kept = b'x' * 1_000_000_000; time.sleep(5)", after_a_pause),
        "sums.py": failing("any(range(1)) or sum(range(10**12))", after_a_pause),
        "loads.py": "import time\n\ntime.sleep(0.2)\nsum(range(10**12))\n",
        "josé-李.py": failing("ctypes.string_at(0)", after_a_pause),
    }
    folder_of(tmp_path, GOOD | files)
    found = cfsim.tournament(tmp_path, **OPTIONS, time_limit=1, memory_limit=200)
    assert {each["line"] for each in found.withdrawn} == {f"{name}, line 4" for name in files}


def test_settings_and_helpers_do_not_reach_a_rival(tmp_path, clean):
    careless = (
        "import os, sys, helpers, pandas, scipy.stats, signal, threading\n"
        "threading.Timer(0.1, os._exit, [1]).start()\ngetattr(signal, 'alarm', abs)(1)\n"
        "sys.stdout.close()\nsys.stdout = None\nos.chdir('/')\n"
        f"open({str(tmp_path / 'process')!r}, 'a').write(f'{{os.getpid()}} ')\n"
    )
    files = {"ben/bot.py": careless + "import cfsim\nbot = cfsim.strategy(helpers.bot)\n"}
    files["ben/helpers.py"] = (
        "with open('bonus.txt') as file:\n    BONUS = int(file.read())\n"
        "def bot(view, move):\n    return move.cost + BONUS * move.is_double\n"
    )
    files["ben/bonus.txt"] = "30"
    files |= {name: text for name, text in GOOD.items() if name != "ben.toml"}
    found = cfsim.tournament(folder_of(tmp_path / "class", files), **OPTIONS, threads=1)
    assert figures(found) == figures(clean)
    assert str(os.getpid()) not in (tmp_path / "process").read_text().split()
    assert len(found.games) == 2 * found.game_count


@pytest.mark.usefixtures("no_tips")
def test_late_changed_and_removed_entrants_resume_as_a_fresh_run(tmp_path, clean):
    folder = folder_of(tmp_path / "class", GOOD | {"amy.py": "def (", "dev.toml": "cost = -1"})
    out = tmp_path / "out"
    assert [each["name"] for each in cfsim.tournament(folder, **OPTIONS, out=out).withdrawn] == [
        "amy"
    ]
    parts = set(out.glob("*/*.parquet"))
    folder_of(folder, GOOD)
    resumed = cfsim.tournament(folder, **OPTIONS, out=out, resume=True)
    new_tables = {part.parent for part in set(out.glob("*/*.parquet")) - parts}
    assert len(new_tables) == 3
    assert all("amy" in cfsim.load(table).summary().index for table in new_tables)
    assert figures(resumed) == figures(cfsim.tournament(folder, **OPTIONS))
    assert cfsim.load(out).to_dict() == resumed.to_dict()

    (folder / "dev.toml").unlink()
    assert figures(cfsim.tournament(folder, **OPTIONS, out=out, resume=True)) == figures(clean)
    folder_of(folder, {"ben.toml": "cost = 2\ndouble = -5"})
    changed = cfsim.tournament(folder, **OPTIONS, out=out, resume=True)
    assert figures(changed) == figures(cfsim.tournament(folder, **OPTIONS)) != figures(clean)
    with pytest.raises(cfsim.CfsimError, match="its seed changed"):
        cfsim.tournament(folder, **OPTIONS | {"seed": 2}, out=out, resume=True)


def program(name, statement="pass", start="", flush=True):
    """Return the files of a program that runs `statement` before each answer."""
    return {
        f"{name}.toml": f"command = [{json.dumps(sys.executable)}, '-I', '{name}_main.py']",
        f"{name}_main.py": (
            f"import json, os, sys, time\n{start}\nfor line in sys.stdin:\n"
            f"    asked = json.loads(line)\n    move = asked['legal'][0]\n    {statement}\n"
            f"    print(json.dumps(move), flush={flush})\n"
        ),
    }


def test_programs_that_fail_are_withdrawn(tmp_path, clean):
    rare = "if {'0-0', '1-1', '2-2', '3-3'} <= set(asked['hand']): "
    failures = {
        "dies": (program("dies", rare + "1 / 0"), "stderr: ZeroDivisionError"),
        "hangs": (program("hangs", rare + "time.sleep(999)"), "1 second for one choice"),
        "chats": (program("chats", rare + "print('hello')"), "it wrote 'hello'"),
        "cheats": (program("cheats", rare + "move = {'tile': '9-9'}"), "not a legal move"),
        "buffers": (program("buffers", flush=False), "flush standard output"),
        "absent": ({"absent.toml": "command = ['no-such-program']"}, "was not found"),
    }
    for files, _ in failures.values():
        folder_of(tmp_path, GOOD | files)
    found = cfsim.tournament(tmp_path, **OPTIONS, time_limit=1)
    reasons = {each["name"]: each["reason"] for each in found.withdrawn}
    assert reasons.keys() == failures.keys()
    for name, (_, words) in failures.items():
        assert words in reasons[name]
    assert figures(found) == figures(clean)
    assert not [
        child for child in psutil.process_iter(["cwd"]) if child.info["cwd"] == str(tmp_path)
    ]


@pytest.mark.usefixtures("no_tips")
def test_a_program_is_played_again_for_its_own_files_and_not_for_a_rivals(tmp_path, capsys):
    files = program("gus", "move = asked['legal'][pick]", "pick = int(open('pick.txt').read())")
    files |= program("hal") | {"hal.toml": "command = [hal_main.py", "pick.txt": "0"}
    files |= {
        "ben.toml": "cost = 1",
        "line.py": "import parts",
        "parts.py": "def (",
        "x.py.txt": "",
    }
    folder = folder_of(tmp_path / "class", files)
    options = OPTIONS | {"games": 8, "out": tmp_path / "out"}
    assert [each["name"] for each in cfsim.tournament(folder, **options).withdrawn] == [
        "hal",
        "line",
    ]
    (folder / "x.py.txt").unlink()
    repairs = {"line.py": "import parts\n" + GOOD["amy.py"], "parts.py": ""}
    folder_of(folder, program("hal", "move = asked['legal'][-1]") | repairs)
    assert cfsim.tournament(folder, **options, resume=True).withdrawn == []
    assert "played again" not in capsys.readouterr().err
    folder_of(folder, {"pick.txt": "-1"})
    resumed = cfsim.tournament(folder, **options, resume=True)
    assert capsys.readouterr().err.count("played again") == 1
    assert figures(resumed) == figures(cfsim.tournament(folder, **OPTIONS | {"games": 8}))


def test_a_slow_entrant_is_named_with_the_contests_length(tmp_path, capsys):
    folder_of(tmp_path, {"ben.toml": "cost = 1", "slow.py": failing("time.sleep(0.01)", "True")})
    model = (
        "import cfsim, time\n@cfsim.batch_strategy(columns=['cost'])\n"
        "def bot(x):\n    time.sleep(0.01)\n    return x[:, 0]\n"
    )
    cfsim.tournament(folder_of(tmp_path, {"model.py": model}), **OPTIONS | {"games": 4})
    said = capsys.readouterr().err
    assert "model is slow" not in said  # since many games share each call
    assert "slow is slow" in said
    assert "The contest will take about" in said


def test_the_command_exits_with_1_and_its_report_needs_no_code(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    folder_of(tmp_path / "class", GOOD | {"a&amp;b, c.py": failing("1 / 0")})
    command = "tournament class --games 600 --seed 1 --rule rounds=one --out out --json"
    assert execute(command.split()) == 1
    (withdrawn,) = json.loads(capsys.readouterr().out)["withdrawn"]
    assert execute(shlex.split(withdrawn["command"])[1:]) == 1
    assert withdrawn["position"] in capsys.readouterr().err
    shutil.rmtree("class")
    assert execute(["show", "out"]) == execute(["report", "out"]) == 0
    pages = tmp_path / "out-entrants"
    assert "<h1>a&amp;amp;b, c</h1>" in (pages / "a-amp-b-c.html").read_text("utf-8")
    for name in "amy", "cho":
        page = (pages / f"{name}.html").read_text("utf-8")
        assert "points gained a" in page
        assert ("was not compiled" in page) == (name == "cho")
        assert (pages / f"{name}.game.html").exists()


def test_a_field_gives_the_figures_of_an_ordinary_ranking(tmp_path):
    folder_of(tmp_path, GOOD | {"bad.py": failing("1 / 0", "True")})
    options = OPTIONS | {"field": "greedy", "players": 3, "games": 90}
    files = {"amy": "amy.py", "ben": "ben.toml", "cho": "cho/bot.py"}
    ordinary = cfsim.tournament({name: tmp_path / file for name, file in files.items()}, **options)
    assert cfsim.tournament(tmp_path, **options).summary().equals(ordinary.summary())


def test_too_few_survivors_are_still_reported(tmp_path):
    found = cfsim.tournament(folder_of(tmp_path, {"a.toml": "cost = 1", "b.py": "def ("}), 10)
    assert found.verdict.startswith("There is no ranking")
    cfsim.report(found, tmp_path / "page.html")
    assert (tmp_path / "page-entrants" / "b.html").exists()


def test_a_cluster_survives_a_crash_and_gives_the_same_figures(tmp_path, clean):
    from distributed import Client

    folder_of(tmp_path, GOOD | {"crashes.py": failing("ctypes.string_at(0)")})
    with Client(n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        found = cfsim.tournament(tmp_path, **OPTIONS, client=client)
    assert [each["name"] for each in found.withdrawn] == ["crashes"]
    assert figures(found) == figures(clean)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_nothing_is_left_running(tmp_path, name):
    started = tmp_path / "started"
    stuck = (
        "import subprocess, sys\n"
        "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
        f"open({str(started)!r}, 'w').close()\nsum(range(10**12))\n"
    )
    folder = folder_of(tmp_path / "class", {"a.py": stuck, "b.toml": "cost = 1"})
    with subprocess.Popen([sys.executable, "-m", "cfsim", "tournament", folder]) as command:
        while not started.exists() and command.poll() is None:
            time.sleep(0.05)
        family = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(getattr(signal, name))
    assert len(family) >= 3
    _, alive = psutil.wait_procs(family, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
