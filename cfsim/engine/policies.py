"""Policies: machine code that chooses for some seats, in the lanes where they are to move."""

from collections.abc import Callable, Iterator

from cfsim.engine.layout import layout
from cfsim.engine.moves import has_choice
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.turns import busy_blocks
from cfsim.simd.control import when
from cfsim.simd.functions import MachineFunction, described, kept_on_disk
from cfsim.simd.lanes import Number, in_any_lane, where
from cfsim.simd.memory import Block

Choice = Callable[[Block, TileSet], tuple[Rank, Numbers]]
"""Given the legal tiles: the one to lay, and numbers of which it covers the highest that fits."""

CostlyChoice = Callable[[Block, TileSet], tuple[Rank, Numbers, Number]]
"""It also gives, for each lane, why Python must be asked instead; or 0."""


def cheap_policy(choice: Choice, highest: int) -> str:
    def choose(state: Block) -> None:
        is_alone = state.policies_at[state.place] == 1 << state.policy
        with when(is_alone):
            for block in busy_blocks(state):
                block.tile, block.covers = choice(block, block.legal)
        with when(is_alone == 0):
            for block, owned, legal in _own_lanes(state):
                block.tile, block.covers = where(
                    owned, choice(block, legal), (block.tile, block.covers)
                )

    return described(choose, layout(highest))


def costly_policy(choice: CostlyChoice, highest: int, *, sees_forced_moves: bool = False) -> str:
    def choose(state: Block) -> None:
        for block, owned, legal in _own_lanes(state):
            forced = legal.dearest(block), block.all_numbers
            block.tile, block.covers = where(owned, forced, (block.tile, block.covers))
            chooses = legal.has_any if sees_forced_moves else has_choice(block, legal)
            with when(in_any_lane(chooses)):
                *chosen, reason = choice(block, where(chooses, legal, TileSet.nothing(block)))
                block.tile, block.covers = where(chooses, tuple(chosen), (block.tile, block.covers))
                with when(in_any_lane(chooses & (reason != 0))):
                    block.asked = where(chooses, reason, block.asked)
                    block.any_asked = True

    return described(choose, layout(highest))


def asking_code(highest: int, *, sees_forced_moves: bool) -> MachineFunction:
    """It leaves every choice to Python."""

    def ask(block: Block, _legal: TileSet) -> tuple[Rank, Numbers, Number]:
        return block.tile, block.covers, 1

    variant = f"asking, double-{highest}, {sees_forced_moves}"
    return kept_on_disk(
        variant, lambda: costly_policy(ask, highest, sees_forced_moves=sees_forced_moves)
    )


def _own_lanes(state: Block) -> Iterator[tuple[Block, Number, TileSet]]:
    policy, place = state.policy, state.place
    for block in busy_blocks(state):
        owned = block.policy_at[place] == policy
        with when(in_any_lane(owned)):
            yield block, owned, where(owned, block.legal, TileSet.nothing(block))
