"""The structs that the network's machine code reads: a model, and a position."""

from functools import cache

import numpy as np

from cfsim.engine.settings import rule_flags
from cfsim.engine.tileset import WORD
from cfsim.game.rules import MOST_PLAYERS, SETS, Rules, finish_penalty, total_cost
from cfsim.game.tiles import Tile, full_set
from cfsim.network.weights import ONE, PER_NUMBER, WEIGHT_BITS, Network, Shape
from cfsim.simd.lanes import Range
from cfsim.simd.memory import Field, Schema, Struct

MINE, UNSEEN = range(2)
"""The two sides of a position's tiles: the mover's hand, and all that it has not seen."""
LOW_HALF = 0xFFFF  # of a word that holds two inputs
INPUT_PAIR = 0, 2**32 - 1
OVERALL_LANES = 32  # room for the pairs of inputs about the whole table
_HIGHEST_PRICE = 20 * ONE
EVERY_MOVE = -1
REAL_CHOICES = -2
"""The special values of `wanted`, which is otherwise the index of one move."""


def _ints(*shape: int, bits: int = 32) -> Field:
    return Field((-(2 ** (bits - 1)), 2 ** (bits - 1) - 1), shape, shared=True)


@cache
def position_schema(highest: int) -> Schema:
    """What the mover knows, the values of its moves, and the intermediate results."""
    lanes = 16 if highest < 16 else 32
    count = len(full_set(highest))
    bits = (0, 2 ** (highest + 1) - 1)
    small = (0, 31)
    prices = (0, _HIGHEST_PRICE)

    def shared(limits: Range, *shape: int) -> Field:
        return Field(limits, shape, shared=True)

    def by_number(limits: Range, *shape: int) -> Field:
        return Field(limits, shape, lanes=lanes)

    known = {  # by the seat to move, from which the others are counted
        "model": _ints(bits=64),
        "wanted": _ints(),
        "tiles": _ints(2, count // WORD + 1),  # as `TileSet`s: the hand, and the unseen tiles
        "ends": by_number(small),
        **dict.fromkeys(["playable", "foot", "toes_left", "yard"], _ints()),
        "sizes": _ints(MOST_PLAYERS),
        **dict.fromkeys(["lacked", "still_lacked", "declined"], shared(bits, MOST_PLAYERS)),
    }
    answer = {  # moves are numbered as a `Turn` has them
        **dict.fromkeys(["move_count", "best"], _ints()),
        **dict.fromkeys(["moves", "values"], _ints(2 * count + 1)),
    }
    for_every_move = {
        "bit": by_number(bits),
        "links": by_number(bits, 2),
        "prices": by_number((-_HIGHEST_PRICE, highest * _HIGHEST_PRICE), 2),
        "double_price": by_number(prices),
        **dict.fromkeys(["height", "share_declining", "share_lacking"], by_number((0, ONE))),
        "doubles": shared(bits, 2),
        **dict.fromkeys(["total_price", "tile_count"], _ints(2)),
        **dict.fromkeys(["one_opponent", "next_share"], shared((0, ONE))),
        "players": shared((2, MOST_PLAYERS)),
        "toes": shared(small),
    }
    counts = "replies", "next_pool", "follow_ups", "own_fitting", "unseen_fitting"
    for_one_move = {
        **dict.fromkeys(["covered", "shown", "closed", "opened", "foot_after"], shared(bits)),
        "price": shared(prices),
        "toes_after": shared(small),
        **dict.fromkeys(counts, _ints()),
        "rows": by_number(INPUT_PAIR, PER_NUMBER // 2),  # inputs go two to a word
        "overall": Field(INPUT_PAIR, lanes=OVERALL_LANES),
        **dict.fromkeys(["place", "first_place", "last_place"], shared((0, 2 * count))),
    }
    return Schema(known | answer | for_every_move | for_one_move, lanes=lanes, all_numbers=bits[1])


def unit_of(rules: Rules) -> float:
    """The points that a price or a value of 1 stands for: two and a half average tiles."""
    return 2.5 * (total_cost(rules) + finish_penalty(rules)) / len(rules.tiles)


def points_per_value(rules: Rules) -> float:
    return unit_of(rules) / (ONE << WEIGHT_BITS)


def _table(rules: Rules, players: int) -> dict[str, int | list[int]]:
    """What the network needs of the rules and the table's size, by the model's fields."""

    def price(points: int) -> int:
        return min(round(ONE * points / unit_of(rules)), _HIGHEST_PRICE)

    flags = rule_flags(rules)
    numbers = range(rules.set + 1)
    about = [
        1 / (players - 1),
        players == 2,
        rules.toes / 3 - 1,
        rules.set / 9 - 1,
        flags["until_fits"],
        flags["drawn_tile_waits"],
        flags["dead_table"],
        rules.round_ends == "first-pass",
        min(rules.yard_reserve, 10) / 5,
    ]
    words = [round(ONE * each) & LOW_HALF for each in about] + [price(finish_penalty(rules))]
    return {
        "highest": rules.set,
        "players": players,
        "one_opponent": ONE // (players - 1),
        "toes": rules.toes,
        "yard_reserve": rules.yard_reserve,
        "last_tile_pays": flags["last_tile_pays"],
        "finish_price": price(finish_penalty(rules)),
        "high": [tile.high for tile in rules.tiles],
        "low": [tile.low for tile in rules.tiles],
        "price": [price(rules.cost(tile)) for tile in rules.tiles],
        "double_price": [price(rules.cost(Tile(n, n))) for n in numbers],
        "height": [ONE * n // rules.set for n in numbers],
        "rules": [a | (b << 16) for a, b in zip(words[::2], words[1::2], strict=True)],
    }


@cache
def model_schema(shape: Shape) -> Schema:
    """A network's weights, with what it needs of the rules and the table's size."""
    largest = _table(Rules(set=max(SETS)), 2)
    fields = {name: _ints(*np.shape(value)) for name, value in largest.items()}
    fields |= dict.fromkeys(["double_price", "height"], _ints(32))  # one for each lane
    for name, size in shape.arrays.items():
        if len(size) == 2:
            inputs, outputs = size
            fields[name] = _ints(inputs // 2, outputs, 2, bits=16)
        else:
            fields[name] = _ints(*size)
    return Schema(fields)


def new_model(network: Network, rules: Rules, players: int) -> Struct:
    model = model_schema(network.shape).new_struct()
    for name, value in _table(rules, players).items():
        if isinstance(value, list):
            model[name][: len(value)] = np.array(value).astype(np.int32)
        else:
            model[name] = value
    for name, array in network.arrays.items():
        if array.ndim == 2:
            model[name] = array.reshape(-1, 2, array.shape[1]).transpose(0, 2, 1)
        else:
            model[name] = array.astype(np.int32) * (ONE if name.endswith("bias") else 1)
    return model
