"""Measure the trained and searching players, and write the tables of docs/players.md.

    python scripts/strength.py [--work FOLDER]

It takes about two hours of one core. With --work it keeps its games, and can be resumed.
"""

import argparse
import dataclasses
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import CHAMPION_GAMES, ROOT, Row, fill, margin, markdown_table, measure, wins

import cfsim
from cfsim.game.presets import PRESETS
from cfsim.notation.rule_words import rules_title
from cfsim.plots import style
from cfsim.stats.intervals import estimate_in

BASE, QUICK = "doubles-first", "champion:samples=128"
BUDGETS = 8, 32, 128, 2048
MANY = 200_000


class ForgetfulChampion:
    """Champion with no memory of the round's draws, passes or moves."""

    def __init__(self) -> None:
        self._choose = cfsim.find_strategy(QUICK).player()

    def choose(self, view: cfsim.View) -> cfsim.Move:
        return self._choose(dataclasses.replace(view, events=()))


@dataclass(frozen=True)
class Trial:
    table: str
    title: str
    player: Any
    field: str = BASE
    players: int = 2
    games: int = MANY
    rules: cfsim.Rules | None = None


def trials(exploiter: str) -> list[Trial]:
    def at_both(table: str, title: str, player: Any, games: tuple[int, int]) -> list[Trial]:
        return [Trial(table, title, player, BASE, n, g) for n, g in zip((2, 4), games, strict=True)]

    found = [Trial("strength", "expert", "expert", "greedy")]
    found += [Trial("strength", "expert", "expert", BASE, players) for players in range(2, 7)]
    found += at_both("strength", "champion", "champion", (CHAMPION_GAMES[2], CHAMPION_GAMES[4]))
    for field in "rule-card", "expert":  # neither has a habit that champion knows
        found.append(Trial("strength", "champion", "champion", field, 2, 300))
        found.append(Trial("strength", "champion", "champion", field, 4, 600))
    found += at_both("strength", "clairvoyant (cheat)", "clairvoyant", (100, 400))
    for upper, lower in ("easy", "random"), ("medium", "easy"), ("hard", "medium"):
        found.append(Trial("ladder", upper, upper, lower))
    for samples in BUDGETS:
        games = (60, 200) if samples > 1000 else (200, 600)
        found += at_both("budget", str(samples), f"champion:samples={samples}", games)
    for title, player in {
        "everything": QUICK,
        "without playing for the game": f"{QUICK}:win_bonus=0",
        "without learning habits": f"{QUICK}:learns=false",
        "without habits, draws or passes": ForgetfulChampion,
    }.items():
        found += at_both("ingredients", title, player, (200, 600))
    found.append(Trial("exploit", "the exploiter", exploiter, "expert"))
    found.append(Trial("exploit", "the exploiter", exploiter, "champion", games=100))
    found.append(Trial("exploit", "the exploiter", exploiter, BASE))
    for rules, players in tables_everywhere():
        title = rules_title(rules)
        found.append(Trial("everywhere", title, "expert", BASE, players, 6000, rules))
        is_cheap = rules.set <= 9 or (rules.rounds == "one" and players > 2)
        count = 12 * players * (2 if is_cheap else 1)
        found.append(Trial("everywhere", title, "champion:samples=64", BASE, players, count, rules))
    return found


def tables_everywhere() -> list[tuple[cfsim.Rules, int]]:
    sets = [(cfsim.Rules(set=s), n) for s, n in product((12, 15, 18), (2, 4, 6))]
    presets = [
        (rules, n) for rules, n in product(PRESETS.values(), (2, 4)) if rules != cfsim.Rules()
    ]
    tables = [(cfsim.Rules(), n) for n in (3, 5, 6)] + sets + presets
    tables += [(PRESETS["family"], 8), (PRESETS["big-table"], 12)]
    # Champion takes minutes for a whole game of these, so one round stands for it.
    longest = cfsim.Rules(set=18), PRESETS["big-table"], PRESETS["marathon"]
    return [
        (
            rules.replace(rounds="one") if rules in longest else rules,
            min(n, 3) if rules.set == 6 else n,
        )
        for rules, n in tables
    ]


