"""The report of a sweep."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cfsim.experiments.best_values import BestValue
from cfsim.experiments.sweep import AtSetting, SweepData
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport
from cfsim.reports.grids import (
    INTERVALS,
    TERMS,
    Grid,
    figure_columns,
)
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_TICKS = 20
_MOST_LEVEL_LETTERS = 55  # tick labels with more letters than this in total are tilted
_INCHES_A_TILTED_LETTER = 0.05


class SweepReport(ExperimentReport[SweepData]):
    def conditions(self) -> str:
        return self.usual_conditions(of_games=" in all", of_rules=", except for the swept setting")

    def grids(self) -> list[Grid]:
        pairs = [(point, row) for point in self.data.points for row in point.strategies]
        rows = [row for _, row in pairs]
        columns = {
            "setting": [point.title if row is point.strategies[0] else "" for point, row in pairs],
            "strategy": [row.name for row in rows],
        }
        seats = [point.seats[row.name] if point.seats else 1 for point, row in pairs]
        if max(seats) > 1:
            columns["seats"] = list(map(str, seats))
        note = f"{INTERVALS} Results are per seat. {TERMS}"
        return [Grid.of(columns | figure_columns(rows), note=note)]

    def verdict(self) -> str:
        found = self.data.points
        sentences = []
        for outcome in dict.fromkeys(map(_outcome_at, found)):
            titles = [point.title for point in found if _outcome_at(point) == outcome]
            where = "at every setting" if len(titles) == len(found) else f"at {'; '.join(titles)}"
            sentences.append(f"{outcome} {where}.")
        return "\n".join([" ".join(sentences), *map(_best_value, self.data.best_values or [])])

    def figure(self, on: Panels = None) -> Figure:
        """Draw the win rates and the margins across the sweep."""
        found = self.data.points
        names = list(dict.fromkeys(row.name for point in found for row in point.strategies))
        _, tilt_height = self._ticks()
        heights = 2.9 + tilt_height + style.legend_height(names), 2.9 + tilt_height
        figure, (wins, margins) = style.stacked(*heights, caption=self.caption, on=on)
        self._draw(wins, "win_rate")
        self._draw(margins, "margin")
        style.legend(wins, names, inches_lower=tilt_height)
        wins.set_ylabel("games won, per seat")
        margins.set_ylabel("points a game")
        style.as_percent(wins.yaxis)
        style.title(wins, "Win rate, with 95% intervals")
        style.title(margins, "Margin")
        return figure

    def _ticks(self) -> tuple[dict[int, str], float]:
        """Label some settings by their place, and say how many inches tilting the labels takes."""
        names = [style.text(", ".join(map(str, each.at.values())), 40) for each in self.data.points]
        step = math.ceil(len(names) / _MOST_TICKS)
        ticks = {place: names[place] for place in range(0, len(names), step)}
        lengths = list(map(len, ticks.values()))
        is_tilted = sum(lengths) > _MOST_LEVEL_LETTERS
        return ticks, _INCHES_A_TILTED_LETTER * max(lengths) if is_tilted else 0

    def _draw(self, ax: Axes, measure: str) -> None:
        found = self.data.points
        by_name: dict[str, dict[int, Estimate]] = {}
        for place, point in enumerate(found):
            for row in point.strategies:
                by_name.setdefault(row.name, {})[place] = getattr(row, measure)
        style.strategy_lines(ax, by_name)
        if len(self.data.over) > 1:  # neighbours on the axis need not be neighbours in the grid
            for line in ax.lines:
                line.set_linestyle("none")
        ticks, tilt_height = self._ticks()
        if tilt_height:
            ax.set_xticks(list(ticks), list(ticks.values()), rotation=35, ha="right")
        else:
            ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set_xlabel(style.text(", ".join(self.data.over), 80))


REPORT = SweepReport


def _outcome_at(point: AtSetting) -> str:
    if not point.differed:
        return "No deal differed"
    return "Too close to call" if point.best is None else f"{point.best} is best"


def _best_value(found: BestValue) -> str:
    who = f"{found.name} at {found.at}" if found.at else found.name
    text = f"{who} wins most with {found.best}"
    if not found.as_good:
        return f"{text}, and surely less with every other value."
    text += f", but that cannot be told from {' or '.join(found.as_good)}."
    if found.worse:
        text += " It surely wins less with the rest."
    return text
