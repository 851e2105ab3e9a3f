"""How a strategy plays under some rules, and answering for it when the engine asks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from cfsim import supervision

if TYPE_CHECKING:
    from cfsim.arrays import Array
    from cfsim.compiler.flow import RefusalError
    from cfsim.engine.state import Policy
    from cfsim.engine.stepping import Turn
    from cfsim.game.tiles import Move
    from cfsim.game.view import View

Answerer = Callable[[Sequence[tuple["Turn", "Array"]]], None]
"""Chooses moves in the lanes where the engine waits. Each call to the engine gets a new one."""


@dataclass(frozen=True)
class Obstacle:
    """Why something is not compiled."""

    construct: str
    rewrite: str
    file: str
    line: int

    @classmethod
    def of(cls, refusal: RefusalError) -> Obstacle:
        assert refusal.place is not None
        file, line = refusal.place
        return cls(refusal.construct, refusal.rewrite, Path(file).name, line)

    def __str__(self) -> str:
        return f"{self.construct} ({self.file}, line {self.line}). {self.rewrite}"


@dataclass(frozen=True)
class Way:
    """How a strategy runs under some rules, at a table of some size."""

    name: str
    """One of "vector", "batch", "python" and "program"."""
    policy: Policy | None
    """None if it needs the readable game."""
    answerer: Callable[[], Answerer]
    obstacle: Obstacle | None = None
    is_costly: bool = False
    """Whether it is vector code that takes far longer than the game itself."""


def one_by_one(
    new_player: Callable[[Turn, int], Callable[[View], Move]],
    lock: Lock,
    *,
    has_memory: bool,
    recalls_rounds: bool = False,
) -> Answerer:
    """Answer by showing each lane's view to a player.

    With memory, each seat of each game has its own player. Without, one serves them all.
    The lock keeps threads apart, since users' code may have scratch memory in its module.
    """
    import numpy as np

    from cfsim.engine.python_views import views_in
    from cfsim.engine.stepping import AnswerError, move_numbers
    from cfsim.game.view import with_earlier_rounds

    players: dict[tuple[int, int, int] | None, Callable[[View], Move]] = {}

    def recalling(view: View, turn: Turn, lane: int) -> View:
        if not (recalls_rounds and turn.history):
            return view
        return with_earlier_rounds(view, turn.history.earlier_rounds(turn.seat, lane))

    def answer(questions: Sequence[tuple[Turn, Array]]) -> None:
        for turn, lanes in questions:
            number_of = move_numbers(turn.rules)
            chosen = []
            for lane, view in zip(lanes.tolist(), views_in(turn, lanes), strict=True):
                owner = (turn.first_deal + lane, turn.rotation, turn.seat) if has_memory else None
                supervision.monitor.next_answer(view, turn.first_deal + lane, turn.rotation)
                try:
                    if owner not in players:
                        players[owner] = new_player(turn, lane)
                    with lock:
                        move = players[owner](recalling(view, turn, lane))
                    chosen.append(number_of[move])
                except (Exception, SystemExit) as error:
                    raise AnswerError(turn, lane, view) from error
            turn.answer(lanes, np.array(chosen))

    return answer
