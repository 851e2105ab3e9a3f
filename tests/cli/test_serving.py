"""`cfsim engine`, and the parts of `cfsim play` that go back and forth."""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from helpers import ROOT, fast_and_plain, play_randomly, scoresheet, typed
from scipy import stats

import cfsim
from cfsim.game.record import turns

POSITION = {"hand": "9-4 6-6 3-0", "ends": "6 4 4 0", "opponents": [3, 5]}


def test_every_line_gets_one_line_and_a_bad_one_an_error(cli, folder, monkeypatch):
    (folder / "loud.py").write_text("def f(view, move):\n    print('x')\n    return 1 / 0\n")
    game = cfsim.Game(3, seed=1)
    while game.seat != 1 or len(game.view().played) < 12:
        game.play(game.moves[0])
    history = scoresheet(game.record(), 1)
    requests = [
        POSITION | {"id": 1, "strategy": "greedy"},
        POSITION | {"id": "b", "strategy": "doubles-first", "rules": {"toes": 2}},
        {"id": 3, "history": history.split("\n"), "strategy": "expert"},
        {"id": 4, "history": history},
        {"id": 5, "hand": "1-1", "ends": "6 4 4 0", "yard": 0},
    ]
    bad = [
        {"hand": 7},
        POSITION | {"strategy": "loud.py:f"},
        POSITION | {"rules": []},
        {"history": 1},
    ]
    bad = [*map(json.dumps, bad), "[", "[1]", "", b"\xff\xfe", "x" * 1_500_000]
    typed(monkeypatch, *bad, *map(json.dumps, requests))
    ran = cli("engine --allow loud.py:f")
    replies = list(map(json.loads, ran.out.splitlines()))
    assert ran.status == 0 and all("error" in reply for reply in replies[: len(bad)])
    moves = [cfsim.find_strategy(name).choose(game.view()) for name in ("expert", "master")]
    assert [(r["id"], r.get("tile", r["action"]), r.get("on")) for r in replies[len(bad) :]] == [
        (1, "9-4", 4),
        ("b", "6-6", 6),
        *((k, str(move.tile), move.covers) for k, move in enumerate(moves, 3)),
        (5, "pass", None),
    ]


@pytest.fixture
def engine(cli, monkeypatch):
    def ask(options, *requests):
        typed(monkeypatch, *map(json.dumps, requests))
        return [json.loads(line) for line in cli(f"engine {options}").out.splitlines()]

    return ask


HISTORY = ["players: me, x", "hand: 6-5 6-4 6-3 6-2 6-1 6-0 5-5 4-4 3-3 2-2", "x 6-6"]


def test_a_request_cannot_make_the_server_open_a_file(engine, folder):
    (folder / "guest.py").write_text("open('ran', 'w').close()\ndef f(view, move): return 1\n")
    (folder / "weights.toml").write_text("cost = 1")
    for name in "ours.toml", "ours":
        (folder / name).write_text("set = 6")
    requests = [POSITION | {"strategy": name} for name in ("guest.py:f", "weights.toml", "guest")]
    requests += [
        POSITION | {"hand": "6-4", "rules": rules}
        for rules in ("ours.toml", "ours", {"preset": "ours"})
    ]
    requests += [{"history": ["rules: ours.toml", *HISTORY]}, {"history": HISTORY, "rules": "ours"}]
    replies = engine("", *requests)
    assert [set(reply) for reply in replies] == [{"id", "error", "code"}] * len(requests)
    assert "guest.py" not in replies[2]["error"]
    assert not (folder / "ran").exists()


def test_a_request_can_name_what_the_server_was_given(engine, folder):
    (folder / "mine.py").write_text("def f(view, move, sign=1.0, note=''): return sign * move.cost")
    (folder / "cheap.toml").write_text("cost = -1")
    (folder / "ours.toml").write_text("set = 6")
    replies = engine(
        "--strategy mine.py:f --allow cheap.toml --allow ours.toml",
        POSITION,
        POSITION | {"strategy": "mine.py:f:sign=-1"},
        POSITION | {"strategy": "cheap.toml"},
        {"history": HISTORY, "rules": "ours.toml"},
        POSITION | {"strategy": "mine.py:f:note=secret.txt"},
    )
    assert [reply.get("tile") for reply in replies] == ["9-4", "3-0", "3-0", "6-5", None]


def test_the_seed_counts_with_a_history(engine):
    requests = [
        {"history": HISTORY, "strategy": "random", "set": 6, "seed": seed % 8} for seed in range(16)
    ]
    tiles = [reply["tile"] for reply in engine("", *requests)]
    assert tiles[:8] == tiles[8:]
    assert len(set(tiles)) > 2


