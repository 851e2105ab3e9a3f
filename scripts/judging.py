"""Measure whether the judge's figures come true, and write the tables of docs/statistics.md.

    python scripts/judging.py [--only doors spread chances clear waiting] [--keep FOLDER]

It takes about two hours of one core. With --keep, it goes on from where it was stopped.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from measuring import FRESH_SEED, ROOT, fill, machine, markdown_table

import cfsim
from cfsim.advice import review_cache
from cfsim.advice.grading import graded, is_choice
from cfsim.advice.judge import USUAL_SAMPLES, judge
from cfsim.advice.outcomes import Outcome
from cfsim.advice.serving import Server
from cfsim.game.record import Decision, decisions
from cfsim.reports.grids import points
from cfsim.stats.batches import BATCHES, batch_interval
from cfsim.stats.intervals import Estimate, t_quantile

PAGE = ROOT / "docs" / "statistics.md"
Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Table:
    title: str
    players: int
    rules: cfsim.Rules

    def play(self, games: int, seed: int = FRESH_SEED) -> cfsim.Result:
        return cfsim.simulate(f"master*{self.players}", games, seed=seed, rules=self.rules)

    def choices(self) -> Iterator[tuple[cfsim.Record, Decision]]:
        """Yield one choice from each round of fresh games among `master`s."""
        chooser = random.Random(FRESH_SEED)
        for number in count():
            record = self.play(self.players, FRESH_SEED + number).replay(0)
            real = filter(is_choice, decisions(record))
            for _, its_choices in groupby(real, lambda each: each.round):
                yield record, chooser.choice(list(its_choices))

    def views(self, how_many: int) -> list[cfsim.View]:
        """List positions with no scores, so that they are played for the round's margin."""
        views = (each.view for _, each in islice(self.choices(), how_many))
        return [replace(view, totals=(0,) * self.players) for view in views]


TABLES = (
    Table("two players", 2, cfsim.Rules()),
    Table("four", 4, cfsim.Rules()),
    Table("six", 6, cfsim.Rules()),
    Table("four, double-twelve", 4, cfsim.Rules(set=12)),
    Table("three, `family`", 3, cfsim.find_rules("family")),
)


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def kept(self, name: str, work: Callable[..., Kept], *arguments: Any) -> Kept:
        path = self._folder / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(work(*arguments)))
        found: Kept = json.loads(path.read_text())
        return found


def typed_facts(view: cfsim.View) -> dict[str, Any]:
    """Keep only what a player in a hurry types: the hand, the table's ends and the hands' sizes."""
    facts: dict[str, Any] = {
        "hand": list(map(str, view.hand)),
        "opponents": [view.tiles_of(k) for k in range(1, view.players)],
    }
    if any(view.board.ends):
        facts["ends"] = view.board.listed_ends
    if view.toes_left:
        facts |= {"foot": view.foot, "toes": view.toes_left}
    return facts


def as_typed(view: cfsim.View) -> cfsim.View:
    return cfsim.position(**typed_facts(view), rules=view.rules)


def answers_agree(record: cfsim.Record, choice: Decision) -> bool:
    """Put one position to `advise`, to a hint or the tutor, to a review and to the engine."""
    advice = cfsim.advise(record, move=choice.number).to_dict()
    hint = cfsim.advise(choice.view).to_dict()
    judged = graded([choice])[0].judgement
    reviewed = [judged.figure(move).value for move in judged.moves]
    facts = typed_facts(choice.view) | {"rules": record.rules.to_dict()}
    served = Server("master", None, [], []).answer(json.dumps(facts | {"values": True}))
    typed = cfsim.advise(facts).summary()
    return (
        hint == advice
        and reviewed == [move["margin"] for move in advice["moves"]]
        and [move["value"] for move in served["moves"]] == list(typed.margin)
    )


def check_doors(_: Checkpoints) -> None:
    same = [answers_agree(*each) for table in TABLES for each in islice(table.choices(), 6)]
    text = f"They gave the same moves and figures in {sum(same)} of {len(same)} positions."
    fill(PAGE, "doors", text)


def figures_by_seed(view: cfsim.View, seeds: int) -> list[list[Estimate]]:
    """Give, for each seed, the margins of `master`'s two best moves and the gap between them."""
    by_seed = []
    for seed in range(seeds):
        judged = judge(view, seed=seed)
        first, second = (view.moves[k] for k in np.argsort(-judged.network_values)[:2])
        by_seed.append([judged.figure(first), judged.figure(second), judged.lead(first, second)])
    return by_seed


