"""House rules: the settings in which one table's game differs from another's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from cfsim.errors import Argument, CfsimError, described, suggestion
from cfsim.files.values import plain_keys, plain_name, whole_number
from cfsim.game.tiles import DOUBLE_BLANK, Tile, full_set
from cfsim.reporting import from_reports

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
    """One rule's hint for a rules file, and the values that it allows."""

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
    """A set of house rules. The defaults are the standard game.

    Rules cannot be changed once made: `replace` returns a changed copy. The number of players is
    not a rule, since it follows from the list of strategies. Below, N is the value of `set`.

    Parameters
    ----------
    set : {6, 9, 12, 15, 18}, default 9
        The highest number in the set of dominoes: 9 means double-nine, which has 55 tiles.
    hand_size : int or dict, optional
        How many tiles each player is dealt. A dict maps the number of players to the hand size,
        as in ``{2: 21, 3: 14}``. By default it is ``42 // players`` for up to six players, or
        ``21 // players`` for up to three on double-six. With a hand size, up to 12 can play.
    opening_arms : int, default 4
        How many tiles must be played on the opening double before any other move: 1 to N.
    toes : int, default 3
        How many tiles must be played on any other double before any other move: 1 to N - 1.
    opening : str, default "draw-in-turn"
        How a round starts.

        - "draw-in-turn": whoever was dealt the round's double plays it. If nobody was, players
          draw in turn until one of them finds it.
        - "draw-together": the same, but the others also draw before the double is played, so
          that everybody has drawn equally often.
        - "set-aside": the double is taken out before the shuffle. The first turn moves on by one
          seat in each round.
        - "highest-held": the highest double in any hand opens, unless it has opened a round
          before. If there is none, players draw in turn until one turns up.
        - "next-lower": if nobody was dealt the round's double, the next lower one in any hand
          opens, or else the highest. If no hand has a double, players draw until one turns up.
    rounds : {"down", "down-and-up", "one"}, default "down"
        Which rounds make a game: one for each double from N-N down to 0-0; those and then back up
        to N-N; or only the first.
    draw : {"one", "until-fits"}, default "one"
        Whether a player who cannot play draws one tile, or draws until a tile fits or the yard
        (the pile to draw from) is empty.
    drawn_tile : {"play", "wait", "optional"}, default "play"
        What happens to a drawn tile that fits: it must be played at once; it must wait for the
        next turn; or its player chooses between playing and keeping it.
    yard_reserve : int, default 0
        How many tiles stay in the yard. They are drawn only to find the opening double.
    round_ends : {"blocked", "first-pass", "dead-table"}, default "blocked"
        When a round ends without anybody going out: when the yard is empty and nobody can play;
        at the first pass; or as "blocked", but also as soon as no unplayed tile fits.
    double_blank : int, default 50
        The points for being left with 0-0: 0 to 1,000.
    blank_half : int, default 0
        The extra points for being left with a tile that has one blank half: 0 to 1,000.
    double_finish : int, default 50
        The penalty for finishing on a double: 0 to 1,000.
    double_finish_on : {"going-out", "last-tile-played", "none"}, default "going-out"
        Who pays `double_finish`: a player who goes out on a double; that player, and also one
        whose double is the last tile of a blocked round; or nobody.

    Attributes
    ----------
    tiles : tuple of Tile
        The whole set, with the highest-scoring tile first.
    round_count : int
        The number of rounds in a game.

    See Also
    --------
    find_rules : Get rules from a preset's name, a dict or a file.

    Examples
    --------
    >>> ours = cfsim.Rules(toes=2, double_blank=25)
    >>> ours
    Rules(toes=2, double_blank=25)
    >>> len(ours.tiles), ours.round_count
    (55, 10)
    >>> cfsim.simulate("greedy,random", games=100, seed=1, rules=ours).rules.toes
    2
    """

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
    yard_reserve: int = _number(
        0, "tiles that stay in the yard", limits=lambda n: (0, len(full_set(n)))
    )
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
                raise CfsimError(f"set must be 6, 9, 12, 15 or 18, not {described(value)}.")
            return int(float(str(value)))
        least, most = SETTINGS[name].limits(self.set)
        if name == "hand_size" and isinstance(value, Mapping):
            return HandSizes(value, most)
        if name == "hand_size" and plain_name(value) in ("none", "standard"):
            return None
        what = name if most == LARGEST_PENALTY else f"With a double-{self.set} set, {name}"
        return whole_number(value, what, least, most)

    def replace(self, /, **changes: Any) -> Rules:
        """Return a copy with some settings changed.

        Parameters
        ----------
        **changes
            New values for any of the parameters of `Rules`.

        Returns
        -------
        Rules
            The changed rules.

        Examples
        --------
        >>> cfsim.Rules(toes=2).replace(draw="until-fits")
        Rules(toes=2, draw='until-fits')
        """
        changes = plain_keys(changes.items(), "The list of rules")
        for name in changes:
            if name not in SETTINGS:
                refuse_other_games(name)
                raise CfsimError(f"There is no rule '{name}'. {suggestion(name, SETTINGS)}")
        return Rules(**self.to_dict() | changes)

    def to_dict(self) -> dict[str, Any]:
        """Return every setting as a plain value.

        Returns
        -------
        dict
            The value of each parameter of `Rules`, by name.

        Examples
        --------
        >>> cfsim.Rules().to_dict()["toes"]
        3
        """
        settings = {name: getattr(self, name) for name in SETTINGS}
        if isinstance(self.hand_size, Mapping):
            settings["hand_size"] = dict(self.hand_size)
        return settings

    def changes(self) -> dict[str, Any]:
        """Return the settings that differ from the standard game.

        Returns
        -------
        dict
            Their values, by name.

        Examples
        --------
        >>> cfsim.find_rules("quick").changes()
        {'set': 6}
        """
        return {
            name: value for name, value in self.to_dict().items() if value != getattr(Rules, name)
        }

    def cost(self, tile: Tile) -> int:
        """Return the points that a tile scores if it is left in the hand.

        Parameters
        ----------
        tile : Tile
            Any tile of the set.

        Returns
        -------
        int
            Its pips plus any `blank_half`, or `double_blank` for 0-0.

        Examples
        --------
        >>> cfsim.Rules(blank_half=25).cost(cfsim.Tile(6, 0))
        31
        """
        if tile == DOUBLE_BLANK:
            return self.double_blank
        return tile.high + tile.low + (self.blank_half if tile.low == 0 else 0)

    @cached_property
    def tiles(self) -> tuple[Tile, ...]:
        """The whole set, with the highest-scoring tile first."""
        return tuple(sorted(full_set(self.set), key=lambda t: (self.cost(t), t), reverse=True))

    @cached_property
    def _rank(self) -> Callable[[Tile], int]:
        return {tile: rank for rank, tile in enumerate(self.tiles)}.__getitem__

    @property
    def round_count(self) -> int:
        """The number of rounds in a game."""
        return {"down": self.set + 1, "down-and-up": 2 * self.set + 1, "one": 1}[self.rounds]

    def tiles_dealt(self, players: int) -> int:
        """Return how many tiles each player is dealt.

        Parameters
        ----------
        players : int
            The number of players. It is an error if these rules cannot deal to so many.

        Returns
        -------
        int
            The size of each hand.

        Examples
        --------
        >>> cfsim.Rules().tiles_dealt(4)
        10
        """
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
        shared = 21 if self.set == 6 else 42  # the tiles that are divided among the hands
        most = shared // _SMALLEST_STANDARD_HAND
        if players > most:
            raise CfsimError(
                f"The standard deal of a double-{self.set} set is for at most {most} players, not "
                f"{players}. Give a hand size, as in ",
                Argument("rules", {"hand_size": len(self.tiles) // 14}),
                ".",
            )
        return shared // players

    def __repr__(self) -> str:
        changes = ", ".join(f"{name}={value!r}" for name, value in self.changes().items())
        return f"Rules({changes})"

    def __str__(self) -> str:
        return str(from_reports("rule_words", "titled_text")(self))

    def _repr_html_(self) -> str:
        return str(from_reports("rule_words", "rules_html")(self))


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Rules)}


def refuse_other_games(name: str) -> None:
    """Raise a clear error if a name refers to a variant that cfsim does not support."""
    for start, words in _NOT_PLAYED.items():
        if any(word.startswith(start) for word in plain_name(name).split("-")):
            raise CfsimError(
                f"cfsim does not play {words}. `cfsim rules --toml` lists the rules that it has."
            )


def ranking(rules: Rules) -> Callable[[Tile], int]:
    """Return the function from a tile to its index in `rules.tiles`: 0 for the highest-scoring."""
    return rules._rank


def sorted_by_cost(rules: Rules, tiles: Iterable[Tile]) -> tuple[Tile, ...]:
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
