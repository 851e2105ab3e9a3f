"""What every result offers. Its words and pictures come from its file in `reports/`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

import msgspec

from cfsim.files.documents import as_json_values, as_plain
from cfsim.game.rules import Rules
from cfsim.reporting import Reported, report_of
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cfsim.reports.base import FindingReport

Panels: TypeAlias = "Axes | Sequence[Axes] | None"
"""Where to draw: one axes takes a figure's first panel, and several take one each."""


class Finding(Reported, ABC):
    """The result of playing many games."""

    rules: Rules
    seed: int
    game_count: int
    interrupted: bool
    """Whether Ctrl-C cut it short, so that it holds only the first of the games asked for."""
    command: str
    """The command that gives this result again."""

    @cached_property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return report_of(self).verdict()

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """Give the main figures, each with `_low` and `_high`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints."""

    def details_dict(self) -> dict[str, Any]:
        """Give what `--why` adds to that."""
        return {}

    def plot(self, ax: Panels = None) -> Figure:
        """Draw the main figure; or its panels, on your own axes."""
        return finding_report(self).figure(ax)


def finding_report(finding: Finding) -> FindingReport[Any]:
    return cast("FindingReport[Any]", report_of(finding))


def frame_of(rows: Sequence[object], *index: str) -> pd.DataFrame:
    """Make a frame of structs or dicts. An estimate takes three columns."""
    import pandas as pd

    frame = pd.DataFrame(as_plain(list(rows)), columns=None if rows else index)
    return frame.rename(columns={"name": "strategy"}).set_index(list(index))


class ExperimentData(msgspec.Struct, kw_only=True):
    """What every experiment reports."""

    games: int
    seed: int
    rules: dict[str, Any]
    interrupted: bool
    command: str
    verdict: str = ""
    """As it was worded when the result was stored."""


D = TypeVar("D", bound=ExperimentData)


class Experiment(Finding, Generic[D]):
    """A finding that is all data, and so can be stored and loaded whole."""

    def __init__(self, data: D) -> None:
        self.data = data
        self.rules = Rules(**data.rules)
        self.seed = data.seed
        self.game_count = data.games
        self.interrupted = data.interrupted
        self.command = data.command

    @cached_property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return self.data.verdict or report_of(self).verdict()

    def to_dict(self) -> dict[str, Any]:
        worded = msgspec.structs.replace(self.data, verdict=self.verdict)
        return dict(as_json_values(as_plain(worded)))

    def stored_in(self, folder: Path, strategies: Strategies | None) -> None:
        """Take note of the folder that holds it, and of those of its strategies that are code."""
