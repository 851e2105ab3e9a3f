"""Measure everything that results/README.md reports, and write its tables and figures.

    python scripts/study.py [--only TABLE ...] [--keep-cards] [--quick --out FOLDER]

It takes about an hour of one core. --quick plays only enough to show that the script works.
--keep-cards measures the cards that are there, without searching for them again.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import study_tables
from measuring import FRESH_SEED, ROOT, Row, measure

import cfsim
from cfsim.advice.judge import judge
from cfsim.cards import standard
from cfsim.cards.card import Card
from cfsim.cards.files import card_from_table
from cfsim.experiments.study.find_card import budget_for, card_for
from cfsim.experiments.study.table import StudiedTable
from cfsim.files.settings import read_toml
from cfsim.game.record import turns
from cfsim.reports import style
from cfsim.stats.batches import batch_interval
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.lookup.finder import StrategyLike

CHOOSING_SEED = 11
CARD_GAMES = {2: 80_000, 4: 160_000}  # with four players, a line's gain is harder to detect


@dataclass(frozen=True)
class Effort:
    out: Path
    is_quick: bool = False
    keeps_cards: bool = False

    def games(self, count: int) -> int:
        return 24 if self.is_quick else count

    def some(self, *items: Any) -> tuple[Any, ...]:
        return items[:1] if self.is_quick else items

    def tables(self) -> Iterator[tuple[str, int]]:
        return product(self.some("standard", "family"), self.some(2, 4))

    def cards(self) -> Iterator[tuple[str, int]]:
        return product(self.some("pocket", "points"), self.some(2, 4))


def card_path(effort: Effort, kind: str, players: int) -> Path:
    return effort.out / f"{kind}-{players}.toml"


def card_at(effort: Effort, kind: str, players: int) -> Card:
    path = card_path(effort, kind, players)
    return card_from_table(read_toml(path), path)


@cache
def found_card(effort: Effort, kind: str, players: int) -> cfsim.FoundCard:
    """Find and measure one card, and write its file and its page."""
    table = StudiedTable(players, None, effort.games(CARD_GAMES[players]), {"seed": CHOOSING_SEED})
    budget = budget_for(table, 1 if effort.is_quick else None, has_points=kind == "points")
    known = card_at(effort, kind, players) if effort.keeps_cards else None
    with table.driver.working():
        found = cfsim.FoundCard(card_for(table, budget, known))
    path = card_path(effort, kind, players)
    found.save_card(path, overwrite=True)
    cfsim.report(found, path.with_suffix(".html"), overwrite=True)
    if not effort.is_quick:
        shutil.copy(path, standard.FOLDER)
    print(f"{path.name} is written", flush=True)
    return found


def lines(effort: Effort) -> Iterator[Row]:
    """What each line of the four cards is worth, and why."""
    for kind, players in effort.cards():
        by_line = found_card(effort, kind, players).summary().rename_axis("text").reset_index()
        for _, row in by_line.iterrows():
            yield {"kind": kind, "players": players} | dict(row)


def cards(effort: Effort) -> Iterator[Row]:
    """How often each card wins, and its shorter versions, as their pages give it."""
    for kind, players in effort.cards():
        found = found_card(effort, kind, players).to_dict()
        card = found["card"]
        results = [(card, each) for each in [card | {"name": found["field"]}, *card["against"]]]
        results += [(each, each["against"]) for each in card["shorter"]]
        results += [(each, each["against_master"]) for each in [card, *card["shorter"]]]
        for version, result in results:
            places = " ".join(str(card["rules"].index(rule) + 1) for rule in version["rules"])
            row = {"kind": kind, "players": players, "lines": places, "field": result["name"]}
            yield row | {key: result[key] for key in result if key.startswith(("win_", "margin"))}


def lengths(effort: Effort) -> Iterator[Row]:
    """Each card cut down to its most valuable lines, and `master`, among `expert`s."""
    worths = pd.read_csv(effort.out / "lines.csv").set_index(["kind", "players", "text"]).gain
    for kind, players in effort.cards():
        sentences = card_at(effort, kind, players).sentences
        by_worth = sorted(sentences, key=lambda text: -worths[kind, players, text])
        for size in range(len(sentences) + 1):
            shorter = cfsim.card([text for text in sentences if text in by_worth[:size]])
            row = measure(shorter, "expert", players, effort.games(12_000))
            yield {"kind": kind, "lines": size} | row
    for players in effort.some(2, 4):
        yield {"kind": "master"} | measure("master", "expert", players, effort.games(6000))


def judged(effort: Effort) -> Iterator[Row]:
    """The judge's rating of each pocket line, in positions where that line decides the move."""
    wanted = 2 if effort.is_quick else 200
    for players in effort.some(2, 4):
        card = card_at(effort, "pocket", players)
        leads: list[list[float]] = [[] for _ in card.lines]
        for view, own in choices_among_experts(card, players):
            for place, its_leads in enumerate(leads):
                if len(its_leads) < wanted:
                    other = CardStrategy(card.without(place)).choose(view)
                    if other != own:
                        its_leads.append(judge(view, samples=64).lead(own, other).value)
            if all(len(each) == wanted for each in leads):
                break
        for text, its_leads in zip(card.sentences, leads, strict=True):
            lead = batch_interval(np.array(its_leads)).named("lead")
            yield {"players": players, "text": text} | lead


