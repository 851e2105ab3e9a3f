"""Starting `cfsim web` for a test, and calling it as the page does."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import cfsim
from cfsim.web.listening import WebServer
from cfsim.web.services import Services


class Client:
    def __init__(self, address, folder):
        self.address, self.folder, self.parts = address, folder, urlsplit(address)

    def send(self, method, path, body=None, **headers):
        with closing(HTTPConnection(self.parts.netloc, timeout=300)) as connection:
            connection.request(method, path, body, {"content-type": "application/json"} | headers)
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def answer(self, name, **request):
        status, text, _ = self.send("POST", f"{self.parts.path}api/{name}", json.dumps(request))
        return status, json.loads(text)

    def __call__(self, name, **request):
        status, answer = self.answer(name, **request)
        assert status == 200, answer
        return answer

    def path(self, game=1):
        return self.folder / "games" / f"game-{game}.json"

    def deal(self, game=1, seed=1, opponents=("level:n=3",), **rules):
        """Put a seeded game of one round in the folder, and give its state."""
        dealt = cfsim.Game(len(opponents) + 1, seed=seed, rules={"rounds": "one"} | rules)
        replace(dealt.record(["you", *opponents]), seed=seed).save(self.path(game))
        return self("game/state", game=game)

    def play(self, state, game=1, until=lambda state: False):
        """Play the last of the legal moves, which is often a mistake."""
        while state["choice"] and not until(state):
            state = self("game/move", **last_move(state, game))
        return state

    def review(self, game=1):
        while not (found := self("game/review", game=game)["game"]):
            time.sleep(0.1)
        return found


def last_move(state, game=1):
    move = state["choice"]["moves"][-1]
    place = {"tile": move["tile"], "on": move["on"], "end": move["places"][-1]["end"]}
    return {"game": game, "version": state["version"]} | place


@contextmanager
def serving(folder, allowed=(), lan=()):
    """In this process."""
    server = WebServer(Services(folder, allowed), lan=lan)
    thread = threading.Thread(target=server.run)
    thread.start()
    client = Client(server.address(), folder)
    client.server = server
    try:
        yield client
    finally:
        server.stop()
        thread.join()


@contextmanager
def command(folder):
    """As a user starts it, from the install that CFSIM_PYTHON names. It is killed at the end."""
    python = os.environ.get("CFSIM_PYTHON", sys.executable)
    line = [python, "-m", "cfsim", "web", "--no-browser", "--folder", str(folder)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            yield Client(process.stdout.readline().strip(), folder)
        finally:
            process.kill()
