"""Where each played tile lies, so that none overlaps. A tile is 2 long and 1 wide.

Points are complex numbers. Each branch is steered into a sector of the table in proportion to its
ends, and a tile that finds no room against its neighbour moves off on a short line.
"""

import cmath
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from cfsim.game.events import Event
from cfsim.game.replay import replay
from cfsim.game.rules import Rules

_TURNS = (0.0, 0.3, -0.3, 0.6, -0.6, 0.95, -0.95, 1.3, -1.3)  # in radians
_FIRST_GAP = 0.06
_GAP_STEP = 0.16
_STEPS_AT_A_TIME = 12
_SURELY_APART = 2.3  # between centres: a little over a tile's diagonal
_ROOM = 0.02  # kept clear round every tile


@dataclass(eq=False)
class Placed:
    """A tile in its place. `near` touches its parent, and a double lies across its `heading`."""

    near: int
    far: int
    children: list["Placed"] = field(default_factory=list)
    centre: complex = 0j
    heading: complex = 1 + 0j
    anchor: complex = 0j
    """The point of its parent that it hangs from."""
    sector: tuple[float, float] = (0.0, 2 * math.pi)

    @property
    def is_double(self) -> bool:
        return self.near == self.far

    @property
    def axis(self) -> complex:
        return self.heading * 1j if self.is_double else self.heading

    @property
    def reach(self) -> float:
        """From its centre to its edge, along its heading."""
        return 0.5 if self.is_double else 1.0

    @property
    def corners(self) -> list[complex]:
        return [self.centre + self.axis * complex(x, y) for x in (-1, 1) for y in (-0.5, 0.5)]

    @property
    def ends(self) -> int:
        return sum(child.ends for child in self.children) or 1

    def overlaps(self, other: "Placed") -> bool:
        """Say whether two tiles overlap: they do if their shadows do along all four sides."""
        apart = other.centre - self.centre
        return abs(apart) < _SURELY_APART and all(
            abs((apart / side).real) < self._shadow(side) + other._shadow(side) + _ROOM
            for side in (self.axis, self.axis * 1j, other.axis, other.axis * 1j)
        )

    def _shadow(self, side: complex) -> float:
        turned = self.axis / side
        return abs(turned.real) + abs(turned.imag) / 2


def arrange(events: Iterable[Event], rules: Rules) -> list[Placed]:
    """Place a round's tiles, and list them in the order in which they were laid."""
    tiles = _tree(events, rules)
    settled = tiles[:1]
    for parent in settled:  # it grows, so the tiles nearest the centre choose first
        for child, anchor, outward in _starts(parent, parent is tiles[0], rules):
            is_toe = parent.is_double and len(settled) > 1
            _settle(child, anchor, outward, settled, is_toe=is_toe)
            settled.append(child)
    return tiles


def _tree(events: Iterable[Event], rules: Rules) -> list[Placed]:
    """Hang each tile on the foot if there is one, and else on the oldest end that matches."""
    tiles: list[Placed] = []
    ends: list[Placed] = []
    doubles: list[Placed] = []
    for event, before, _ in replay(rules, events):
        if event.laid is None:
            continue
        near = event.laid.high if event.on is None else event.on
        tile = Placed(near, event.laid.other_half(near))
        if before.toes_left:
            doubles[-1].children.append(tile)
        elif event.on is not None:
            parent = next(end for end in ends if end.far == near)
            ends.remove(parent)
            parent.children.append(tile)
        if tile.is_double:
            doubles.append(tile)
        else:
            ends.append(tile)
        tiles.append(tile)
    return tiles


def _starts(
    parent: Placed, is_opening: bool, rules: Rules
) -> Iterator[tuple[Placed, complex, complex]]:
    """Yield each child with the point that it hangs from and the way it would like to face."""
    start, stop = parent.sector
    for index, child in enumerate(parent.children):
        width = (stop - parent.sector[0]) * child.ends / parent.ends
        child.sector = (start, start + width)
        start += width
        if is_opening:
            angle = 2 * math.pi * index / rules.opening_arms
            half = math.pi * max(1 / rules.opening_arms, 0.8 * child.ends / parent.ends)
            child.sector = (angle - half, angle + half)
            outward = cmath.rect(1, angle)
            edge = min(0.5 / max(abs(outward.real), 1e-9), 1 / max(abs(outward.imag), 1e-9))
            yield child, outward * edge, outward
        elif parent.is_double:
            across = (2 * index / (rules.toes - 1) - 1) if rules.toes > 1 else 0
            anchor = parent.centre + parent.heading * complex(0.5, 0.95 * across)
            yield child, anchor, parent.heading * cmath.rect(1, 0.62 * across)
        else:
            yield child, parent.centre + parent.heading, parent.heading


def _settle(
    tile: Placed, anchor: complex, outward: complex, settled: list[Placed], *, is_toe: bool
) -> None:
    """Put a tile in the least awkward place that is free. A toe would rather move than turn."""
    goal = cmath.rect(abs(anchor) + 7, sum(tile.sector) / 2) - anchor

    def awkwardness(option: tuple[int, float]) -> float:
        steps, turn = option
        astray = abs(cmath.phase(outward * cmath.rect(1, turn) / goal))
        return 0.22 * steps + abs(turn) * (2.0 if is_toe else 0.4) + astray

    tile.anchor = anchor
    for first in count(0, _STEPS_AT_A_TIME):
        options = [
            (steps, turn) for steps in range(first, first + _STEPS_AT_A_TIME) for turn in _TURNS
        ]
        for steps, turn in sorted(options, key=awkwardness):
            tile.heading = outward * cmath.rect(1, turn)
            tile.centre = anchor + tile.heading * (_FIRST_GAP + _GAP_STEP * steps + tile.reach)
            if not any(map(tile.overlaps, settled)):
                return
