"""Why one move is better than another: both are played out on the same deals, and compared."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

import numpy as np

from cfsim.advice.card_lines import cards_move, line_between
from cfsim.advice.causes import Cause, Part, gaps_by_cause, margins_by_cause, parts_of
from cfsim.advice.continuations import Continuation, continuations_of, typical_deal
from cfsim.advice.holdings import HiddenFact, most_important_fact
from cfsim.advice.judge import Judgement
from cfsim.advice.mechanisms import Mechanism, Mechanisms
from cfsim.advice.outcomes import Outcome, own_win_chances
from cfsim.arrays import Array
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.notation.tiles import move_fields
from cfsim.reporting import from_reports
from cfsim.search.traces import Traces
from cfsim.stats.batches import BATCHES, batch_interval

_MOST_STEPS = 4  # of sampling, while it is unclear which cause is the largest
_POINTS_A_STEP = 1.25  # a smaller gap gets fewer steps
_STANDARD_ERRORS = 1.5  # by which the largest cause must lead, for the sampling to stop
_LEAST_EFFECT = {Outcome.MARGIN: 3.0, Outcome.WIN_CHANCE: 0.03}  # of a hidden fact on the gap
_ABOUT_EQUAL = 2.0  # points; if a close move may be further behind than this, it is "unclear"

Closeness = Literal["worse", "about equal", "unclear"]


@dataclass(frozen=True, repr=False, eq=False)
class Reason:
    """Why one move is better than another. `Advice` describes the attributes that users see."""

    view: View
    better: Move | None
    worse: Move | None = None
    gap: float = 0.0
    parts: list[Part] = field(default_factory=list)
    hidden_fact: HiddenFact | None = None
    footnote: str = ""
    continuations: tuple[Continuation, ...] = ()
    samples: int = 0
    """On how many deals the two moves were played to the end."""
    closeness: Closeness = "worse"
    clear_parts: list[Part] = field(default_factory=list)
    """The parts whose 95% interval excludes 0."""
    mechanisms: dict[str | None, list[Mechanism]] = field(default_factory=dict)
    """How each clear gain comes about, by its cause. None stands for the chance of winning."""
    visible_effect: Mechanism | None = None
    """Something that the move visibly does for the gap, if the largest part shows nothing such."""
    frequencies: tuple[float, float] = (0.0, 0.0)
    """How often the largest part's cause scores at all, after each move."""
    win_chances: tuple[float, float] | None = None
    """After each move, if they are what makes one better."""

    @property
    def text(self) -> str:
        return str(from_reports("reasons", "reason_text")(self))

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "parts": [part._asdict() for part in self.parts],
            "gap": self.gap,
            "better": self.better and move_fields(self.better),
            "worse": self.worse and move_fields(self.worse),
            "hidden_fact": self.hidden_fact and self.hidden_fact.to_dict(),
            "footnote": self.footnote,
            "continuations": [each.to_dict() for each in self.continuations],
        }

    def __repr__(self) -> str:
        return self.text


def reason_against(judged: Judgement, worse: Move) -> Reason:
    """Find out why the best move is better than another."""
    view = judged.view
    moves = judged.best, worse
    gap = judged.lead(*moves).value
    traces = _enough_traces(judged, worse)
    gaps = gaps_by_cause(view, traces)
    parts = parts_of(gap, gaps)
    largest = Cause(parts[0].cause)
    clear_parts = [part for part in parts if _sign(gaps[Cause(part.cause)]) * part.points > 0]
    is_for_the_game = judged.goal is Outcome.WIN_CHANCE and judged.surely_leads(*moves, judged.goal)
    goal = Outcome.WIN_CHANCE if is_for_the_game else Outcome.MARGIN
    gains_points = judged.surely_leads(*moves, Outcome.MARGIN)
    total = _gaps_in(goal, judged, traces, gaps)

    mechanisms: dict[str | None, list[Mechanism]] = {}
    hidden_fact = visible_effect = None
    if not judged.is_close(worse):
        found = Mechanisms(view, *moves, traces)
        if gains_points and parts[0] in clear_parts:
            causes = [Cause(part.cause) for part in clear_parts]
            mechanisms = {cause: found.behind(cause, gaps[cause]) for cause in causes}
            is_penalty = largest is Cause.OWN_DOUBLE_FINISH
            if not is_penalty and not any(each.is_visible for each in mechanisms[largest]):
                visible_effect = found.most_visible(_gaps_in(Outcome.MARGIN, judged, traces, gaps))
        elif is_for_the_game:
            mechanisms = {None: found.behind(None, total)}
        lead = judged.lead(*moves, goal).value
        least_effect = max(_LEAST_EFFECT[goal], lead / 2)
        hands = traces.first_hands[:, :, 0]
        hidden_fact = most_important_fact(judged.playouts, hands, total, least_effect)

    leading = next(iter(mechanisms.values()), [])
    wishes = [total > 0, gaps[largest] > 0, *(each.changes > 0 for each in leading)]
    deal = typical_deal([sum(gaps.values(), np.zeros(total.shape)), *gaps.values()], wishes)
    scores, rival_scores = (margins_by_cause(view, traces)[largest] != 0).mean(axis=(1, 2))
    win_chances = None
    if is_for_the_game:
        win_chances = judged.figure(moves[0], goal).value, judged.figure(worse, goal).value
    return Reason(
        view,
        *moves,
        gap=gap,
        parts=parts,
        hidden_fact=hidden_fact,
        footnote=_footnote(judged, worse),
        continuations=continuations_of(traces, moves, *deal),
        samples=1 if judged.is_exact else total.size,
        closeness=closeness_of(judged, worse),
        clear_parts=clear_parts,
        mechanisms=mechanisms,
        visible_effect=visible_effect,
        frequencies=(float(scores), float(rival_scores)),
        win_chances=win_chances,
    )


def closeness_of(judged: Judgement, move: Move) -> Closeness:
    if not judged.is_close(move):
        return "worse"
    is_shown = judged.goal is Outcome.MARGIN and judged.lead(judged.best, move).high < _ABOUT_EQUAL
    return "about equal" if is_shown else "unclear"


def _enough_traces(judged: Judgement, worse: Move) -> Traces:
    """Sample until one cause is clearly the largest, or the gap deserves no more time."""
    moves = judged.best, worse
    if judged.is_exact:
        return next(judged.playouts.traces(moves, list(map(judged.best_play_after, moves))))
    steps = int(np.clip(judged.lead(*moves).value / _POINTS_A_STEP, 1, _MOST_STEPS))
    for traces in islice(judged.playouts.traces(moves), 1 if judged.is_close(worse) else steps):
        first, second, *_ = gaps_by_cause(judged.view, traces).values()
        leads = (first - second).mean(axis=-1)
        if leads.mean() >= _STANDARD_ERRORS * leads.std(ddof=1) / np.sqrt(BATCHES):
            break
    return traces


def _gaps_in(goal: Outcome, judged: Judgement, traces: Traces, gaps: dict[Cause, Array]) -> Array:
    """Return the better move's lead in margin or in the chance of winning, by batch and deal."""
    if goal is Outcome.MARGIN:
        return np.asarray(np.sum(list(gaps.values()), axis=0))
    better, worse = own_win_chances(judged.view, judged.lineup, traces.points)
    return np.asarray(better - worse)


def _sign(gaps: Array) -> int:
    return batch_interval(gaps.mean(axis=-1)).sign


def _footnote(judged: Judgement, worse: Move) -> str:
    view = judged.view
    if judged.is_close(worse) or cards_move(view) != judged.best:
        return ""
    return str(line_between(view, judged.best, worse) or "")
