"""`cfsim engine`, and the parts of `cfsim play` that go back and forth."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, fast_and_plain, play_randomly, scoresheet

import cfsim
from cfsim.game.record import turns

POSITION = {"hand": "9-4 6-6 3-0", "ends": "6 4 4 0", "opponents": [3, 5]}


def typed(monkeypatch, *lines):
    raw = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))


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
    ran = cli("engine")
    replies = list(map(json.loads, ran.out.splitlines()))
    assert ran.status == 0 and all("error" in reply for reply in replies[: len(bad)])
    moves = [cfsim.find_strategy(name).choose(game.view()) for name in ("expert", "master")]
    assert [(r["id"], r.get("tile", r["action"]), r.get("on")) for r in replies[len(bad) :]] == [
        (1, "9-4", 4),
        ("b", "6-6", 6),
        *((k, str(move.tile), move.covers) for k, move in enumerate(moves, 3)),
        (5, "pass", None),
    ]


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


def test_the_tutor_speaks_once_and_then_lets_the_move_stand(cli, monkeypatch):
    typed(monkeypatch, *["2", "2", "1", "1"] * 30)
    ran = cli("play --rule rounds=one --seed 3 --tutor")
    assert re.search(r"Tutor: (\d-\d on \d) would cost .*?Better is.*?you play \1", ran.out, re.S)


OPTIONAL = cfsim.Rules(set=6, drawn_tile="optional", hand_size=5)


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
