"""The basic strategies as operations on whole sets of tiles. Tests hold the two forms equal.

`random` needs none: its one-line definition is its own vector form.
"""

from cfsim.engine.byte_turns import byte_layout
from cfsim.engine.layout import layout
from cfsim.engine.policies import cheap_policy
from cfsim.engine.state import Policy
from cfsim.engine.tileset import Numbers, Rank, TileSet
from cfsim.simd.bytewise import works_in_bytes
from cfsim.simd.control import Variable, loop
from cfsim.simd.emitter import in_bytes
from cfsim.simd.functions import kept_on_disk
from cfsim.simd.lanes import where
from cfsim.simd.memory import Block


def policy_of(name: str, highest: int) -> Policy:
    choice = globals()[name]
    variant = f"{name}, double-{highest}"

    def for_bytes() -> str:
        with in_bytes():
            return cheap_policy(choice, byte_layout(highest))

    code = kept_on_disk(variant, lambda: cheap_policy(choice, layout(highest)))
    byte_code = kept_on_disk(f"{variant}, in bytes", for_bytes) if works_in_bytes() else None
    return Policy(code, needs_views=False, byte_code=byte_code)


def greedy(block: Block, legal: TileSet) -> tuple[Rank, Numbers]:
    return legal.highest_scoring(block), block.all_numbers


def doubles_first(block: Block, legal: TileSet) -> tuple[Rank, Numbers]:
    return _preferring(block, legal, legal & block.doubles)


def block_with_chickie(block: Block, legal: TileSet) -> tuple[Rank, Numbers]:
    threat = Variable.holding(False, block.width)
    for seat in loop(0, block.players):
        threat.set(threat.get() | (block.hands[seat].size == 1) & (seat != block.seat))
    preferred = where(threat.get(), legal & block.doubles, legal - block.doubles)
    return _preferring(block, legal, preferred)


def _preferring(block: Block, legal: TileSet, preferred: TileSet) -> tuple[Rank, Numbers]:
    return greedy(block, where(preferred.has_any, preferred, legal))
