"""`advise`: which tile, where, and why."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cfsim.advice.doubts import Doubt, doubt_in
from cfsim.advice.judge import Judgement, judge, samples_for
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.advice.sources import view_of
from cfsim.errors import CfsimError
from cfsim.files.text import FilePath
from cfsim.game.position import assumptions_of, known_facts
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.notation.positions import forced_action
from cfsim.notation.tiles import move_fields
from cfsim.reporting import Reported, from_reports, report_of
from cfsim.results.finding import frame_of
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd


class Advice(Reported):
    """Made by `cfsim.advise`."""

    _reported_in = "advice"

    def __init__(self, view: View, judgement: Judgement | None) -> None:
        self.view = view
        self._judgement = judgement
        self.moves: list[Move] = judgement.moves if judgement else []
        self.assumptions = assumptions_of(view)
        self.is_reachable = known_facts(view).is_reachable
        if judgement and not judgement.are_tables_reachable:
            self.is_reachable = False
        self.as_good = _as_good_as_best(judgement) if judgement else []
        self._doubt = doubt_in(judgement) if judgement else None
        self.is_close = bool(self.as_good or self._doubt)

    @property
    def action(self) -> str:
        """One of "play", "keep", "draw" and "pass"."""
        if not self.moves:
            return forced_action(self.view) or "draw"
        return "keep" if self.moves[0] == KEEP else "play"

    @property
    def rival(self) -> Move | None:
        """The one move that the best is compared with."""
        if self.as_good:
            return self.as_good[0]
        if self._doubt:
            return self._doubt.rival
        return self.moves[1] if len(self.moves) > 1 else None

    @property
    def verdict(self) -> str:
        return report_of(self).verdict()

    def summary(self) -> pd.DataFrame:
        """Give a row for each move, best first."""
        return frame_of(self._rows(), "tile", "on")

    def to_dict(self) -> dict[str, Any]:
        judged = self._judgement
        return {
            "action": self.action,
            "moves": self._rows(),
            "ranked_by": str(judged.goal) if judged else None,
            "close": self.is_close,
            "exact": bool(judged and judged.is_exact),
            "samples": judged.samples if judged else 0,
            "against": [each.label for each in judged.lineup.strategies[1:]] if judged else [],
            "rules": self.view.rules.changes(),
            "assumptions": self.assumptions,
            "reachable": self.is_reachable,
            "verdict": self.verdict,
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [self._row(move) for move in self.moves]

    def _row(self, move: Move) -> dict[str, Any]:
        judged = self._judgement
        assert judged is not None
        outcomes = [Outcome.MARGIN, Outcome.OUT_CHANCE]
        if judged.knows_scores:
            outcomes.insert(0, Outcome.WIN_CHANCE)
        row: dict[str, Any] = move_fields(move)
        for outcome in outcomes:
            row |= judged.figure(move, outcome).named(str(outcome))
        row |= judged.lead(judged.best, move, judged.goal).named("behind_best")
        other = self.rival if move == judged.best else judged.best
        comparison = from_reports("advice", "comparison")
        return row | {"reasons": comparison(judged, move, other) if other else ""}


def advise(
    position: View | Record | Mapping[str, Any] | FilePath | None = None,
    *,
    move: int | str | None = None,
    samples: int | str | None = None,
    seed: int | str = 0,
    rules: RulesLike = None,
    against: Strategies | None = None,
    **facts: Any,
) -> Advice:
    """Rank the legal moves by the round's margin; or late in a game, by the chance of winning it.

    Give a view, a position file, a scoresheet that ends at its writer's turn, a game record and a
    `move` number, or the keywords of `cfsim.position`. Those also amend a file.

    samples: the deals on which the leading moves are tried; 768, or fewer on the larger sets.
    against: who is taken to play the other seats, one for all or one for each; `master` by default.
    """
    view = view_of(position, move, rules, facts)
    count = samples_for(view, samples)
    if view.mover != view.seat:
        raise CfsimError("It is not this seat's turn. Ask with the view of the seat to move.")
    if not view.moves:
        return Advice(view, None)
    lineup = Lineup.against(against, view.rules, view.players)
    return Advice(view, judge(view, count, seed, lineup))


def judgement_of(advice: Advice) -> Judgement | None:
    """Return the figures behind some advice, or None if there was no legal move."""
    return advice._judgement


def doubt_of(advice: Advice) -> Doubt | None:
    """Return how the facts that were left out could change some advice, if they could."""
    return advice._doubt


def _as_good_as_best(judged: Judgement) -> list[Move]:
    """Where the chances of winning are close, points can still tell two moves apart."""
    goals = {judged.goal, Outcome.MARGIN}
    return [
        move
        for move in judged.moves[1:]
        if not any(judged.surely_leads(judged.best, move, goal) for goal in goals)
    ]
