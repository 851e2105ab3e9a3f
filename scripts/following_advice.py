"""Measure what following advice gains, and write that table of docs/statistics.md.

    python scripts/following_advice.py [--only TABLE ...] [--games 300] [--baseline FOLDER]

It takes about five hours of one core. Each game is added to results/following-advice.csv and is not
played again, so delete that file's rows for `coach` when the judge changes.
With --baseline, a checkout of release 3.0.0, that release's advice plays the same deals instead.
"""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from measuring import FRESH_SEED, ROOT, fill, markdown_table

import cfsim
from cfsim.reports.grids import percent, points
from cfsim.stats.batches import as_chance, batch_interval

GAMES_FILE = ROOT / "results" / "following-advice.csv"
COLUMNS = "table", "player", "game", "margin", "win"
COACH = "coach"
BASELINE = "3.0.0"
TABLES = {
    "heads-up": ["master"],
    "doubles-first": ["doubles-first"] * 3,
    "masters": ["master"] * 3,
    "unseen": ["table-card", "keep-variety", "show-scarce"],  # not used to design the judge
}


def margin_and_win(table: str, player: str, number: int) -> tuple[float, float]:
    """Play one game. A deal is played from each seat in turn."""
    opponents = [cfsim.find_strategy(name) for name in TABLES[table]]
    players = len(opponents) + 1
    game = cfsim.Game(players, seed=FRESH_SEED + 1, number=number)
    seat = number % players
    while not game.is_over:
        view = game.view()
        if len(view.moves) == 1:
            game.play(view.moves[0])
        elif game.seat != seat:
            game.play(opponents[(game.seat - seat) % players - 1].choose(view))
        elif player == COACH:
            game.play(cfsim.find_strategy(COACH).choose(view))
        else:
            game.play(cfsim.advise(view).moves[0])
    totals = game.totals
    margin = (sum(totals) - players * totals[seat]) / (players - 1)
    return margin, (totals[seat] == min(totals)) / totals.count(min(totals))


def play(table: str, player: str, games: int) -> None:
    if not GAMES_FILE.exists():
        GAMES_FILE.write_text(",".join(COLUMNS) + "\n")
    played = pd.read_csv(GAMES_FILE)
    done = set(played.game[(played.table == table) & (played.player == player)])
    for number in sorted(set(range(games)) - done):
        figures = (f"{each:.6g}" for each in margin_and_win(table, player, number))
        with GAMES_FILE.open("a", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow([table, player, number, *figures])


def by_deal(games: pd.DataFrame, players: int) -> pd.DataFrame:
    """Average the games of each deal that has been played from every seat."""
    deals = games.groupby(games.game // players)
    return deals[["margin", "win"]].mean()[deals.size() == players]


def table_of_figures() -> str:
    played = pd.read_csv(GAMES_FILE)
    lines = []
    for table, opponents in TABLES.items():
        players = len(opponents) + 1
        now, before = (
            by_deal(played[(played.table == table) & (played.player == player)], players)
            for player in (COACH, BASELINE)
        )
        if len(now) < 2:
            continue
        gains = (now.margin - before.margin).dropna().to_numpy()
        lines.append(
            [
                ", ".join(f"`{name}`" for name in opponents),
                len(now) * players,
                percent(as_chance(batch_interval(now.win.to_numpy()))),
                points(batch_interval(now.margin.to_numpy()), "+"),
                points(batch_interval(gains), "+") if len(gains) == len(now) else "",
            ]
        )
    headers = ["opponents", "games", "win rate", "margin", f"above {BASELINE}'s advice"]
    return markdown_table(headers, lines)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--baseline", type=Path)
    options = parser.parse_args()
    if options.baseline and not Path(cfsim.__file__).is_relative_to(options.baseline.resolve()):
        environment = os.environ | {"PYTHONPATH": str(options.baseline.resolve())}
        sys.exit(subprocess.call([sys.executable, *sys.argv], env=environment))
    for table in options.only:
        play(table, BASELINE if options.baseline else COACH, options.games)
    if not options.baseline:
        fill(ROOT / "docs" / "statistics.md", "following", table_of_figures())


if __name__ == "__main__":
    main()
