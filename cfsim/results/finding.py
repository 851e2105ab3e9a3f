"""What every result offers. Its text and plots come from its module in `reports/`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

import msgspec

from cfsim.files.documents import as_json_values, as_plain
from cfsim.game.rules import Rules
from cfsim.reporting import Reported, from_reports, report_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cfsim.reports.base import FindingReport

Panels: TypeAlias = "Axes | Sequence[Axes] | None"
"""Where to draw: a single Axes gets the first panel, and a sequence gets one panel each."""


class Finding(Reported, ABC):
    """The result of playing many games."""

    rules: Rules
    seed: int
    game_count: int
    interrupted: bool
    """Whether Ctrl-C stopped it before all the games were played."""
    command: str
    """The command that reproduces this result."""
    unrepeatable: Sequence[str] = ()
    """The programs that were seen not to repeat themselves, so that a seed gives other games."""

    @cached_property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return report_of(self).verdict()

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """Return the main statistics, each with the ends of its interval."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values, as the command's ``--json`` option prints it."""

    def plot(self, ax: Panels = None) -> Figure:
        """Draw the main figure, with its intervals.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or sequence of Axes, optional
            Where to draw. A single Axes gets the first panel, and a sequence gets one panel each.
            By default, a new figure is made.

        Returns
        -------
        matplotlib.figure.Figure
            The figure. A new one becomes pyplot's current figure, so a notebook shows it, and
            ``plt.show()``, ``plt.savefig()`` and ``plt.close()`` act on it.

        Examples
        --------
        >>> result = cfsim.simulate(["greedy", "random"], games=100, seed=1)
        >>> figure = result.plot()
        >>> len(figure.axes)
        2
        """
        return in_pyplot(finding_report(self).figure(ax))


def in_pyplot(figure: Figure) -> Figure:
    """Hand a report's figure to pyplot, as every public plotting method does."""
    return cast("Figure", from_reports("canvas", "in_pyplot")(figure))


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
    """The wording at the time when the result was stored."""
    unrepeatable: list[str] | None = None


D = TypeVar("D", bound=ExperimentData)


class Experiment(Finding, Generic[D]):
    """A finding that consists only of data, so it can be stored and loaded in full."""

    def __init__(self, data: D) -> None:
        self._data = data
        self.rules = Rules(**data.rules)
        self.seed = data.seed
        self.game_count = data.games
        self.interrupted = data.interrupted
        self.command = data.command
        self.unrepeatable = data.unrepeatable or []

    @cached_property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return self._data.verdict or report_of(self).verdict()

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values, as the command's ``--json`` option prints it.

        Returns
        -------
        dict
            ``games``, ``seed``, ``rules``, ``interrupted``, ``command`` and ``verdict``, followed
            by the experiment's own statistics. An estimate ``x`` comes with ``x_low`` and
            ``x_high``, the ends of its interval.

        Examples
        --------
        >>> cfsim.compare("greedy", "random", seed=1).to_dict()["winner"]
        'greedy'
        """
        worded = msgspec.structs.replace(self._data, verdict=self.verdict)
        return dict(as_json_values(as_plain(worded)))
