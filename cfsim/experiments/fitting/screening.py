"""Screening: how much each possible line would raise the teacher's rating of a card's moves."""

import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.cards.lines import Feature, Line, all_features
from cfsim.cards.vocabulary import CONDITIONS
from cfsim.experiments.fitting.labelled_choices import TOP_RATING, LabelledChoices
from cfsim.simd.kernels import Kernel, compiled

_POINTS_TO_TRY = 20, 10, 40, 5, 2, 80, 1  # a tie goes to the earlier one
_COMPLEXITY_PENALTY = 0.03  # the share of a line's gain that each unit of complexity costs
_FEWEST_MOVES = 20  # a feature must distinguish at least this many moves from the previous move
_LARGEST_AMOUNT = 127
_COLUMNS_AT_ONCE = 64  # few enough to transpose within the CPU's cache
# A move's key packs three numbers, most significant first: points, tie-break rank and rating.
_RANK_UNIT = TOP_RATING + 1
_RANKS = 64
_POINT_UNIT = _RANKS * _RANK_UNIT
_MOST_BEHIND = 16_000  # points
_RULED_OUT = -(2**31)


class Proposal(NamedTuple):
    line: Line
    place: int
    """The index at which to insert it into the card."""


class Screener:
    def __init__(self, choices: LabelledChoices) -> None:
        self._choices = choices
        self._features, self._amounts = _features_and_amounts(choices)
        holds = np.array([holds(choices.outlook)[choices.starts] for holds in CONDITIONS.values()])
        self._conditions, self._condition_of = np.unique(holds, axis=1, return_inverse=True)
        self._complexity = np.array(
            [
                [Line(each, 1, condition).complexity for each in self._features]
                for condition in CONDITIONS
            ]
        )

    def proposals(self, card: Card, *, has_points: bool) -> Iterator[Proposal]:
        """Yield the lines that would improve a card, the most promising first."""
        places = [len(card.lines)] if has_points else range(len(card.lines) + 1)
        sizes = _POINTS_TO_TRY if has_points else [1]
        variants = [(place, size * sign) for place in places for size in sizes for sign in (1, -1)]
        keys = {place: self._keys(card, place) for place in places}
        gains = np.array([self._gains(keys[place], weight) for place, weight in variants])
        best_variant = gains.argmax(axis=0)
        penalised = gains.max(axis=0) * (1 - _COMPLEXITY_PENALTY * self._complexity)
        conditions = list(CONDITIONS)
        present = {(line.feature, line.condition) for line in card.lines}
        for cell in np.argsort(-penalised, axis=None, kind="stable")[: (penalised > 0).sum()]:
            condition, feature = divmod(int(cell), len(self._features))
            place, weight = variants[best_variant[condition, feature]]
            line = Line(self._features[feature], weight, conditions[condition], has_points)
            if line.has_sentence and (line.feature, line.condition) not in present:
                yield Proposal(line, place)

    def _keys(self, card: Card, place: int) -> Array:
        """Give each move a key that ranks it as the card does, with room for a line at a place."""
        choices = self._choices
        outlook = choices.outlook
        moves = np.arange(len(choices.choice))
        points = np.zeros_like(moves)
        is_left = np.ones(len(moves), bool)
        later = []
        if card.has_points:
            points = card.key(outlook)[0]
            points = (points - choices.best_in_choice(points)).clip(-_MOST_BEHIND)
        else:
            for line in card.lines[:place]:
                values = np.where(is_left, line.value(outlook), _RULED_OUT)
                is_left = values == choices.best_in_choice(values)
            later = [line.value(outlook) for line in card.lines[place:]]
        order = np.lexsort([-moves, choices.is_default, *reversed(later), choices.choice])
        ranks = (order.argsort() - choices.starts[choices.choice]).clip(max=_RANKS - 1)
        keys = points * _POINT_UNIT + ranks * _RANK_UNIT + choices.rating
        return np.where(is_left, keys, _RULED_OUT).astype(np.int32)

    def _gains(self, keys: Array, weight: int) -> Array:
        """Return the total rating gained by a line of this weight, by condition and feature."""
        choices = self._choices
        gains = np.zeros((self._conditions.shape[1], len(self._features)), np.int32)
        ends = choices.starts + choices.counts
        _kernel()(
            self._amounts, keys, weight * _POINT_UNIT, ends, self._condition_of.ravel(), gains
        )
        return np.asarray(self._conditions.astype(np.int64) @ gains)


def _features_and_amounts(choices: LabelledChoices) -> tuple[list[Feature], Array]:
    """List the distinct features, with their amounts by move. The last columns are left unused."""
    features: list[Feature] = []
    by_move = np.empty((len(choices.rating), len(all_features())), np.int8)
    distinct = _distinct_features(choices)
    while columns := dict(islice(distinct, _COLUMNS_AT_ONCE)):
        part = slice(len(features), len(features) + len(columns))
        by_move[:, part] = np.transpose(list(columns.values()))
        features += columns
    return features, by_move


def _distinct_features(choices: LabelledChoices) -> Iterator[tuple[Feature, Array]]:
    """Yield the features that distinguish moves. Of equivalent ones, only the simplest is kept."""
    is_in_one_choice = (np.diff(choices.choice) == 0).astype(np.int8)
    seen = set()
    for feature in all_features():
        amounts = feature.amount(choices.outlook)
        if amounts.max() > _LARGEST_AMOUNT:
            amounts = np.minimum(amounts, _LARGEST_AMOUNT)
        amounts = amounts.astype(np.int8)
        steps = np.diff(amounts) * is_in_one_choice
        signature = zlib.crc32(steps.data)
        if np.count_nonzero(steps) >= _FEWEST_MOVES and signature not in seen:
            seen |= {signature, zlib.crc32((-steps).data)}
            yield feature, amounts


def _add_gains(
    amounts: Array, keys: Array, weight: int, ends: Array, condition_of: Array, gains: Array
) -> None:
    """For each choice and feature, find the move that is played, and add up the gain in rating."""
    best = np.empty(gains.shape[1], np.int32)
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
                for feature in range(len(best)):
                    best[feature] = max(best[feature], np.int32(key + weight * row[feature]))
        rating = own.max() & TOP_RATING
        totals = gains[condition_of[choice]]
        for feature in range(len(best)):
            totals[feature] += (best[feature] & TOP_RATING) - rating


@cache
def _kernel() -> Kernel:
    small = numba.int32
    places = numba.int64[::1]
    signature = numba.void(numba.int8[:, ::1], small[::1], small, places, places, small[:, ::1])
    return compiled(_add_gains, signature)
