"""A round's turns with a byte for each lane, where the CPU shuffles bytes but not words.

The rules are those of `turns.py`, emitted for a second struct. It is filled when a round starts and
read back when it ends, so it serves only rounds that have no extra steps and never stop, in which
every policy can choose in bytes. Elsewhere, choosing takes far longer than the turn.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from cfsim.engine.layout import layout
from cfsim.engine.tileset import WORD, TileSet
from cfsim.engine.turns import begin_plain_turn, call_each_policy, lay_tiles
from cfsim.engine.yard import yard_pages
from cfsim.simd.control import loop, repeat_while
from cfsim.simd.emitter import in_bytes
from cfsim.simd.memory import LANES, Block
from cfsim.simd.shuffles import BYTE_INDEX_BITS
from cfsim.simd.sliced import BYTE, Sliced
from cfsim.simd.sliced_memory import BYTE_BLOCK, SlicedSchema

_TABLES = "doubles", "numbers_on", "chunk_suits"
SAME_IN_EVERY_ROUND = "players", "policies", "toes", "drawable", "passes_to_block", *_TABLES
_PROGRESS = "seat", "place", "step", "turns_in_sight", "yard_start"
_ON_THE_TABLE = "open", "ends", "toes_left", "passes_left", "first_seat", "drawn", "last_double"
_BY_SEAT = "hands", "policy_at"
_SCRATCH = "busy", "policy", "policies_at", "yard_pairs", "in_sight", "legal", "tile", "covers"


@cache
def byte_layout(highest: int) -> SlicedSchema:
    whole = layout(highest)
    names = *SAME_IN_EVERY_ROUND, *_PROGRESS, *_ON_THE_TABLE, *_BY_SEAT, *_SCRATCH
    fields = {name: whole.fields[name] for name in names}
    suits = fields["chunk_suits"]
    fields["chunk_suits"] = replace(suits, shape=(highest // BYTE_INDEX_BITS + 1, *suits.shape[1:]))
    for name in "hands", "legal", "doubles":
        fields[name] = replace(fields[name], wrap=partial(_tile_set, whole.constants["no_tile"]))
    return SlicedSchema(fields, _TABLES, **whole.constants, until_fits=False)


def _tile_set(no_tile: int, words: Iterable[Sliced]) -> TileSet:
    """Leave out the last word's high byte, if no tile is in it."""
    *full, last = words
    return TileSet([*full, Sliced(last.bytes[: no_tile % WORD // BYTE + 1])])


def play_in_bytes(state: Block) -> None:
    """Take turns until the round has ended in every lane, and leave what is needed to score it."""
    twin = state.beside(byte_layout(state.highest), state.byte_state)
    _take_over(twin, state)
    with in_bytes(), repeat_while(lambda: twin.busy):
        begin_plain_turn(twin)
        call_each_policy(twin)
        lay_tiles(twin)
    for block, own in _side_by_side(state, twin):
        block.last_double = own.last_double
        for seat in loop(0, state.players):
            block.hands[seat] = map(Sliced.joined, own.hands[seat])
    state.busy = 0


def _take_over(twin: Block, state: Block) -> None:
    for name in _PROGRESS:
        setattr(twin, name, getattr(state, name))
    twin.busy = 2 ** (LANES // BYTE_BLOCK) - 1
    for place in loop(0, state.players):
        twin.policies_at[place] = state.policies_at[place]
    for block, own in _side_by_side(state, twin):
        for name in _ON_THE_TABLE:
            setattr(own, name, getattr(block, name))
        for seat in loop(0, state.players):
            for name in _BY_SEAT:
                getattr(own, name)[seat] = getattr(block, name)[seat]
        for page in yard_pages(state):
            own.yard_pairs[page] = block.yard_pairs[page]


def _side_by_side(state: Block, twin: Block) -> Iterator[tuple[Block, Block]]:
    for block in state.blocks(BYTE_BLOCK):
        yield block, twin.at(block.first, BYTE_BLOCK)
