"""`BaseStrategy`, which every kind of strategy builds on."""

from __future__ import annotations

import copy
import re
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from cfsim.compiler.keys import exact_key
from cfsim.compiler.parameterised import Parameterised
from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import plain_name, typed_value
from cfsim.game.game import Game, view_of_round
from cfsim.game.rules import Rules
from cfsim.game.view import View
from cfsim.reporting import from_reports
from cfsim.strategies.interface.call_cache import CallCache
from cfsim.strategies.interface.parameters import (
    checked_built_in_parameter,
    checked_parameter,
    is_array,
    label_text,
    parameter_text,
)
from cfsim.strategies.interface.spaces import Space
from cfsim.strategies.interface.stored import StoredStrategy, source_of
from cfsim.strategies.interface.strategy import Player, Strategy
from cfsim.strategies.interface.toml_files import seen_from, strategy_toml
from cfsim.strategies.interface.ways import Obstacle, Way, one_by_one
from cfsim.strategies.users_code.contents import Contents, contents_of
from cfsim.strategies.users_code.fingerprints import fingerprint_of
from cfsim.strategies.users_code.packing import PackedByValue

if TYPE_CHECKING:
    from cfsim.engine.state import Policy
    from cfsim.strategies.kinds.programs import ProgramStrategy

UNNAMED = "FILE.py:NAME"
"""The placeholder, in a printed command, for a strategy that cannot be loaded from a file."""
CHEAT = " (cheat)"
"""The suffix on the label of a strategy that sees every hand."""

_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in a repr; it differs in each process
_ADDRESS_PUNCTUATION = re.compile(r"[,:*]")
_NAME_PUNCTUATION = re.compile(r"[,:*=]")
_FILE = re.compile(r"(.+\.(?:py|toml|npz))(?::\w+)?", re.IGNORECASE)


