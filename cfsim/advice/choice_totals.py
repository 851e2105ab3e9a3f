"""What one player's choices add up to, in one game or in several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cfsim.advice.grading import GRADES, GradedMove
from cfsim.advice.habits import Habit, habits_in
from cfsim.advice.resemblance import levels_like
from cfsim.stats.batches import BATCHES, batch_interval
from cfsim.stats.intervals import Estimate


@dataclass(frozen=True, repr=False)
class ChoiceTotals:
    choices: Sequence[GradedMove]

    @property
    def points_lost(self) -> float:
        """The total cost of the choices, compared with the best moves."""
        return sum(choice.cost.value for choice in self.choices)

    @property
    def points_lost_per_choice(self) -> Estimate:
        """Two pseudo-observations, a best move and a blunder, widen a small sample's interval."""
        costs = [choice.cost.value for choice in self.choices]
        mean = self.points_lost / max(len(costs), 1)
        widened = batch_interval(np.array([*costs, 0.0, GRADES["blunder"]]))
        half_width = (widened.high - widened.value) * math.sqrt(
            (len(costs) + 2) / max(len(costs), 1)
        )
        return Estimate(mean, max(mean - half_width, 0.0), mean + half_width)

    @property
    def late_choices(self) -> list[GradedMove]:
        """The choices that are graded by the chance of winning."""
        return [choice for choice in self.choices if choice.is_for_the_game]

    @property
    def win_chance_lost(self) -> Estimate:
        """The sum over `late_choices`, each against its best move."""
        total = np.zeros(BATCHES)
        for choice in self.late_choices:
            judged = choice.judgement
            lead = judged.by_batch(judged.best, judged.goal)
            lead = lead - judged.by_batch(choice.played, judged.goal)
            if lead.mean() > 0:
                total += lead
        lost = batch_interval(total)
        return lost._replace(low=max(lost.low, 0.0))

    @cached_property
    def levels(self) -> tuple[int, int] | None:
        """The lowest and the highest level that the choices resemble."""
        return levels_like(self.choices) if self.choices else None

    @cached_property
    def habits(self) -> list[Habit]:
        return habits_in(self.choices)

    def named(self) -> dict[str, float | None]:
        """Give the figures under the names that frames and JSON use."""
        lowest, highest = self.levels or (None, None)
        return {
            "choices": len(self.choices),
            "points_lost": self.points_lost,
            **self.points_lost_per_choice.named("points_lost_a_choice"),
            **self.win_chance_lost.named("win_chance_lost"),
            "level_low": lowest,
            "level_high": highest,
        }
