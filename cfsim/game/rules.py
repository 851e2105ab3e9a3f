"""The settings that tell one table's game from another's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from cfsim.errors import CfsimError, suggestion
from cfsim.game.tiles import DOUBLE_BLANK, Tile, full_set
from cfsim.reading import plain_keys, plain_name, whole_number

SETS = (6, 9, 12, 15, 18)
FEWEST_PLAYERS, MOST_PLAYERS = 2, 12
LARGEST_PENALTY = 1000  # keeps any round's score within the engine's 16 bits
CHOICES = {
    "opening": ("draw-in-turn", "draw-together", "set-aside", "highest-held"),
    "rounds": ("down", "down-and-up", "one"),
    "draw": ("one", "until-fits"),
    "drawn_tile": ("play", "wait"),
    "round_ends": ("blocked", "first-pass", "dead-table"),
    "double_finish_on": ("going-out", "last-tile-played", "none"),
}


class HandSizes(Mapping[int, int]):
    """Hand size by table size: a mapping that is hashable, as frozen rules need."""

    def __init__(self, sizes: Mapping[Any, Any], most: int) -> None:
        self._sizes = {
            whole_number(players, "A table size in hand_size", FEWEST_PLAYERS, MOST_PLAYERS): (
                whole_number(size, f"hand_size for {players} players", 1, most)
            )
            for players, size in sizes.items()
        }
        if not sizes or len(self._sizes) < len(sizes):
            raise CfsimError("hand_size must list each table size once, as in {2 = 21, 3 = 14}.")

    def __getitem__(self, players: int) -> int:
        return self._sizes[players]

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._sizes))

    def __len__(self) -> int:
        return len(self._sizes)

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules:
    """House rules. The defaults are the standard game; docs/house-rules.md explains each."""

    set: int = 9
    hand_size: int | Mapping[int, int] | None = None
    opening_arms: int = 4
    toes: int = 3
    opening: str = "draw-in-turn"
    rounds: str = "down"
    draw: str = "one"
    drawn_tile: str = "play"
    yard_reserve: int = 0
    round_ends: str = "blocked"
    double_blank: int = 50
    blank_half: int = 0
    double_finish: int = 50
    double_finish_on: str = "going-out"

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, self._checked(name, getattr(self, name)))

    def _checked(self, name: str, value: Any) -> Any:
        if name in CHOICES:
            if (choice := plain_name(value)) not in CHOICES[name]:
                raise CfsimError(f"{name} cannot be {value!r}. {suggestion(choice, CHOICES[name])}")
            return choice
        if name == "set":
            if str(value).strip().removesuffix(".0") not in map(str, SETS):
                raise CfsimError(f"set must be 6, 9, 12, 15 or 18, not {value!r:.40}.")
            return int(float(value))
        tiles = len(full_set(self.set))
        if name == "hand_size" and isinstance(value, Mapping):
            return HandSizes(value, tiles // 2)
        if name == "hand_size" and plain_name(value) in ("none", "standard"):
            return None
        least, most = {
            "hand_size": (1, tiles // 2),
            "opening_arms": (1, self.set),
            "toes": (1, self.set - 1),
            "yard_reserve": (0, tiles),
        }.get(name, (0, LARGEST_PENALTY))
        what = name if most == LARGEST_PENALTY else f"With a double-{self.set} set, {name}"
        return whole_number(value, what, least, most)

    def replace(self, /, **changes: Any) -> "Rules":
        """These rules with some settings changed."""
        changes = plain_keys(changes.items(), "The list of rules")
        for name in changes:
            if name not in SETTINGS:
                raise CfsimError(f"There is no rule '{name}'. {suggestion(name, SETTINGS)}")
        return Rules(**self.to_dict() | changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting, as plain values."""
        settings = {name: getattr(self, name) for name in SETTINGS}
        if isinstance(self.hand_size, Mapping):
            settings["hand_size"] = dict(self.hand_size)
        return settings

    def changes(self) -> dict[str, Any]:
        """The settings that differ from the standard game's."""
        return {name: value for name, value in self.to_dict().items() if value != SETTINGS[name]}

    def cost(self, tile: Tile) -> int:
        """What a tile scores when it is left in the hand."""
        if tile == DOUBLE_BLANK:
            return self.double_blank
        return tile.high + tile.low + (self.blank_half if tile.low == 0 else 0)

    @cached_property
    def tiles(self) -> tuple[Tile, ...]:
        """The whole set, dearest first."""
        return tuple(sorted(full_set(self.set), key=lambda t: (self.cost(t), t), reverse=True))

    @cached_property
    def _rank(self) -> Callable[[Tile], int]:
        """A tile's place in `tiles`: 0 for the dearest."""
        return {tile: rank for rank, tile in enumerate(self.tiles)}.__getitem__

    @cached_property
    def _total_cost(self) -> int:
        return sum(map(self.cost, self.tiles))

    @property
    def round_count(self) -> int:
        return {"down": self.set + 1, "down-and-up": 2 * self.set + 1, "one": 1}[self.rounds]

    def tiles_dealt(self, players: int) -> int:
        """The size of each hand at a table of `players`; an error if they cannot be dealt."""
        if not FEWEST_PLAYERS <= players <= MOST_PLAYERS:
            raise CfsimError(
                f"A table seats {FEWEST_PLAYERS} to {MOST_PLAYERS} players, not {players}. "
                "Name one strategy for each seat, as in greedy,doubles-first."
            )
        size = self._hand_size(players)
        available = len(self.tiles) - (self.opening == "set-aside")
        if size * players > available:
            raise CfsimError(
                f"{players} hands of {size} need {size * players} tiles, but the double-{self.set} "
                f"set has {available} to deal. Lower hand_size or use a larger set."
            )
        return size

    def _hand_size(self, players: int) -> int:
        if isinstance(self.hand_size, int):
            return self.hand_size
        if self.hand_size is not None:
            if players not in self.hand_size:
                raise CfsimError(
                    f"hand_size {self.hand_size} has no entry for {players} players. Add one."
                )
            return self.hand_size[players]
        shared, most = (21, 3) if self.set == 6 else (42, 6)
        if players > most:
            raise CfsimError(
                f"The standard deal of a double-{self.set} set serves at most {most} players, not "
                f"{players}. Give a hand size, as in --rule hand_size={len(self.tiles) // 14}."
            )
        return shared // players

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in self.changes().items())})"


SETTINGS = {field.name: field.default for field in fields(Rules)}


def finish_penalty(rules: Rules) -> int:
    """What ending on a double costs: nothing, where that rule is off."""
    return 0 if rules.double_finish_on == "none" else rules.double_finish
