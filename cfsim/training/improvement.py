"""The result of `tune` and `train`: a strategy, measured before and after on new deals."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cfsim.experiments.driver import Driver
from cfsim.experiments.matchup import Matchup, PairData
from cfsim.files.values import whole_number
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.finding import Experiment, frame_of
from cfsim.runs.match import play_command
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.fields import repeated

if TYPE_CHECKING:
    import pandas as pd


class ImprovementData(PairData, kw_only=True):
    file: str | None
    play_command: str | None
    """The command that plays the file at the table it was made for."""


D = TypeVar("D", bound=ImprovementData)


class Improvement(Experiment[D]):
    def __init__(self, data: D, strategy: BaseStrategy) -> None:
        super().__init__(data)
        self.strategy = strategy

    def summary(self) -> pd.DataFrame:
        """Compare the strategy after and before, on deals that it did not learn from.

        Returns
        -------
        pandas.DataFrame
            Two rows, indexed by ``strategy``: ``"tuned"`` or ``"trained"``, and ``"before"``. The
            ``_low`` and ``_high`` columns are the ends of 95% confidence intervals.

            - ``win_rate``, ``win_rate_low``, ``win_rate_high``: the share of games won, per seat.
              Players who tie share the win.
            - ``margin``, ``margin_low``, ``margin_high``: the other seats' mean score minus the
              strategy's own, in points per game. Higher is better.

        Examples
        --------
        >>> tuning = cfsim.tune("long-suit", generations=2, games=100, seed=1)
        >>> list(tuning.summary().index)
        ['tuned', 'before']
        """
        return frame_of(self._data.strategies, "strategy")


def filled(field: list[BaseStrategy], players: int | str | None) -> list[BaseStrategy]:
    """Repeat a field to fill the other seats at a table of `players`, if that is given."""
    size = whole_number(players or len(field) + 1, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    return repeated(field, size)


def after_and_before(
    driver: Driver[Any],
    label: str,
    pair: Sequence[BaseStrategy],
    field: Sequence[BaseStrategy],
    deals: int,
    file: Path | None,
) -> dict[str, Any]:
    """Test a player against its starting version, and return the fields of an `ImprovementData`."""
    matchup = Matchup(driver, pair, field)
    matchup.labels = label, "before"
    matchup.play_to(deals)
    return matchup.pair_figures() | {
        "file": str(file) if file else None,
        "play_command": play_command(file, field, driver.rules) if file else None,
    }
