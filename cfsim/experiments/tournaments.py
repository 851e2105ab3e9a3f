"""`tournament`: many strategies, all against all, with ratings."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, notice
from cfsim.experiments.bench import Experiment, Shelf
from cfsim.experiments.schedules import schedule
from cfsim.experiments.standings import Standings
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.game.presets import RulesLike, find_rules, rules_title
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.game.wording import counted
from cfsim.reading import FilePath, plain_name, whole_number
from cfsim.runs.match import Match, address_of, distinct_labels, identity
from cfsim.runs.presenting import INTERVALS, Panels, Table, estimate_in, frame_of, percent, points
from cfsim.runs.setup import command_line
from cfsim.strategies.base import Strategy
from cfsim.strategies.catalogue import PLAYS_AS, built_ins
from cfsim.strategies.finding import Strategies, find_strategies, listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ENTRANTS = 64
_MOST_DEALS_A_PASS = 2**16


class Tournament(Experiment):
    """Made by `cfsim.tournament`."""

    _kind = "tournament"

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.cycles: list[list[str]] = data["cycles"]
        """Threes in which each really beats the next, and the last the first."""

    def summary(self) -> pd.DataFrame:
        """By strategy, best first: the ranks that it may hold, rating, win_rate and margin."""
        return frame_of(self._data["strategies"], "strategy")

    def head_to_head(self) -> pd.DataFrame:
        """By strategy and opponent: its `share` of their wins, and if it really `beats` them."""
        return frame_of(self._data["head_to_head"], "strategy", "against")

    def plot(self, ax: Panels = None) -> Figure:
        """Ratings with their intervals, and the head-to-head matrix."""
        from cfsim.plots import experiments

        return experiments.tournament_figure(self._data, ax)

    def _conditions(self) -> str:
        data = self._data
        tables = f"{counted(data['tables'], 'table')} of {data['players']}"
        deals = counted(data["deals"], "deal")
        if data["tables"] > 1:
            deals = (
                f"all on the same {deals}" if self._same_deals else f"each with {deals} of its own"
            )
        rules = rules_title(self.rules)
        return f"{self._games_played()} at {tables}, {deals}, {rules}, seed {self.seed}"

    @property
    def _same_deals(self) -> bool:
        return bool(self._data.get("same_deals", True))  # release 1 knew no other way

    @property
    def command(self) -> str:
        return super().command + (" --same-deals" if self._same_deals else "")

    def _tables(self) -> list[Table]:
        standings = self._data["strategies"]
        rows = [
            [
                row["name"],
                "-".join(map(str, sorted({row["best_rank"], row["worst_rank"]}))),
                "{:+z.0f} [{:+z.0f}, {:+z.0f}]".format(*estimate_in(row, "rating"))
                if row["rating_high"] - row["rating_low"] > 2
                else points(estimate_in(row, "rating"), "+"),
                percent(estimate_in(row, "win_rate")),
                points(estimate_in(row, "margin"), "+"),
            ]
            for row in standings
        ]
        note = f"{INTERVALS} Ranks allow for the many comparisons. Ratings are in Elo."
        return [
            Table(["strategy", "rank", "rating", "win rate", "margin"], rows, note=note),
            self._matrix(),
        ]

    def _matrix(self) -> Table:
        names = [row["name"] for row in self._data["strategies"]]
        cells = {(cell["name"], cell["against"]): cell for cell in self._data["head_to_head"]}

        def text(a: str, b: str) -> str:
            if a == b:
                return "-"
            is_real = cells[a, b]["beats"] or cells[b, a]["beats"]
            return f"{100 * cells[a, b]['share']:.0f}{'' if is_real else '?'}"

        return Table(
            ["", *(str(number) for number in range(1, len(names) + 1))],
            [[f"{n} {a}", *(text(a, b) for b in names)] for n, a in enumerate(names, 1)],
            "Head to head: the row's percentage of the games that either won",
            "A ? marks a pair that is too close to call from the tables that they shared. "
            "Ranks draw on all tables.",
        )


def tournament(
    strategies: Strategies = "all",
    games: int | float | str = 100_000,
    *,
    players: int | str = 2,
    same_deals: bool = False,
    seed: int | str | None = None,
    rules: RulesLike = None,
    threads: int | str | None = None,
    python: bool = False,
    out: FilePath | None = None,
    resume: bool = False,
    client: Any = None,
    progress: bool = False,
) -> Tournament:
    """Rate strategies at tables of `players`. Each plays about `games` games.

    "all" stands for every built-in that does not search. `same_deals` repeats a tournament of
    release 1, whose tables shared their deals. The other options are `simulate`'s.
    """
    wanted = whole_number(games, "games", 1, MOST_GAMES)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    shelf, rules = Shelf("tournament", out, resume, seed), find_rules(rules)
    shelf.same_deals |= same_deals
    entrants = _entrants(strategies, shelf.stored_labels(), keep_twins=shelf.same_deals)
    tables = schedule(len(entrants), size)
    matches = [
        Match.seat([entrants[e] for e in table], rules, _seed_of(number, shelf), python=python)
        for number, table in enumerate(tables)
    ]
    deals = max(-(-wanted // (size * sum(0 in table for table in tables))), 2)
    standings = Standings(distinct_labels(entrants), tables, matches[0].setup, shelf.same_deals)
    with shelf.bench(matches, deals * size * len(tables), threads, client, progress) as bench:
        # Passes over all the tables, so that whatever is finished is balanced.
        step = 512 if all(match.policies for match in matches) else 2
        try:
            while part := range(standings.deals, min(standings.deals + step, deals)):
                standings.add(part, (bench.by_deal(index, part) for index in range(len(tables))))
                step = min(2 * step, _MOST_DEALS_A_PASS)
        except KeyboardInterrupt:
            if not standings.deals:
                raise
        words = ["tournament", ",".join(map(address_of, entrants)), "--players", size]
        data = {
            "games": standings.deals * size * len(tables),
            "deals": standings.deals,
            "same_deals": shelf.same_deals,
            "players": size,
            "tables": len(tables),
            "seed": shelf.seed,
            "rules": rules.to_dict(),
            "interrupted": standings.deals < deals,
            **standings.figures(),
            "command": command_line([*words, "--games", wanted], shelf.seed, rules),
        }
        shelf.write(result := Tournament(data | {"verdict": _verdict(data)}))
    return result


def _seed_of(table: int, shelf: Shelf) -> int:
    """Tables that shared their deals would share their luck, and say much less for their games."""
    return shelf.seed if shelf.same_deals or not table else chance.split(shelf.seed, table) >> 11


def _entrants(strategies: Strategies, stored: set[str], *, keep_twins: bool) -> list[Strategy]:
    """In a tournament that is resumed, "all" means those whose labels are `stored`."""
    quick = [
        each
        for each in built_ins().values()
        if not each._searches and (each.label in stored if stored else each.name not in PLAYS_AS)
    ]
    found: dict[object, Strategy] = {}
    for item in listed(strategies):
        is_all = isinstance(item, str) and plain_name(item) == "all"
        for each in quick if is_all else find_strategies([item]):
            found.setdefault(identity(each), each)
    players: dict[object, Strategy] = {}
    for each in found.values():
        is_twin = each._is_built_in and each.name in PLAYS_AS and not keep_twins and len(found) > 2
        key = identity(built_ins()[PLAYS_AS[each.name]] if is_twin else each)
        if (first := players.setdefault(key, each)) is not each:
            notice(f"{each.name} plays exactly as {first.name} does, so it enters only once.")
    entrants = list(players.values())
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise CfsimError(
            f"A tournament takes 2 to {MOST_ENTRANTS} different strategies, not {len(entrants)}. "
            "List them with commas, or say all."
        )
    return entrants


def _verdict(data: dict[str, Any]) -> str:
    leaders = [row["name"] for row in data["strategies"] if row["best_rank"] == 1]
    if len(leaders) == 1:
        text = f"{leaders[0]} is best."
        first, richest = data["strategies"][0], max(data["strategies"], key=itemgetter("margin"))
        if richest["margin_low"] > first["margin_high"]:
            text += f" The margin disagrees: {richest['name']} has the largest."
    else:
        text = f"Too close to call for first place: {', '.join(leaders)}."
    if not (cycles := data["cycles"]):
        return f"{text} No three beat each other in a circle."
    shown = "; ".join(f"{a} beats {b} beats {c} beats {a}" for a, b, c in cycles[:3])
    more = f" (and {len(cycles) - 3} more)" if len(cycles) > 3 else ""
    return f"{text} Rock, paper, scissors: {shown}{more}."
