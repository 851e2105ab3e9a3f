"""Where each played tile lies, so that none overlaps. A tile is 2 long and 1 wide.

Points are complex numbers. A tile's place depends only on the tiles before it, so it never moves.
Each open end claims a lane ahead of it, and a new tile turns aside to keep the lanes clear. A tile
that finds no room against its neighbour moves off on a short line.
"""

import cmath
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.game.events import Event
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile

_FIRST_GAP = 0.06
_GAP_STEP = 0.16
_STEPS_AT_A_TIME = 10
_TURNS = np.radians([0, 15, -15, 30, -30, 45, -45, 90, -90])
_STEPS, _TURN = (each.ravel() for each in np.meshgrid(range(_STEPS_AT_A_TIME), _TURNS))
_TURN_AWKWARDNESS = 0.5 * abs(_TURN) + 0.5 * abs(np.sin(2 * _TURN))  # a slant leaves a wedge
_SURELY_APART = 2.3  # between centres: a little over a tile's diagonal
_ROOM = 0.02  # kept clear round every tile
_LANE = np.array([0.6, 1.7, 2.9, 4.3])  # how far ahead of an end its lane is checked
_LANE_WEIGHTS = np.array([4.0, 2.5, 1.2, 0.6])
_LANE_WIDTH = 1.45
_NEARBY = 9.0
_BETWEEN_TOES = 0.62  # in radians
_WIDEST_FOOT = 2.8
_FLATNESS = 0.8  # a screen's table is wider than it is tall, so sideways distance counts less
_COMFORTABLE_EXTENT = 5.5
_MOST_FROM_OUTWARD = 1.75  # in radians


@dataclass(frozen=True)
class Placed:
    """A tile in its place. `near` touches its parent, and a double lies across its `heading`."""

    near: int
    far: int
    centre: complex = 0j
    heading: complex = 1 + 0j
    anchor: complex = 0j
    """The point of its parent that it hangs from."""
    end: int | None = None
    """The index of the end that it covers."""
    awkwardness: float = 0.0

    @property
    def is_double(self) -> bool:
        return self.near == self.far

    @property
    def axis(self) -> complex:
        return self.heading * 1j if self.is_double else self.heading

    @property
    def corners(self) -> list[complex]:
        return [self.centre + self.axis * complex(x, y) for x in (-1, 1) for y in (-0.5, 0.5)]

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


class End(NamedTuple):
    """A place that takes one tile: an arm, a toe, or the far half of a tile."""

    number: int
    anchor: complex
    outward: complex
    tile: int
    """The index of the tile that it belongs to."""
    is_toe: bool
    """Whether it is a toe or an arm."""


@dataclass(frozen=True, eq=False)
class Arrangement:
    """A round's tiles so far, in the order of play, and every end that they have had."""

    rules: Rules
    tiles: tuple[Placed, ...] = ()
    ends: tuple[End, ...] = ()
    open_ends: tuple[int, ...] = ()
    _places: dict[tuple[int, bool], Placed] = field(default_factory=dict, init=False)

    def ends_for(self, covers: int) -> list[int]:
        """List the ends that a legal move on this number can be drawn at."""
        matching = [index for index in self.open_ends if self.ends[index].number == covers]
        return [index for index in matching if self.ends[index].is_toe] or matching

    def place(self, end: int, far: int) -> Placed:
        """Find where a tile would lie on an end, if its other half shows `far`."""
        near = self.ends[end].number
        key = end, near == far
        if key not in self._places:
            self._places[key] = self._least_awkward(end, far)
        found = self._places[key]
        return Placed(near, far, found.centre, found.heading, found.anchor, end, found.awkwardness)

    def _least_awkward(self, index: int, far: int) -> Placed:
        end = self.ends[index]
        is_double = end.number == far
        reach = 0.5 if is_double else 1.0
        neighbours = [tile for tile in self.tiles if abs(tile.centre - end.anchor) < 2 * _NEARBY]
        headings = end.outward * np.exp(1j * _TURN)
        # A tile swings round its neighbour's far half, so that a right angle lies flush.
        half = 0.0 if end.is_toe else 0.5
        pivot = end.anchor - half * end.outward
        touching = half * (np.cos(_TURN) + abs(np.sin(_TURN))) + reach
        for first in count(0, _STEPS_AT_A_TIME):
            steps = first + _STEPS
            centres = pivot + headings * (touching + _FIRST_GAP + _GAP_STEP * steps)
            awkwardness = (
                0.45 * steps
                + (3.0 * abs(_TURN) if end.is_toe or is_double else _TURN_AWKWARDNESS)
                + _straying(centres, headings)
                + self._crowding(index, centres, headings, is_double=is_double)
            )
            for k in np.argsort(awkwardness.round(6), kind="stable"):
                pose = complex(centres[k]), complex(headings[k]), pivot
                tile = Placed(end.number, far, *pose, index, round(float(awkwardness[k]), 6))
                if not any(map(tile.overlaps, self.tiles if first else neighbours)):
                    return tile
        raise AssertionError("there is always room further out")

    def _crowding(self, index: int, centres: Array, headings: Array, *, is_double: bool) -> Array:
        """Say for each pose how far the tile blocks other lanes, and its own lanes are blocked."""
        anchor = self.ends[index].anchor
        others = [self.ends[each] for each in self.open_ends if each != index]
        others = [end for end in others if abs(end.anchor - anchor) < _NEARBY]
        lanes = np.ravel([end.anchor + end.outward * _LANE for end in others])
        weights = np.tile(_LANE_WEIGHTS, len(others))
        halves = self._halves[abs(self._halves - anchor) < _NEARBY]

        def of_each_pose(points: Array) -> Array:
            return np.asarray(centres[:, None] + headings[:, None] * points)

        starts = _toes(self.rules.toes) if is_double else [(1 + 0j, 1 + 0j)]
        own_lanes = of_each_pose(np.ravel([start + way * _LANE for start, way in starts]))
        own_weights = np.tile(_LANE_WEIGHTS, len(starts))
        own_halves = of_each_pose(np.array([-0.5, 0.5]) * (1j if is_double else 1))
        in_the_way = _nearness(own_halves, lanes).sum(axis=1) @ weights
        blocked = _nearness(own_lanes, halves).sum(axis=2) @ own_weights
        crossing = _nearness(own_lanes, lanes) @ weights @ own_weights
        return np.asarray(in_the_way + blocked + 0.12 * crossing)

    @cached_property
    def _halves(self) -> Array:
        return np.ravel([(t.centre - t.axis / 2, t.centre + t.axis / 2) for t in self.tiles])


