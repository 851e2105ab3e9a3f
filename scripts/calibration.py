"""Measure how often the intervals cover the truth, and write the tables of docs/statistics.md.

    python scripts/calibration.py [--seeds 4000]

It takes about an hour and a half of one core, and exits with status 1 if a target is missed.
"""

import argparse
import sys
from typing import Any

from measuring import ROOT, fill, markdown_table

import cfsim

FIGURES = "win_rate", "margin", "mean_score"
LEAST_COVER, MOST_MARGIN_COVER, MOST_FALSE_WINNERS = 0.935, 0.965, 0.05
TRUTH_SEED = 2**63
# The first strategy's intervals are checked. The last column is the games that give the truth.
MATCHES = {
    "greedy,doubles-first": ((200, 20_000), 40_000_000),
    "block-with-chickie,doubles-first": ((200, 20_000), 40_000_000),
    "random,greedy": ((200,), 4_000_000),
    "doubles-first,greedy*2,block-with-chickie": ((200, 20_000), 40_000_000),
}


def first_row(strategies: str, games: int, seed: int) -> dict[str, Any]:
    return cfsim.simulate(strategies, games, seed=seed, threads=1)._figures.summary()[0]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4000)
    seeds = parser.parse_args().seeds
    lines, truths, is_met = [], {}, True
    for strategies, (sizes, truth_games) in MATCHES.items():
        truths[strategies] = truth = first_row(strategies, truth_games, TRUTH_SEED)
        for games in sizes:
            cover = coverage(strategies, games, truth, seeds)
            is_met &= min(cover) >= LEAST_COVER and cover[1] <= MOST_MARGIN_COVER
            shares = [f"{share:.1%}" for share in cover]
            lines.append([f"`{strategies}`", f"{truth['win_rate']:.1%}", f"{games:,}", *shares])
            print(*lines[-1], flush=True)
    headers = ["table", "the first wins", "games", "win rate", "margin", "mean score"]
    page = ROOT / "docs" / "statistics.md"
    fill(page, "coverage", f"Over {seeds:,} seeds each:\n\n{markdown_table(headers, lines)}")

    lines = []
    for a, b, rounds, count, lead in (
        ("random", "random", "one", seeds, 0.0),
        ("random", "random", "down", seeds // 20, 0.0),
        (
            "greedy",
            "doubles-first",
            "down",
            seeds,
            2 * truths["greedy,doubles-first"]["win_rate"] - 1,
        ),
    ):
        winners, held = comparisons(a, b, cfsim.Rules(rounds=rounds), count, lead)
        is_met &= held >= LEAST_COVER and (a != b or winners <= MOST_FALSE_WINNERS)
        lines.append(
            [f"`{a}`, `{b}`", f"`{rounds}`", f"{count:,}", f"{winners:.1%}", f"{held:.1%}"]
        )
        print(*lines[-1], flush=True)
    headers = ["compared", "rounds", "seeds", "names a winner", "interval holds the true lead"]
    fill(page, "stopping", markdown_table(headers, lines))
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
