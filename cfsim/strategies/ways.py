"""How a strategy plays under some rules, and answering for it when the engine asks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cfsim.arrays import Array
    from cfsim.engine.state import Policy
    from cfsim.engine.stepping import Turn

Answerer = Callable[[Sequence[tuple["Turn", "Array"]]], None]
"""Answers in some lanes of each of some turns. One serves the deals of one call to the engine."""


@dataclass(frozen=True)
class Obstacle:
    """Why something is not compiled."""

    construct: str
    rewrite: str
    file: str
    line: int

    @classmethod
    def of(cls, refusal: Any) -> Obstacle:
        return cls(
            refusal.construct, refusal.rewrite, Path(refusal.place[0]).name, refusal.place[1]
        )

    def __str__(self) -> str:
        return f"{self.construct} ({self.file}, line {self.line}). {self.rewrite}"


@dataclass(frozen=True)
class Way:
    name: str
    """"vector", "batch" or "python"."""
    policy: Policy | None
    """None if it needs the readable game."""
    answerer: Callable[[], Answerer]
    obstacle: Obstacle | None = None
    is_costly: bool = False
    """Whether it is vector code that takes far longer than the game itself."""


def one_by_one(new_player: Callable[[], Any], *, has_memory: bool) -> Answerer:
    """Shows each lane's view to a player: with memory, to that seat's own for that game."""
    import numpy as np

    from cfsim.engine.python_views import views_in
    from cfsim.engine.stepping import AnswerError, move_numbers

    players: dict[object, Any] = {}

    def answer(questions: Sequence[tuple[Turn, Array]]) -> None:
        for turn, lanes in questions:
            number_of = move_numbers(turn.rules)
            chosen = []
            for lane, view in zip(lanes.tolist(), views_in(turn, lanes), strict=True):
                key = has_memory and (turn.first_deal + lane, turn.rotation, turn.seat)
                try:
                    if (player := players.get(key)) is None:
                        player = players[key] = new_player()
                    chosen.append(number_of[player(view)])
                except (Exception, SystemExit) as error:
                    raise AnswerError(turn, lane) from error
            turn.answer(lanes, np.array(chosen))

    return answer
