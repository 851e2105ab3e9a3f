"""Another program as a strategy."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from bots import AT_RANDOM, bot, program, started
from helpers import ROOT, play_randomly, seeds, tables, typed
from hypothesis import given, settings

import cfsim
from cfsim.advice.serving import Server
from cfsim.game.openings import opening_doubles
from cfsim.notation.requests import RoundHistory, request_of

SHORT = {"set": 6, "rounds": "one"}
EXAMPLE = ROOT / "examples" / "javascript-bot" / "bot.toml"
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs signals and process groups")


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def soon(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def scores(table, games=8, **options):
    return cfsim.simulate(table, games, seed=3, **options).games["score"].tolist()


@settings(max_examples=12)
@given(tables(sets=(6, 9)), seeds)
def test_the_engine_reads_a_request_as_the_view_that_it_was_made_from(table, seed):
    players, rules = table
    server = Server("greedy", None, (), ())
    for turn, game in enumerate(play_randomly(cfsim.Game(players, seed=seed, rules=rules), seed)):
        if turn % 23:
            continue
        view = game.view()
        read = server._view_in(
            json.loads(json.dumps(request_of(view) | {"rules": rules.to_dict()}))
        )
        assert replace(read, opening_doubles=view.opening_doubles) == view
        assert opening_doubles(rules, read.opening_doubles[:-1]) == opening_doubles(
            rules, view.opening_doubles[:-1]
        )


def test_a_history_that_is_reused_never_shows_another_game():
    history = RoundHistory()
    for seed in range(6):
        game = cfsim.Game(seed=seed, rules={"opening": "set-aside"})
        for _ in range(seed % 3 * 20 + 1):
            view = game.view(0)
            assert request_of(view, history) == request_of(view)
            game.play(game.moves[0])


def test_the_engine_refuses_keys_that_contradict_the_history():
    request = request_of(cfsim.Game(seed=1).view()) | {"rules": "standard", "yard": 1}
    assert "Leave out yard" in Server("greedy", None, (), ()).answer(json.dumps(request))["error"]


@pytest.mark.parametrize("python", [False, True])
@pytest.mark.slow
def test_a_program_is_started_once_and_then_stopped(folder, python):
    result = cfsim.simulate(
        [bot(), "random", "bot/bot.toml"], 9, seed=3, rules=SHORT, python=python, threads=1
    )
    (pid,) = started()
    assert not is_running(pid)
    assert result.games["score"].tolist() == scores("greedy,random,greedy", 9, rules=SHORT)


def test_it_is_sent_only_what_its_seat_knows(folder):
    logging = bot('open("requests.log", "a").write(line)')
    cfsim.simulate([logging, "greedy"], 2, seed=987654321, rules="quick")
    sent = Path("bot/requests.log").read_text()
    assert "987654321" not in sent
    requests = [json.loads(line) for line in sent.splitlines()]
    expected = []
    for number in range(2):
        game = cfsim.Game(seed=987654321, rules="quick", number=number)
        while not game.is_over:
            if game.seat == number and len(game.moves) > 1:
                expected.append(request_of(game.view()) | {"rules": game.rules.to_dict(), "id": 0})
            game.play(game.moves[0])
    as_text = [
        {json.dumps(r | {"id": 0}, sort_keys=True) for r in rs} for rs in (requests, expected)
    ]
    assert as_text[0] == as_text[1]
    draws = [line for r in requests for line in r["history"] if " draws" in line]
    assert {line for line in draws if not line.startswith("me ")} == {"seat0 draws", "seat1 draws"}


@pytest.mark.skipif(not shutil.which("node") and "CI" not in os.environ, reason="it needs Node.js")
def test_the_example_plays_as_its_twin_in_python():
    def twin(view):
        return max(view.moves, key=lambda m: 100 * m.is_double + m.cost + 2 * view.held(m.shows))

    options = {"rules": "quick", "python": True}
    assert scores([EXAMPLE, "greedy"], 4, **options) == scores([twin, "greedy"], 4, **options)


KEEPER = """
import cfsim

def keeper(view):
    if view.can_keep and (view.round + view.score_of(1) + view.seat) % 2:
        return cfsim.KEEP
    return view.moves[len(view.events) % len(view.moves)]
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "rules"),
    [
        ("master", 2, {}),
        ("expert", 3, {"preset": "family", "opening": "set-aside", "draw": "until-fits"}),
        ("keeper.py", 2, {"set": 6, "drawn_tile": "optional", "rounds": "down-and-up"}),
        ("keeper.py", 3, {"set": 6, "drawn_tile": "optional", "opening": "highest-held"}),
        ("keeper.py", 2, {"set": 6, "drawn_tile": "wait", "opening": "next-lower"}),
    ],
)
def test_the_engine_can_be_entered_and_plays_the_same_games(folder, name, players, rules):
    Path("keeper.py").write_text(KEEPER)
    engine = program([sys.executable, "-m", "cfsim", "engine", "--strategy", name])
    others = ["doubles-first"] * (players - 1)
    assert scores([engine, *others], 4, rules=rules) == scores([name, *others], 4, rules=rules)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("1 / 0", "exited with status 1 before it answered"),
        ("1 / 0", "stderr:   ZeroDivisionError"),
        ("print('thinking')", "wrote 'thinking', which is not a JSON object"),
        ("print('x' * 3_000_000)", "xx...', which is not a JSON object"),
        ("print(json.dumps(answer))", "exactly one line for each request"),
        ("answer['tile'] = '9-9'", "which is not a legal move. It could choose"),
        ("answer['on'] = [1]", "which is not a legal move"),
        ("answer = {'action': 'keep'}", "which is not a legal move"),
        ("answer = {'error': 'lost\\x1b'}", "reported an error: lost\\x1b"),
        ("continue", "no answer within 0.3 s. End each answer with a newline, and flush"),
        ("while True: os.write(2, b'x' * 9999)", "no answer within 0.3 s"),
        ("while True: print()", "no answer within 0.3 s"),
    ],
)
@pytest.mark.slow
def test_a_failure_names_its_cause_and_the_position(cli, body, words):
    broken = bot(body, settings="time_limit = 0.3" if "within" in words else "")
    ran = cli(f"run --strategies {broken},greedy --games 2 --seed 1 --rules quick --threads 1")
    assert ran.status == 1
    assert "bot failed in game 0 (bot.toml): it " in ran.err
    assert words in ran.err
    assert "position: round 0, seat 0: hand " in ran.err
    assert len(ran.err) < 15_000
    assert len(started()) <= 1
    assert not any(map(is_running, started()))