def run(trial: Trial, work: Path | None) -> Row:
    row = measure(
        trial.player,
        trial.field,
        trial.players,
        trial.games,
        rules=trial.rules,
        work=work,
        threads=1,
    )
    print(
        f"{trial.table}: {trial.title} of {trial.players}: {wins(row)}, {margin(row)}", flush=True
    )
    return {"table": trial.table, "title": trial.title, "field": trial.field} | row


def write_up(rows: list[Row]) -> None:
    page = ROOT / "docs" / "players.md"

    def of(table: str) -> list[Row]:
        return [row for row in rows if row["table"] == table]

    for table in "strength", "ladder", "exploit":
        lines = [
            [
                row["title"],
                row["field"],
                row["players"],
                wins(row),
                margin(row),
                f"{row['games']:,}",
            ]
            for row in of(table)
        ]
        headers = ["player", "against", "seats", "wins", "margin", "games"]
        fill(page, table, markdown_table(headers, lines))
    pairs = zip(of("ingredients")[::2], of("ingredients")[1::2], strict=True)
    lines = [[two["title"], margin(two), wins(four), margin(four)] for two, four in pairs]
    headers = ["", "heads-up margin", "one of four: wins", "margin"]
    fill(page, "ingredients", markdown_table(headers, lines))
    pairs = zip(of("everywhere")[::2], of("everywhere")[1::2], strict=True)
    lines = [[a["title"], a["players"], margin(a), margin(b), b["games"]] for a, b in pairs]
    headers = ["rules", "seats", "expert", "champion, 64 samples", "its games"]
    fill(page, "everywhere", markdown_table(headers, lines))
    default = str(cfsim.find_strategy("champion").params["samples"])
    curve = of("budget") + [
        r | {"title": default}
        for r in of("strength")
        if (r["name"], r["field"]) == ("champion", BASE)
    ]
    draw_budget(sorted(curve, key=lambda row: int(row["title"])))


def draw_budget(rows: list[Row]) -> None:
    figure, axes = style.stacked(2.5, 2.5, caption="champion against doubles-first, 95% intervals")
    for ax, players in zip(axes, (2, 4), strict=True):
        own = [row for row in rows if row["players"] == players]
        budgets = [int(row["title"]) for row in own]
        style.line(
            ax, 0, "champion", {int(row["title"]): estimate_in(row, "margin") for row in own}
        )
        ax.set(xscale="log", xlabel="samples", ylabel="margin, points a game")
        ax.minorticks_off()
        ax.set_xticks(budgets, map(str, budgets))
        style.title(ax, "Heads-up" if players == 2 else "One of four")
    style.save(figure, ROOT / "results" / "budget.png")


def tune_exploiter(path: Path, is_kept: bool) -> None:
    resume = is_kept and path.with_name(f"{path.name}.checkpoint").exists()
    cfsim.tune(
        "expert",
        field="expert",
        seed=7,
        threads=1,
        games=3000,
        out=path,
        resume=resume,
        overwrite=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    folder = options.work or ROOT / "results"
    folder.mkdir(exist_ok=True)
    exploiter = folder / "exploiter.toml"
    # Processes, because a searching player spends part of its time in Python.
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        tuning = pool.submit(tune_exploiter, exploiter, options.work is not None)
        rows: list[Row] = []
        for is_later in False, True:
            batch = [t for t in trials(str(exploiter)) if (t.table == "exploit") == is_later]
            rows += pool.map(partial(run, work=options.work), batch)
            tuning.result()
    (ROOT / "results" / "exploiter.toml").write_bytes(exploiter.read_bytes())
    (ROOT / "results" / "exploiter.toml.checkpoint").unlink(missing_ok=True)
    pd.DataFrame(rows).round(5).to_csv(ROOT / "results" / "strength.csv", index=False)
    write_up(rows)


if __name__ == "__main__":
    main()
