"""Measure everything that results/README.md reports, and write its tables and figures.

    python scripts/study.py [--only TABLE ...] [--quick --out FOLDER]

It takes about half an hour of one core. --quick plays only enough to show that the script works.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import study_tables
from findings import FINDINGS
from measuring import FRESH_SEED, ROOT, Row, measure

import cfsim
from cfsim.reports import style

CHOOSING_SEED = 11


@dataclass(frozen=True)
class Effort:
    out: Path
    is_quick: bool = False

    def games(self, count: int) -> int:
        return 24 if self.is_quick else count

    def some(self, *items: Any) -> tuple[Any, ...]:
        return items[:1] if self.is_quick else items

    def tables(self) -> Iterator[tuple[str, int]]:
        return product(self.some("standard", "family"), self.some(2, 4))


def situations(effort: Effort) -> Iterator[Row]:
    for name, (a, b), rules, games in effort.some(
        ("standard", ("doubles-first", "greedy"), "standard", 100_000),
        ("family", ("doubles-first", "greedy"), "family", 100_000),
        ("master", ("master", "expert"), "standard", 6000),
    ):
        found = cfsim.explain(a, b, games=effort.games(games), rules=rules, seed=CHOOSING_SEED)
        style.save(found.plot(), effort.out / f"why-{name}.png")
        for by, frame in ("situation", found.summary()), ("tile", found.by("tile")):
            for value, row in frame.iterrows():
                yield {"explanation": name, "by": by, "value": value} | dict(row)


def findings(effort: Effort) -> Iterator[Row]:
    """Each one's margin less that of `doubles-first`, in the same seat on the same deals."""
    fields = effort.some("greedy", "doubles-first", "rule-card", "expert")
    for finding, (rules, players), field in product(
        effort.some(*FINDINGS), effort.tables(), fields
    ):
        first, second = cfsim.tournament(
            [finding, "doubles-first"],
            effort.games(24_000),
            field=[field] * (players - 1),
            rules=rules,
            seed=FRESH_SEED,
        ).to_dict()["strategies"]
        sign = 1 if first["name"] == finding.name else -1
        low, gain, high = sorted(sign * second[f"margin_behind{e}"] for e in ("_low", "", "_high"))
        about = {"finding": finding.description, "rules": rules, "players": players, "field": field}
        yield about | {"gain": gain, "gain_low": low, "gain_high": high}


def tips(effort: Effort) -> Iterator[Row]:
    for rules, players in effort.tables():
        found = cfsim.study(
            players=players, rules=rules, games=effort.games(80_000), seed=CHOOSING_SEED
        ).to_dict()
        card = {"words": "card", "setting": " | ".join(found["card"].pop("rules"))}
        for row in [*found["tips"], found["card"] | card]:
            yield {"rules": rules, "players": players} | row


def cards(effort: Effort) -> Iterator[Row]:
    for (rules, players), field in product(
        effort.tables(), effort.some("doubles-first", "rule-card", "expert")
    ):
        row = measure("table-card", field, players, effort.games(100_000), rules=rules)
        yield {"rules": rules, "field": field} | row


def keeping(effort: Effort) -> Iterator[Row]:
    """Under `drawn_tile = "optional"`, among players who lay every drawn tile."""
    rules = cfsim.Rules(drawn_tile="optional")
    habits: dict[str, Callable[..., Any]] = {
        "always": lambda view, move: True,
        "when it would free an unseen double": lambda view, move: (
            cfsim.features.frees_unseen_doubles(view, move) > 0
        ),
        "when it would free 0-0": lambda view, move: (
            move.shows == 0 and view.is_unseen(0, 0) and not view.open_ends(0)
        ),
        "when you would be left with only doubles": lambda view, move: (
            not move.is_double and 0 < view.doubles_held == view.hand_size - 1
        ),
    }
    for (words, when), players in product(effort.some(*habits.items()), effort.some(2, 4)):
        keeper = cfsim.keeping("table-card", when)
        row = measure(keeper, "table-card", players, effort.games(2000), rules=rules)
        yield {"keeps": words} | row


def doubles(effort: Effort) -> Iterator[Row]:
    """Every way of saving doubles."""
    over = {
        "keep": effort.some(1, 2, 3, 4, "all"),
        "threshold": (1, 2, 3, 5, 7, 9, 12, 15, 18),
    }
    for players in effort.some(2, 4, 6):
        table = ["block-with-chickie", f"doubles-first*{players - 1}"]
        swept = cfsim.sweep(table, over=over, games=effort.games(36_000), seed=CHOOSING_SEED)
        for point in swept.to_dict()["points"]:
            row = {"players": players} | point["at"] | point["strategies"][0]
            yield row | {"keep": "all" if row["keep"] == "None" else str(row["keep"])}


def own_score(effort: Effort) -> Iterator[Row]:
    """The same features, trained to take few points and trained to finish ahead."""
    for players, objective in product(effort.some(2, 4, 6), ("score", "margin")):
        tuning = cfsim.tune(
            players=players,
            objective=objective,
            generations=1 if effort.is_quick else 50,
            games=effort.games(2000),
            seed=CHOOSING_SEED,
        )
        row = measure(tuning.strategy, "doubles-first", players, effort.games(180_000))
        yield {"objective": objective} | row


def luck(effort: Effort) -> Iterator[Row]:
    for players, name in product(effort.some(2, 4, 6), ("greedy", "rule-card", "expert")):
        table = [name, f"doubles-first*{players - 1}"]
        result = cfsim.simulate(table, effort.games(180_000), seed=CHOOSING_SEED)
        seats = result.by_seat().loc[name]["win_rate"]
        row = {"players": players, "name": name, "seat_spread": seats.max() - seats.min()}
        yield row | (result.variance_shares() or {})


def main_job(effort: Effort) -> None:
    result = cfsim.simulate("greedy,doubles-first", effort.games(1_000_000), seed=1)
    (effort.out / "main-job.txt").write_text(f"$ {result.command}\n{result}\n", encoding="utf-8")
    style.save(result.plot(), effort.out / "main-job.png")


TABLES = {
    each.__name__.replace("_", "-"): each
    for each in (situations, findings, tips, cards, keeping, doubles, own_score, luck)
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--out", type=Path, help="a copy of results/; by default results/ itself")
    options = parser.parse_args(arguments)
    if options.quick and not options.out:
        parser.error("--quick needs --out, so that it does not replace the real results")
    effort = Effort(options.out or ROOT / "results", options.quick)
    main_job(effort)
    for name in options.only:
        pd.DataFrame(TABLES[name](effort)).round(5).to_csv(effort.out / f"{name}.csv", index=False)
        print(f"{name}.csv is written", flush=True)
    study_tables.write(effort.out)


if __name__ == "__main__":
    main()
