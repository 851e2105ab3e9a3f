"""`Strategy`, which users see, and `BaseStrategy`, which every kind of strategy builds on."""

from __future__ import annotations

import copy
import math
import numbers
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from cfsim.compiler.parameterised import Parameterised
from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import plain_name, typed_value, whole_number
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View, checked_view
from cfsim.strategies.packing import PackedByValue
from cfsim.strategies.spaces import Space, array_like, is_array
from cfsim.strategies.stored import (
    StoredStrategy,
    changed_code,
    changed_parameter,
    changed_value,
    stored_strategy,
)
from cfsim.strategies.survey import Survey, Value, plain_text
from cfsim.strategies.toml_files import seen_from, strategy_toml
from cfsim.strategies.ways import Obstacle, Way, one_by_one

if TYPE_CHECKING:
    from cfsim.engine.state import Policy

Player = Callable[[View], Move]

UNNAMED = "FILE.py:NAME"
"""In a command, it stands for a strategy that no name in a file would give again."""


class Strategy(ABC):
    """A way to play. Make one with `@cfsim.strategy`, or find one with `cfsim.find_strategy`."""

    name: str
    description: str

    @property
    @abstractmethod
    def params(self) -> Mapping[str, Any]:
        """Its parameters, with their values."""

    @property
    @abstractmethod
    def label(self) -> str:
        """Its name, and any parameters that were changed."""

    @abstractmethod
    def with_params(self, /, **changes: Any) -> Self:
        """A copy with some parameters changed."""

    @abstractmethod
    def player(self) -> Player:
        """A function from a view to a move, to use for one seat in one game."""

    def choose(self, view: View) -> Move:
        """Its move in a position. A strategy with memory starts afresh."""
        if not checked_view(view).moves:
            raise CfsimError("There is no legal move here: the player must draw or pass.")
        return self.player()(view)

    def __repr__(self) -> str:
        return f"<strategy {self.label}>"


