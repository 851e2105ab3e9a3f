"""`tournament`: many strategies, all against all, with ratings."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.driver import Driver, passes
from cfsim.experiments.entrants import entrants_in, place_of_anchor
from cfsim.experiments.options import Options, takes
from cfsim.experiments.ranking import Ranking, rank
from cfsim.experiments.schedules import schedule
from cfsim.experiments.standings import Meeting, Rated, Standings
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.storage import upgrades
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.fields import repeated
from cfsim.strategies.lookup.finder import Finder, Strategies
from cfsim.strategies.lookup.names import addresses, distinct_labels

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_DEALS = 2  # for a spread


class TournamentData(ExperimentData, kw_only=True):
    deals: int
    """At each table."""
    players: int
    tables: int
    strategies: list[Rated]
    head_to_head: list[Meeting]
    cycles: list[list[str]]
    same_deals: bool
    anchor: str | None = None


class Tournament(Experiment[TournamentData]):
    """Made by `cfsim.tournament`."""

    _reported_in = "tournament"

    def __init__(self, data: TournamentData) -> None:
        super().__init__(data)
        self.cycles = data.cycles
        """Threes in which each really beats the next, and the last the first."""

    def summary(self) -> pd.DataFrame:
        """Give a row for each strategy, best first: its ranks, rating, win_rate and margin."""
        return frame_of(self._data.strategies, "strategy")

    def head_to_head(self) -> pd.DataFrame:
        """Give a row for each pair: one's `share` of their wins, and whether it really `beats`."""
        return frame_of(self._data.head_to_head, "strategy", "against")


@takes(Options)
def tournament(
    strategies: Strategies = "all",
    games: int | float | str = 100_000,
    *,
    players: int | str = 2,
    field: Strategies | None = None,
    anchor: str | None = None,
    **options: Unpack[Options],
) -> Tournament | Ranking:
    """Rate strategies at tables of `players`. Each plays about `games` games.

    "all" stands for every built-in that neither searches nor is a network. With a `field`, each
    takes the same seat and deals against that, and a larger `players` repeats it. `anchor` names
    the strategy whose rating is 0; by default that is the average. See `cfsim.Options` too.
    """
    wanted = whole_number(games, "games", 1, MOST_GAMES)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    finder = Finder()
    others = finder.many(field or [])
    if others and anchor is not None:
        raise CfsimError(
            "Against a field there are no ratings to anchor. Leave ", Argument("anchor"), " out."
        )
    kind = "ranking" if others else "tournament"
    driver = Driver(options, partial(ExperimentFolder, kind))
    if others:
        seats = others if size == FEWEST_PLAYERS else repeated(others, size)
        candidates = driver.keeper.stored_labels(places=1) if driver.keeper else set()
        return rank(driver, entrants_in(finder, strategies, candidates), seats, wanted)
    stored_labels = driver.keeper.stored_labels() if driver.keeper else set()
    entrants = entrants_in(finder, strategies, stored_labels)
    zero = None if anchor is None else place_of_anchor(anchor, entrants)
    found = _all_against_all(driver, entrants, size, wanted, zero)
    out = options.get("out")
    if out is not None:
        found.command = upgrades.command(found.to_dict(), Path(out))
    return found


def _all_against_all(
    driver: Driver[ExperimentFolder],
    entrants: list[BaseStrategy],
    players: int,
    games: int,
    anchor: int | None,
) -> Tournament:
    same_deals = bool(driver.keeper and driver.keeper.stored and driver.keeper.stored.same_deals)
    labels = distinct_labels(entrants)
    seatings = schedule(len(entrants), players)
    tables = []
    for number, seating in enumerate(seatings):
        # Tables that shared their deals would share their luck, and say much less for their games.
        seed = None if same_deals or number == 0 else chance.sub_seed(driver.seed, number)
        tables.append(driver.seat([entrants[entrant] for entrant in seating], seed=seed))
    tables_each = len([seating for seating in seatings if 0 in seating])
    deals = max(math.ceil(games / (players * tables_each)), _FEWEST_DEALS)
    games_a_deal = players * len(tables)
    standings = Standings(labels, seatings, tables[0].setup, same_deals)
    words = ["tournament", addresses(entrants), "--players", players, "--games", games]
    if anchor is not None:
        words += ["--anchor", labels[anchor]]
    with driver.working():
        with driver.until_stopped(deals * games_a_deal, lambda: standings.deals):
            for part in passes(deals, tables):
                standings.add(part, (table.by_deal(part) for table in tables))
        data = TournamentData(
            **driver.facts(standings.deals * games_a_deal, *words),
            **standings.figures(anchor),
            deals=standings.deals,
            players=players,
            tables=len(tables),
            same_deals=same_deals,
            anchor=None if anchor is None else labels[anchor],
        )
        return driver.kept(Tournament(data))
