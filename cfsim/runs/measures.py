"""What is summed for each entrant, over its seats and a deal's rotations; and the code for it.

Each lane is a deal. One block of deals is measured at a time, so the work stays in the cache.
"""

import itertools
from collections.abc import Iterator
from functools import cache

from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.game.rules import LARGEST_PENALTY, MOST_PLAYERS, SETS
from cfsim.simd.control import Variable, loop, when
from cfsim.simd.functions import MachineFunction, described, kept_on_disk
from cfsim.simd.lanes import Lanes, Number, in_any_lane, smaller, sum_of_lanes, where
from cfsim.simd.memory import BLOCK, Block, Field, Schema
from cfsim.simd.outside import ARRAY_PLACE, OutsideArray

# After these come an entrant's points in each round, and then its wins from each seat.
WINS, SCORE, PIPS, BLANK_POINTS, FINISH_POINTS, ROUNDS_WON, ROUNDS_OUT, ROUNDS_BLOCKED = range(8)
BY_ROUND = 8
SCORE_BIN = 5

_MOST_ROUNDS = 2 * max(SETS) + 1
_POINTS = (0, 2**15 - 1)
_ENTRANT = (0, MOST_PLAYERS)
_MEASURE = (-(2**24), 2**24)
_TOTAL = (-(2**63), 2**63 - 1)


def _for_a_block(limits: tuple[int, int], *shape: int) -> Field:
    return Field(limits, shape, lanes=BLOCK)


def _given(least: int, most: int) -> Field:
    return Field((least, most), shared=True)


_MOST_MEASURES = BY_ROUND + _MOST_ROUNDS + MOST_PLAYERS
_INPUTS = "points", "flags", "entrants_at"  # padded to whole blocks; padding has no entrant
_OUTPUTS = "scores", "sums", "squares", "products", "histogram", "same_hands"
WORK = Schema(
    {
        **dict.fromkeys([*_INPUTS, *_OUTPUTS], ARRAY_PLACE),
        "deal_count": _given(0, 2**31 - 1),
        "rounds": _given(1, _MOST_ROUNDS),
        "players": _given(2, MOST_PLAYERS),
        "entrants": _given(1, MOST_PLAYERS),
        "win_unit": _given(1, 2**15 - 1),
        "blank_cost": _given(0, LARGEST_PENALTY),
        "finish_cost": _given(0, LARGEST_PENALTY),
        "score": _for_a_block((0, _MEASURE[1]), MOST_PLAYERS, MOST_PLAYERS),  # by rotation, seat
        "margin": _for_a_block(
            _MEASURE, MOST_PLAYERS, MOST_PLAYERS
        ),  # multiplied by the number of opponents
        "holder": _for_a_block(_ENTRANT, MOST_PLAYERS),  # by place
        "of_place": _for_a_block(_MEASURE, _MOST_MEASURES),
        "of_entrant": _for_a_block(_MEASURE, MOST_PLAYERS, _MOST_MEASURES),
        "product": _for_a_block(_TOTAL),
    }
)


@cache
def tally_code() -> MachineFunction:
    return kept_on_disk("tally", lambda: described(_tally, WORK))


def _tally(work: Block) -> None:
    block = work.at(0, BLOCK)
    for first in loop(0, work.deal_count, BLOCK):
        _score_games(block, first)
        _measure_entrants(block, first)
        _sum_measures(block)
        used = smaller(work.deal_count - first, BLOCK).within(0, BLOCK)
        _count_scores(block, used)
        _sum_same_hands(block, used)


def _seats(block: Block) -> Iterator[Lanes]:
    return loop(0, block.players)


def _measures(block: Block) -> Iterator[Lanes]:
    return loop(0, BY_ROUND + block.rounds + block.players)


def _turned_back(block: Block, place: Number, steps: Number) -> Number:
    """Subtract modulo the table's size, to get a place's seat or the rotation for a seat."""
    return (place - steps + where(place < steps, block.players, 0)).within(0, MOST_PLAYERS - 1)


def _score_games(block: Block, first: Number) -> None:
    points = OutsideArray(block.points, _POINTS, BLOCK)
    scores = OutsideArray(block.scores, _MEASURE, BLOCK)
    for rotation in _seats(block):
        of_table = _total(block.margin[0][0])
        for seat in _seats(block):
            score = _total(block.margin[0][0])
            for number in loop(0, block.rounds):
                score.add(points[number, rotation, seat, first])
            block.score[rotation][seat] = scores[rotation, seat, first] = score.get()
            of_table.add(score.get())
        for seat in _seats(block):
            own = block.score[rotation][seat]
            block.margin[rotation][seat] = of_table.get() - block.players * own


def _total(like: Lanes) -> Variable:
    total = Variable(like, BLOCK)
    total.set(0)
    return total