def test_a_flood_on_standard_error_is_cut_short(cli):
    noisy = bot("print('hello\\n' * 5000, file=sys.stderr)")
    ran = cli(f"run --strategies {noisy},greedy --games 2 --rules quick --threads 1 --json")
    assert ran.json["strategies"][0]["way"] == "program"
    assert ran.err.count("bot: hello") == 20


@pytest.mark.parametrize(
    "body",
    [
        "del answer['id'], answer['action']",
        "answer['tile'] = answer['tile'][::-1]; answer['on'] = str(answer['on'])",
        "answer['tile'] = list(map(int, answer['tile'].split('-'))); print(end='\\r\\n')",
    ],
)
def test_an_answer_may_be_written_loosely(folder, body):
    view = cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0")
    assert str(cfsim.find_strategy(bot(body)).choose(view)) == "9-4 on 4"
    assert not any(map(is_running, started()))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('command = "node bot.js"', "list of words"),
        ("command = []", "list of words"),
        ('command = ["node bot.js"]', "Make each word an item of its own"),
        ('command = ["no-such-program"]', "'no-such-program' was not found"),
        ('command = ["bot.toml"]', "not executable"),
        ('command = ["node"]\ntimelimit = 2', "Did you mean 'time_limit'?"),
        ('command = ["node"]\ntime_limit = inf', "time_limit is the seconds"),
    ],
)
def test_a_wrong_file_is_refused(cli, text, words):
    Path("bot.toml").write_text(text)
    ran = cli("run --strategies bot.toml,greedy")
    assert (ran.status, words in ran.err) == (2, True), ran.err


def test_no_file_or_request_starts_one(cli, monkeypatch):
    path = bot()
    Path("tuned.toml").write_text(f'strategy = "{path}"')
    Path("card.toml").write_text(f'lines = ["Play a double."]\nthen = "{path}"')
    for line in "run --strategies tuned.toml,greedy", "run --strategies card.toml,greedy":
        assert cli(line).status == 2
    assert "a request never starts one" in cli(f"engine --allow {path}").err
    typed(monkeypatch, json.dumps({"strategy": path, "hand": "9-4 6-6", "ends": "6 4 4 0"}))
    assert cli("engine --strategy greedy").json["code"] == "bad_strategy"
    assert not started()


def test_it_advises_and_plays_in_an_environment(cli):
    asked = cli(f"advise --strategy {bot()} --hand 9-4,6-6 --ends 6,4,4,0 --drew 1:6")
    assert asked.out.startswith("bot plays 9-4 on 4.")
    env = cfsim.envs.vector_env(2, "bot/bot.toml")
    env.reset(seed=1)
    for _ in range(3):
        env.step(env.action_masks().argmax(axis=1))
    env.close()
    assert len(started()) == 2
    assert not any(map(is_running, started()))


@pytest.mark.slow
def test_it_sits_in_every_experiment(folder):
    path = bot()
    options = {"seed": 1, "rules": SHORT, "threads": 1}
    for experiment in (
        lambda each: cfsim.compare(each, "random", max_games=40, **options),
        lambda each: cfsim.tournament([each, "random", "doubles-first"], games=20, **options),
        lambda each: cfsim.sweep([each, "random"], over={"toes": [2, 3]}, games=20, **options),
        lambda each: cfsim.explain("expert", each, games=20, tips=0, **options),
    ):
        before = len(started())
        ours, theirs = (experiment(each).summary() for each in (path, "greedy"))
        assert ours.select_dtypes("number").values.tolist() == (
            theirs.select_dtypes("number").values.tolist()
        )
        assert len(started()) == before + 1
    assert not any(map(is_running, started()))


STUCK_WITH_A_CHILD = """
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(200)"])
print(child.pid, file=open("starts.log", "a"), flush=True)
time.sleep(200)
"""


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(("how", "in_workers"), [("SIGINT", 0), ("SIGKILL", 0), ("SIGKILL", 1)])
def test_nothing_is_left_running(folder, how, in_workers):
    script = f"""
import cfsim.runs.machine, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
cfsim.runs.machine._WORTH_PROCESSES = {-1 if in_workers else 99}
cfsim.simulate(["{bot(STUCK_WITH_A_CHILD, settings="time_limit = 200")}", "greedy"], threads=2)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as parent:
        has_started = soon(lambda: len(started()) >= 2)
        parent.send_signal(getattr(signal, how))
    assert has_started
    assert soon(lambda: not any(map(is_running, started())), 20)


@pytest.mark.slow
def test_each_worker_of_a_cluster_starts_it_once(folder):
    from distributed import Client, LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        table = [bot(AT_RANDOM), "greedy", "random"]
        found = cfsim.tournament(table, games=20, seed=1, rules=SHORT, client=client)
        (pid,) = started()
        assert not is_running(pid)
    assert found.unrepeatable == ["bot"]
    assert found.rounds.score.tolist() == found.games.score.tolist()
