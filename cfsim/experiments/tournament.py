"""`tournament`: many strategies, all against all, with ratings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from cfsim.errors import Argument, CfsimError, notice, suggestion
from cfsim.experiments.contests.folder import folders_among
from cfsim.experiments.contests.outcome import Competition, FindFeedback, StandingsData
from cfsim.experiments.driver import Driver, passes, start_traces
from cfsim.experiments.entrants import entrants_in, place_of_anchor
from cfsim.experiments.matchup import PairedResults
from cfsim.experiments.options import Options, takes
from cfsim.experiments.ranking import Ranking, RankingData, rank, ranking_figures
from cfsim.experiments.schedules import deals_at_each, schedule
from cfsim.experiments.standings import Meeting, Rated, Standings
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.finding import frame_of
from cfsim.results.tables import TableGames
from cfsim.storage import upgrades
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.fields import repeated
from cfsim.strategies.lookup.finder import Finder, Strategies
from cfsim.strategies.lookup.names import addresses, distinct_labels

if TYPE_CHECKING:
    import pandas as pd

    from cfsim.experiments.contests.contest import Contest

_GAMES = 100_000
_GAMES_IN_A_CONTEST = 10_000  # where many entrants are not compiled


class TournamentData(StandingsData, kw_only=True):
    deals: int
    """The number of deals at each table."""
    players: int
    tables: int
    strategies: list[Rated]
    head_to_head: list[Meeting]
    cycles: list[list[str]]
    same_deals: bool
    anchor: str | None = None


class Tournament(Competition[TournamentData]):
    """Ratings from playing all against all, as `tournament` returns them.

    `plot` draws the ratings and the head-to-head results.

    Attributes
    ----------
    cycles : list of list of str
        Groups of three strategies that beat each other like rock, paper and scissors: the first
        beats the second, the second the third, and the third the first. Only statistically
        significant results count.
    games : pandas.DataFrame
        One row for each game and seat, with a column for the table.
    rounds : pandas.DataFrame
        The same for each game, round and seat.
    withdrawn : list of dict
        The ``name`` and ``reason`` of each entrant of a contest that failed, with its ``line``,
        ``position`` and ``game``, and the ``command`` that reproduces the failure.
    verdict : str
        The answer, in a sentence or two.
    rules : Rules
        The rules that the games were played under.
    seed : int
        The seed that was given or drawn. The same seed gives the same games.
    game_count : int
        How many games the statistics are based on.
    interrupted : bool
        Whether Ctrl-C stopped the work early. The result then covers what had finished.
    command : str
        The shell command that repeats the work.
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> found = cfsim.tournament("random,greedy,doubles-first", games=500, seed=1)
    >>> found.summary().index[0], found.cycles
    ('doubles-first', [])
    """

    _reported_in = "tournament"

    def __init__(
        self, data: TournamentData, tables: Sequence[TableGames], find_feedback: FindFeedback = list
    ) -> None:
        super().__init__(data, tables, find_feedback)
        self.cycles = data.cycles

    def summary(self) -> pd.DataFrame:
        """Return the standings, with the best strategy first.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95%
            confidence intervals.

            - ``best_rank``, ``worst_rank``: the range of ranks that the games leave possible,
              allowing for the many comparisons. 1 is the best.
            - ``rating``, ``rating_low``, ``rating_high``: its Elo rating. The anchor, or else the
              average, is 0. A strategy that never lost or never won has only a bound, so one end of
              its interval is infinite.
            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.

        Examples
        --------
        >>> found = cfsim.tournament("random,greedy,doubles-first", games=500, seed=1)
        >>> found.summary()["best_rank"].to_dict()
        {'doubles-first': 1, 'greedy': 2, 'random': 3}
        """
        return frame_of(self._data.strategies, "strategy")

    def head_to_head(self) -> pd.DataFrame:
        """Return how each strategy did against each other one, at the tables that they shared.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy`` and each opponent that it played ``against``.

            - ``beats``: whether the strategy is significantly ahead of that opponent, allowing for
              the many comparisons.
            - ``share``, ``share_low``, ``share_high``: its share of the games that either of the
              two won, per seat, and the ends of the 95% confidence interval.

        Examples
        --------
        >>> found = cfsim.tournament("random,greedy,doubles-first", games=500, seed=1)
        >>> found.head_to_head().loc["greedy", "beats"].to_dict()
        {'doubles-first': False, 'random': True}
        """
        return frame_of(self._data.head_to_head, "strategy", "against")


@takes(Options)
def tournament(
    strategies: Strategies = "all",
    games: int | float | str | None = None,
    *,
    players: int | str = 2,
    field: Strategies | None = None,
    anchor: str | None = None,
    time_limit: float | str | None = None,
    memory_limit: int | str | None = None,
    **options: Unpack[Options],
) -> Tournament | Ranking:
    """Rate many strategies, by playing all against all or each against one field.

    Given a folder, it runs a *contest* of the strategy files and subfolders in it. They play in
    other processes, and one that fails in any way is withdrawn. They still run with your rights.

    Parameters
    ----------
    strategies : list, dict, str or path, default "all"
        From 2 to 64 strategies, given as for `simulate`. ``"all"`` stands for every built-in
        strategy except the slow ones, which search or use a network. For a contest, give a
        folder, or a list of folders and names.
    games : int, optional
        About how many games each strategy plays: 100,000 by default, and 10,000 in a contest.
    players : int, default 2
        The number of seats at each table. If it is above 2, a `field` is repeated to fill them.
    field : list or str, optional
        The opponents in the other seats. Then the strategies never meet: each plays the same seat
        and the same deals against the field, and the result is a `Ranking`.
    anchor : str, optional
        The strategy whose rating is 0. By default the ratings average 0. It cannot be combined with
        `field`.
    time_limit : float, default 10
        In a contest, the seconds that an entrant may take for one choice.
    memory_limit : int, default 2,000
        In a contest, the megabytes of memory that an entrant may take.
    **options
        seed, rules, threads, progress, client, out, resume and python; see `Options`.

    Returns
    -------
    Tournament or Ranking
        Ranks, win rates and margins. A `Tournament` also has ratings and head-to-head results.

    See Also
    --------
    compare : Decide between two strategies with as few games as possible.

    Examples
    --------
    >>> found = cfsim.tournament("random,greedy,doubles-first", games=500, seed=1)
    >>> list(found.summary().index)
    ['doubles-first', 'greedy', 'random']
    """
    items = folders_among(strategies)
    default_games = _GAMES_IN_A_CONTEST if items else _GAMES
    wanted = whole_number(default_games if games is None else games, "games", 1, MOST_GAMES)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    if field and anchor is not None:
        raise CfsimError(
            "A tournament against a field has no ratings to anchor. Leave ",
            Argument("anchor"),
            " out.",
        )
    if items:
        from cfsim.experiments.contests.contest import Contest, limits_from

        limits = limits_from(time_limit, memory_limit)
        return _result_of(Contest(items, wanted, size, field, limits, options), anchor)
    if (time_limit, memory_limit) != (None, None):
        raise CfsimError(
            "Only a contest has limits. Put the files in a folder and give that, or leave out ",
            Argument("memory_limit" if time_limit is None else "time_limit"),
            ".",
        )
    finder = Finder()
    others = finder.many(field or [])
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
    labels = distinct_labels(entrants)
    seatings = schedule(len(entrants), players)
    # Each table gets its own deals. Shared deals would mean shared luck, and wider intervals.
    seeds = [driver.seed, *(chance.sub_seed(driver.seed, n) for n in range(1, len(seatings)))]
    if driver.keeper and driver.keeper.stored:
        seeds = upgrades.tournament_seeds(seeds, driver.keeper.stored.same_deals)
    tables = [
        driver.seat([entrants[entrant] for entrant in seating], seed=seed)
        for seating, seed in zip(seatings, seeds, strict=True)
    ]
    deals = deals_at_each(seatings, games)
    games_a_deal = players * len(tables)
    standings = Standings(labels, seatings, [table.setup for table in tables])
    words = ["tournament", addresses(entrants), "--players", players, "--games", games]
    if anchor is not None:
        words += ["--anchor", labels[anchor]]
    with driver.working():
        start_traces(tables)
        with driver.until_stopped(deals * games_a_deal, lambda: standings.deals):
            for part in passes(deals, tables):
                standings.add(part, (table.by_deal(part) for table in tables))
        data = TournamentData(
            **driver.facts(standings.deals * games_a_deal, *words),
            **standings.figures(anchor),
            deals=standings.deals,
            players=players,
            tables=len(tables),
            same_deals=len(set(seeds)) < len(seeds),
            anchor=None if anchor is None else labels[anchor],
        )
        played = [
            table.games(standings.deals, [labels[entrant] for entrant in dict.fromkeys(seating)])
            for table, seating in zip(tables, seatings, strict=True)
        ]
        return driver.kept(Tournament(data, played), played)


def _result_of(contest: Contest, anchor: str | None) -> Tournament | Ranking:
    if anchor is not None and anchor not in contest.names:
        hint = suggestion(anchor, contest.names)
        raise CfsimError(f"The anchor '{anchor}' is not in this contest. {hint}")
    with contest.played():
        labels = [entrant.name for entrant in contest.plan.entrants]
        setups = [store.manifest.setup for store in contest.stores]
        if contest.field and setups:
            paired = PairedResults(setups[0], labels, mirrors=[False] * len(labels))
            for _, by_table in contest.results_by_deal():
                paired.add(list(by_table))
            ranking = RankingData(
                **contest.facts(), **ranking_figures(paired), field=list(contest.field.labels)
            )
            return contest.kept(Ranking, ranking, [row.name for row in ranking.strategies])
        if anchor is not None and anchor not in labels:
            notice(f"The anchor {anchor} is not ranked, so the ratings average 0.")
            anchor = None
        figures: dict[str, Any] = {"strategies": [], "head_to_head": [], "cycles": []}
        if setups:
            standings = Standings(labels, contest.plan.seatings, setups)
            for part, by_table in contest.results_by_deal():
                standings.add(part, by_table)
            figures = standings.figures(None if anchor is None else labels.index(anchor))
        data = TournamentData(
            **contest.facts(*([] if anchor is None else ["--anchor", anchor])),
            **figures,
            deals=contest.deals,
            players=contest.players,
            tables=len(setups),
            same_deals=False,
            anchor=anchor,
        )
        return contest.kept(Tournament, data, [row.name for row in data.strategies])
