"""Screening every line at once, by how much better a teacher would like the card with it."""

import zlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.cards.lines import Concern, Line, concerns
from cfsim.cards.vocabulary import MOMENTS
from cfsim.experiments.fitting.lessons import MOST_MERIT, Lessons
from cfsim.simd.kernels import Kernel, compiled

_FIRST_POINTS = 20, 10, 40, 5, 2, 80, 1  # of equally good ones, the earliest is taken
_CHARGE = 0.03  # of a line's gain, for each bit of trouble that it gives
_FEWEST_MOVES = 20  # that a concern must tell from their neighbours
_LARGEST_AMOUNT = 127
_COLUMNS_AT_ONCE = 64  # which turn round within the CPU's cache
# A move's key is its points, then its rank among equals, and then its merit.
_A_RANK = MOST_MERIT + 1
_RANKS = 64
_A_POINT = _RANKS * _A_RANK
_MOST_BEHIND = 16_000  # points
_RULED_OUT = -(2**31)


class Proposal(NamedTuple):
    line: Line
    place: int


class Screen:
    def __init__(self, lessons: Lessons) -> None:
        self._lessons = lessons
        self._concerns = _distinct_concerns(lessons)
        self._amounts = _amounts_by_move(self._concerns, lessons)
        holds = np.array([holds(lessons.outlook)[lessons.starts] for holds in MOMENTS.values()])
        self._moments, self._moment_of = np.unique(holds, axis=1, return_inverse=True)
        self._trouble = np.array(
            [[Line(each, 1, moment).trouble for each in self._concerns] for moment in MOMENTS]
        )

    def proposals(self, card: Card, *, has_points: bool) -> Iterator[Proposal]:
        """Yield the lines that would improve a card, the most promising first."""
        places = [len(card.lines)] if has_points else range(len(card.lines) + 1)
        sizes = _FIRST_POINTS if has_points else [1]
        ways = [(place, size * sign) for place in places for size in sizes for sign in (1, -1)]
        keys = {place: self._keys(card, place) for place in places}
        gains = np.array([self._gains(keys[place], weight) for place, weight in ways])
        best_way = gains.argmax(axis=0)
        promise = gains.max(axis=0) * (1 - _CHARGE * self._trouble)
        moments = list(MOMENTS)
        present = {(line.concern, line.moment) for line in card.lines}
        for cell in np.argsort(-promise, axis=None, kind="stable")[: (promise > 0).sum()]:
            moment, concern = divmod(int(cell), len(self._concerns))
            place, weight = ways[best_way[moment, concern]]
            line = Line(self._concerns[concern], weight, moments[moment], has_points)
            if line.is_sayable and (line.concern, line.moment) not in present:
                yield Proposal(line, place)

    def _keys(self, card: Card, place: int) -> Array:
        """Give each move a key that ranks it as the card does, with room for a line at a place."""
        lessons = self._lessons
        outlook = lessons.outlook
        moves = np.arange(len(lessons.choice))
        points = np.zeros_like(moves)
        is_left = np.ones(len(moves), bool)
        later = []
        if card.has_points:
            points = card.key(outlook)[0]
            points = (points - lessons.best_of_its_choice(points)).clip(-_MOST_BEHIND)
        else:
            for line in card.lines[:place]:
                values = np.where(is_left, line.value(outlook), _RULED_OUT)
                is_left = values == lessons.best_of_its_choice(values)
            later = [line.value(outlook) for line in card.lines[place:]]
        order = np.lexsort([-moves, lessons.is_usual, *reversed(later), lessons.choice])
        ranks = (order.argsort() - lessons.starts[lessons.choice]).clip(max=_RANKS - 1)
        keys = points * _A_POINT + ranks * _A_RANK + lessons.merit
        return np.where(is_left, keys, _RULED_OUT).astype(np.int32)

    def _gains(self, keys: Array, weight: int) -> Array:
        """Give the merit that a line with this weight gains, by moment and concern."""
        lessons = self._lessons
        gains = np.zeros((self._moments.shape[1], len(self._concerns)), np.int32)
        ends = lessons.starts + lessons.counts
        _kernel()(self._amounts, keys, weight * _A_POINT, ends, self._moment_of.ravel(), gains)
        return np.asarray(self._moments.astype(np.int64) @ gains)


def _distinct_concerns(lessons: Lessons) -> list[Concern]:
    """List those that tell moves apart. Of concerns that choose alike, the plainest is kept."""
    seen = set()
    distinct = []
    for concern in concerns():
        amounts = _amounts_of(concern, lessons)
        steps = np.diff(amounts, prepend=amounts[:1])
        steps[lessons.starts] = 0
        likeness = zlib.crc32(steps.data)
        if np.count_nonzero(steps) >= _FEWEST_MOVES and likeness not in seen:
            seen |= {likeness, zlib.crc32((-steps).data)}
            distinct.append(concern)
    return distinct


def _amounts_by_move(chosen: list[Concern], lessons: Lessons) -> Array:
    """Work the amounts out again, since keeping them by concern too would double the memory."""
    by_move = np.empty((len(lessons.merit), len(chosen)), np.int8)
    for first in range(0, len(chosen), _COLUMNS_AT_ONCE):
        part = slice(first, first + _COLUMNS_AT_ONCE)
        by_move[:, part] = np.transpose([_amounts_of(each, lessons) for each in chosen[part]])
    return by_move


def _amounts_of(concern: Concern, lessons: Lessons) -> Array:
    return np.asarray(np.minimum(concern.amount(lessons.outlook), _LARGEST_AMOUNT), np.int8)


def _add_gains(
    amounts: Array, keys: Array, weight: int, ends: Array, moment_of: Array, gains: Array
) -> None:
    """For each choice and concern, find the move that wins, and add up what its merit gains."""
    best = np.empty(amounts.shape[1], np.int32)
    for choice in range(len(ends)):
        start = ends[choice - 1] if choice else 0
        own = keys[start : ends[choice]]
        if (own != _RULED_OUT).sum() < 2:
            continue
        best[:] = _RULED_OUT
        for move in range(start, ends[choice]):
            key = keys[move]
            row = amounts[move]
            if key != _RULED_OUT:
                for concern in range(len(best)):
                    best[concern] = max(best[concern], np.int32(key + weight * row[concern]))
        merit = own.max() & MOST_MERIT
        totals = gains[moment_of[choice]]
        for concern in range(len(best)):
            totals[concern] += (best[concern] & MOST_MERIT) - merit


@cache
def _kernel() -> Kernel:
    small = numba.int32
    places = numba.int64[::1]
    signature = numba.void(numba.int8[:, ::1], small[::1], small, places, places, small[:, ::1])
    return compiled(_add_gains, signature)
