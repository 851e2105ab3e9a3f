"""Grading a move that was made, by comparing it with the best move."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from cfsim.advice.judge import Judgement, judge
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.game.record import Decision
from cfsim.game.tiles import Move
from cfsim.progress import Progress
from cfsim.runs.machine import cores
from cfsim.stats.intervals import Estimate
from cfsim.strategies.lookup.finder import Strategies

GRADES = {"blunder": 10.0, "mistake": 4.0, "slip": 1.5}
"""The lowest cost that earns each grade. It is in points on double-nine, scaled for other sets, or
in percentage points of the chance of winning when moves are ranked by that."""
_USUAL_SET = 9


@dataclass(frozen=True)
class GradedMove:
    number: int
    round: int
    played: Move
    judgement: Judgement

    @property
    def seat(self) -> int:
        return self.judgement.view.seat

    @property
    def was_a_choice(self) -> bool:
        return len(self.judgement.moves) > 1

    @cached_property
    def cost(self) -> Estimate:
        return self.judgement.cost(self.played)

    @property
    def is_for_the_game(self) -> bool:
        """Whether it is graded by the chance of winning."""
        return self.judgement.goal is Outcome.WIN_CHANCE

    @cached_property
    def win_chance_cost(self) -> Estimate | None:
        if not self.is_for_the_game:
            return None
        return self.judgement.cost(self.played, Outcome.WIN_CHANCE)

    @property
    def severity(self) -> float:
        return severity_of(self.judgement, self.played)

    @property
    def grade(self) -> str:
        return grade_of(self.judgement, self.played)


def severity_of(judged: Judgement, move: Move) -> float:
    """Return a move's cost, rounded as it is printed, on the scale of `GRADES`."""
    cost = judged.cost(move, judged.goal).value
    if judged.goal is Outcome.WIN_CHANCE:
        return round(100 * cost, 1)
    return round(cost, 1) * _USUAL_SET / judged.view.highest


def grade_of(judged: Judgement, move: Move) -> str:
    """Return a move's grade. It is empty unless the move's cost is statistically significant."""
    if judged.cost(move, judged.goal).sign <= 0:
        return ""
    severity = severity_of(judged, move)
    return next((grade for grade, least in GRADES.items() if severity >= least), "")


def is_choice(decision: Decision) -> bool:
    return len(decision.view.moves) > 1 or decision.view.can_keep


def graded(
    decisions: Sequence[Decision],
    samples: int | str | None = None,
    against: Strategies | None = None,
    *,
    progress: bool = False,
) -> list[GradedMove]:
    """Judge some moves of one game, on all cores."""
    if not decisions:
        return []
    table = decisions[0].view
    lineup = Lineup.against(against, table.rules, table.players)

    def one(decision: Decision) -> GradedMove:
        judged = judge(decision.view, samples, lineup=lineup)
        _ = judged.moves  # late in a game this plays rounds out, which is work for this thread
        return GradedMove(decision.number, decision.round, decision.move, judged)

    moves = []
    threads = ThreadPoolExecutor(cores())
    try:
        with Progress(len(decisions), shown=progress, unit="moves") as bar:
            for move in threads.map(one, decisions):
                moves.append(move)
                bar.advance(1)
    finally:
        threads.shutdown(cancel_futures=True)
    return moves


def costliest(moves: Sequence[GradedMove], most: int = 10) -> list[GradedMove]:
    """List the moves that have a grade, costliest first, up to `most` of them."""
    faults = [move for move in moves if move.grade]
    return sorted(faults, key=lambda move: -move.severity)[:most]
