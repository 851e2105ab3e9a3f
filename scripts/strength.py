"""Measure the built-in players, and write the tables of docs/players.md.

    python scripts/strength.py [--afresh] [--only WORDS]

A released player's games never change, so rows that results/strength.csv holds are not played
again, unless with --afresh. All of them take about three hours of one core.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from measuring import ROOT, Row, fill, margin, markdown_table, measure, wins

import cfsim
from cfsim.game.presets import PRESETS

TABLE = ROOT / "results" / "strength.csv"
PAGE = ROOT / "docs" / "players.md"
EXPLOITER = "results/exploiter.npz"
CURRENT = "random", "doubles-first", "pocket-card", "points-card", "expert", "master", "grandmaster"
SUPERSEDED = "easy", "rule-card", "table-card", "champion", "clairvoyant"
AGAINST_MASTER = "table-card", "pocket-card", "points-card", "expert"
OPPONENTS = (
    ("doubles-first", 2),
    ("expert", 2),
    ("master", 2),
    ("doubles-first", 4),
    ("expert", 4),
    ("master", 4),
)
SEARCHERS = {  # games, by opponent and table size
    "champion": {
        ("doubles-first", 2): 1500,
        ("expert", 2): 200,
        ("master", 2): 200,
        ("doubles-first", 4): 1200,
        ("expert", 4): 200,
    },
    "grandmaster": {
        ("master", 2): 1000,
        ("champion", 2): 80,
        ("expert", 2): 1000,
        ("master", 4): 1000,
        ("expert", 4): 1000,
    },
    "clairvoyant": {("doubles-first", 2): 100, ("doubles-first", 4): 400},
}


@dataclass(frozen=True)
class Trial:
    player: str
    field: str
    players: int
    games: int
    rules: str = "standard"
    """A preset, or a set's size."""

    @property
    def key(self) -> str:
        return f"{self.player} v {self.field}, {self.players} seats, {self.rules}, {self.games}"

    def played(self, threads: int | None) -> Row:
        rules = cfsim.Rules(set=int(self.rules)) if self.rules.isdigit() else PRESETS[self.rules]
        player = ROOT / self.player if self.player == EXPLOITER else self.player
        return measure(player, self.field, self.players, self.games, rules=rules, threads=threads)


def common_trials() -> list[Trial]:
    found = [
        Trial(player, field, players, 6000 if "master" in (player, field) else 100_000)
        for player in (*CURRENT, *SUPERSEDED)
        for field, players in OPPONENTS
        if player not in (field, *SEARCHERS) and (field != "master" or player in AGAINST_MASTER)
    ]
    return found + [
        Trial(player, *against, games)
        for player, trials in SEARCHERS.items()
        for against, games in trials.items()
    ]


def trials_everywhere() -> list[Trial]:
    sizes: dict[str, tuple[int, ...]] = {"standard": (3, 5, 6), "family": (2, 4, 8)}
    sizes |= dict.fromkeys(["costly-blanks", "12", "15", "18"], (2, 3, 4, 6))
    sizes |= {"quick": (2, 3), "marathon": (2, 4), "big-table": (2, 12)}
    games = {"15": 480, "18": 480, "marathon": 480, "big-table": 1200, "12": 1200}
    return [
        Trial("master", "expert", players, games.get(rules, 2400), rules)
        for rules, tables in sizes.items()
        for players in tables
    ]


def exploiter_trials() -> list[Trial]:
    return [Trial(EXPLOITER, "master", 2, 6000), Trial(EXPLOITER, "grandmaster", 2, 60)]


def win_table(
    rows: dict[str, Row], players: Sequence[str], columns: dict[str, tuple[str, int]]
) -> str:
    """Tabulate win rates. Each column is a title, with its opponent and table size."""
    cells = {(t.player, t.field, t.players): wins(rows[t.key]) for t in common_trials()}
    lines = [
        [f"`{player}`", *(cells.get((player, *column), "") for column in columns.values())]
        for player in players
    ]
    return markdown_table(["wins against", *columns], lines)


def write_up(rows: dict[str, Row]) -> None:
    for players, name in (2, "heads-up"), (4, "one-of-four"):
        columns = {f"`{field}`": (field, size) for field, size in OPPONENTS if size == players}
        fill(PAGE, name, win_table(rows, CURRENT, columns))
    columns = {f"`{field}`, {size} players": (field, size) for field, size in OPPONENTS}
    fill(PAGE, "superseded", win_table(rows, SUPERSEDED, columns))
    duels = [t for t in common_trials() if t.field == "champion"] + exploiter_trials()
    lines = [
        [
            t.player.replace(EXPLOITER, "the exploiter"),
            t.field,
            wins(row),
            margin(row),
            str(t.games),
        ]
        for t in duels
        for row in [rows[t.key]]
    ]
    fill(PAGE, "duels", markdown_table(["player", "against", "wins", "margin", "games"], lines))
    margins: dict[str, list[str]] = {}
    for t in trials_everywhere():
        title = f"double-{t.rules}" if t.rules.isdigit() else f"`{t.rules}`"
        margins.setdefault(title, []).append(f"{t.players} seats: {margin(rows[t.key])}")
    lines = [[title, "; ".join(cells)] for title, cells in margins.items()]
    fill(PAGE, "everywhere", markdown_table(["rules", "`master`'s margin among `expert`s"], lines))


def stored_rows() -> dict[str, Row]:
    frame = pd.read_csv(TABLE, index_col="trial")
    return {str(key): dict(row) for key, row in frame.iterrows()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--afresh", action="store_true")
    parser.add_argument("--only", default="", help="the trials whose name holds these words")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    trials = [*common_trials(), *trials_everywhere(), *exploiter_trials()]
    for trial in trials:
        if options.only in trial.key and (options.afresh or trial.key not in stored_rows()):
            row = trial.played(options.threads)
            print(f"{trial.key}: {wins(row)}, {margin(row)}", flush=True)
            frame = pd.DataFrame.from_dict(stored_rows() | {trial.key: row}, orient="index")
            frame.drop(columns="name", errors="ignore").round(5).to_csv(TABLE, index_label="trial")
    if {trial.key for trial in trials} <= (rows := stored_rows()).keys():
        write_up(rows)


if __name__ == "__main__":
    main()
