"""What a class remembers between turns, kept in a struct for each lane, rotation and seat.

Only compiling `choose` shows which attributes change, and what they can hold. So it is compiled
again until what it leaves fits the shapes that it started from, as a real loop's body is.

A lane that faults keeps what it remembered before. Python makes an instance from that, which
plays the seat for the rest of the game.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cfsim.compiler.flow import Mask, RaisedError, RefusalError, both, flow
from cfsim.compiler.frozen import Freezer, cannot_remember, loses_order, real, thawed
from cfsim.compiler.instances import Attributes, NewInstance
from cfsim.compiler.scopes import UNBOUND
from cfsim.compiler.shapes import (
    Leaf,
    NoShapeError,
    Shape,
    differs_only_in_ranges,
    extended,
    flattened,
    in_one_lane,
    leaves_of,
    unflattened,
    widened,
)
from cfsim.compiler.values import Value
from cfsim.engine.layout import MOST_FAULTS
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.simd.lanes import Number, bits_for, lift, where
from cfsim.simd.memory import Block, Field, Schema, Struct

_MOST_NUMBERS = 600
_MOST_ATTEMPTS = 8
_TURNS_TO_ALLOW_FOR = 2**14  # far more than a game has, for a total whose steps also grow
_GAME = (0, 2**31 - 1)


class Memory:
    """The shapes of the attributes that change, as far as they are known."""

    def __init__(self, instance: NewInstance, players: int) -> None:
        self.instance = instance
        self._players = players
        self._shapes: dict[str, Shape] = {}
        self._guessed: set[str] = set()
        self._freezer = Freezer()

    def _leaves(self) -> Iterator[tuple[str, Leaf]]:
        """List every number of the shapes, each with the name of its field."""
        leaves = [leaf for shape in self._shapes.values() for leaf in leaves_of(shape)]
        return ((f"number_{place}", leaf) for place, leaf in enumerate(leaves))

    @cached_property
    def schema(self) -> Schema:
        ranges = {name: leaf for name, leaf in self._leaves() if not _is_constant(leaf)}
        ranges |= {"game": _GAME, "fault": (0, MOST_FAULTS)}
        by_rotation_and_seat = self._players, self._players
        return Schema({name: Field(leaf, by_rotation_and_seat) for name, leaf in ranges.items()})

    def clear(self, struct: Struct) -> None:
        struct["game"] = 0

    def new_player(self) -> Callable[[View], Move]:
        choose: Callable[[View], Move] = self.instance.make().choose
        return choose

    def player(self, struct: Struct, rotation: int, seat: int, lane: int) -> Callable[[View], Move]:
        """Give `choose` of a real instance that remembers what one lane does."""
        numbers = (
            leaf[0] if leaf and _is_constant(leaf) else struct[name].item(rotation, seat, lane)
            for name, leaf in self._leaves()
        )
        instance = self.instance.make()
        for name, shape in self._shapes.items():
            value = real(in_one_lane(shape, numbers))
            if value is not UNBOUND:
                setattr(instance, name, value)
        choose: Callable[[View], Move] = instance.choose
        return choose

    def load(self, block: Block) -> "Loaded":
        """Read the attributes of the seat to move. Those from an earlier game start afresh."""
        attributes = Attributes(self.instance)
        own = block.beside(self.schema, block.memories[block.policy])
        game = (block.first_deal + 1).within(*_GAME)

        def cells(name: str) -> Any:
            return getattr(own, name)[block.rotation]

        is_new = cells("game")[block.seat] != game
        at_first = [
            leaf
            for name, shape in self._shapes.items()
            for leaf in flattened(shape, self._at_first(attributes, name))
        ]
        before: dict[str, Number] = {"fault": where(is_new, 0, cells("fault")[block.seat])}
        numbers = []
        for (name, leaf), first in zip(self._leaves(), at_first, strict=True):
            if leaf and _is_constant(leaf):
                numbers.append(lift(leaf[0]))
                continue
            flow().size += 4
            before[name] = lift(where(is_new, first, cells(name)[block.seat]))
            numbers.append(before[name].within(*leaf) if leaf else before[name])
        remaining = iter(numbers)
        for name, shape in self._shapes.items():
            attributes.values[name] = thawed(unflattened(shape, remaining))

        def store(name: str, value: Number) -> None:
            cells(name)[block.seat] = value

        store("game", game)
        return Loaded(self, attributes, before, store)

    def _at_first(self, attributes: Attributes, name: str) -> Value:
        self._freezer.start()
        value, _ = attributes.at_first(name)
        return self._freezer.frozen(name, value)

    def numbers_in(self, attributes: Attributes) -> dict[str, Number]:
        """Take the attributes apart. If they do not fit their shapes, ask for another attempt."""
        varying = len(self._freezer.varying)
        changed = attributes.changed()
        at_first = {name: self._at_first(attributes, name) for name in changed}
        self._freezer.start(attributes.unchanged_collections())
        frozen = {name: self._freezer.frozen(name, value) for name, value in changed.items()}
        if len(self._freezer.varying) > varying:
            self._shapes = {}
            self._guessed = set()
            raise self._another_attempt()
        try:
            are_fitting = [self._fits(name, at_first[name], frozen[name]) for name in frozen]
        except NoShapeError:
            raise cannot_remember("values of too many kinds") from None
        if not all(are_fitting):
            raise self._another_attempt()
        if "unread code" in flow().notes and any(map(loses_order, frozen.values())):
            # Python would run that code on a collection that is not in its true order.
            raise RefusalError(
                "an exception or `try` in a class that remembers a set or a growing dict",
                "Check with `if` first, or use a list.",
            )
        numbers = [
            n for name, shape in self._shapes.items() for n in flattened(shape, frozen[name])
        ]
        return {name: number for (name, _), number in zip(self._leaves(), numbers, strict=True)}

    def _fits(self, name: str, at_first: Value, value: Value) -> bool:
        """Return whether a value fits its attribute's shape. If not, widen the shape."""
        shape = self._shapes.get(name)
        if shape is None:
            self._shapes[name] = widened(widened((), at_first), value)
            return False
        wider = widened(shape, value)
        if wider == shape or (name in self._guessed and differs_only_in_ranges(shape, wider)):
            return True
        self._shapes[name] = extended(shape, wider, _TURNS_TO_ALLOW_FOR)
        if self._shapes[name] != wider:
            self._guessed.add(name)
        return False

    def _another_attempt(self) -> RefusalError:
        vars(self).pop("schema", None)
        ranges = [leaf for _, leaf in self._leaves() if not _is_constant(leaf)]
        if len(ranges) > _MOST_NUMBERS or any(leaf and not bits_for(*leaf) for leaf in ranges):
            return cannot_remember(f"over {_MOST_NUMBERS} numbers, or very large ones")
        refusal = cannot_remember("values that keep changing their form")
        refusal.retry = {"memory_attempt": min(flow().plan.memory_attempt + 1, _MOST_ATTEMPTS)}
        return refusal


def _is_constant(leaf: Leaf) -> bool:
    return leaf is not None and leaf[0] == leaf[1]


@dataclass(frozen=True)
class Loaded:
    """The memory of one block, while it chooses."""

    memory: Memory
    attributes: Attributes
    before: dict[str, Number]
    """What each field held."""
    store: Callable[[str, Number], None]

    def save(self, chooses: Mask) -> Number:
        """Store what the lanes that choose now remember. Return their reasons to fault."""
        try:
            after = self.memory.numbers_in(self.attributes)
        except RaisedError:
            after = {}
        earlier = self.before["fault"]
        fault = where(both(chooses, earlier == 0), flow().fault_code(), earlier)
        has_chosen = both(chooses, fault == 0)
        for name, old in self.before.items():
            self.store(name, where(has_chosen, after.get(name, old), old))
        self.store("fault", fault)
        return fault
