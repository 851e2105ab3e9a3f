"""`compare`: play until it is clear which of two strategies is better, or that they are equal."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

import msgspec

from cfsim.experiments.driver import Driver, start_traces
from cfsim.experiments.matchup import Matchup, PairData
from cfsim.experiments.options import Options, takes
from cfsim.files.values import fraction, whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.results.finding import frame_of
from cfsim.results.tables import ExperimentWithGames, TableGames
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate
from cfsim.stats.stopping import looks
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup.finder import Finder, Strategies, StrategyLike
from cfsim.strategies.lookup.names import addresses

if TYPE_CHECKING:
    import pandas as pd


class Look(msgspec.Struct):
    games: int
    lead: Estimate


class ComparisonData(PairData, kw_only=True):
    outcome: str
    winner: str | None
    deals: int
    error: float
    tolerance: float
    looks: list[Look]


class Comparison(ExperimentWithGames[ComparisonData]):
    """Which of two strategies is better, as `compare` returns it.

    Its intervals have confidence ``1 - error``, and allow for having stopped as soon as the answer
    was clear. That makes them wide, so use `simulate` to measure the size of a gap. `plot` shows
    how the interval narrowed as the games were played.

    Attributes
    ----------
    outcome : {"a", "b", "equal", "undecided"}
        Which strategy wins more often. ``"equal"`` means that their win rates differ by less than
        the tolerance, and ``"undecided"`` that play stopped before there was an answer.
    winner : str or None
        The better strategy's name, if there is one.
    win_rate_lead : tuple of float
        The first strategy's win rate minus the second's, as a named tuple ``(value, low, high)``.
    margin_lead : tuple of float
        The same for the margin, in points per game. Without a field, it is simply the first
        strategy's margin.
    games : pandas.DataFrame
        One row for each game and seat, with a column for the table.
    rounds : pandas.DataFrame
        The same for each game, round and seat.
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
    >>> comparison = cfsim.compare("greedy", "doubles-first", seed=1)
    >>> comparison.outcome, round(comparison.win_rate_lead.value, 2)
    ('b', -0.51)
    """

    _reported_in = "compare"

    def __init__(self, data: ComparisonData, tables: Sequence[TableGames]) -> None:
        super().__init__(data, tables)
        self.outcome = data.outcome
        self.winner = data.winner
        self.win_rate_lead = data.win_rate_lead
        self.margin_lead = data.margin_lead

    def summary(self) -> pd.DataFrame:
        """Return the two strategies' win rates and margins.

        Returns
        -------
        pandas.DataFrame
            One row for each ``strategy``. The ``_low`` and ``_high`` columns are the ends of
            intervals with confidence ``1 - error``.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.

        Examples
        --------
        >>> cfsim.compare("greedy", "doubles-first", seed=1).summary()["margin"].round().to_dict()
        {'greedy': -41.0, 'doubles-first': 41.0}
        """
        return frame_of(self._data.strategies, "strategy")


@takes(Options)
def compare(
    a: StrategyLike,
    b: StrategyLike,
    *,
    field: Strategies | None = None,
    error: float | str = 0.05,
    tolerance: float | str = 0.01,
    max_games: int | float | str = 10_000_000,
    keep_order: bool = False,
    **options: Unpack[Options],
) -> Comparison:
    """Play until it is clear which of two strategies wins more often.

    Play also stops once their win rates are known to differ by less than `tolerance`.

    Parameters
    ----------
    a, b : str, Strategy or callable
        The two strategies. Each is a name such as ``"greedy"``, a function, a `Strategy` or a file;
        see `find_strategy`.
    field : list or str, optional
        The opponents in the other seats, such as ``"greedy*3"``. Then `a` and `b` never meet: each
        plays the same seat and the same deals against the field. By default they play each other.
    error : float, default 0.05
        The largest acceptable probability of a wrong verdict.
    tolerance : float, default 0.01
        A difference in win rate that is too small to matter. 0.01 is one percentage point.
    max_games : int, default 10,000,000
        Stop after this many games, even if the outcome is undecided.
    keep_order : bool, default False
        Seat three or more players in the order listed. By default each deal gets a random order.
    **options
        seed, rules, threads, progress, client, out, resume and python; see `Options`.

    Returns
    -------
    Comparison
        The winner, its lead, and the number of games that it took.

    See Also
    --------
    simulate : Measure the gap with a fixed number of games.
    explain : Find out which choices cause the gap.

    Examples
    --------
    >>> comparison = cfsim.compare("greedy", "doubles-first", seed=1)
    >>> comparison.winner, comparison.game_count
    ('doubles-first', 96)
    """
    error = fraction(error, "The error rate")
    tolerance = fraction(tolerance, "The tolerance")
    limit = whole_number(max_games, "The limit on games", 1, MOST_GAMES)
    finder = Finder()
    pair = [finder.one(a), finder.one(b)]
    others = finder.many(field or [])
    keeper_at = partial(ExperimentFolder, "compare")
    driver = Driver(options, keeper_at, keep_order=keep_order)
    matchup = Matchup(driver, pair, others, may_stop_early=True)
    words = ["compare", pair[0].named_address, pair[1].named_address]
    words += ["--error", str(error), "--tolerance", str(tolerance), "--max-games", str(limit)]
    if others:
        words += ["--field", addresses(others)]
    history = []
    outcome = "undecided"
    with driver.working():
        start_traces(matchup.tables)
        with driver.until_stopped(None, lambda: matchup.deals):
            for deals in looks(max(limit // matchup.games_a_deal, 1)):
                matchup.play_to(deals)
                lead = matchup.lead(Measure.WINS, error=error)
                history.append(Look(deals * matchup.games_a_deal, lead))
                outcome = _outcome(lead, tolerance)
                if outcome != "undecided":
                    break
        data = ComparisonData(
            **driver.facts(matchup.deals * matchup.games_a_deal, *words),
            **matchup.pair_figures(error),
            outcome=outcome,
            winner={"a": matchup.labels[0], "b": matchup.labels[1]}.get(outcome),
            deals=matchup.deals,
            field=[other.label for other in others],
            error=error,
            tolerance=tolerance,
            looks=history,
        )
        tables = matchup.games()
        return driver.kept(Comparison(data, tables), tables)


def _outcome(lead: Estimate, tolerance: float) -> str:
    if lead.sign:
        return "a" if lead.sign > 0 else "b"
    if -tolerance < lead.low and lead.high < tolerance:
        return "equal"
    return "undecided"