def test_drawing_or_passing_is_worked_out_or_asked_for(engine):
    stuck = {"hand": "1-1", "ends": "6 4 4 0", "set": 6, "opponents": [3]}
    replies = engine("", stuck, stuck | {"yard": 2}, stuck | {"opponents": [23]})
    assert '"yard"' in replies[0]["error"]
    assert [reply["action"] for reply in replies[1:]] == ["draw", "pass"]


def test_values_come_on_request(engine):
    plain, valued = engine("--strategy greedy", POSITION, POSITION | {"values": True})
    assert "moves" not in plain and valued["tile"] == plain["tile"]
    advice = cfsim.advise(**POSITION).summary()
    assert [(m["tile"], m["on"], m["value"]) for m in valued["moves"]] == [
        (*move, margin) for move, margin in advice.margin.items()
    ]


def test_each_error_has_its_code_and_names_keys_and_not_options(engine):
    requests = {
        "bad_line": POSITION | {"values": "yes"},
        "bad_strategy": POSITION | {"strategy": "nobody"},
        "bad_rules": POSITION | {"rules": "nothing"},
        "bad_position": {"ends": "6 4"},
        "bad_history": {"history": "left 9-9"},
        "needs_yard": {"hand": "1-1", "ends": "6 4 4 0"},
    }
    replies = engine("", *requests.values())
    assert [reply["code"] for reply in replies] == list(requests)
    assert '"hand"' in replies[3]["error"] and "--" not in replies[3]["error"]


def test_a_game_is_saved_at_every_move(cli, folder, monkeypatch):
    laid = []

    def answer(_prompt):
        laid.append(len(cfsim.load("game-1.json").rounds[0].events))
        return "1" if len(laid) < 5 else "quit"

    monkeypatch.setattr("builtins.input", answer)
    cli("play --seed 1")
    assert laid == sorted(set(laid))
    assert len(laid) == 5


@pytest.mark.parametrize("opponent", ["easy", "turns.py:Turns"])
def test_a_saved_game_goes_on_as_it_would_have(opponent, cli, folder, monkeypatch):
    (folder / "turns.py").write_text(
        "class Turns:\n    n = 0\n    def choose(self, view):\n        self.n += 1\n"
        "        return view.moves[self.n % len(view.moves)]\n"
    )
    typed(monkeypatch, *["1"] * 200)
    cli(f"play --set 6 --seed 1 --against {opponent} --out whole.json")
    typed(monkeypatch, *["1"] * 7, "quit")
    cli(f"play --set 6 --seed 1 --against {opponent} --out part.json")
    typed(monkeypatch, *["1"] * 200)
    cli(f"play part.json --against {opponent}")
    assert len(cfsim.load("part.json").rounds) == 7
    assert cfsim.load("part.json") == cfsim.load("whole.json")


def test_a_saved_game_cannot_name_code_to_run(cli, folder):
    (folder / "guest.py").write_text("open('ran', 'w').close()")
    cfsim.Game(seed=1).record(["you", "greedy:,guest.py:f"]).save("game.json")
    assert cli("play game.json").status == 2
    assert not (folder / "ran").exists()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not on the PATH")
def test_the_docs_client_in_javascript(folder):
    text = (ROOT / "docs" / "game-developers.md").read_text("utf-8")
    (folder / "client.mjs").write_text(re.search(r"```js\n(.*?)```", text, re.DOTALL)[1])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(["node", "client.mjs"], env=os.environ | {"PATH": path})
    assert printed.split() == [b"6-6", b"6"]


def test_undo_and_going_on_give_the_same_game(cli, folder, monkeypatch):
    def play(line, *answers):
        typed(monkeypatch, *answers)
        return cli(f"play --rule rounds=one {line}")

    play("--seed 3 --out whole.json", *["1"] * 60)
    undone = play(
        "--seed 3 --out part.json", "undo", "played", "1", "2", "undo", *["1"] * 5, "quit"
    )
    assert all(
        text in undone.out for text in ("no choice to take back", "Taken back", "Played: 9-9")
    )
    assert "Taken back" in play("part.json", "undo", "undo", "quit").out
    assert "The game goes to" in play("part.json", *["1"] * 60).out
    assert cfsim.load("part.json") == cfsim.load("whole.json")
    assert "That game is over" in play("part.json").err


@pytest.mark.slow
def test_the_tutor_speaks_once_and_then_lets_the_move_stand(cli, monkeypatch):
    typed(monkeypatch, *["2", "2", "1", "1"] * 30)
    ran = cli("play --rule rounds=one --seed 3 --tutor")
    assert re.search(r"Tutor: (\d-\d on \d) would cost .*?Better is.*?you play \1", ran.out, re.S)


