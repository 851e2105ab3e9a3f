"""Train `expert` from zero weights, and write the files that cfsim ships.

    python scripts/train_expert.py [--players 2 4] [--generations N] [--out FOLDER]

Each table size is trained against a league: built-in strategies, and its own past selves. The seeds
are fixed, so the same versions of numpy and cma on the same CPU give the same files.
"""

import argparse
from pathlib import Path

import cfsim
from cfsim.features import FEATURES
from cfsim.progress import Progress
from cfsim.runs.machine import ThisMachine
from cfsim.runs.workers import Workers
from cfsim.strategies.builtin.expert import TABLE_SIZES
from cfsim.strategies.interface.toml_files import strategy_toml
from cfsim.strategies.kinds.weights import WeightsStrategy
from cfsim.strategies.lookup.finder import find_strategy
from cfsim.training.evolution import Opponents, Tuner

SHIPPED = Path(cfsim.__file__).parent / "strategies" / "builtin" / "expert_weights"
# Each generation meets the next of these, beside doubles-first and a past self.
GUESTS = ["greedy", "show-scarce", "greedy", "close-blanks", "random", "long-suit", "own-score"]
GENERATIONS_PER_SELF = 10


def train(players: int, generations: int, workers: Workers) -> cfsim.Strategy:
    rules = cfsim.Rules()
    blank = WeightsStrategy("expert", dict.fromkeys(FEATURES, 0))
    tuner = Tuner(blank, blank.space(None, rules, players), rules, seed=1000 + players)
    selves: list[cfsim.Strategy] = []

    def table_of(rival: str | cfsim.Strategy, deals: int) -> Opponents:
        return Opponents([find_strategy(rival)] * (players - 1), deals * players)

    with Progress(generations, shown=True, unit=f"generations for {players}") as bar:
        for generation in range(generations):
            if generation % GENERATIONS_PER_SELF == 0:
                selves.append(tuner.best)
            recent = selves[-4:]
            scale = 1 if generation < 0.75 * generations else 2  # less noise, to settle
            league = [
                table_of("doubles-first", scale * (1024 if players <= 4 else 512)),
                table_of(GUESTS[generation % len(GUESTS)], scale * 256),
                table_of(recent[generation % len(recent)], scale * (512 if players == 2 else 256)),
            ]
            tuner.step(league, workers)
            bar.advance(1)
    return tuner.best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, nargs="+", default=list(TABLE_SIZES))
    parser.add_argument("--generations", type=int, help="default: 240 for two players, else 100")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    options = parser.parse_args()
    with Workers(ThisMachine(options.threads)) as workers:
        for players in options.players:
            best = train(players, options.generations or (240 if players == 2 else 100), workers)
            about = f"expert at a table of {players}, written by scripts/train_expert.py"
            text = strategy_toml(best.params, description=about)
            (options.out / f"{players}.toml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
