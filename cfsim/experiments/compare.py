"""`compare`: play until it is clear which of two strategies is better, or that neither is."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from cfsim.experiments.driver import Driver, with_options
from cfsim.experiments.pairing import Pairing, PairingData
from cfsim.files.values import fraction, whole_number
from cfsim.game.game import MOST_GAMES
from cfsim.results.finding import Experiment, Panels, Presentation, frame_of
from cfsim.results.grids import MARGIN, percent, points, win_rate_grid
from cfsim.results.run_text import points_clause
from cfsim.runs.match import addresses
from cfsim.stats.intervals import Estimate
from cfsim.stats.stopping import looks
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup import Finder, Strategies, StrategyLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Look(msgspec.Struct):
    games: int
    lead: Estimate


class ComparisonData(PairingData, kw_only=True):
    outcome: str
    winner: str | None
    deals: int
    error: float
    tolerance: float
    looks: list[Look]


class Comparison(Experiment[ComparisonData]):
    """Made by `cfsim.compare`. Leads are the first strategy's over the second."""

    def __init__(self, data: ComparisonData) -> None:
        super().__init__(data)
        self.outcome, self.winner = data.outcome, data.winner
        """"a", "b", "equal" (within the tolerance) or "undecided"."""
        self.win_rate_lead, self.margin_lead = data.win_rate_lead, data.margin_lead
        """In points a game. With no field it is simply the first strategy's margin."""

    def summary(self) -> pd.DataFrame:
        """By strategy: win_rate and margin, each with `_low` and `_high`."""
        return frame_of(self._data.strategies, "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """The lead in win rate, with its interval narrowing as the games go on."""
        from cfsim.plots import experiments

        return experiments.comparison_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        data = self._data
        sure = f"Brackets hold {100 * (1 - data.error):g}% intervals"
        grid = win_rate_grid(
            data.strategies, f"{sure}, which allow for having stopped early.\n{MARGIN}"
        )
        lead = ["the first's lead", percent(data.win_rate_lead, "+"), points(data.margin_lead, "+")]
        against = f"each against {', '.join(data.field)}" if data.field else "head to head"
        return Presentation(self._conditions(against), [replace(grid, rows=[*grid.rows, lead])])

    def _verdict(self) -> str:
        data = self._data
        games = f"{self.game_count:,} games"
        (a, b) = (s.name for s in data.strategies)
        wins = data.win_rate_lead
        margin = data.margin_lead
        if data.outcome == "b":
            a, b, wins, margin = b, a, -wins, -margin
        if data.winner is not None:
            lead = f"it leads in win rate by {percent(wins, unit='')} percentage points"
            return f"{a} is better than {b}: {lead}{points_clause(margin)} That took {games}."
        if data.outcome == "equal":
            tolerance = f"{100 * data.tolerance:g}"
            text = f"{a} and {b} differ by less than the tolerance of {tolerance} in 100 games won."
            text += f" That took {games}."
        else:
            text = f"Undecided after {games}: either may be better. More games will tell."
        if not data.differed:
            text += " No deal differed."
        if margin.sign:
            ahead, size = (a, margin) if margin.sign > 0 else (b, -margin)
            text += f" In points, {ahead} is ahead by {points(size)} a game."
        return text


@with_options()
def compare(
    a: StrategyLike,
    b: StrategyLike,
    *,
    field: Strategies | None = None,
    error: float | str = 0.05,
    tolerance: float | str = 0.01,
    max_games: int | float | str = 10_000_000,
    **options: Any,
) -> Comparison:
    """Play until one wins more often, or their win rates are known to differ by under `tolerance`.

    The chance of a wrong verdict is at most `error`. With a `field`, each takes the same seat and
    deals against it; without, they play each other.
    """
    error = fraction(error, "The error rate")
    tolerance = fraction(tolerance, "The tolerance")
    limit = whole_number(max_games, "max-games", 1, MOST_GAMES)
    finder = Finder()
    pair = [finder.one(a), finder.one(b)]
    others = finder.many(field or [])
    driver = Driver(partial(ExperimentFolder, "compare"), **options)
    pairing = Pairing(driver, pair, others)
    history = []
    outcome = "undecided"
    with driver.working():
        with driver.until_stopped(None, lambda: pairing.deals):
            for deals in looks(max(limit // pairing.games_a_deal, 1)):
                pairing.play_to(deals)
                history.append(
                    Look(deals * pairing.games_a_deal, pairing.estimate("win_rate_lead", error))
                )
                if (outcome := _outcome(history[-1].lead, tolerance)) != "undecided":
                    break
        words = [
            "compare",
            pair[0].address,
            pair[1].address,
            "--error",
            error,
            "--tolerance",
            tolerance,
        ]
        words += ["--max-games", limit, *(["--field", addresses(others)] if others else [])]
        data = ComparisonData(
            **driver.facts(pairing.deals * pairing.games_a_deal, *words),
            **pairing.figures(error),
            outcome=outcome,
            winner=dict(zip("ab", pairing.labels, strict=True)).get(outcome),
            deals=pairing.deals,
            field=[other.label for other in others],
            error=error,
            tolerance=tolerance,
            looks=history,
        )
        return driver.kept(Comparison(data))


def _outcome(lead: Estimate, tolerance: float) -> str:
    if lead.sign:
        return "a" if lead.sign > 0 else "b"
    return "equal" if -tolerance < lead.low and lead.high < tolerance else "undecided"