OPTIONAL = cfsim.Rules(set=6, drawn_tile="optional", hand_size=5)


@pytest.mark.slow
def test_a_drawn_tile_is_laid_unless_a_strategy_says_to_keep_it():
    hoarder = cfsim.keeping("rule-card", lambda view, move: move.cost < 7)
    fast, plain = fast_and_plain([hoarder, "exploit-draws*2"], 60, seed=1, rules=OPTIONAL)
    assert fast.rounds.equals(plain.rounds)

    def scores(first, rules):
        return cfsim.simulate([first, "greedy*2"], 60, seed=1, rules=rules).games.score

    must_lay = scores("doubles-first", OPTIONAL.replace(drawn_tile="play"))
    assert scores("doubles-first", OPTIONAL).equals(must_lay)
    always = cfsim.keeping("doubles-first", lambda view, move: True)
    assert not scores(always, OPTIONAL).equals(must_lay)


def test_a_game_with_kept_tiles_is_saved_and_sampled(folder):
    game, held_a_fit = cfsim.Game(3, seed=2, rules=OPTIONAL), 0
    moves = 0
    for _ in play_randomly(game, 1):
        view = game.view()
        last = view.events[-1]
        if last.action == "draw" and last.playable and last.seat != view.seat:
            assert not any(view.still_lacks(last.seat - view.seat, n) for n in last.playable)
            hand = cfsim.redeal(view, moves).view(last.seat).hand
            held_a_fit += any(not last.playable.isdisjoint(tile) for tile in hand)
        moves += 1
    assert held_a_fit
    game.record().save("game.json")
    assert cfsim.load("game.json") == game.record()
    assert len(list(turns(game.record()))) < moves
    with pytest.raises(cfsim.CfsimError, match="not a legal move"):
        cfsim.Game(seed=1).play(cfsim.KEEP)


@pytest.mark.slow
def test_a_level_has_its_strength_without_a_seed(engine):
    """A level slips by its roll, so the rolls of typed positions must be spread evenly."""
    tiles = [tile for tile in cfsim.Rules().tiles if 6 not in tile]
    requests = [
        {"hand": f"6-5 6-1 {a} {b}", "foot": 6, "ends": "2 3 4 7 8", "toes": 1, "opponents": [5]}
        for a, b in pairwise(tiles)
    ]
    rolls = [cfsim.position(**request).random() for request in requests]
    assert stats.kstest(rolls, "uniform").pvalue > 0.01
    chosen = [reply["tile"] for reply in engine("--strategy random", *requests, *requests)]
    assert chosen[: len(requests)] == chosen[len(requests) :]
    assert 0.25 < chosen.count("6-5") / len(chosen) < 0.75


@pytest.mark.slow
def test_a_request_that_would_cost_too_much_is_refused(engine):
    rules = {"set": 18, "hand_size": 95}
    hand = " ".join(f"{high}-{low}" for high in range(4, 19) for low in range(4))
    wide = {"hand": hand, "ends": "0 1 2 3", "opponents": [90], "rules": rules}
    late = {"hand": "3-0", "ends": "0 1 2 3", "opponents": [9], "rules": rules, "round": "1-1"}
    requests = [
        POSITION | {"strategy": "grandmaster:samples=1000000"},
        POSITION | {"strategy": "champion:samples=10001"},
        wide | {"strategy": "champion"},
        wide | {"values": True},
        late | {"values": True, "scores": [10, 20]},
    ]
    replies = engine("--strategy greedy", *requests, wide)
    assert [reply.get("code") for reply in replies] == ["too_costly"] * len(requests) + [None]


def test_the_engines_owner_may_allow_a_larger_search(engine):
    forced = POSITION | {"hand": "9-4 1-1", "strategy": "champion:samples=20000"}
    assert engine("--allow champion:samples=20000", forced)[0]["tile"] == "9-4"


def test_an_answer_says_when_no_table_fits(engine):
    fits, odd = engine("--strategy greedy", POSITION, POSITION | {"yard": 30})
    assert ("reachable" in fits, odd["reachable"]) == (False, False)


@pytest.mark.parametrize("options", ["--rules quick", "--set 6 --rule double_blank=50"])
def test_a_historys_own_rules_come_before_the_command_lines(options, engine):
    history = ["players: me, x", "hand: 6-5 6-0 5-5 5-4 4-4 3-3 2-2 1-1 2-1 3-1", "x 6-6"]
    requests = {"history": history}, {"history": ["House rules: blank_half=25", *history]}
    replies = engine(f"--strategy greedy {options}", *requests)
    assert [reply["tile"] for reply in replies] == ["6-5", "6-0"]
