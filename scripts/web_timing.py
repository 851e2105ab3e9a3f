"""How long `cfsim web` takes to answer while a review is running. benchmark.py prints these."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

_TABLES = {"two players": (2, 9), "six players": (6, 9), "four players, double-twelve": (4, 12)}
_TAPS = 15
# From the tap on an end until the frame that shows the tile has been painted.
_TIMED_TAP = """async () => {
  document.querySelector(".playable").click();
  await new Promise((done) => setTimeout(done, 100));
  const started = performance.now();
  document.querySelector(".options button").click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


class Timing(NamedTuple):
    name: str
    milliseconds: list[float]
    target: int


def timings(folder: Path) -> Iterator[Timing]:
    command = [sys.executable, "-m", "cfsim", "web", "--no-browser", "--folder", folder / "web"]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            server = _Server(process.stdout.readline().strip())
            if chromium := shutil.which("chromium") or shutil.which("google-chrome"):
                yield Timing("a tap", _timed_taps(server, chromium), 100)
            for table, (players, highest) in _TABLES.items():
                replies, hints = _timed_game(server, players, highest)
                yield Timing(f"the opponents' reply, {table}", replies, 100)
                yield Timing(f"a hint, {table}", hints, 1000)
        finally:
            process.kill()


class _Server:
    def __init__(self, address: str) -> None:
        self.address = address
        self._reviewed: int | None = None

    def call(self, name: str, **request: object) -> Any:
        parts = urlsplit(self.address)
        headers = {"content-type": "application/json"}
        with closing(HTTPConnection(parts.netloc)) as connection:
            connection.request("POST", f"{parts.path}api/{name}", json.dumps(request), headers)
            answer = json.load(connection.getresponse())
        if answer and "error" in answer:
            raise SystemExit(answer["error"])
        return answer

    def new_game(self, players: int, highest: int = 9) -> tuple[int, Any]:
        table = {
            "opponents": ["level:n=10"] * (players - 1),
            "rules": {"changes": {"set": str(highest)}},
        }
        game = self.call("game/new", key=str(time.time_ns()), **table)["game"]
        return game, self.call("game/state", game=game)

    def move(self, game: int, state: Any) -> Any:
        move = state["choice"]["moves"][0]
        named = {"tile": move["tile"], "on": move["on"]}
        return self.call("game/move", game=game, version=state["version"], **named)

    def keep_reviewing(self) -> None:
        """If no review is under way, play another game and wait until its review is."""
        if self._reviewed and not self.call("game/review", game=self._reviewed)["game"]:
            return
        self._reviewed, state = self.new_game(2)
        while state["choice"]:
            state = self.move(self._reviewed, state)
        while not self.call("game/review", game=self._reviewed)["done"]:
            time.sleep(0.1)


def _timed_game(server: _Server, players: int, highest: int) -> tuple[list[float], list[float]]:
    game, state = server.new_game(players, highest)
    replies = []
    hints = []
    while state["choice"]:
        server.keep_reviewing()
        if len(state["choice"]["moves"]) > 1:
            started = time.perf_counter()
            server.call("game/hint", game=game, version=state["version"])
            hints.append(1000 * (time.perf_counter() - started))
        started = time.perf_counter()
        state = server.move(game, state)
        replies.append(1000 * (time.perf_counter() - started))
    return replies, hints


def _timed_taps(server: _Server, chromium: str) -> list[float]:
    from playwright.sync_api import sync_playwright

    server.call("preferences", pace="fast")
    taps: list[float] = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{server.address}#/play/{server.new_game(2)[0]}")
        while len(taps) < _TAPS:
            server.keep_reviewing()
            page.wait_for_selector(".playable, .result")
            if page.locator(".result").count():
                page.get_by_role("button", name="Next round").click()
            else:
                taps.append(page.evaluate(_TIMED_TAP))
    return taps