def choices_among_experts(card: Card, players: int) -> Iterator[tuple[cfsim.View, cfsim.Move]]:
    table: list[StrategyLike] = [CardStrategy(card), f"expert*{players - 1}"]
    for seed in count(FRESH_SEED):
        for view, move in turns(cfsim.simulate(table, players, seed=seed).replay(0)):
            if view.seat == 0 and len(view.moves) > 1:
                yield view, move


def hurrying(effort: Effort) -> Iterator[Row]:
    """What it is worth to play each double as soon as it fits."""
    for rules in effort.some("standard", "family"):
        games = effort.games(100_000)
        found = cfsim.explain(
            "doubles-first", "greedy", games=games, tips=0, rules=rules, seed=CHOOSING_SEED
        )
        for tile, row in found.by("tile").iterrows():
            yield {"rules": rules, "tile": tile} | dict(row)


def tips(effort: Effort) -> Iterator[Row]:
    """Measure the players' tips, and write their pages for the standard rules."""
    for rules, players in effort.tables():
        found = cfsim.measure_tips(
            players=players, rules=rules, games=effort.games(80_000), seed=CHOOSING_SEED
        )
        if rules == "standard":
            cfsim.report(found, effort.out / f"tips-{players}.html", overwrite=True)
        for row in found.to_dict()["tips"]:
            yield {"rules": rules, "players": players} | row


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
    """The best way of saving doubles, against dumping them. It is chosen on other deals."""
    for rules, players in product(effort.some("standard", "family"), effort.some(2, 3, 4, 5, 6)):
        chosen = best_blocker(effort, rules, players)
        blocker = cfsim.find_strategy("block-with-chickie").with_params(**chosen)
        sides = {"blocker": (blocker, "doubles-first"), "dumper": ("doubles-first", blocker)}
        for side, (player, field) in sides.items():
            row = measure(player, field, players, effort.games(240_000), rules=rules)
            yield {"rules": rules, "side": side, "blocker": blocker.label} | row


def best_blocker(effort: Effort, rules: str, players: int) -> Row:
    # A player who lets its doubles go while over half of a hand is left is really dumping them.
    half = cfsim.find_rules(rules).tiles_dealt(players) // 2
    over = {
        "keep": effort.some(1, 2, "all"),
        "threshold": [tiles for tiles in effort.some(1, 2, 3, 5, 7, 10) if tiles <= half],
        "release": [tiles for tiles in effort.some(0, 1, 2, 3, 4, 5, 7, 10) if tiles <= half],
    }
    swept = cfsim.sweep(
        "block-with-chickie",
        over,
        effort.games(12_000),
        field=f"doubles-first*{players - 1}",
        rules=rules,
        seed=CHOOSING_SEED,
    )
    best = max(swept.to_dict()["points"], key=lambda point: point["strategies"][0]["win_rate"])
    return {name: None if value == "all" else value for name, value in best["at"].items()}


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
    for players, name in product(effort.some(2, 4, 6), ("doubles-first", "rule-card", "expert")):
        table = [name, f"greedy*{players - 1}"]
        result = cfsim.simulate(table, effort.games(180_000), seed=CHOOSING_SEED)
        yield {"players": players, "name": name} | dict(result.luck().loc[name])


def main_job(effort: Effort) -> None:
    result = cfsim.simulate("greedy,doubles-first", effort.games(1_000_000), seed=1)
    (effort.out / "main-job.txt").write_text(f"$ {result.command}\n{result}\n", encoding="utf-8")
    style.save(result.plot(), effort.out / "main-job.png")


TABLES = {
    each.__name__.replace("_", "-"): each
    for each in (lines, cards, lengths, judged, tips, hurrying, keeping, doubles, own_score, luck)
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--keep-cards", action="store_true")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--out", type=Path, help="a copy of results/; by default results/ itself")
    options = parser.parse_args(arguments)
    if options.quick and not options.out:
        parser.error("--quick needs --out, so that it does not replace the real results")
    effort = Effort(options.out or ROOT / "results", options.quick, options.keep_cards)
    main_job(effort)
    for name in options.only:
        pd.DataFrame(TABLES[name](effort)).round(5).to_csv(effort.out / f"{name}.csv", index=False)
        print(f"{name}.csv is written", flush=True)
    study_tables.write(effort.out)


if __name__ == "__main__":
    main()
