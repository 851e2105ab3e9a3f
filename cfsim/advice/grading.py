"""Grading a move that was made, by comparing it with the best move."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cfsim.advice.judge import Judgement, judge
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.advice.reasons import reason_against
from cfsim.arrays import Array
from cfsim.game.events import RoundRecord
from cfsim.game.record import Decision
from cfsim.game.tiles import Move
from cfsim.progress import Progress
from cfsim.runs.machine import cores
from cfsim.stats.intervals import Estimate
from cfsim.strategies.builtin.levels import HALVINGS, chances_at_level
from cfsim.strategies.lookup.finder import Strategies

GRADES = {"blunder": 10.0, "mistake": 4.0, "slip": 1.5}
"""The lowest cost that earns each grade. It is in points on double-nine, scaled for other sets, or
in percentage points of the chance of winning when moves are ranked by that."""
_USUAL_SET = 9

ProgressLike = bool | Callable[[int, int], object] | None
"""Whether to show progress; or a function to call with the moves done, and their total."""


@dataclass(frozen=True)
class GradedMove:
    number: int
    round: int
    played: Move
    judgement: Judgement
    reason: str
    """Why the best move is better, if this one has a grade."""
    continuations: Sequence[RoundRecord] = ()
    """With a reason, its typical deal: the whole round after the best move, and after this one."""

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

    @cached_property
    def severity(self) -> float:
        return severity_of(self.judgement, self.played)

    @cached_property
    def severity_by_level(self) -> Array:
        """For each level, the mean and the variance of the severity of its move here."""
        judged = self.judgement
        view = judged.view
        severities = np.array([severity_of(judged, move) for move in view.moves])
        moments = []
        for level in HALVINGS:
            chances = chances_at_level(level, judged.network_values, view.rules)
            mean = chances @ severities
            moments.append((mean, chances @ (severities - mean) ** 2))
        return np.array(moments)

    @cached_property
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


def deserves_warning(judged: Judgement, move: Move) -> bool:
    """Say whether a move is bad enough for the tutor to speak."""
    return grade_of(judged, move) in ("mistake", "blunder")


def is_choice(decision: Decision) -> bool:
    return len(decision.view.moves) > 1 or decision.view.can_keep


def graded(
    decisions: Sequence[Decision],
    samples: int | str | None = None,
    against: Strategies | None = None,
    *,
    progress: bool | None = None,
) -> list[GradedMove]:
    """Judge some moves of one game, on all cores."""
    if not decisions:
        return []
    table = decisions[0].view
    lineup = Lineup.against(against, table.rules, table.players)
    with counting(len(decisions), progress) as advance:
        return graded_by(lineup, decisions, samples, advance)


def graded_by(
    lineup: Lineup,
    decisions: Sequence[Decision],
    samples: int | str | None,
    advance: Callable[[int], None],
) -> list[GradedMove]:
    def one(decision: Decision) -> GradedMove:
        number, round_, view, played = decision
        judged = judge(view, samples, lineup=lineup)
        if not grade_of(judged, played):  # this may play rounds out, so do it on this thread
            return GradedMove(number, round_, played, judged, "")
        reason = reason_against(judged, played)
        continuations = [each.record for each in reason.continuations]
        return GradedMove(number, round_, played, judged, reason.text, continuations)

    moves = []
    threads = ThreadPoolExecutor(cores())
    try:
        for move in threads.map(one, decisions):
            moves.append(move)
            advance(1)
    finally:
        threads.shutdown(cancel_futures=True)
    return moves


@contextmanager
def counting(total: int, progress: ProgressLike) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts judged moves, on a bar or for the caller's own function."""
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        bar.advance(count)
        if callable(progress):
            progress(done, total)

    with Progress(total, shown=False if callable(progress) else progress, unit="moves") as bar:
        yield advance


def costliest(moves: Sequence[GradedMove], most: int = 10) -> list[GradedMove]:
    """List the moves that have a grade, costliest first, up to `most` of them."""
    faults = [move for move in moves if move.grade]
    return sorted(faults, key=lambda move: -move.severity)[:most]
