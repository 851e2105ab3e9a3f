"""Making a `Policy` from a choice that is described for a block of lanes."""

from collections.abc import Callable
from typing import Any

import numba

from cfsim.engine.compiling import compiled
from cfsim.engine.layout import layout
from cfsim.engine.simd.control import when
from cfsim.engine.simd.lanes import Number, in_any_lane, where
from cfsim.engine.simd.memory import Block, Record
from cfsim.engine.simd.phases import phase
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.turns import busy_blocks

Choice = Callable[[Block, TileSet], tuple[Rank, Numbers]]
"""Given the legal tiles: the one to lay, and numbers of which it covers the highest that fits."""

_choose: Callable[[Record], None]  # bound anew for each policy


def _policy(table: Record) -> None:
    _choose(table)  # noqa: F821


def compile_policy(choose: Any, highest: int, variant: str, *, on_disk: bool) -> Any:
    """Machine code for `choose`, which numba can call on the table."""
    signature = numba.void(layout(highest).numba_type)
    name = f"{variant}, double-{highest}"
    return compiled(_policy, signature, name, for_pointer=True, on_disk=on_disk, _choose=choose)


def in_own_lanes(choice: Choice) -> Callable[[Record], None]:
    """Apply `choice` wherever the policy being called is to move."""

    def choose(table: Block) -> None:
        policy, place = table.policy, table.place
        is_alone = table.policies_at[place] == 1 << policy
        with when(is_alone):
            for block in busy_blocks(table):
                block.tile, block.covers = choice(block, block.legal)
        with when(is_alone == 0):
            for block in busy_blocks(table):
                _choose_among_others(block, choice, block.policy_at[place] == policy)

    return phase(choose)


def _choose_among_others(block: Block, choice: Choice, owned: Number) -> None:
    with when(in_any_lane(owned)):
        chosen = choice(block, where(owned, block.legal, TileSet.nothing(block)))
        block.tile, block.covers = where(owned, chosen, (block.tile, block.covers))
