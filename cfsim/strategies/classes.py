"""A strategy that is written as a class, and so may remember."""

import inspect
from typing import NoReturn

from cfsim.compiler.dependencies import NeedsPythonError
from cfsim.errors import CfsimError
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.base import Player
from cfsim.strategies.defined import BadAnswerError, DefinedStrategy


class ClassStrategy(DefinedStrategy):
    """A new instance plays each seat of each game, so it may remember that game and no other."""

    def __init__(self, kind: type) -> None:
        if not inspect.isfunction(getattr(kind, "choose", None)):
            raise CfsimError(f"The class {kind.__name__} needs a method choose(self, view).")
        super().__init__(kind, 0, f"{kind.__name__}()")

    def player(self) -> Player:
        instance = self.definition(**self._params)

        def choose(view: View) -> Move:
            move = instance.choose(view)
            if not isinstance(move, Move):
                raise BadAnswerError(
                    f"it chose {move!r:.60}, a {type(move).__name__}: return one of view.moves"
                )
            if move not in view.moves:
                raise BadAnswerError(f"it chose {move!r:.60}, which is not in view.moves")
            return move

        return choose

    def policy(self, highest: int, players: int) -> NoReturn:
        raise NeedsPythonError(f"it is a class ({self.place()})")
