"""What `tune` and `train` both end with: a player, measured before and after on fresh deals."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cfsim.experiments.contest import Contest, PairData
from cfsim.experiments.driver import Driver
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
    """Plays the file at the table for which it was made."""


D = TypeVar("D", bound=ImprovementData)


class Improvement(Experiment[D]):
    def __init__(self, data: D, strategy: BaseStrategy) -> None:
        super().__init__(data)
        self.strategy = strategy
        """The player, as it ended up."""

    def summary(self) -> pd.DataFrame:
        """Give the win rate and the margin after and before, on fresh deals, with intervals."""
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
    """Test a player against its earlier self, for the figures of an `ImprovementData`."""
    contest = Contest(driver, pair, field)
    contest.labels = label, "before"
    contest.play_to(deals)
    return contest.pair_figures() | {
        "file": str(file) if file else None,
        "play_command": play_command(file, field, driver.rules) if file else None,
    }