def _measure_entrants(block: Block, first: Number) -> None:
    entrants_at = OutsideArray(block.entrants_at, _ENTRANT, BLOCK)
    for entrant in loop(0, block.entrants):
        for measure in _measures(block):
            block.of_entrant[entrant][measure] = 0
    for place in _seats(block):
        block.holder[place] = holder = entrants_at[place, first]
        for measure in _measures(block):
            block.of_place[measure] = 0
        for rotation in _seats(block):
            seat = _turned_back(block, place, rotation)
            _measure_game(block, rotation, seat)
            _measure_rounds(block, rotation, seat, first)
        own = block.of_place
        own[PIPS] = own[SCORE] - own[BLANK_POINTS] - own[FINISH_POINTS]
        for entrant in loop(0, block.entrants):
            with when(in_any_lane(holder == entrant)):
                for measure in _measures(block):
                    block.of_entrant[entrant][measure] += where(holder == entrant, own[measure], 0)


def _measure_game(block: Block, rotation: Number, seat: Number) -> None:
    score = block.score[rotation][seat]
    lowest = Variable.holding(score, BLOCK)
    tied = _total(block.players)
    for other in _seats(block):
        theirs = block.score[rotation][other]
        lowest.set(smaller(lowest.get(), theirs))
        tied.add(theirs == score)
    share = where(score == lowest.get(), block.win_unit // tied.get(), 0)
    block.of_place[BY_ROUND + block.rounds + seat] = share
    block.of_place[WINS] += share
    block.of_place[SCORE] += score


def _measure_rounds(block: Block, rotation: Number, seat: Number, first: Number) -> None:
    points = OutsideArray(block.points, _POINTS, BLOCK)
    flags = OutsideArray(block.flags, _POINTS, BLOCK)
    blanks, fines, won, out, blocked = (_total(block.rounds) for _ in range(5))
    for number in loop(0, block.rounds):
        own_points, own_flags = (each[number, rotation, seat, first] for each in (points, flags))
        is_lowest = Variable.holding(True, BLOCK)
        anyone = Variable.holding(own_flags, BLOCK)
        for k in loop(1, block.players):
            cell = number, rotation, _turned_back(block, seat, k), first
            is_lowest.set(is_lowest.get() & (own_points < points[cell]))
            anyone.set(anyone.get() | flags[cell])
        block.of_place[BY_ROUND + number] += own_points
        blanks.add(own_flags & HOLDS_DOUBLE_BLANK != 0)
        fines.add(own_flags & FINISHED_ON_DOUBLE != 0)
        won.add(is_lowest.get())
        out.add(own_flags & WENT_OUT != 0)
        blocked.add(anyone.get() & WENT_OUT == 0)
    block.of_place[BLANK_POINTS] += blanks.get() * block.blank_cost
    block.of_place[FINISH_POINTS] += fines.get() * block.finish_cost
    block.of_place[ROUNDS_WON] += won.get()
    block.of_place[ROUNDS_OUT] += out.get()
    block.of_place[ROUNDS_BLOCKED] += blocked.get()


def _sum_measures(block: Block) -> None:
    sums, squares, products = (
        OutsideArray(place, _TOTAL, 1) for place in (block.sums, block.squares, block.products)
    )
    for entrant in loop(0, block.entrants):
        for measure in _measures(block):
            values = block.of_entrant[entrant][measure]
            sums[entrant, measure] += sum_of_lanes(values)
            squares[entrant, measure] += sum_of_lanes(values * values)
        for other in loop(0, block.entrants):
            for mine, theirs in itertools.product([WINS, SCORE], repeat=2):
                both = block.of_entrant[entrant][mine] * block.of_entrant[other][theirs]
                cell = mine * block.entrants + entrant, theirs * block.entrants + other
                products[cell] += sum_of_lanes(both)


def _count_scores(block: Block, used: Number) -> None:
    histogram = OutsideArray(block.histogram, _TOTAL, 1)
    for place in _seats(block):
        for rotation in _seats(block):
            seat = _turned_back(block, place, rotation)
            for lane in map(block.at, loop(0, used)):
                histogram[lane.holder[place], lane.score[rotation][seat] // SCORE_BIN] += 1


def _sum_same_hands(block: Block, used: Number) -> None:
    same_hands = OutsideArray(block.same_hands, _TOTAL, 1)
    for place in _seats(block):
        for other in loop(0, place + 1):
            block.product = 0
            for seat in _seats(block):
                a, b = (block.margin[_turned_back(block, p, seat)][seat] for p in (place, other))
                block.product += a * b
            for lane in map(block.at, loop(0, used)):
                pair = lane.holder[place], lane.holder[other]
                counts = (place == other) | (pair[0] != pair[1])
                same_hands[*pair, 0] += where(counts, block.players, 0)
                same_hands[*pair, 1] += where(counts, lane.product, 0)
