"""A strategy of each kind, edits of each of its parts, and all that can be asked about it.

Run as a script, it gives the answers of a process that never saw the strategy unedited.
"""

import importlib
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np

import cfsim

HOW = {"seed": 1, "rules": cfsim.Rules(set=6, rounds="one", drawn_tile="optional")}
GAMES = 60

FILES = {
    "edited_neighbour.py": "LIKING = [1]\ndef liking(move): return LIKING[0] * move.high\n",
    "edited_bot.py": """
import time
import numpy as np
import cfsim
import edited_neighbour

WEIGHT = 1
TABLE = {"held": 1}
ARRAY = np.array([1, 1])
RARE = 0

class Settings:
    _SHOWS = 1

def bonus(move): return move.low
def other_bonus(move): return -9 * move.low

def value(view, move, weight=1.0):
    total = weight * WEIGHT * move.cost + TABLE["held"] * view.held(move.shows)
    total += int(ARRAY[0]) * move.covers + Settings._SHOWS * move.shows
    total += RARE * (view.hand_size == 3 and view.tiles_of(1) == 2) * move.cost
    return total + bonus(move) + edited_neighbour.liking(move)

class Stateless:
    def __init__(self, weight=1.0):
        self.weight = weight
        self.table = TABLE
    def choose(self, view):
        return max(view.moves, key=lambda m: value(view, m, self.weight) + self.table["held"])

class Counting(Stateless):
    turns = 0
    def choose(self, view):
        self.turns += 1
        return max(view.moves, key=lambda m: value(view, m, self.weight) + self.turns * m.low)

@cfsim.batch_strategy(columns=[value, "double"])
def batch(x, weight=1.0):
    return x @ [1, weight * WEIGHT]

after_card = cfsim.card(["Play a double."], then=value)
keeper = cfsim.keeping(value, lambda view, move, weight=1.0: WEIGHT * move.cost < 3 * weight)
""",
    "card.toml": 'lines = ["Play a double.", "Do not leave a blank open when 0-0 is unseen."]\n',
    "weights.toml": "cost = 1\ndouble = 9\n",
    "parameters.toml": 'strategy = "show-scarce"\n[parameters]\nweight = 2\n',
}
CODE = ["value", "Stateless", "Counting", "batch", "after_card", "keeper"]
STATEMENTS = [
    "WEIGHT = -3",
    "TABLE['held'] = -9",
    "TABLE = {'held': 9}",
    "ARRAY[0] = -9",
    "Settings._SHOWS = -9",
    "bonus = other_bonus",
    "edited_neighbour.LIKING[0] = -9",
    "RARE = -9",
]
HARMLESS = ["# a comment", "def unused(): pass", "START = time.time()"]
REPLACEMENTS = {
    "card.toml": [
        (', "Do not leave a blank open when 0-0 is unseen."', ""),
        ("Play", "Do not play"),
    ],
    "weights.toml": [("9", "-9"), ("double = 9", "")],
    "parameters.toml": [("= 2", "= -9"), ("show-scarce", "long-suit")],
    "network.npz": [None],
}


def write_files():
    for name, text in FILES.items():
        Path(name).write_text(text)
    shutil.copy(Path(__file__).parent / "data" / "release-3" / "trained.npz", "network.npz")


def edit_data(file, replacement):
    if replacement:
        Path(file).write_text(FILES[file].replace(*replacement))
        return
    arrays = dict(np.load(file))
    largest = max(arrays, key=lambda name: arrays[name].size)
    np.savez(file, **arrays | {largest: -arrays[largest]})


def imported_bot():
    """The module, as a notebook would hold it."""
    for name in "edited_bot", "edited_neighbour":
        sys.modules.pop(name, None)
    importlib.invalidate_caches()
    return importlib.import_module("edited_bot")


def run(strategy, games=GAMES, **more):
    return cfsim.simulate([strategy, "greedy"], games, **HOW, **more)


def _tune(strategy, generations, **more):
    tuning = cfsim.tune(strategy, generations=generations, games=16, **HOW, **more)
    return tuning.summary().to_json()


def _advise(strategy):
    game = cfsim.Game(2, seed=3, rules=HOW["rules"])
    while len(game.moves) < 2:
        game.play(game.moves[0])
    return cfsim.advise(game.view(), samples=32, against=[strategy]).summary().to_json()


def _chances(strategy):
    return cfsim.chances([0, 0], 1, HOW["rules"], strategies=[strategy, "greedy"]).to_json()


def _explain(strategy):
    return cfsim.explain(strategy, "greedy", games=GAMES, tips=0, **HOW).by("tile").to_json()


def questions(strategy, **resuming):
    """With `resume=True`, the stored work goes on. Otherwise it is done from the start."""

    def out(name):
        return resuming and {"out": name, **resuming}

    return {
        "resume": lambda: run(strategy, 2 * GAMES, **out("run")).games.to_json(),
        "tune": lambda: _tune(strategy, 2, **out("tuned.toml")),
        "chances": lambda: _chances(strategy),
        "advise": lambda: _advise(strategy),
        "explain": lambda: _explain(strategy),
    }


def begin(strategy):
    """Store some work, and ask whatever might be remembered."""
    answers({"tune": lambda: _tune(strategy, 1, out="tuned.toml")})
    answers({name: ask for name, ask in questions(strategy).items() if name != "tune"})
    return run(strategy, out="run")


def about_a_run(result):
    return {
        "rounds": lambda: result.rounds.to_json(),
        "hands": lambda: result.hands.to_json(),
        "moves": lambda: result.moves().groupby("game").size().to_json(),
        "replay": lambda: [result.replay(game).totals for game in range(GAMES)],
    }


def answers(asked):
    """None stands for a refusal."""
    found = {}
    for name, ask in asked.items():
        try:
            found[name] = ask()
        except cfsim.CfsimError:
            found[name] = None
    return found


if __name__ == "__main__":
    Path("fresh.pickle").write_bytes(pickle.dumps(answers(questions(sys.argv[1]))))
