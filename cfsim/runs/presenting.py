"""What every result can say about itself, for the terminal, a notebook or a report."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from cfsim.errors import printable
from cfsim.game.rules import Rules
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Panels: TypeAlias = "Axes | Sequence[Axes] | None"
"""Where to draw: one axes takes a figure's first panel, and several take one each."""

INTERVALS = "Brackets hold 95% intervals."
MARGIN = "Margin is the others' mean score minus one's own: more is better."


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    note: str = ""

    def __str__(self) -> str:
        rows = [
            [printable(cell).replace("\n", " ") for cell in row]
            for row in (self.headers, *self.rows)
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        ]
        return "\n".join(filter(None, [printable(self.title), *lines, printable(self.note)]))


class Finding(ABC):
    """A result that prints as tables and a verdict."""

    rules: Rules
    seed: int
    game_count: int
    interrupted: bool
    """Whether Ctrl-C cut it short, so that it holds only the first of the games asked for."""

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in a sentence or two."""

    @property
    @abstractmethod
    def command(self) -> str:
        """The command that gives this result again."""

    @abstractmethod
    def summary(self) -> "pd.DataFrame":
        """The main figures, each with `_low` and `_high`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def plot(self, ax: Panels = None) -> "Figure":
        """The main figure; or its panels, drawn on your own axes."""

    @abstractmethod
    def _conditions(self) -> str:
        """The sample size, rules and seed."""

    @abstractmethod
    def _tables(self) -> list[Table]: ...

    def _games_played(self) -> str:
        return f"{'Interrupted after ' * self.interrupted}{self.game_count:,} games"

    def _details(self) -> list[Table]:
        return []

    def _text(self, *, details: bool = False) -> str:
        tables = self._tables() + (self._details() if details else [])
        return "\n\n".join(
            [printable(self._conditions()), *map(str, tables), printable(self.verdict)]
        )

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        from cfsim.plots.report import fragment

        return fragment(self)


def estimate_in(row: Mapping[str, Any], name: str) -> Estimate:
    return Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])


def points(estimate: Estimate, sign: str = "") -> str:
    return _bracketed(estimate, sign, "")


def percent(estimate: Estimate, sign: str = "", unit: str = "%") -> str:
    return _bracketed(Estimate(*(100 * value for value in estimate)), sign, unit)


def _bracketed(estimate: Estimate, sign: str, unit: str) -> str:
    """Enough digits that an interval looks like a point only if it is one."""
    width = estimate.high - estimate.low
    digits = max(math.ceil(-math.log10(width / 2)), 1) if width > 1e-6 else 1
    value, low, high = (f"{number:{sign}z.{digits}f}" for number in estimate)
    return f"{value}{unit} [{low}, {high}]"


def frame_of(rows: Sequence[Mapping[str, Any]], *index: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows).rename(columns={"name": "strategy"}).set_index(list(index))
