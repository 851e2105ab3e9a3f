"""Cards and outlooks on the engine. A card is data there, so one piece of code plays them all."""

from collections.abc import Collection
from functools import cache

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import MOST_WITH_POINTS, SUMS, Card
from cfsim.cards.outlook import Outlook, fact_count, outlook_in
from cfsim.cards.vocabulary import CONDITIONS, DOUBLE_TESTS, FORMS, HAND_TESTS, SUPPLY_TESTS, Sum
from cfsim.engine.layout import layout
from cfsim.engine.stepping import Turn
from cfsim.engine.tileset import Rank
from cfsim.engine.turns import busy_blocks
from cfsim.engine.view import LaneView, ends_of, view_of_lanes
from cfsim.simd.control import Variable, loop, when
from cfsim.simd.emitter import POINTER, builder
from cfsim.simd.functions import MachineFunction, described, kept_on_disk
from cfsim.simd.lanes import Lanes, Number, count_bits, lift, where
from cfsim.simd.memory import BLOCK, Block, Field, Schema, Struct

_TESTS = DOUBLE_TESTS, HAND_TESTS, SUPPLY_TESTS
_TABLES: list[Collection[str]] = [FORMS, *_TESTS, CONDITIONS]
_MOST_PARTS = max(map(len, _TABLES))
_LARGEST_AMOUNT = 2**15 - 1
_SUM_RANGE = -(2**31), 2**31 - 1
_CARD = Schema(
    {
        "sizes": Field((0, MOST_WITH_POINTS), (SUMS,), shared=True),
        "parts": Field((0, _MOST_PARTS - 1), (SUMS, MOST_WITH_POINTS, len(_TABLES)), shared=True),
        "adds_up": Field((0, len(Sum) - 1), (SUMS, MOST_WITH_POINTS), shared=True),
        "factors": Field(_SUM_RANGE, (SUMS, MOST_WITH_POINTS), shared=True),
    }
)


def struct_of(card: Card) -> Struct:
    struct = _CARD.new_struct()
    for which, lines in enumerate(card.sums):
        struct["sizes"][which] = len(lines)
        for k, (line, factor) in enumerate(lines):
            parts = zip(_TABLES, (*line.feature, line.condition), strict=True)
            struct["parts"][which, k] = [list(table).index(part) for table, part in parts]
            struct["adds_up"][which, k] = FORMS[line.feature.form].sum.value
            struct["factors"][which, k] = factor if line.weight > 0 else -factor
    return struct


def lane_outlook(view: LaneView, tile: Rank, covers: Number) -> Outlook:
    high, low, cost = view.moves.halves_and_cost(tile)
    shows = (high + low - covers).within(0, view.highest)
    after = view.after((tile, covers))
    return outlook_in(view, covers, shows, cost, ends_of(view), ends_of(after), count_bits)


def lane_key(address: Lanes, outlook: Outlook) -> list[Lanes]:
    """Compute `Card.key`, for the card whose struct is at `address`, passed as a float."""
    whole = builder().fptoui(address.value, lift(2**63).value.type)
    card = Block(_CARD, builder().inttoptr(whole, POINTER))
    passing = _numbers_by_part(outlook)
    amount = Variable(lift(0).within(0, _LARGEST_AMOUNT), BLOCK)
    key = []
    for which in range(SUMS):
        total = Variable.holding(lift(0).within(*_SUM_RANGE), BLOCK)
        for k in loop(0, card.sizes[which]):
            numbers = outlook.every_number
            for table, part in enumerate(card.parts[which][k]):
                numbers &= passing.numbers[table][part]
            for kind in Sum:
                with when(card.adds_up[which][k] == kind.value):
                    amount.set(kind.over(numbers, outlook))
            total.add(amount.get() * card.factors[which][k])
        key.append(total.get())
    return key


def _numbers_by_part(outlook: Outlook) -> Block:
    """Compute the numbers that pass each part, so that a line need only look its parts up."""
    every = outlook.every_number
    field = Field((0, every), (len(_TABLES), _MOST_PARTS), lanes=BLOCK)
    passing = Block.on_stack(Schema({"numbers": field})).at(0, BLOCK)
    by_table = [
        [form.numbers(outlook) for form in FORMS.values()],
        *([test(outlook) for test in tests.values()] for tests in _TESTS),
        [where(holds(outlook), every, 0) for holds in CONDITIONS.values()],
    ]
    for table, by_part in enumerate(by_table):
        for part, numbers in enumerate(by_part):
            passing.numbers[table][part] = numbers
    return passing


class OutlookReader:
    """Reads the outlooks of moves at a turn, for `outlook_from`. It is not thread-safe."""

    def __init__(self, highest: int, players: int) -> None:
        self._code = _reading_code(highest, players)
        self._struct = _reading_schema(highest).new_struct()

    def facts(self, turn: Turn, lanes: Array, moves: Array) -> Array:
        """Return an array indexed by fact and lane, for one numbered move in each lane."""
        self._struct["move"][lanes] = moves
        self._code(turn.state.address, self._struct.address)
        return np.asarray(self._struct["facts"].take(lanes, axis=1))


@cache
def _reading_schema(highest: int) -> Schema:
    tiles = layout(highest).constants["tile_count"]
    largest = max(layout(highest).constants["all_numbers"], _LARGEST_AMOUNT)
    return Schema(
        {"move": Field((0, 2 * tiles - 1)), "facts": Field((0, largest), (fact_count(highest),))}
    )


def _reading_code(highest: int, players: int) -> MachineFunction:
    def read(state: Block, out: Block) -> None:
        for block in busy_blocks(state):
            own = out.at(block.first, block.width)
            tile = own.move >> 1
            covers = where(own.move & 1, block.low[tile], block.high[tile])
            view = view_of_lanes(block, players, block.legal)
            own.facts = lane_outlook(view, tile, covers).facts()

    variant = f"outlooks, double-{highest}, {players} players"
    return kept_on_disk(variant, lambda: described(read, layout(highest), _reading_schema(highest)))
