"""Figures as text: estimates with their brackets, and grids of them."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cfsim.errors import printable
from cfsim.stats.intervals import Estimate

_WIDEST = 56
INTERVALS = "Brackets hold 95% intervals."
NO_DEAL_DIFFERED = "no deal differed"
MARGIN = "Margin is the others' mean score minus one's own: more is better."


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    note: str = ""

    def __str__(self) -> str:
        rows = [
            [printable(cell).replace("\n", " ") for cell in row]
            for row in (self.headers, *self.rows)
        ]
        rows = [line for row in rows for line in _wrapped(row)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        ]
        return "\n".join(filter(None, [printable(self.title), *lines, printable(self.note)]))


def _wrapped(row: list[str]) -> list[list[str]]:
    """A sentence in the first column goes on over further lines."""
    if len(row[0]) <= _WIDEST:
        return [row]
    first, *rest = textwrap.wrap(
        row[0], _WIDEST, subsequent_indent="   ", break_long_words=False, break_on_hyphens=False
    ) or [""]
    return [[first, *row[1:]], *([line] + [""] * len(row[1:]) for line in rest)]


def win_rate_grid(
    rows: Sequence[Any],
    note: str,
    headers: Sequence[str] = ("strategy", "win rate", "margin"),
    **more: Sequence[str],
) -> Grid:
    """For rows that have a name, a win rate and a margin. `more` gives any other columns."""
    columns = {
        "strategy": [row.name for row in rows],
        "win rate": [percent(row.win_rate) for row in rows],
        "margin": [points(row.margin, "+") for row in rows],
    } | {name.replace("_", " "): cells for name, cells in more.items()}
    return Grid(
        headers, list(zip(*(columns[header] for header in headers), strict=True)), note=note
    )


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
