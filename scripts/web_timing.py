"""How long `cfsim web` takes to answer while a review is running. benchmark.py prints these."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

Call = Callable[..., Any]

_MOVES = 40
_REPLY_TARGET = 100  # ms
_HINT_TARGET = 1000


def timings(folder: Path) -> Iterator[tuple[str, float, int]]:
    """Yield each figure's name, its seconds, and its target in milliseconds."""
    command = [
        sys.executable,
        "-m",
        "cfsim",
        "web",
        "--no-browser",
        "--folder",
        str(folder / "web"),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            call = partial(_call, server.stdout.readline().strip())
            for players in 2, 6:
                replies, hints = _timed_moves(call, players)
                kinds = ("the reply", replies, _REPLY_TARGET), ("a hint", hints, _HINT_TARGET)
                for kind, seconds, target in kinds:
                    name = f"{kind} during a review, {players} players"
                    yield f"{name}, median", median(seconds), target
                    slow = quantiles(seconds, n=20, method="inclusive")[-1]
                    yield f"{name}, 95th percentile", slow, target
        finally:
            server.kill()


def _timed_moves(call: Call, players: int) -> tuple[list[float], list[float]]:
    game, state = _new_game(call, players)
    reviewed = None
    replies: list[float] = []
    hints: list[float] = []
    while len(replies) < _MOVES and state["choice"]:
        if reviewed is None or call("game/review", game=reviewed)["game"]:
            reviewed = _game_under_review(call)
        if len(state["choice"]["moves"]) > 1:
            started = time.perf_counter()
            call("game/hint", game=game, version=state["version"])
            hints.append(time.perf_counter() - started)
        started = time.perf_counter()
        state = _after_a_move(call, game, state)
        replies.append(time.perf_counter() - started)
    return replies, hints


def _game_under_review(call: Call) -> int:
    """Play some rounds, and wait until their review is under way."""
    game, state = _new_game(call, 2)
    while len(state["scores"]) < 5:
        state = _after_a_move(call, game, state)
    while not call("game/review", game=game)["done"]:
        time.sleep(0.1)
    return game


def _new_game(call: Call, players: int) -> tuple[int, Any]:
    opponents = ["level:n=5"] * (players - 1)
    game = call("game/new", key=str(time.time_ns()), opponents=opponents)["game"]
    return game, call("game/state", game=game)


def _after_a_move(call: Call, game: int, state: Any) -> Any:
    move = state["choice"]["moves"][0]
    return call("game/move", game=game, version=state["version"], tile=move["tile"], on=move["on"])


def _call(address: str, name: str, **request: object) -> Any:
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    headers = {"content-type": "application/json"}
    connection.request("POST", f"{parts.path}api/{name}", json.dumps(request), headers)
    answer = json.load(connection.getresponse())
    connection.close()
    if "error" in answer:
        raise SystemExit(answer["error"])
    return answer
