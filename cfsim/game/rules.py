"""The settings that tell one table's game from another's."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from cfsim.errors import Argument, CfsimError, suggestion
from cfsim.files.values import plain_keys, plain_name, whole_number
from cfsim.game.tiles import DOUBLE_BLANK, Tile, full_set

SETS = (6, 9, 12, 15, 18)
FEWEST_PLAYERS = 2
MOST_PLAYERS = 12
LARGEST_PENALTY = 1000  # keeps any round's score within the engine's 16 bits
_SMALLEST_STANDARD_HAND = 7
_NOT_PLAYED = {
    **dict.fromkeys(["team", "partner"], "in teams"),
    **dict.fromkeys(["wild", "joker"], "with wild tiles"),
    **dict.fromkeys(["target", "goal"], "to a target score"),
}


Limits = Callable[[int], tuple[int, int]]
"""Gives a setting's least and greatest value, from the set's highest number."""


def _penalty_limits(highest: int) -> tuple[int, int]:
    return 0, LARGEST_PENALTY


@dataclass(frozen=True)
class Setting:
    """All that is said of one rule, beside how it is played."""

    hint: str
    choices: tuple[str, ...] = ()
    limits: Limits = _penalty_limits


def _number(default: int | None, hint: str, limits: Limits = _penalty_limits) -> Any:
    return field(default=default, metadata={"setting": Setting(hint, limits=limits)})


def _choice(*choices: str) -> str:
    return field(default=choices[0], metadata={"setting": Setting(" | ".join(choices), choices)})


class HandSizes(Mapping[int, int]):
    """Hand size by table size: a mapping that is hashable, as frozen rules need."""

    def __init__(self, sizes: Mapping[int, int], most: int) -> None:
        self._sizes: dict[int, int] = {}
        for players, size in sizes.items():
            key = whole_number(players, "A table size in hand_size", FEWEST_PLAYERS, MOST_PLAYERS)
            self._sizes[key] = whole_number(size, f"hand_size for {players} players", 1, most)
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

    set: int = _number(9, " | ".join(map(str, SETS)))
    hand_size: int | Mapping[int, int] | None = _number(
        None,
        "standard, a number, or by table size: { 2 = 21, 3 = 14 }",
        limits=lambda highest: (1, len(full_set(highest)) // 2),
    )
    opening_arms: int = _number(4, "tiles laid against the opening double", limits=lambda n: (1, n))
    toes: int = _number(3, "tiles laid against any other double", limits=lambda n: (1, n - 1))
    opening: str = _choice(
        "draw-in-turn", "draw-together", "set-aside", "highest-held", "next-lower"
    )
    rounds: str = _choice("down", "down-and-up", "one")
    draw: str = _choice("one", "until-fits")
    drawn_tile: str = _choice("play", "wait", "optional")
    yard_reserve: int = _number(0, "tiles never drawn", limits=lambda n: (0, len(full_set(n))))
    round_ends: str = _choice("blocked", "first-pass", "dead-table")
    double_blank: int = _number(50, "what 0-0 costs")
    blank_half: int = _number(0, "added to a tile with one blank half")
    double_finish: int = _number(50, "the penalty for ending on a double")
    double_finish_on: str = _choice("going-out", "last-tile-played", "none")

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, self._checked(name, getattr(self, name)))

    def _checked(self, name: str, value: object) -> str | int | HandSizes | None:
        choices = SETTINGS[name].choices
        if choices:
            choice = plain_name(value)
            if choice not in choices:
                raise CfsimError(f"{name} cannot be {value!r}. {suggestion(choice, choices)}")
            return choice
        if name == "set":
            if str(value).strip().removesuffix(".0") not in map(str, SETS):
                raise CfsimError(f"set must be 6, 9, 12, 15 or 18, not {value!r:.40}.")
            return int(float(str(value)))
        least, most = SETTINGS[name].limits(self.set)
        if name == "hand_size" and isinstance(value, Mapping):
            return HandSizes(value, most)
        if name == "hand_size" and plain_name(value) in ("none", "standard"):
            return None
        what = name if most == LARGEST_PENALTY else f"With a double-{self.set} set, {name}"
        return whole_number(value, what, least, most)

    def replace(self, /, **changes: Any) -> "Rules":
        """Give these rules with some settings changed."""
        changes = plain_keys(changes.items(), "The list of rules")
        for name in changes:
            if name not in SETTINGS:
                refuse_other_games(name)
                raise CfsimError(f"There is no rule '{name}'. {suggestion(name, SETTINGS)}")
        return Rules(**self.to_dict() | changes)

    def to_dict(self) -> dict[str, Any]:
        """Give every setting, as plain values."""
        settings = {name: getattr(self, name) for name in SETTINGS}
        if isinstance(self.hand_size, Mapping):
            settings["hand_size"] = dict(self.hand_size)
        return settings

    def changes(self) -> dict[str, Any]:
        """Give the settings that differ from the standard game's."""
        return {
            name: value for name, value in self.to_dict().items() if value != getattr(Rules, name)
        }

    def cost(self, tile: Tile) -> int:
        """Say what a tile scores when it is left in the hand."""
        if tile == DOUBLE_BLANK:
            return self.double_blank
        return tile.high + tile.low + (self.blank_half if tile.low == 0 else 0)

    @cached_property
    def tiles(self) -> tuple[Tile, ...]:
        """The whole set, dearest first."""
        return tuple(sorted(full_set(self.set), key=lambda t: (self.cost(t), t), reverse=True))

    @cached_property
    def _rank(self) -> Callable[[Tile], int]:
        return {tile: rank for rank, tile in enumerate(self.tiles)}.__getitem__

    @property
    def round_count(self) -> int:
        return {"down": self.set + 1, "down-and-up": 2 * self.set + 1, "one": 1}[self.rounds]

    def tiles_dealt(self, players: int) -> int:
        """Give the size of each hand at a table of `players`, or raise if they cannot be dealt."""
        if not FEWEST_PLAYERS <= players <= MOST_PLAYERS:
            raise CfsimError(
                f"A table seats {FEWEST_PLAYERS} to {MOST_PLAYERS} players, not {players}. "
                "Name one strategy for each seat, as in greedy,doubles-first."
            )
        size = self._hand_size(players)
        available = deck_size(self)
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
        shared = 21 if self.set == 6 else 42  # tiles, which the hands divide among them
        most = shared // _SMALLEST_STANDARD_HAND
        if players > most:
            raise CfsimError(
                f"The standard deal of a double-{self.set} set serves at most {most} players, not "
                f"{players}. Give a hand size, as in ",
                Argument("rules", {"hand_size": len(self.tiles) // 14}),
                ".",
            )
        return shared // players

    def __repr__(self) -> str:
        changes = ", ".join(f"{name}={value!r}" for name, value in self.changes().items())
        return f"Rules({changes})"


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Rules)}


