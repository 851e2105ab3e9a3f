"""Making a `Policy` from a choice that is described for a block of lanes."""

from collections.abc import Callable
from typing import Any

import numba

from cfsim.engine.layout import layout
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.engine.turns import busy_blocks
from cfsim.simd.control import when
from cfsim.simd.lanes import Number, in_any_lane, where
from cfsim.simd.machine_code import compiled
from cfsim.simd.memory import Block, State
from cfsim.simd.phases import phase

Choice = Callable[[Block, TileSet], tuple[Rank, Numbers]]
"""Given the legal tiles: the one to lay, and numbers of which it covers the highest that fits."""

_choose: Callable[[State], None]  # bound anew for each policy


def _policy(state: State) -> None:
    _choose(state)  # noqa: F821


def compile_policy(choose: Any, highest: int, variant: str, *, on_disk: bool) -> Any:
    """Machine code for `choose`, which numba can call on the table."""
    signature = numba.void(layout(highest).numba_type)
    name = f"{variant}, double-{highest}"
    return compiled(_policy, signature, name, for_pointer=True, on_disk=on_disk, _choose=choose)


def in_own_lanes(choice: Choice) -> Callable[[State], None]:
    """Apply `choice` wherever the policy being called is to move."""

    def choose(state: Block) -> None:
        policy, place = state.policy, state.place
        is_alone = state.policies_at[place] == 1 << policy
        with when(is_alone):
            for block in busy_blocks(state):
                block.tile, block.covers = choice(block, block.legal)
        with when(is_alone == 0):
            for block in busy_blocks(state):
                _choose_among_others(block, choice, block.policy_at[place] == policy)

    return phase(choose)


def _choose_among_others(block: Block, choice: Choice, owned: Number) -> None:
    with when(in_any_lane(owned)):
        chosen = choice(block, where(owned, block.legal, TileSet.nothing(block)))
        block.tile, block.covers = where(owned, chosen, (block.tile, block.covers))
