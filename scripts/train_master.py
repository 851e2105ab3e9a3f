"""Train one of `master`'s networks from nothing, by self-play.

    python scripts/train_master.py heads-up|table OUT.npz [--positions 200M] [--resume]

Two thirds of its rounds are of the standard game, and the rest of other sets, tables and house
rules. It needs the `train` extra. Floats differ between CPUs, so another machine gets a network
that is as strong, but not the same.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np

import cfsim
from cfsim.files.values import whole_number
from cfsim.files.writing import write_whole
from cfsim.game.presets import PRESETS
from cfsim.game.rules import SETTINGS
from cfsim.network.weights import Network, Shape, npz_bytes, read_npz
from cfsim.training.learner import Learner, random_weights
from cfsim.training.loop import RATE_FROM_SCRATCH, TrainingTable, training_steps

_SECONDS_BETWEEN_SAVES = 60


def any_table(generator: np.random.Generator, is_heads_up: bool) -> TrainingTable:
    def one_of(*choices: int) -> int:
        return int(generator.choice(choices))

    rules = cfsim.Rules(set=one_of(6, 6, 9, 9, 9, 12, 12, 12, 15, 18))
    if generator.random() < 0.25:
        rules = list(PRESETS.values())[generator.integers(len(PRESETS))]
    players = 2 if is_heads_up else one_of(3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 10, 12)
    largest = min((len(rules.tiles) - 1) // players, 25)
    unusual: dict[str, Any] = {
        name: str(generator.choice(s.choices)) for name, s in SETTINGS.items() if s.choices
    }
    unusual |= {
        "hand_size": int(generator.integers(largest // 3 + 1, largest + 1)),
        "opening_arms": one_of(2, 4, 6, 6),
        "toes": one_of(1, 2, 2, 4),
        "yard_reserve": one_of(1, 2, 4),
        "double_blank": one_of(0, 0, 25, 100),
        "blank_half": one_of(10, 25),
        "double_finish": one_of(0, 25, 100),
    }
    changes = {name: value for name, value in unusual.items() if generator.random() < 0.15}
    # Short games fill more of the engine's lanes. This opening still varies the first double.
    if rules.set > 9:
        changes |= {"rounds": "one"} | ({"opening": "highest-held"} if one_of(0, 1) else {})
    rules = rules.replace(**changes)
    try:
        rules.tiles_dealt(players)
    except cfsim.CfsimError:
        rules = rules.replace(hand_size=unusual["hand_size"])
    return TrainingTable(rules, players, 3000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["heads-up", "table"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--positions", default="200M")
    parser.add_argument("--resume", action="store_true")
    options = parser.parse_args()
    wanted = whole_number(options.positions, "positions", 1, 10**12)
    is_heads_up = options.table == "heads-up"
    checkpoint = options.out.with_suffix(".checkpoint")
    done = 0
    weights = random_weights(Shape(), np.random.default_rng(0))
    if options.resume:
        weights = read_npz(checkpoint, "a checkpoint")
        done = int(weights.pop("done"))

    def tables(generator: np.random.Generator) -> list[TrainingTable]:
        sizes = (
            {2: 24_000} if is_heads_up else {4: 17_000, int(generator.choice([3, 3, 5, 6])): 7000}
        )
        standard = [
            TrainingTable(cfsim.Rules(), players, count) for players, count in sizes.items()
        ]
        return standard + [any_table(generator, is_heads_up) for _ in range(4)]

    def rate() -> float:
        return RATE_FROM_SCRATCH / 2 * max(1 - done / wanted, 0) ** 2

    learner = Learner(weights)
    saved = time.monotonic()
    for positions in training_steps(learner, tables, rate, [done]):
        done += positions
        if done >= wanted or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
            write_whole(checkpoint, npz_bytes(learner.weights | {"done": np.array(done)}))
            write_whole(options.out, Network.rounded(learner.weights).to_bytes())
            print(f"{done:,} positions", flush=True)
            saved = time.monotonic()


if __name__ == "__main__":
    main()