def refuse_other_games(name: str) -> None:
    """Say so if a rule or a preset is named for a way of playing that cfsim does not have."""
    for start, words in _NOT_PLAYED.items():
        if any(word.startswith(start) for word in plain_name(name).split("-")):
            raise CfsimError(
                f"cfsim does not play {words}. `cfsim rules --toml` lists the rules that it has."
            )


def ranking(rules: Rules) -> Callable[[Tile], int]:
    """Give the function from a tile to its place in `rules.tiles`: 0 for the dearest."""
    return rules._rank


def dearest_first(rules: Rules, tiles: Iterable[Tile]) -> tuple[Tile, ...]:
    return tuple(sorted(tiles, key=ranking(rules)))


def deck_size(rules: Rules) -> int:
    """Count the tiles that go to the hands and the yard: all but a double that is set aside."""
    return len(rules.tiles) - 1 if rules.opening == "set-aside" else len(rules.tiles)


def can_draw(rules: Rules, yard_size: int) -> bool:
    """Say whether a yard of that size has a tile for a player who cannot play."""
    return yard_size > rules.yard_reserve


@lru_cache(maxsize=64)
def total_cost(rules: Rules) -> int:
    return sum(map(rules.cost, rules.tiles))


def finish_penalty(rules: Rules) -> int:
    """Say what ending on a double costs: nothing, where that rule is off."""
    return 0 if rules.double_finish_on == "none" else rules.double_finish
