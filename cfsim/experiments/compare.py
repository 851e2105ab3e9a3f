"""`compare`: play until it is clear which of two strategies is better, or that neither is."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Unpack

import msgspec

from cfsim.experiments.contest import Contest, PairData
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import Options, takes
from cfsim.files.values import fraction, whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.results.finding import Experiment, frame_of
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


class Comparison(Experiment[ComparisonData]):
    """Made by `cfsim.compare`. Leads are the first strategy's over the second."""

    _reported_in = "compare"

    def __init__(self, data: ComparisonData) -> None:
        super().__init__(data)
        self.outcome = data.outcome
        """One of "a", "b", "equal" (within the tolerance) and "undecided"."""
        self.winner = data.winner
        self.win_rate_lead = data.win_rate_lead
        self.margin_lead = data.margin_lead
        """In points a game. With no field it is simply the first strategy's margin."""

    def summary(self) -> pd.DataFrame:
        """Give each strategy's win_rate and margin, with `_low` and `_high`."""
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
    """Play until one wins more often, or their win rates are known to differ by under `tolerance`.

    The chance of a wrong verdict is at most `error`. With a `field`, each takes the same seat and
    deals against it; without, they play each other. The other keywords are `simulate`'s.
    """
    error = fraction(error, "The error rate")
    tolerance = fraction(tolerance, "The tolerance")
    limit = whole_number(max_games, "The limit on games", 1, MOST_GAMES)
    finder = Finder()
    pair = [finder.one(a), finder.one(b)]
    others = finder.many(field or [])
    keeper_at = partial(ExperimentFolder, "compare")
    driver = Driver(options, keeper_at, keep_order=keep_order)
    contest = Contest(driver, pair, others, may_stop_early=True)
    words = ["compare", pair[0].named_address, pair[1].named_address]
    words += ["--error", str(error), "--tolerance", str(tolerance), "--max-games", str(limit)]
    if others:
        words += ["--field", addresses(others)]
    history = []
    outcome = "undecided"
    with driver.working():
        with driver.until_stopped(None, lambda: contest.deals):
            for deals in looks(max(limit // contest.games_a_deal, 1)):
                contest.play_to(deals)
                lead = contest.lead(Measure.WINS, error=error)
                history.append(Look(deals * contest.games_a_deal, lead))
                outcome = _outcome(lead, tolerance)
                if outcome != "undecided":
                    break
        data = ComparisonData(
            **driver.facts(contest.deals * contest.games_a_deal, *words),
            **contest.pair_figures(error),
            outcome=outcome,
            winner={"a": contest.labels[0], "b": contest.labels[1]}.get(outcome),
            deals=contest.deals,
            field=[other.label for other in others],
            error=error,
            tolerance=tolerance,
            looks=history,
        )
        return driver.kept(Comparison(data))


def _outcome(lead: Estimate, tolerance: float) -> str:
    if lead.sign:
        return "a" if lead.sign > 0 else "b"
    if -tolerance < lead.low and lead.high < tolerance:
        return "equal"
    return "undecided"
