"""`tournament`: many strategies, all against all, with ratings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, notice, suggestion
from cfsim.experiments.driver import Driver, with_options
from cfsim.experiments.ranking import Ranking, rank
from cfsim.experiments.schedules import schedule
from cfsim.experiments.standings import Meeting, Rated, Standings
from cfsim.files.values import plain_name, whole_number
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.finding import (
    Experiment,
    ExperimentData,
    Panels,
    Presentation,
    frame_of,
    opened_at,
)
from cfsim.results.grids import INTERVALS, Grid, points, win_rate_grid
from cfsim.runs.commands import quoted
from cfsim.runs.match import addresses, distinct_labels
from cfsim.stats.intervals import Estimate
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.builtin.catalogue import ALIASES, PLAYS_AS, built_ins
from cfsim.strategies.fields import repeated
from cfsim.strategies.functions import FunctionStrategy
from cfsim.strategies.lookup import Finder, Strategies, separated
from cfsim.words import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ENTRANTS = 64
_MOST_DEALS_A_PASS = 2**16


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

    def __init__(self, data: TournamentData) -> None:
        super().__init__(data)
        self.cycles = data.cycles
        """Threes in which each really beats the next, and the last the first."""

    def summary(self) -> pd.DataFrame:
        """By strategy, best first: the ranks that it may hold, rating, win_rate and margin."""
        return frame_of(self._data.strategies, "strategy")

    def head_to_head(self) -> pd.DataFrame:
        """By strategy and opponent: its `share` of their wins, and if it really `beats` them."""
        return frame_of(self._data.head_to_head, "strategy", "against")

    def plot(self, ax: Panels = None) -> Figure:
        """Ratings with their intervals, and the head-to-head matrix."""
        from cfsim.plots import experiments

        return experiments.tournament_figure(self._data, ax)

    def _opened_at(self, folder: Path, strategies: Any) -> None:
        if self._data.same_deals:  # only its folder can say so
            self.command += f" --out {quoted(str(folder))} --resume"

    def _presentation(self) -> Presentation:
        data = self._data
        deals = counted(self._data.deals, "deal")
        if data.tables > 1:
            deals = (
                f"all on the same {deals}" if data.same_deals else f"each with {deals} of its own"
            )
        tables = f" at {counted(data.tables, 'table')} of {data.players}"
        ranking = win_rate_grid(
            data.strategies,
            f"{INTERVALS} Ranks allow for the many comparisons.\n{self._about_ratings()}",
            ["strategy", "rank", "rating", "win rate", "margin"],
            rank=["-".join(map(str, sorted({s.best_rank, s.worst_rank}))) for s in data.strategies],
            rating=[_elo(each.rating) for each in data.strategies],
        )
        return Presentation(self._conditions(deals, of_games=tables), [ranking, self._matrix()])

    def _about_ratings(self) -> str:
        rated = self._data.strategies
        measured = [each.name for each in rated if not each.rating.is_bound]
        zero = self._data.anchor or (measured[0] if len(measured) == 1 else "the average")
        text = f"Ratings are in Elo, with {zero} at 0."
        if len(measured) < len(rated):
            text += " One that never lost, or never won, has only a bound, and moves no other."
        return text

    def _matrix(self) -> Grid:
        names = [each.name for each in self._data.strategies]
        cells = {(cell.name, cell.against): cell for cell in self._data.head_to_head}

        def text(a: str, b: str) -> str:
            if a == b:
                return "-"
            is_real = cells[a, b].beats or cells[b, a].beats
            return f"{100 * cells[a, b].share.value:.0f}{'' if is_real else '?'}"

        return Grid(
            ["", *(str(number) for number in range(1, len(names) + 1))],
            [[f"{n} {a}", *(text(a, b) for b in names)] for n, a in enumerate(names, 1)],
            "Head to head: of the games that one of a pair won, the percentage that the row won",
            "A ? marks a pair that is too close to call from the tables that they shared. "
            "Ranks draw on all tables.",
        )

    def _verdict(self) -> str:
        rated = self._data.strategies
        cycles = self._data.cycles
        leaders = [each.name for each in rated if each.best_rank == 1]
        if len(leaders) == 1:
            text = f"{leaders[0]} is best."
            richest = max(rated, key=lambda each: each.margin)
            if richest.margin.low > rated[0].margin.high:
                text += f" The margin disagrees: {richest.name} has the largest."
        else:
            text = f"Too close to call for first place: {', '.join(leaders)}."
        if not cycles:
            return f"{text} No three beat each other in a circle."
        shown = "; ".join(f"{a} beats {b} beats {c} beats {a}" for a, b, c in cycles[:3])
        more = f" (and {len(cycles) - 3} more)" if len(cycles) > 3 else ""
        return f"{text} Rock, paper, scissors: {shown}{more}."


def _elo(rating: Estimate) -> str:
    if rating.is_bound:
        if rating.low < rating.value < rating.high:
            return "unknown"
        return f"at {'least' if rating.high > rating.value else 'most'} {rating.value:+z.0f}"
    if rating.low == rating.high:
        return "0"
    is_wide = rating.high - rating.low > 2
    return "{:+z.0f} [{:+z.0f}, {:+z.0f}]".format(*rating) if is_wide else points(rating, "+")


@with_options(but=["keep_order"])
def tournament(
    strategies: Strategies = "all",
    games: int | float | str = 100_000,
    *,
    players: int | str = 2,
    field: Strategies | None = None,
    anchor: str | None = None,
    **options: Any,
) -> Tournament | Ranking:
    """Rate strategies at tables of `players`. Each plays about `games` games.

    "all" stands for every built-in that neither searches nor is a network. With a `field`, each
    takes the same seat and deals against that, and a larger `players` repeats it. `anchor` names
    the strategy whose rating is 0; by default that is the average.
    """
    wanted = whole_number(games, "games", 1, MOST_GAMES)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    finder = Finder()
    if others := finder.many(field or []):
        if anchor is not None:
            raise CfsimError("Against a field there are no ratings to anchor. Leave --anchor out.")
        driver = Driver(partial(ExperimentFolder, "ranking"), **options)
        seats = repeated(others, len(others) + 1 if size == FEWEST_PLAYERS else size)
        return rank(driver, _entrants(finder, strategies, set()), seats, wanted)
    driver = Driver(partial(ExperimentFolder, "tournament"), **options)
    stored = driver.keeper and driver.keeper.stored
    same_deals = bool(stored and stored.same_deals)
    entrants = _entrants(
        finder, strategies, driver.keeper.stored_labels() if driver.keeper else set()
    )
    labels = distinct_labels(entrants)
    zero = None if anchor is None else _place_of(anchor, entrants)
    seatings = schedule(len(entrants), size)
    # Tables that shared their deals would share their luck, and say much less for their games.
    seeds = [
        None if same_deals or not k else chance.sub_seed(driver.seed, k)
        for k in range(len(seatings))
    ]
    tables = [
        driver.seat([entrants[e] for e in seating], seed=seed)
        for seating, seed in zip(seatings, seeds, strict=True)
    ]
    deals = max(-(-wanted // (size * sum(0 in seating for seating in seatings))), 2)
    standings = Standings(labels, seatings, tables[0].setup, same_deals)
    with driver.working():
        # Passes over all the tables, so that whatever is finished is balanced.
        step = 2 * min(table.backend.deals_together for table in tables)
        with driver.until_stopped(deals * size * len(tables), lambda: standings.deals):
            while part := range(standings.deals, min(standings.deals + step, deals)):
                standings.add(part, (table.by_deal(part) for table in tables))
                step = min(2 * step, _MOST_DEALS_A_PASS)
        words = ["tournament", addresses(entrants), "--players", size, "--games", wanted]
        if zero is not None:
            words += ["--anchor", labels[zero]]
        data = TournamentData(
            **driver.facts(standings.deals * size * len(tables), *words),
            **standings.figures(zero),
            deals=standings.deals,
            players=size,
            tables=len(tables),
            same_deals=same_deals,
            anchor=None if zero is None else labels[zero],
        )
        found = driver.kept(Tournament(data))
    if driver.options.out is not None:
        opened_at(found, Path(driver.options.out), None)
    return found


def _place_of(anchor: str, entrants: Sequence[BaseStrategy]) -> int:
    """Find an entrant by its label, or by the address that it was given as."""
    labels = distinct_labels(entrants)
    wanted = plain_name(ALIASES.get(plain_name(anchor), anchor))
    for names in labels, [each.address for each in entrants]:
        plain_names = [plain_name(name) for name in names]
        if wanted in plain_names:
            return plain_names.index(wanted)
    raise CfsimError(
        f"The anchor '{anchor}' is not in this tournament. {suggestion(wanted, labels)}"
    )


def _entrants(finder: Finder, strategies: Strategies, stored: set[str]) -> list[BaseStrategy]:
    """In a tournament that is resumed, "all" means those whose labels are `stored`."""
    quick = [
        each
        for each in built_ins().values()
        if isinstance(each, FunctionStrategy)
        and (each.label in stored if stored else each.name not in PLAYS_AS)
    ]
    found: dict[object, BaseStrategy] = {}
    for item in separated(strategies):
        is_all = isinstance(item, str) and plain_name(item) == "all"
        for each in quick if is_all else finder.many([item]):
            found.setdefault(each.identity, each)
    players: dict[object, BaseStrategy] = {}
    for each in found.values():
        is_twin = each.is_built_in and each.name in PLAYS_AS and len(found) > 2
        is_twin = is_twin and not {each.label, PLAYS_AS[each.name]} <= stored
        key = (built_ins()[PLAYS_AS[each.name]] if is_twin else each).identity
        if (first := players.setdefault(key, each)) is not each:
            notice(f"{each.name} plays exactly as {first.name} does, so it enters only once.")
    entrants = list(players.values())
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise CfsimError(
            f"A tournament takes 2 to {MOST_ENTRANTS} different strategies, not {len(entrants)}. "
            "List them with commas, or say all."
        )
    return entrants
