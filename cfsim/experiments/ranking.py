"""`tournament --field`: candidates ranked in the same seat, on the same deals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from cfsim.experiments.contests.outcome import Competition, StandingsData
from cfsim.experiments.driver import Driver, passes, start_traces
from cfsim.experiments.matchup import Matchup, PairedResults
from cfsim.results.figures import Standing
from cfsim.results.finding import frame_of
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import ERROR, Estimate
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.names import addresses

if TYPE_CHECKING:
    import pandas as pd


class Ranked(Standing):
    best_rank: int
    worst_rank: int
    win_rate_behind: Estimate
    margin_behind: Estimate
    """The best candidate's value minus this one's."""


class RankingData(StandingsData, kw_only=True):
    deals: int
    players: int
    field: list[str]
    strategies: list[Ranked]
    same_as_first: tuple[str, ...] = ()
    """The candidates that had the same margin as the best one on every deal."""


class Ranking(Competition[RankingData]):
    """Strategies ranked against one field, as `tournament` returns them when given `field`.

    Every strategy played the same seat and the same deals, so their differences are measured more
    precisely than their win rates. `plot` draws both.

    Attributes
    ----------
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
    >>> found = cfsim.tournament("random,doubles-first", games=500, field="greedy", seed=1)
    >>> found.verdict
    'doubles-first is best against this field.'
    """

    _reported_in = "ranking"

    def summary(self) -> pd.DataFrame:
        """Return the ranking, with the best strategy first.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of 95%
            confidence intervals.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.
            - ``best_rank``, ``worst_rank``: the range of ranks that the games leave possible,
              allowing for the many comparisons. 1 is the best.
            - ``win_rate_behind``, ``win_rate_behind_low``, ``win_rate_behind_high``: the best
              strategy's win rate minus this one's. The interval allows for the many comparisons.
            - ``margin_behind``, ``margin_behind_low``, ``margin_behind_high``: the same for the
              margin.

        Examples
        --------
        >>> found = cfsim.tournament("random,doubles-first", games=500, field="greedy", seed=1)
        >>> found.summary()["win_rate_behind"].round(2).to_dict()
        {'doubles-first': 0.0, 'random': 0.64}
        """
        return frame_of(self._data.strategies, "strategy")


def rank(
    driver: Driver[Any],
    candidates: Sequence[BaseStrategy],
    field: Sequence[BaseStrategy],
    games: int,
) -> Ranking:
    matchup = Matchup(driver, candidates, field)
    deals = matchup.setup.deals_for(games)
    words = "tournament", addresses(candidates), "--field", addresses(field), "--games", games
    with driver.working():
        start_traces(matchup.tables)
        with driver.until_stopped(deals * matchup.games_a_deal, lambda: matchup.deals):
            for part in passes(deals, matchup.tables):
                matchup.play_to(part.stop)
        data = RankingData(
            **driver.facts(matchup.deals * matchup.games_a_deal, *words),
            **ranking_figures(matchup),
            field=[each.label for each in field],
        )
        tables = matchup.games()
        return driver.kept(Ranking(data, tables), tables)


def ranking_figures(results: PairedResults) -> dict[str, Any]:
    """Return the fields of a `RankingData` that come from the games."""
    order = results.ranked(Measure.WINS)
    twins = [other for other in order[1:] if not results.differed(order[0], other)]
    return {
        "deals": results.deals,
        "players": results.setup.players,
        "strategies": [_ranked(results, order, candidate) for candidate in order],
        "same_as_first": tuple(results.labels[twin] for twin in twins),
    }


def _ranked(matchup: PairedResults, order: Sequence[int], own: int) -> Ranked:
    error = ERROR / math.comb(len(order), 2)  # Bonferroni's correction over all pairs
    signs = [matchup.lead(Measure.WINS, own, other, error).sign for other in order if other != own]

    def behind(measure: Measure) -> Estimate:
        if own == order[0]:
            return Estimate.exactly(0.0)
        return matchup.lead(measure, order[0], own, error)

    return Ranked(
        **msgspec.structs.asdict(matchup.standing(own)),
        best_rank=1 + signs.count(-1),
        worst_rank=len(order) - signs.count(1),
        win_rate_behind=behind(Measure.WINS),
        margin_behind=behind(Measure.MARGIN),
    )
