"""Measure how often the intervals cover the truth, and write the tables of docs/statistics.md.

    python scripts/calibration.py [--seeds 4000] [--only coverage experiments stopping]

It takes about an hour and a half of one core, and exits with status 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from measuring import ROOT, fill, markdown_table

import cfsim

FIGURES = "win_rate", "margin", "mean_score"
LEAST_COVER = 0.935
MOST_MARGIN_COVER = 0.965
MOST_FALSE_WINNERS = 0.05
TRUTH_SEED = 2**63
# The first strategy's intervals are checked. The last column is the games that give the truth.
MATCHES = {
    "greedy,doubles-first": ((200, 20_000), 40_000_000),
    "block-with-chickie,doubles-first": ((200, 20_000), 40_000_000),
    "random,greedy": ((200,), 4_000_000),
    "doubles-first,greedy*2,block-with-chickie": ((200, 20_000), 40_000_000),
}
PAGE = ROOT / "docs" / "statistics.md"
EXPERIMENT_FIGURES = ("win_rate", "margin", "rating", "share")
MOST_WIDTH = 1.3
_TIPS = ["greedy", "doubles-first", "cover-high", "long-suit", "keep-variety", "show-scarce"]
_ALIKE = [f"show-scarce:weight={weight}" for weight in range(-6, 6)]
_LARGE = cfsim.find_rules("big-table").replace(rounds="one")
# Each with how many times fewer seeds it gets.
EXPERIMENTS: dict[str, tuple[Callable[..., Any], int]] = {
    "tournament of 6, heads-up, 2,000 games": (partial(cfsim.tournament, _TIPS, 2000), 10),
    "tournament of 3 at tables of 4, 2,000 games": (
        partial(cfsim.tournament, _TIPS[:3], 2000, players=4), 4),
    "tournament of 12 at 492 tables of 5, 5,000 one-round games": (
        partial(cfsim.tournament, _ALIKE, 5000, players=5, rules=cfsim.Rules(rounds="one")), 40),
    "tournament of 5 at tables of 12, 5,000 one-round games": (
        partial(cfsim.tournament, _TIPS[:5], 5000, players=12, rules=_LARGE), 20),
    "sweep of a weight, heads-up, 2,000 games": (
        partial(cfsim.sweep, "show-scarce,doubles-first", {"weight": [1, 2, 8]}, 2000), 4),
    "one strategy among a field, `--over players=4,8,12`, 2,400 one-round games": (
        partial(cfsim.sweep, "doubles-first", {"players": [4, 8, 12]}, 2400, field="greedy",
                rules=_LARGE), 4),
}  # fmt: skip


def first_row(strategies: str, games: int, seed: int) -> dict[str, Any]:
    return dict(cfsim.simulate(strategies, games, seed=seed, threads=1).to_dict()["strategies"][0])


def coverage(strategies: str, games: int, truth: dict[str, Any], seeds: int) -> list[float]:
    rows = [first_row(strategies, games, seed) for seed in range(seeds)]
    return [
        sum(row[f"{name}_low"] <= truth[name] <= row[f"{name}_high"] for row in rows) / seeds
        for name in FIGURES
    ]


def comparisons(
    a: str, b: str, rules: cfsim.Rules, seeds: int, truth: float
) -> tuple[float, float]:
    """How often `compare` names a winner, and how often its last interval holds the true lead."""
    found = [cfsim.compare(a, b, rules=rules, seed=seed, threads=1) for seed in range(seeds)]
    winners = sum(each.winner is not None for each in found)
    covered = sum(each.win_rate_lead.low <= truth <= each.win_rate_lead.high for each in found)
    return winners / seeds, covered / seeds


def figures_of(result: Any) -> pd.DataFrame:
    """A row for each figure of an experiment, with its value and interval."""
    frames = [result.summary()]
    if isinstance(result, cfsim.Tournament):
        frames.append(result.head_to_head())
    rows = [
        (name, str(index), row[name], row[f"{name}_low"], row[f"{name}_high"])
        for frame in frames
        for index, row in frame.iterrows()
        for name in EXPERIMENT_FIGURES
        if name in frame
    ]
    return pd.DataFrame(rows, columns=["figure", "of", "value", "low", "high"])


def check_experiments(seeds: int) -> bool:
    """The truth is the mean over the seeds, which is far surer than any one of them."""
    lines = []
    is_met = True
    for title, (run, cost) in EXPERIMENTS.items():
        count = max(seeds // cost, 20)
        found = pd.concat([figures_of(run(seed=seed, threads=1)) for seed in range(count)])
        values = found.groupby(["figure", "of"])["value"]
        truth = values.transform("mean")
        spread = values.transform("std")
        found["covers"] = (found["low"] <= truth) & (truth <= found["high"])
        is_extreme = found["figure"].isin(["win_rate", "share"]) & ~truth.between(0.02, 0.98)
        found["width"] = ((found["high"] - found["low"]) / (2 * 1.96 * spread)).mask(is_extreme)
        means = found.groupby("figure")[["covers", "width"]].mean()
        is_met &= means["covers"].min() >= LEAST_COVER and means["width"].max() <= MOST_WIDTH
        cells = {name: f"{row['covers']:.1%}, {row['width']:.2f}" for name, row in means.iterrows()}
        lines.append([title, f"{count:,}", *(cells.get(name, "") for name in EXPERIMENT_FIGURES)])
        print(*lines[-1], flush=True)
    headers = ["experiment", "seeds", "win rate", "margin", "rating", "head to head"]
    fill(PAGE, "experiments", markdown_table(headers, lines))
    return is_met


def check_coverage(seeds: int) -> bool:
    lines = []
    is_met = True
    for strategies, (sizes, truth_games) in MATCHES.items():
        truth = first_row(strategies, truth_games, TRUTH_SEED)
        for games in sizes:
            cover = coverage(strategies, games, truth, seeds)
            is_met &= min(cover) >= LEAST_COVER and cover[1] <= MOST_MARGIN_COVER
            shares = [f"{share:.1%}" for share in cover]
            lines.append([f"`{strategies}`", f"{truth['win_rate']:.1%}", f"{games:,}", *shares])
            print(*lines[-1], flush=True)
    headers = ["table", "the first wins", "games", "win rate", "margin", "mean score"]
    fill(PAGE, "coverage", f"Over {seeds:,} seeds each:\n\n{markdown_table(headers, lines)}")
    return is_met


def check_stopping(seeds: int) -> bool:
    lines = []
    is_met = True
    greedy = first_row("greedy,doubles-first", 40_000_000, TRUTH_SEED)["win_rate"]
    for a, b, rounds, count, lead in (
        ("random", "random", "one", seeds, 0.0),
        ("random", "random", "down", seeds // 20, 0.0),
        ("greedy", "doubles-first", "down", seeds, 2 * greedy - 1),
    ):
        winners, held = comparisons(a, b, cfsim.Rules(rounds=rounds), count, lead)
        is_met &= held >= LEAST_COVER and (a != b or winners <= MOST_FALSE_WINNERS)
        lines.append(
            [f"`{a}`, `{b}`", f"`{rounds}`", f"{count:,}", f"{winners:.1%}", f"{held:.1%}"]
        )
        print(*lines[-1], flush=True)
    headers = ["compared", "rounds", "seeds", "names a winner", "interval holds the true lead"]
    fill(PAGE, "stopping", markdown_table(headers, lines))
    return is_met


def main() -> None:
    checks = {
        "coverage": check_coverage,
        "experiments": check_experiments,
        "stopping": check_stopping,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4000)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    options = parser.parse_args()
    are_met = [checks[name](options.seeds) for name in options.only]
    sys.exit(0 if all(are_met) else 1)


if __name__ == "__main__":
    main()
