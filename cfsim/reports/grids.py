"""Statistics as text: estimates with their intervals, and tables of them."""

import io
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from rich.console import Console
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from cfsim.errors import printable
from cfsim.results.figures import Standing
from cfsim.stats.intervals import Estimate

INTERVALS = "Brackets hold 95% intervals."
NO_DEAL_DIFFERED = "no deal differed"
TERMS = "Terms: docs/statistics.md#terms"
_WIDEST_FIRST_COLUMN = 56
_ENDLESS_LINE = 1_000_000  # so that the terminal's width never truncates a number


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    note: str = ""

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[str]], title: str = "", note: str = "") -> "Grid":
        return cls(list(columns), list(zip(*columns.values(), strict=True)), title, note)

    def __str__(self) -> str:
        table = Table.grid(padding=(0, 2))
        table.add_column()
        for _ in self.headers[1:]:
            table.add_column(justify="right")
        table.add_row(*_cells(self.headers))
        table.add_row(*(Rule(characters="-") for _ in self.headers))
        for row in self.rows:
            table.add_row(*_cells(row))
        file = io.StringIO()
        # Left to guess, rich reads the environment, and may take this for a narrow terminal.
        console = Console(
            file=file,
            width=_ENDLESS_LINE,
            color_system=None,
            force_terminal=False,
            force_jupyter=False,
            legacy_windows=False,
        )
        console.print(table)
        lines = [line.rstrip() for line in file.getvalue().splitlines()]
        return "\n".join(filter(None, [printable(self.title), *lines, printable(self.note)]))


def _cells(row: Sequence[str]) -> list[Text]:
    """Make cells that are never read as markup. A long first one is wrapped."""
    first, *rest = (printable(cell).replace("\n", " ") for cell in row)
    if len(first) > _WIDEST_FIRST_COLUMN:
        first = textwrap.fill(
            first,
            _WIDEST_FIRST_COLUMN,
            subsequent_indent="   ",
            break_long_words=False,
            break_on_hyphens=False,
        )
    return [Text(cell) for cell in (first, *rest)]


class Measured(Protocol):
    win_rate: Estimate
    margin: Estimate


def standing_columns(rows: Sequence[Standing]) -> dict[str, list[str]]:
    return {"strategy": [row.name for row in rows]} | figure_columns(rows)


def figure_columns(rows: Sequence[Measured]) -> dict[str, list[str]]:
    return {
        "win rate": [percent(row.win_rate) for row in rows],
        "margin": [points(row.margin, "+") for row in rows],
    }


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best}-{worst}"


def points(estimate: Estimate, sign: str = "") -> str:
    return _bracketed(estimate, sign, "")


def size_of(lead: Estimate) -> str:
    """Return a lead in points without its sign."""
    return points(lead if lead.sign > 0 else -lead)


def percent(estimate: Estimate, sign: str = "", unit: str = "%") -> str:
    return _bracketed(Estimate(*(100 * value for value in estimate)), sign, unit)


def odds(chance: Estimate) -> str:
    """Return a chance as `percent` does, but never as a certainty."""
    if max(map(abs, chance)) < 0.001:
        return "under 0.1%"
    return "over 99.9%" if chance.low > 0.999 else percent(chance)


def _bracketed(estimate: Estimate, sign: str, unit: str) -> str:
    """Use enough digits that an interval looks like a point only if it is one."""
    width = estimate.high - estimate.low
    digits = max(math.ceil(-math.log10(width / 2)), 1) if width > 1e-6 else 1
    value, low, high = (f"{number:{sign}z.{digits}f}" for number in estimate)
    return f"{value}{unit} [{low}, {high}]"
