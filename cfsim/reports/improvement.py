"""What the reports of `tune` and `train` share: a player, measured before and after."""

from __future__ import annotations

from abc import abstractmethod
from typing import TypeVar

from cfsim.notation.rule_files import rules_title
from cfsim.reports.base import ExperimentReport
from cfsim.reports.grids import (
    INTERVALS,
    Grid,
    standing_columns,
)
from cfsim.training.improvement import ImprovementData

D = TypeVar("D", bound=ImprovementData)


class ImprovementReport(ExperimentReport[D]):
    @abstractmethod
    def _work_done(self) -> str: ...

    def conditions(self) -> str:
        data = self.data
        return (
            f"{self.if_interrupted}{self._work_done()}, then {data.games:,} fresh games against "
            f"{', '.join(data.field)}; {rules_title(self.result.rules)}, seed {data.seed}"
        )

    def grids(self) -> list[Grid]:
        return [Grid.of(standing_columns(self.data.strategies), note=INTERVALS)]

    def _next_steps(self, *, is_worse: bool, remedy: str) -> str:
        text = ""
        if is_worse:
            text = f" It was better before. Keep the earlier version, or {remedy}."
        elif self.data.play_command:
            text = f" Play it with: {self.data.play_command}"
        if self.data.interrupted and self.data.file:
            text += "\nResume it to continue."
        return text
