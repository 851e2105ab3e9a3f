"""`advise`: which tile, where, and why."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cfsim.advice.doubts import most_useful_fact, overturning_move
from cfsim.advice.playouts import Playouts
from cfsim.advice.reasons import reasons_for
from cfsim.advice.sources import view_of
from cfsim.errors import CfsimError, printable
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.game.rules import Rules, finish_penalty
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.schemas import unit_of
from cfsim.notation.positions import forced_action
from cfsim.reports.grids import Grid, percent, points
from cfsim.results.finding import frame_of
from cfsim.stats.intervals import Estimate, estimate_in
from cfsim.strategies.builtin.champion import MOST_SAMPLES

if TYPE_CHECKING:
    import pandas as pd

_CLOSE = {"margin": 0.5, "win_chance": 0.003}  # a lead this small is a close call, however sure
_LEADS = {0.25: "It is not close.", 0.08: "It is clearly better.", 0: "It is a little better."}
"""By the least lead, in the rules' units: about six points, and two."""
_MORE_IS_BETTER = {"their_points", "out_chance", "their_double_blank"}
_REASONS = {
    "own_points": "you take {:.1f} points instead of {:.1f}",
    "their_points": "an opponent takes {:.1f} points instead of {:.1f}",
    "out_chance": "you go out {:.0%} of the time instead of {:.0%}",
    "they_go_out": "an opponent goes out {:.0%} of the time instead of {:.0%}",
    "blocked": "the round is blocked {:.0%} of the time instead of {:.0%}",
    "own_double_blank": "you are left with 0-0 {:.0%} of the time instead of {:.0%}",
    "their_double_blank": "an opponent is left with 0-0 {:.0%} of the time instead of {:.0%}",
    "own_double_finish": "you end on a double {:.0%} of the time instead of {:.0%}",
}


class Advice:
    """Made by `cfsim.advise`."""

    def __init__(self, view: View, playouts: Playouts | None) -> None:
        self._view = view
        self._playouts = playouts
        self.moves: list[Move] = playouts.moves if playouts else []
        """The legal moves, best first."""
        self.action = "play" if playouts else forced_action(view) or "draw"
        self.assumptions: list[str] = list(getattr(view, "assumptions", ()))
        if view.can_keep:
            self.assumptions.append("You lay the tile that you drew. Keeping it is not weighed.")
        others = range(1, len(self.moves))
        self._rivals = [self.moves[k] for k in others if playouts and _is_close(playouts, k)]
        self._doubt = playouts and overturning_move(playouts)
        self.is_close = bool(self._rivals or self._doubt)
        """Whether another move may be as good as the best."""

    @property
    def verdict(self) -> str:
        if self._playouts is None:
            unless = ", or pass if the yard is empty" if self._may_have_to_pass else ""
            return f"Nothing in the hand can be played: {self.action}{unless}."
        if len(self.moves) == 1 and self._view.can_keep:
            return f"Play {self.moves[0]}, or keep it: there is no other move."
        if len(self.moves) == 1:
            return f"Play {self.moves[0]}: it is the only legal move."
        if self._view.hand_size == 1:
            return f"Play {self.moves[0]}: you go out on either end."
        lead = self._playouts.lead("margin", 0, 1).value / unit_of(self._view.rules)
        call = next(
            (words for least, words in _LEADS.items() if lead >= least), "It wins more often."
        )
        if self._rivals:
            call = f"It is close: {self._rivals[0]} is about as good."
        elif self._doubt:
            call = f"It depends on what you left out: {self.moves[self._doubt]} may be better."
        if self._doubt:
            fact = most_useful_fact(self._view, self._playouts, self._doubt)
            call += f" It would help most to know {fact}."
        if self._playouts.is_settled:
            fate = "won" if self._playouts.estimate("win_chance", 0).value > 0.5 else "lost"
            call += f" The game is all but {fate}, so moves are ranked by points."
        # What is unseen is not known where part of the table was left out.
        reasons = [
            r.words
            for r in reasons_for(self._view, *self.moves[:2])
            if not (self._playouts.tables and "unseen" in r.words)
        ]
        why = f" {reasons[0][0].upper()}{reasons[0][1:]}." if reasons and not self._rivals else ""
        return f"Play {self.moves[0]}. {call}{why}\n{_reasons(self._playouts, 0, 1)}"

    @property
    def _may_have_to_pass(self) -> bool:
        return forced_action(self._view) is None

    def summary(self) -> pd.DataFrame:
        """A row for each move, best first."""
        return frame_of(self._rows(), "tile", "on")

    def to_dict(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "moves": self._rows(),
            "ranked_by": self._playouts.goal if self._playouts else None,
            "close": self.is_close,
            "exact": bool(self._playouts and self._playouts.is_exact),
            "samples": self._playouts.samples if self._playouts else 0,
            "assumptions": self.assumptions,
            "verdict": self.verdict,
        }

    def _rows(self) -> list[dict[str, Any]]:
        if (playouts := self._playouts) is None:
            return []
        rows = []
        for index, move in enumerate(playouts.moves):
            row: dict[str, Any] = {"tile": str(move.tile), "on": move.covers}
            knows_scores = playouts.is_settled or playouts.goal == "win_chance"
            for measure in *(["win_chance"] if knows_scores else []), "margin", "out_chance":
                estimate = playouts.estimate(measure, index)
                if measure != "margin":
                    estimate = estimate._replace(
                        low=max(estimate.low, 0), high=min(estimate.high, 1)
                    )
                row |= estimate.named(measure)
            row |= playouts.lead(playouts.goal, 0, index).named("behind_best")
            has_rival = len(playouts.moves) > 1
            row["reasons"] = _reasons(playouts, index, 0 if index else 1) if has_rival else ""
            rows.append(row)
        return rows

    def __repr__(self) -> str:
        parts = [self.verdict]
        if self._playouts is not None:
            parts.append(str(self._grid(self._playouts)))
        if self.assumptions:
            parts.append("\n".join(["Assumed:", *(f"  {text}" for text in self.assumptions)]))
        return printable("\n\n".join(parts))

    def _grid(self, playouts: Playouts) -> Grid:
        for_win = playouts.goal == "win_chance"
        style = _chance if for_win else points
        rows = [
            [
                f"{row['tile']} on {row['on']}",
                *([_chance(estimate_in(row, "win_chance"))] if for_win else []),
                points(estimate_in(row, "margin"), "+"),
                f"{row['out_chance']:.0%}",
                style(estimate_in(row, "behind_best")) if index else "",
            ]
            for index, row in enumerate(self._rows())
        ]
        headers = [
            "move",
            *(["win the game"] if for_win else []),
            "margin",
            "go out",
            "behind the best",
        ]
        method = f"Brackets hold 95% intervals, from {playouts.samples:,} sampled deals."
        if playouts.is_exact:
            method = "Nothing is hidden, so the points are exact, with best play by both."
        note = f"Margin is the others' mean points in this round minus yours.\n{method}"
        return Grid(headers, rows, note=note)


