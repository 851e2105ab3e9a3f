"""A strategy that is a class or an instance with `choose(view)`, and so may remember."""

import inspect
from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.strategies.base import Player
from cfsim.strategies.copying import bytes_in_copy, own_copy
from cfsim.strategies.defined import DefinedStrategy, Definition, checked_move
from cfsim.strategies.ways import Obstacle, Way


class ClassStrategy(DefinedStrategy):
    """A new instance, or a copy of the one given, plays each seat of each game."""

    has_memory = True

    def __init__(self, definition: Definition) -> None:
        parameters: list[inspect.Parameter] = []
        if inspect.isclass(definition):
            if not inspect.isfunction(getattr(definition, "choose", None)):
                raise CfsimError(
                    f"The class {definition.__name__} needs a method choose(self, view)."
                )
            parameters = list(inspect.signature(definition).parameters.values())
        super().__init__(definition, parameters, "()")

    def player(self) -> Player:
        if inspect.isclass(self.definition):
            instance: Any = self.definition(**self._params)
        else:
            instance = own_copy(self.definition)
        choose = instance.choose
        return lambda view: checked_move(choose(view), view)

    def bytes_a_player(self) -> int:
        return bytes_in_copy(self.definition)

    def way(self, rules: Rules, players: int) -> Way:
        file, line = self.place()
        rewrite = "If it needs no memory, write it as a function f(view) or f(view, move)."
        obstacle = Obstacle("the memory that a class can have", rewrite, Path(file).name, line)
        return self._python_way(rules, obstacle)