class BaseStrategy(Strategy, Parameterised, PackedByValue):
    """The methods that each kind of strategy overrides, to play and be compiled, saved or tuned."""

    kind: ClassVar[str] = "code"
    """The name of this kind of strategy in stored runs."""
    is_built_in = False
    revision = 1
    """A built-in's version. Runs store it, so that a change in its play would be noticed."""
    always_stores_choices = False
    """Whether runs store its choices even if it is quick, so that a later revision may differ."""
    built_on = ""
    """The name of the built-in behind this strategy, if only its parameters differ."""
    searches = False
    """Whether it plays rounds out to choose, and so is slow."""
    sees_all = False
    """Whether it cheats, by being shown every hand."""
    skips_forced_moves = False
    """Whether it need not be asked when there is only one legal move."""
    has_memory = False
    """Whether each seat of each game needs a player of its own."""
    recalls_rounds = False
    """Whether its views in a run recall the earlier rounds, which takes time and memory."""
    given_name = ""
    """What the user called it, as in `amy=bot.py`."""
    alias = ""
    """The other name of a built-in by which the user asked for it."""
    _first_contents: Contents | None = None
    instead_of_chance: ClassVar[str] = "use only view.random() for randomness"

    def __init__(self, name: str, description: str, defaults: Mapping[str, object]) -> None:
        self.name = name
        self.description = description
        self._defaults = dict(defaults)
        self._params: dict[str, Any] = dict(defaults)
        self.home = name
        """How the command line names it, without its parameters."""
        self._made_from = ""  # the home of the strategy that a file of parameters builds on
        self.cache = CallCache()

    @property
    def params(self) -> Mapping[str, Any]:
        return MappingProxyType(self._params)

    @property
    def label(self) -> str:
        return self.label_as(self.alias or self.name)

    def label_as(self, name: str) -> str:
        """Give its label, with this in place of its own name. A name that the user gave stays."""
        changes = "".join(f":{key}={label_text(value)}" for key, value in self._changes().items())
        label = self.given_name or name + _MEMORY_ADDRESS.sub("", changes)
        return label + CHEAT if self.sees_all else label

    @property
    def address(self) -> str:
        """How the command line names it."""
        texts = {name: self._as_typed(name, value) for name, value in self._changes().items()}
        if None in texts.values():
            return UNNAMED
        changes = "".join(f":{name}={text}" for name, text in texts.items())
        return (self.alias or self.home) + changes

    @property
    def named_address(self) -> str:
        """Its address, after any name that the user gave it and that can be typed."""
        if not self.given_name or _NAME_PUNCTUATION.search(self.given_name):
            return self.address
        return f"{self.given_name}={self.address}"

    @property
    def file(self) -> Path | None:
        """The file that it was loaded from or defined in, if it has one."""
        found = None if self.home == UNNAMED else _FILE.fullmatch(self.home)
        return Path(found[1]) if found else None

    @property
    def entrant_key(self) -> Hashable:
        """Seats with equal keys are one entrant."""
        return self.identity, self.given_name

    @property
    def identity(self) -> Hashable:
        """A key that is equal only for the same object or data, name and parameters."""
        origin = self.built_on or self._origin()
        values = tuple(map(exact_key, self._params.values()))
        return self.name, origin, values

    def differs_only_in_parameters(self, other: BaseStrategy) -> bool:
        ours, theirs = (
            (type(each), each.sees_all, each.built_on or each._origin()) for each in (self, other)
        )
        return ours == theirs

    @property
    def is_users_code(self) -> bool:
        """Whether it is code that a user wrote, rather than a built-in or plain data."""
        return self.kind == "code" and not self.built_on

    @property
    def program(self) -> ProgramStrategy | None:
        """The other program that it asks for moves, if any. A program need not repeat itself."""
        return None

    @property
    def may_have_changed(self) -> bool:
        """Whether it depends on code or files that may have changed since an earlier call."""
        return self.is_users_code or self.program is not None

    def __str__(self) -> str:
        return str(from_reports("catalogue", "strategy_text")(self))

    def _repr_html_(self) -> str:
        return str(from_reports("catalogue", "strategy_html")(self))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_first_contents": None}  # a copy may get other parameters

    def _origin(self) -> Hashable:
        return id(self)

    def afresh(self) -> Self:
        """Make a copy that knows nothing of earlier calls, since its code may have changed."""
        if not self.may_have_changed:
            return self
        made = copy.copy(self)
        made.cache = CallCache()
        return made

    def named(self, name: str) -> Self:
        made = copy.copy(self)
        made.given_name = name
        return made

    def with_params(self, /, **changes: object) -> Self:
        changed = copy.copy(self)
        changed._params = dict(self._params)
        for typed, value in changes.items():
            name = self._parameter_called(typed)
            changed._params[name] = self._checked(name, value)
        return changed

    def _parameter_called(self, typed: str) -> str:
        if typed in self._defaults:
            return typed
        by_plain_name = {plain_name(name): name for name in self._defaults}
        if plain_name(typed) in by_plain_name:
            return by_plain_name[plain_name(typed)]
        hint = suggestion(typed, self._defaults) if self._defaults else "It takes none."
        raise CfsimError(f"{self.name} has no parameter '{typed}'. {hint}")

    def _checked(self, name: str, value: object) -> object:
        check = checked_built_in_parameter if self.is_built_in else checked_parameter
        return check(value, self._defaults[name], f"{self.name}'s {name}")

    def _changes(self) -> dict[str, object]:
        """Give the parameters that are not at their defaults."""
        return {
            name: value
            for name, value in self._params.items()
            if value is not self._defaults[name]
            and exact_key(value) != exact_key(self._defaults[name])
        }

    def _as_typed(self, name: str, value: object) -> str | None:
        """Give the text that sets a parameter to just this value, if there is any."""
        text = parameter_text(value)
        if _ADDRESS_PUNCTUATION.search(text):
            return None
        try:
            read_back = self._checked(name, typed_value(text))
        except CfsimError:
            return None
        return text if exact_key(read_back) == exact_key(value) else None

    def as_new(self, name: str, home: str) -> Self:
        """Make a new, renamed strategy whose defaults are this one's current parameters."""
        made = copy.copy(self)
        made._defaults = dict(self._params)
        made._made_from = self.home
        made.name = name
        made.home = home
        made.alias = ""
        made.given_name = ""
        made.is_built_in = False
        return made

    # Playing

    def player_at(self, game: Game) -> Player:
        """Make a player for a seat in this game. Only a cheating strategy reads `game`."""
        return self.player()

    def view_at(self, game: Game) -> View:
        """Give the mover's view as this strategy would get it from the engine."""
        return game.view() if self.recalls_rounds else view_of_round(game)

    def way(self, rules: Rules, players: int) -> Way:
        """Say how it plays in a run. By default that is on the readable game."""
        return self._way("python", None)

    def way_on_engine(self, rules: Rules, players: int) -> Way:
        """Say how it plays on the engine, in work that may copy a game or start in mid-game."""
        if self.sees_all:
            raise CfsimError(f"{self.name} sees every hand, so it can only play in a simulation.")
        way = self.way(rules, players)
        if way.policy and way.policy.memory:
            file, line = self.place()
            rewrite = "That is compiled only where games are simply played."
            return self._python_way(rules, Obstacle("its memory", rewrite, Path(file).name, line))
        return way if way.policy else self._python_way(rules, None)

    def _way(self, name: str, policy: Policy | None, obstacle: Obstacle | None = None) -> Way:
        def new_player(*_: object) -> Player:
            return self.player()

        answerer = partial(
            one_by_one,
            new_player,
            threading.Lock(),
            has_memory=self.has_memory,
            recalls_rounds=self.recalls_rounds,
        )
        return Way(name, policy, answerer, obstacle)

    def _python_way(self, rules: Rules, obstacle: Obstacle | None) -> Way:
        from cfsim.engine.policies import asking_code
        from cfsim.engine.state import Policy

        code = asking_code(rules.set, sees_forced_moves=not self.skips_forced_moves)
        policy = Policy(
            code, needs_order=True, needs_history=True, needs_earlier_rounds=self.recalls_rounds
        )
        return self._way("python", policy, obstacle)

    def place(self) -> tuple[str, int]:
        """Give the file and line at which it is defined."""
        return "built in", 0

    def bytes_a_player(self) -> int:
        """Estimate how much memory each seat of each game needs for its own player."""
        return 0

    def check(self) -> None:
        """Raise if its function or class has a signature that cannot be used to play."""

    # Saving

    def made_of(self) -> dict[str, object]:
        parts = {"built-in": self.built_on} if self.built_on else self._own_parts()
        return parts | {f"its parameter {name}": value for name, value in self._params.items()}

    def _own_parts(self) -> dict[str, object]:
        return {}

    def first_contents(self) -> Contents:
        """Return its code and data as they were before it first played."""
        if self._first_contents is None:
            self._first_contents = contents_of(self)
        return self._first_contents

    def stored(self) -> StoredStrategy:
        """Describe it for storing."""
        stored = StoredStrategy(name=self.name, kind=self.kind, parameters=self._stored_params())
        if self.built_on:
            stored.kind = "built-in" if self.is_built_in else self.kind
            stored.built_on = self.built_on
            stored.revision = self.revision
        elif self.kind == "code":
            stored.fingerprint = fingerprint_of(self.first_contents(), self.cache.files_read)
            stored.source = source_of(self.first_contents())
        return stored

    def _stored_params(self) -> dict[str, Any]:
        return {
            name: value if isinstance(value, int | float | str | None) else repr(value)
            for name, value in self._params.items()
        }

    @classmethod
    def restored(cls, stored: StoredStrategy) -> BaseStrategy | None:
        """Make the stored strategy again, if this kind can do so without running code."""
        return None

    def plain_params(self) -> dict[str, Any]:
        """Give its parameters as a run stores them, but with arrays as lists of numbers."""
        arrays = {
            name: np.asarray(value).tolist()
            for name, value in self._params.items()
            if is_array(value)
        }
        return self._stored_params() | arrays

    def as_file(self, path: Path) -> str:
        """Give the text of a strategy file at `path` that plays as this does."""
        writable = {
            name: value
            for name, value in self.plain_params().items()
            if isinstance(value, int | float | str | list)
        }
        base = seen_from(path, self._made_from or self.home)
        return strategy_toml(writable, "parameters", strategy=base)

    # Tuning

    def tunable(self, players: int) -> BaseStrategy:
        """Return the strategy that tuning starts from, at a table of this size."""
        return self

    def space(self, names: Sequence[str] | None, rules: Rules, players: int) -> Space:
        """Build the search space for the parameters in `names`; by default, all numeric ones."""
        numeric = [
            name
            for name, value in self._params.items()
            if type(value) in (int, float) or is_array(value)
        ]
        if not numeric:
            raise CfsimError(
                f"{self.label} has no numeric parameter to tune. Add one, as in weight=1.0."
            )
        names = names or numeric
        for name in names:
            if name not in numeric:
                raise CfsimError(f"Cannot tune '{name}'. Choose from {', '.join(numeric)}.")
        return Space({name: self._params[name] for name in names}, ints_are_counts=self.is_built_in)

    def as_tuned(self, path: Path | None) -> BaseStrategy:
        """Return it under the name that it will have once it is tuned and saved."""
        return self


def stop_programs(strategies: Iterable[BaseStrategy]) -> None:
    """End the processes of those that are programs. One that is asked again starts again."""
    for strategy in strategies:
        if strategy.program:
            strategy.program.stop()