def advise(
    position: View | Record | Mapping[str, Any] | FilePath | None = None,
    *,
    move: int | str | None = None,
    samples: int | str = 8192,
    seed: int | str = 0,
    rules: RulesLike = None,
    **facts: Any,
) -> Advice:
    """Rank the legal moves by margin; or by the chance of winning the game, if scores are known.

    Give a view, a position file, a scoresheet that ends at its writer's turn, a game record and a
    `move` number, or the keywords of `cfsim.position`. Those also amend a file.
    """
    count = whole_number(samples, "samples", 1, MOST_SAMPLES)
    view = view_of(position, move, rules, facts)
    key = whole_number(seed, "The seed", 0, 2**64 - 1)
    for_win = getattr(view, "has_scores", any(view.totals))
    if view.mover != view.seat:
        raise CfsimError("It is not this seat's turn. Ask with the view of the seat to move.")
    return Advice(view, Playouts(view, count, key, for_win=for_win) if view.moves else None)


def _is_close(playouts: Playouts, rival: int) -> bool:
    """Where the chances of winning are close, points can still tell two moves apart."""
    leads = {name: playouts.lead(name, 0, rival) for name in {playouts.goal, "margin"}}
    return all(lead.sign <= 0 or lead.value < _CLOSE[name] for name, lead in leads.items())


def _chance(estimate: Estimate) -> str:
    if max(map(abs, estimate)) < 0.001:
        return "under 0.1%"
    return "over 99.9%" if estimate.low > 0.999 else percent(estimate)


def _worths(rules: Rules) -> dict[str, int]:
    """About how many points a whole one of each measure is worth."""
    return {
        "own_points": 1,
        "their_points": 1,
        "out_chance": 25,
        "they_go_out": 20,
        "blocked": 15,
        "own_double_blank": rules.double_blank,
        "their_double_blank": rules.double_blank,
        "own_double_finish": finish_penalty(rules),
    }


def _reasons(playouts: Playouts, move: int, rival: int) -> str:
    """The largest real differences in how the round went."""
    leads = {name: playouts.lead(name, move, rival) for name in _REASONS}
    worths = _worths(playouts.rules)
    sizes = {name: abs(lead.value) * worths[name] for name, lead in leads.items() if lead.sign}
    gains = list[str]()
    drawbacks = list[str]()
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:3]:
        if sizes[name] >= 0.25:
            is_gain = name == "blocked" or (leads[name].sign > 0) == (name in _MORE_IS_BETTER)
            figures = (playouts.estimate(name, each).value for each in (move, rival))
            (gains if is_gain else drawbacks).append(_REASONS[name].format(*figures))
    start = f"Compared with {playouts.moves[rival]}"
    against = "; ".join(drawbacks)
    if not gains:
        return (
            f"{start}, against it: {against}."
            if drawbacks
            else f"{start}: the round goes much the same way."
        )
    return f"{start}: {'; '.join(gains)}." + (f" Against it: {against}." if drawbacks else "")