def arrange(events: Iterable[Event], rules: Rules) -> list[Placed]:
    """Place a round's tiles, and list them in the order in which they were laid."""
    return list(arrangement_of(events, rules).tiles)


def arrangement_of(
    events: Iterable[Event], rules: Rules, chosen_ends: Mapping[int, int] | None = None
) -> Arrangement:
    """Place a round's tiles. `chosen_ends` gives, by a tile's index, the end that it was put on.

    Any other tile goes on the matching end that has the most room.
    """
    table = _empty(rules)
    for event in events:
        if event.laid is not None:
            table = _after(table, event.laid, event.on, (chosen_ends or {}).get(len(table.tiles)))
    return table


@lru_cache(maxsize=64)
def _empty(rules: Rules) -> Arrangement:
    return Arrangement(rules)


@lru_cache(maxsize=2048)  # so that a game in play places only its new tiles
def _after(table: Arrangement, tile: Tile, on: int | None, chosen_end: int | None) -> Arrangement:
    if on is None:
        placed = Placed(*tile, heading=-1j)
        starts = _arms(table.rules.opening_arms)
    else:
        ends = table.ends_for(on)
        ends = [end for end in ends if end == chosen_end] or ends
        places = (table.place(end, tile.other_half(on)) for end in ends)
        placed = min(places, key=lambda place: place.awkwardness)
        starts = _toes(table.rules.toes) if tile.is_double else [(1 + 0j, 1 + 0j)]
    centre = placed.centre
    heading = placed.heading
    new_ends = [
        End(placed.far, centre + heading * start, heading * way, len(table.tiles), tile.is_double)
        for start, way in starts
    ]
    still_open = [end for end in table.open_ends if end != placed.end]
    ends_so_far = (*table.ends, *new_ends)
    opened = range(len(table.ends), len(ends_so_far))
    return Arrangement(table.rules, (*table.tiles, placed), ends_so_far, (*still_open, *opened))


def _arms(arms: int) -> list[tuple[complex, complex]]:
    """Give each arm's start and direction, for a double at the origin with a heading of 1."""
    ways = [cmath.rect(1, 2 * math.pi * (index / arms + 0.25)) for index in range(arms)]
    return [(way / max(2 * abs(way.real), abs(way.imag)), way) for way in ways]


def _toes(toes: int) -> list[tuple[complex, complex]]:
    """Give each toe's start and direction, for a double at the origin with a heading of 1."""
    half_fan = min(_BETWEEN_TOES * (toes - 1), _WIDEST_FOOT) / 2
    widest = 0.6 if toes == 2 else 0.95
    places = np.linspace(-1, 1, toes).tolist() if toes > 1 else [0.0]
    return [(complex(0.5, widest * across), cmath.rect(1, half_fan * across)) for across in places]


def _nearness(points: Array, obstacles: Array) -> Array:
    """Give 1 where a point is on an obstacle, falling to 0 at a lane's width."""
    return np.asarray(np.maximum(1 - abs(points[..., None] - obstacles) / _LANE_WIDTH, 0))


def _straying(centres: Array, headings: Array) -> Array:
    """Say for each pose how far it turns back towards the centre, or makes the table larger."""
    inward = np.maximum(abs(np.angle(headings / centres)) - _MOST_FROM_OUTWARD, 0)
    ahead = centres + 3 * headings
    extent = np.maximum(_FLATNESS * abs(ahead.real), abs(ahead.imag))
    return np.asarray(4 * inward + 0.08 * np.maximum(extent - _COMFORTABLE_EXTENT, 0) ** 2)
