"""What every strategy offers, however it is written."""

from __future__ import annotations

import copy
import math
import numbers
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from cfsim.errors import CfsimError, suggestion
from cfsim.game.tiles import Move
from cfsim.game.view import View, checked_view
from cfsim.reading import plain_name, whole_number

if TYPE_CHECKING:
    from cfsim.engine.table import Policy
    from cfsim.game.game import Game

Player = Callable[[View], Move]


class NeedsPythonError(Exception):
    """A strategy cannot run on the engine. The message says why, unless that is by design."""


class Strategy(ABC):
    """A way to play. Make one with `@cfsim.strategy`, or find one with `cfsim.find_strategy`."""

    _is_built_in = False
    _packs_itself = True
    _searches = False
    _sees_all = False
    _made_from = ""  # the address of the strategy that a file of parameters builds on
    _skips_forced_moves = False  # true of those with no memory, which need not be shown them

    def __init__(self, name: str, description: str, defaults: Mapping[str, Any]) -> None:
        self.name, self.description = name, description
        self._defaults, self._params = dict(defaults), dict(defaults)
        self._address = name  # how the command line names it

    @property
    def params(self) -> Mapping[str, Any]:
        """Its parameters, with their values."""
        return MappingProxyType(self._params)

    @property
    def label(self) -> str:
        """Its name, and any parameters that were changed."""
        return self.name + self._changes() + (" (cheat)" if self._sees_all else "")

    def with_params(self, /, **changes: Any) -> Self:
        """A copy with some parameters changed."""
        changed = copy.copy(self)
        changed._params = dict(self._params)
        names = {plain_name(name): name for name in self._defaults}
        for typed, value in changes.items():
            name = typed if typed in self._defaults else names.get(plain_name(typed))
            if name is None:
                hint = suggestion(typed, self._defaults) if names else "It takes none."
                raise CfsimError(f"{self.name} has no parameter '{typed}'. {hint}")
            changed._params[name] = self._checked(name, value)
        return changed

    def choose(self, view: View) -> Move:
        """Its move in a position. A strategy with memory starts afresh."""
        if not checked_view(view).moves:
            raise CfsimError("There is no legal move here: the player must draw or pass.")
        return self.player()(view)

    @abstractmethod
    def player(self) -> Player:
        """A function from a view to a move, to use for one seat in one game."""

    @abstractmethod
    def _source(self) -> str:
        """Its definition as text, which changes whenever its play may."""

    def _fingerprint(self) -> str:
        """Tells it from any other strategy in this process."""
        return self._source()

    def _player_at(self, game: Game) -> Player:
        return self.player()

    def _policy(self, highest: int, players: int) -> Policy:
        """Its compiled form."""
        raise NeedsPythonError

    def _place(self) -> str:
        """Where it is defined."""
        return "built in"

    def _check(self) -> None:  # noqa: B027
        """Refuse to play if its games could not be replayed."""

    def _checked(self, name: str, value: Any) -> Any:
        default, what = self._defaults[name], f"{self.name}'s {name}"
        if isinstance(default, bool) and value not in (True, False):
            raise CfsimError(f"{what} must be true or false, not {value!r:.40}.")
        if self._is_built_in and not isinstance(default, bool) and not value is default is None:
            if not isinstance(default, float):
                return whole_number(value, what, 0, 1_000_000)
            if not isinstance(value, numbers.Real) or not abs(value) < 1e100:  # type: ignore[operator]
                raise CfsimError(f"{what} must be a number like {default}, not {value!r:.40}.")
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            if math.isnan(value):
                raise CfsimError(f"{what} cannot be NaN. Give a number.")
            is_whole = isinstance(value, numbers.Integral) and not isinstance(default, float)
            return int(value) if is_whole else float(value)  # type: ignore[call-overload]
        if isinstance(default, numbers.Real) and not isinstance(value, bool | None):
            raise CfsimError(f"{what} must be a number, not {value!r:.40}.")
        return value

    def _changes(self) -> str:
        return "".join(
            f":{name}={value}"
            for name, value in self._params.items()
            if value is not self._defaults[name] and repr(value) != repr(self._defaults[name])
        )

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Its function's name now stands for the strategy, so pickle could not find that."""
        if not self._is_built_in:
            from cfsim.strategies.packing import packed

            return pickle.loads, (packed(self),)
        from cfsim.strategies.finding import find_strategy

        return find_strategy, (self._address + self._changes(),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __repr__(self) -> str:
        return f"<strategy {self.label}>"