class BaseStrategy(Strategy, Parameterised, PackedByValue):
    """A kind of strategy says here how it plays, and how it is compiled, saved and tuned."""

    kind: ClassVar[str] = "code"
    """What a stored run calls it."""
    is_built_in = False
    revision = 1
    """Of a built-in. Stored runs know it by its name and this, so its play cannot change unseen."""
    built_on = ""
    """The name of the built-in that it is, or that it is with other parameters."""
    searches = False
    sees_all = False
    skips_forced_moves = False
    has_memory = False
    """Whether each seat of each game needs a player of its own."""

    def __init__(self, name: str, description: str, defaults: Mapping[str, Any]) -> None:
        self.name = name
        self.description = description
        self._defaults = dict(defaults)
        self._params = dict(defaults)
        self.home = name
        """How the command line names it, without its parameters."""
        self._made_from = ""  # the home of the strategy that a file of parameters builds on

    @property
    def params(self) -> Mapping[str, Any]:
        return MappingProxyType(self._params)

    @property
    def label(self) -> str:
        changes = "".join(f":{name}={value}" for name, value in self._changes().items())
        changes = re.sub(r" at 0x[0-9a-fA-F]+", "", changes)  # which differs in each process
        return self.name + changes + (" (cheat)" if self.sees_all else "")

    @property
    def address(self) -> str:
        """How the command line names it."""
        texts = {name: self._as_typed(name, value) for name, value in self._changes().items()}
        if None in texts.values():
            return UNNAMED
        return self.home + "".join(f":{name}={text}" for name, text in texts.items())

    @property
    def identity(self) -> Hashable:
        """Equal only for the same object or data, under the same name and parameters."""
        return (
            self.name,
            self.built_on or self._origin(),
            tuple(map(_exactly, self._params.values())),
        )

    @property
    def is_users_code(self) -> bool:
        """Whether only playing it can show how it plays."""
        return self.kind == "code" and not self.built_on

    def _origin(self) -> Hashable:
        return id(self)

    def with_params(self, /, **changes: Any) -> Self:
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

    def as_new(self, name: str, path: Path) -> Self:
        """The strategy of a file of parameters: this one, with its present values as defaults."""
        made = copy.copy(self)
        made._defaults = dict(self._params)
        made._made_from = self.home
        made.name = name
        made.home = str(path)
        made.is_built_in = False
        return made

    # Playing

    def player_at(self, game: Game) -> Player:
        return self.player()

    def way(self, rules: Rules, players: int) -> Way:
        """How it plays in a run. Unless its kind says otherwise, that is on the readable game."""
        return self._way("python", None)

    def way_on_engine(self, rules: Rules, players: int) -> Way:
        """For work that the readable game cannot do, even where that would be quicker."""
        if self.sees_all:
            raise CfsimError(f"{self.name} sees every hand, so it can only take a seat in a run.")
        way = self.way(rules, players)
        return way if way.policy else self._python_way(rules, None)

    def _way(self, name: str, policy: Policy | None, obstacle: Obstacle | None = None) -> Way:
        return Way(
            name, policy, lambda: one_by_one(self.player, has_memory=self.has_memory), obstacle
        )

    def _python_way(self, rules: Rules, obstacle: Obstacle | None) -> Way:
        from cfsim.engine.policies import asking_code
        from cfsim.engine.state import Policy

        code = asking_code(rules.set, sees_forced_moves=not self.skips_forced_moves)
        return self._way("python", Policy(code, needs_order=True, needs_history=True), obstacle)

    def place(self) -> tuple[str, int]:
        """The file and line at which it is defined."""
        return "built in", 0

    def bytes_a_player(self) -> int:
        """About how much memory each seat of each game needs for its own player."""
        return 0

    def check(self) -> None:
        """Refuse to play if its games could not be replayed."""

    # Saving

    def survey(self) -> Survey:
        if self.built_on:
            return Survey(values=[Value("built-in", f"{self.built_on}, revision {self.revision}")])
        found = self._own_survey()
        for name, value in self._params.items():
            if not isinstance(value, int | float | str | None):
                found.note_value(f"parameter {name}", value)
        return found

    def _own_survey(self) -> Survey:
        return Survey()

    def stored(self, changing: Collection[str] = ()) -> StoredStrategy:
        """`changing` names the values that it changes by playing."""
        kind = "built-in" if self.is_built_in else self.kind
        return stored_strategy(self.name, kind, self._params, self.survey(), changing)

    def rewritten_since(self, stored: StoredStrategy) -> str | None:
        """Name what shows that it is not the stored strategy, among its parameters and code."""
        return changed_parameter(stored, self._params) or changed_code(stored, self.survey())

    def changed_since(self, stored: StoredStrategy, changing: Collection[str]) -> str | None:
        """As `rewritten_since`, and also among the values that it reads."""
        return self.rewritten_since(stored) or changed_value(stored, self.survey(), changing)

    @classmethod
    def restored(cls, stored: StoredStrategy) -> BaseStrategy | None:
        """The strategy again, if this kind can make it without running code."""
        return None

    def plain_params(self) -> dict[str, Any]:
        """As a run stores them, but with arrays as lists of numbers."""
        arrays = {k: np.asarray(v).tolist() for k, v in self._params.items() if is_array(v)}
        return self.stored().parameters | arrays

    def as_file(self, path: Path) -> str:
        """The text of a strategy file at `path` that plays as this does."""
        plain = {
            k: v for k, v in self.plain_params().items() if isinstance(v, int | float | str | list)
        }
        return strategy_toml(
            plain, "parameters", strategy=seen_from(path, self._made_from or self.home)
        )

    # Tuning

    def tunable(self, players: int) -> BaseStrategy:
        """What tuning starts from, at a table of this size."""
        return self

    def space(self, names: Sequence[str] | None, rules: Rules, players: int) -> Space:
        """How an optimiser moves the parameters called `names`, or else all that it can."""
        numeric = [
            name
            for name, value in self._params.items()
            if type(value) in (int, float) or is_array(value)
        ]
        if not numeric:
            raise CfsimError(
                f"{self.label} has no number to tune. Choose a strategy with parameters."
            )
        if unknown := [name for name in names or () if name not in numeric]:
            raise CfsimError(f"Cannot tune '{unknown[0]}'. Choose from {', '.join(numeric)}.")
        return Space({name: self._params[name] for name in names or numeric}, self.is_built_in)

    def as_tuned(self, path: Path | None) -> BaseStrategy:
        """Under the name that it has once it is tuned and saved."""
        return self

    def _checked(self, name: str, value: Any) -> Any:
        default = self._defaults[name]
        what = f"{self.name}'s {name}"
        if is_array(default):
            return array_like(default, value, what)
        if isinstance(default, bool) and value not in (True, False):
            raise CfsimError(f"{what} must be true or false, not {value!r:.40}.")
        if self.is_built_in and not isinstance(default, bool) and not value is default is None:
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

    def _changes(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self._params.items()
            if value is not self._defaults[name]
            and _exactly(value) != _exactly(self._defaults[name])
        }

    def _as_typed(self, name: str, value: Any) -> str | None:
        """The text that sets a parameter to just this value, if there is any."""
        text = str(value)
        if is_array(value):
            text = f"[{' '.join(map(str, np.array(value, object).flat))}]"
        with suppress(CfsimError):
            read = self._checked(name, typed_value(text))
            if not re.search(r"[,:*]", text) and _exactly(read) == _exactly(value):
                return text
        return None


def _exactly(value: object) -> Hashable:
    """Data is known by its contents, and anything else only as the same object."""
    return plain_text(value) or id(value)
