"""Policies: machine code that chooses for some seats, in the lanes where they are to move."""

from collections.abc import Callable, Iterator

from cfsim.engine.layout import layout
from cfsim.engine.moves import LaneMoves, has_choice
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.turns import busy_blocks
from cfsim.simd.control import Variable, when
from cfsim.simd.functions import MachineFunction, described, kept_on_disk
from cfsim.simd.lanes import Number, in_any_lane, negated, smaller, where
from cfsim.simd.memory import Block, Schema
from cfsim.simd.sorting import MOST_WORK, sorted_lanes

Choice = Callable[[Block, TileSet], tuple[Rank, Numbers]]
"""From the legal tiles, picks a tile and some numbers. It covers the highest of those that fits."""

CostlyChoice = Callable[[Block, TileSet], tuple[Rank, Numbers, Number]]
"""A `Choice` that also gives, for each lane, the reason to ask Python instead, or 0."""


def cheap_policy(choice: Choice, schema: Schema) -> str:
    """Write, as LLVM's text, a policy whose time does not depend on the number of moves."""

    def choose(state: Block) -> None:
        is_alone = state.policies_at[state.place] == 1 << state.policy
        with when(is_alone):
            for block in busy_blocks(state):
                block.tile, block.covers = choice(block, block.legal)
        with when(negated(is_alone)):
            for block, owned, legal in _own_lanes(state):
                _choose_in(block, owned, choice(block, legal))

    return described(choose, schema)


def costly_policy(choice: CostlyChoice, highest: int, *, sees_forced_moves: bool = False) -> str:
    """Write, as LLVM's text, a policy that looks at each move.

    A block takes as long as its lane with most moves, so lanes are grouped by move count.
    """

    def choose(state: Block) -> None:
        results = {name: state.schema.fields[name] for name in ("tile", "covers", "asked")}
        lanes = sorted_lanes(state, results)
        any_asked = Variable.holding(False, 1)
        for block, owned, legal in _own_lanes(state):
            _make_forced_moves(block, owned, legal)
            count = LaneMoves(block, legal).count + sees_forced_moves
            lanes.give(block, smaller(count >> 1, MOST_WORK))
        lanes.sort()
        for block, chooses, result in lanes.blocks():
            legal = where(chooses, block.legal, TileSet.nothing(block))
            result.tile, result.covers, result.asked = choice(block, legal)
            any_asked.set(any_asked.get() | in_any_lane(chooses & (result.asked != 0)))
        lanes.hand_back("tile", "covers")
        with when(any_asked.get()):
            lanes.hand_back("asked")
            state.any_asked = True

    return described(choose, layout(highest))


def remembering_policy(choice: CostlyChoice, highest: int) -> str:
    """Write a policy that sees every turn, in lanes that stay where their memory is."""

    def choose(state: Block) -> None:
        for block, owned, legal in _own_lanes(state):
            tile, covers, asked = choice(block, legal)
            chooses = legal.has_any
            _choose_in(block, owned, (where(chooses, tile, block.no_tile), covers))
            block.asked = where(chooses, asked, block.asked)
            block.any_asked |= in_any_lane(chooses & (asked != 0))

    return described(choose, layout(highest))


def asking_code(highest: int, *, sees_forced_moves: bool) -> MachineFunction:
    """The code of a policy that leaves every choice to Python."""

    def ask(state: Block) -> None:
        for block, owned, legal in _own_lanes(state):
            _make_forced_moves(block, owned, legal)
            asks = legal.has_any if sees_forced_moves else has_choice(block, legal)
            block.asked = where(asks, 1, block.asked)
            block.any_asked |= in_any_lane(asks)

    variant = f"asking, double-{highest}, {sees_forced_moves}"
    return kept_on_disk(variant, lambda: described(ask, layout(highest)))


def _make_forced_moves(block: Block, owned: Number, legal: TileSet) -> None:
    _choose_in(block, owned, (legal.highest_scoring(block), block.all_numbers))


def _choose_in(block: Block, lanes: Number, move: tuple[Rank, Numbers]) -> None:
    block.tile, block.covers = where(lanes, move, (block.tile, block.covers))


def _own_lanes(state: Block) -> Iterator[tuple[Block, Number, TileSet]]:
    """Yield each block in which this policy is to move, with those lanes and their legal tiles."""
    policy = state.policy
    place = state.place
    for block in busy_blocks(state):
        owned = block.policy_at[place] == policy
        with when(in_any_lane(owned)):
            yield block, owned, where(owned, block.legal, TileSet.nothing(block))
