"""The report of `study`: the report of its card, and then that of its tips."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cfsim.experiments.study.study import Study, StudyData
from cfsim.reports.base import ExperimentReport, FindingReport
from cfsim.reports.grids import Grid
from cfsim.results.finding import Panels, finding_report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StudyReport(ExperimentReport[StudyData]):
    def __init__(self, result: Study) -> None:
        super().__init__(result)
        self._tips = finding_report(result.measured_tips)
        self._parts = [self._tips]
        if result.found_card:
            self._parts.insert(0, finding_report(result.found_card))

    def conditions(self) -> str:
        return self.usual_conditions(f"{self.data.players} players", of_games=" for each figure")

    def grids(self) -> list[Grid]:
        return [grid for part in self._parts for grid in part.grids()]

    def verdict(self) -> str:
        return " ".join(part.verdict() for part in self._parts)

    def figure(self, on: Panels = None) -> Figure:
        return self._tips.figure(on)

    def for_page(self) -> FindingReport[Any]:
        """Its page is the card's, unless it was stopped before it had a card."""
        return self._parts[0]


REPORT = StudyReport