def check_spread(checkpoints: Checkpoints) -> None:
    lines = []
    for number, table in enumerate(TABLES):
        views = table.views(20)
        cells = []
        for kind, its_views in ("whole", views), ("typed", list(map(as_typed, views[:10]))):
            found = np.array(
                [
                    checkpoints.kept(f"spread-{number}-{kind}-{k}", figures_by_seed, view, 8)
                    for k, view in enumerate(its_views)
                ]
            )
            values, lows, highs = np.moveaxis(found, -1, 0)
            stated = (((highs - lows) / 2 / t_quantile(BATCHES - 1)) ** 2).mean(axis=1)
            seen = values.var(axis=1, ddof=1)
            for figures in slice(0, 2), slice(2, 3):
                is_sampled = stated[:, figures] > 1e-9
                ratios = seen[:, figures][is_sampled] / stated[:, figures][is_sampled]
                cells.append(f"{np.sqrt(ratios.mean()):.2f}")
        lines.append([table.title, *cells])
    headers = ["table", "a move's margin", "the gap between two", "typed: margin", "typed: gap"]
    fill(PAGE, "spread", markdown_table(headers, lines))


def chances_and_results(table: Table, positions: int) -> list[tuple[float, float]]:
    """Set each stated chance beside what followed.

    That is the round as it was really played, and then the later rounds of many other games.
    """
    rounds = table.play(1200, FRESH_SEED - 1).rounds
    scores = rounds.sort_values(["round", "game", "seat"]).score.to_numpy()
    by_round = scores.reshape(table.rules.round_count, -1, table.players)
    pairs = []
    with_scores = (each for each in table.choices() if any(each[1].view.totals))
    for record, choice in islice(with_scores, positions):
        view = choice.view
        stated = judge(view, samples=2 * BATCHES).figure(choice.move, Outcome.WIN_CHANCE).value
        after_round = np.add(view.totals, record.rounds[choice.round].scores)
        finals = after_round + by_round[choice.round + 1 :].sum(axis=0)
        wins = finals == finals.min(axis=1, keepdims=True)
        pairs.append((stated, float((wins[:, view.seat] / wins.sum(axis=1)).mean())))
    return pairs


def check_chances(checkpoints: Checkpoints) -> None:
    pairs = [
        pair
        for number, table in enumerate(TABLES)
        for pair in checkpoints.kept(f"chances-{number}", chances_and_results, table, 1000)
    ]
    frame = pd.DataFrame(pairs, columns=["stated", "won"])
    lines = []
    for _, part in frame.groupby((frame.stated * 10).astype(int).clip(upper=9)):
        off = batch_interval(100 * (part.won - part.stated).to_numpy())
        means = f"{part.stated.mean():.1%}", f"{part.won.mean():.1%}"
        lines.append([*means, points(off, "+"), f"{len(part):,}"])
    fill(PAGE, "chances", markdown_table(["stated", "won", "off by", "positions"], lines))


def sure_margins(view: cfsim.View) -> dict[str, float]:
    judged = judge(view, 16 * USUAL_SAMPLES[view.highest], seed=FRESH_SEED)
    return {str(move): judged.figure(move).value for move in judged.moves}


def clear_move(view: cfsim.View) -> str | None:
    advice = cfsim.advise(view)
    return None if advice.is_close else str(advice.moves[0])


def check_clear(checkpoints: Checkpoints) -> None:
    lines = []
    for number, table in enumerate(TABLES):
        wrong: dict[str, list[bool]] = {"whole": [], "typed": []}
        for k, view in enumerate(table.views(100)):
            for kind, shown in ("whole", view), ("typed", as_typed(view)):
                move = checkpoints.kept(f"clear-{number}-{kind}-{k}", clear_move, shown)
                if move is not None:
                    sure = checkpoints.kept(f"sure-{number}-{k}", sure_margins, view)
                    wrong[kind].append(max(sure.values()) - sure[move] > 1)
        lines.append([table.title, *(f"{sum(each)} of {len(each)}" for each in wrong.values())])
    fill(PAGE, "clear", markdown_table(["table", "the whole view", "typed"], lines))


def seconds_for(*words: str) -> float:
    """Time a whole command, with its machine code on disk, but no review."""
    times = []
    for _ in range(3):
        shutil.rmtree(review_cache.folder(), ignore_errors=True)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "cfsim", *words], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def check_waiting(_: Checkpoints) -> None:
    with tempfile.TemporaryDirectory() as folder:
        game = f"{folder}/game.json"
        TABLES[0].play(2).replay(0).save(game)
        review = seconds_for("review", game)
    advise = seconds_for("advise", "--hand=9-4 6-6 3-0 0-0", "--ends=6 4 4 0", "--opponents=3,5")
    text = (
        f"`cfsim advise` took {advise:.1f} s, and the review of a ten-round game heads-up "
        f"{review:.0f} s, on two cores ({machine()})."
    )
    fill(PAGE, "waiting", text)


def main() -> None:
    checks = {
        "doors": check_doors,
        "spread": check_spread,
        "chances": check_chances,
        "clear": check_clear,
        "waiting": check_waiting,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    parser.add_argument("--keep", type=Path, help="a folder for what has been measured")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checkpoints = Checkpoints(options.keep or Path(scratch))
        for name in options.only:
            checks[name](checkpoints)
            print(f"Wrote {name}.", flush=True)


if __name__ == "__main__":
    main()
