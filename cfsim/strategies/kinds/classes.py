"""A strategy that is a class or an instance with `choose(view)`, and so may remember."""

from __future__ import annotations

import inspect
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Obstacle, Way, one_by_one
from cfsim.strategies.kinds.defined import DefinedStrategy, Definition, checked_move
from cfsim.strategies.users_code.copying import bytes_in_copy, own_copy
from cfsim.strategies.users_code.observing import WaitsForAPerson, observing
from cfsim.words import counted

if TYPE_CHECKING:
    from cfsim.compiler.instances import NewInstance
    from cfsim.engine.state import Policy, PolicyMemory
    from cfsim.engine.stepping import Turn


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

    def __call__(self, *values: object, **changes: object) -> BaseStrategy:
        """Let a decorated class be called like the original, which sets its parameters."""
        names = list(self._params)[: len(values)]
        if len(values) > len(names):
            raise CfsimError(
                f"{self.name} has {counted(len(names), 'parameter')}, but was given "
                f"{counted(len(values), 'value')}. Give one for each at most."
            )
        return self.with_params(**dict(zip(names, values, strict=True)), **changes)

    def __mro_entries__(self, bases: object) -> tuple[Definition]:
        """Let a class be derived from one that was decorated."""
        return (self.definition,)

    def _new_instance(self) -> Any:
        if inspect.isclass(self.definition):
            return self.definition(**self._params)
        return own_copy(self.definition)

    def player(self) -> Player:
        return _checked(self._new_instance().choose)

    def bytes_a_player(self) -> int:
        return bytes_in_copy(self.definition)

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.compiler.flow import RefusalError

        instance = self._any_instance()
        if instance is None:
            file, line = self.place()
            rewrite = "Let __init__ make the same attributes each time."
            obstacle = Obstacle("instances that may differ", rewrite, Path(file).name, line)
            return self._python_way(rules, obstacle)
        try:
            policy = self._policy(instance, rules, players)
        except RefusalError as refusal:
            return self._python_way(rules, Obstacle.of(refusal))
        if policy.memory is None:
            return self._way("vector", policy)
        taking_over = partial(_taking_over, policy.memory)
        return Way("vector", policy, partial(one_by_one, taking_over, Lock(), has_memory=True))

    def _any_instance(self) -> NewInstance | None:
        """Return one instance that stands for every seat's, or None if they may differ."""
        import cloudpickle

        from cfsim.compiler.instances import NewInstance

        try:
            with observing() as seen:
                first = NewInstance(self._new_instance)
                are_alike = cloudpickle.dumps(first.real) == cloudpickle.dumps(self._new_instance())
        except (
            Exception,
            SystemExit,
            WaitsForAPerson,
        ):  # the real run will raise it too, if it matters
            return None
        self.cache.files_read |= seen.files_read
        return first if are_alike else None

    def _policy(self, instance: NewInstance, rules: Rules, players: int) -> Policy:
        from cfsim.compiler import policies
        from cfsim.compiler.memory import Memory

        request = policies.Request(
            instance.real.choose,
            1,
            {},
            rules.set,
            players,
            rules,
            self.place(),
            sees_forced_moves=True,
            memory=Memory(instance, players) if instance.may_change else None,
        )
        return policies.users_policy(request, self.choose, self.cache.policies_of(self.identity))


def _checked(choose: Player) -> Player:
    return lambda view: checked_move(choose(view), view)


def _taking_over(memory: PolicyMemory, turn: Turn, lane: int) -> Player:
    """Make the player that continues a game where compiled code has left it."""
    struct = turn.state.beside[int(turn.policy_of_lane[lane])]
    return _checked(memory.player(struct, turn.rotation, turn.seat, lane))
