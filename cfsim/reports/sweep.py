"""The report of a sweep."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, notice
from cfsim.experiments.sweep import SweepData
from cfsim.experiments.sweep_axes import is_rule
from cfsim.files.documents import as_json_values
from cfsim.game.presets import PRESETS
from cfsim.notation.rule_files import rules_title
from cfsim.reports.base import ExperimentReport, FigureWords
from cfsim.reports.game_stats import settings_grid
from cfsim.reports.grids import INTERVALS, TERMS, Grid, figure_columns
from cfsim.reports.sweep_figures import game_stats_figure, win_rate_figure
from cfsim.reports.sweep_verdict import sweep_verdict
from cfsim.results.finding import Panels
from cfsim.words import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_VALUES_LISTED = 3


class SweepReport(ExperimentReport[SweepData]):
    detailed_figure_words = FigureWords(
        "The game itself", "The length, fairness and skill of the game at each setting"
    )

    def conditions(self) -> str:
        games = f"{self.if_interrupted}{self.data.games:,} games in all"
        return f"{games}, {self._rules()}, {self.seed_words}"

    @property
    def caption(self) -> str:
        return "\n".join([self.conditions(), *self._seating()])

    def _rules(self) -> str:
        if self.data.rule_sets:
            changes = self.data.rule_changes
            count = len(self.data.rule_sets)
            sets = f"{count} {'set' if count == 1 else 'sets'} of rules"
            return sets + (f" with {listed(changes)}" if changes else "")
        swept = list(filter(is_rule, self.data.over))
        return rules_title(self.result.rules) + (f", except for {listed(swept)}" if swept else "")

    def rules_heading(self) -> str:
        if self.data.rule_sets:
            return "The standard rules, for comparison"
        swept = list(filter(is_rule, self.data.over))
        return f"Rules, except for {listed(swept)}" if swept else "Rules"

    def _seating(self) -> list[str]:
        if self.data.field is not None:
            field = listed(list(dict.fromkeys(self.data.field))) or "each field"
            return [f"Each strategy plays alone against {field}, on the same deals."]
        if any(point.tables > 1 for point in self.data.points):
            return ["Where seats do not divide evenly, tables are pooled to make the mix fair."]
        return []

    def grids(self) -> list[Grid]:
        pairs = [(point, row) for point in self.data.points for row in point.strategies]
        rows = [row for _, row in pairs]
        columns = {
            "setting": [point.title if row is point.strategies[0] else "" for point, row in pairs],
            "strategy": [row.name for row in rows],
        }
        seats = [point.seats[row.name] if point.seats else 1 for point, row in pairs]
        if max(seats) > 1:
            shared_by = [1 if self.data.field is not None else point.tables for point, _ in pairs]
            columns["seats"] = [f"{a / b:.3g}" for a, b in zip(seats, shared_by, strict=True)]
        rule_sets = [
            f"{name} is {title}."
            for name, title in (self.data.rule_sets or {}).items()
            if name not in PRESETS or title != rules_title(PRESETS[name])
        ]
        notes = [f"{INTERVALS} Results are per seat. {TERMS}", *self._seating(), *rule_sets]
        return [
            Grid.of(columns | figure_columns(rows), note="\n".join(notes)),
            *self._best_values(),
        ]

    def _best_values(self) -> list[Grid]:
        """List the best values, where the verdict can only sum them up."""
        contests = self.data.best_values or []
        if len({contest.name for contest in contests}) == len(contests):
            return []
        columns = {
            "setting": [contest.at for contest in contests],
            "strategy": [contest.name for contest in contests],
            "wins most with": [contest.best for contest in contests],
            "not significantly worse": [_some(contest.as_good) for contest in contests],
        }
        return [Grid.of(columns, "The best values")]

    def verdict(self) -> str:
        return sweep_verdict(self.data)

    def details(self) -> list[Grid]:
        try:
            stats = self.result._game_stats()
        except CfsimError as error:  # a stored sweep may lack its code, or a table
            return [Grid(["setting"], [], "What each setting does to the game", str(error))]
        titles = [point.title for point in self.data.points]
        return [settings_grid(dict(zip(titles, stats, strict=True)))]

    def details_dict(self) -> dict[str, Any]:
        details = super().details_dict() | {"game_stats": None}
        try:
            details["game_stats"] = self.result._game_stat_rows()
        except CfsimError as error:
            notice(f"There are no game statistics. {error}")
        return dict(as_json_values(details))

    def figure(self, on: Panels = None) -> Figure:
        return win_rate_figure(self.data.points, self.caption, on)

    def detailed_figure(self, on: Panels = None) -> Figure:
        return game_stats_figure(self.data.points, self.result._game_stats(), self.caption, on)


REPORT = SweepReport


def _some(values: list[str]) -> str:
    return f"{len(values)} others" if len(values) > _MOST_VALUES_LISTED else "; ".join(values)
