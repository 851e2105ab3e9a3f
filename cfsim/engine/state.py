"""Setting up the engine's state for some rules and players."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.byte_turns import SAME_IN_EVERY_ROUND, byte_layout
from cfsim.engine.layout import layout
from cfsim.engine.settings import rule_flags, rule_numbers
from cfsim.engine.tileset import FULL_WORD, WORD
from cfsim.game.rules import MOST_PLAYERS, Rules, ranking
from cfsim.game.tiles import Move, Tile, full_set
from cfsim.game.view import View
from cfsim.simd.memory import Schema, Struct
from cfsim.simd.shuffles import BYTE_INDEX_BITS, cheap_index_bits

EVERY_PLACE = 2**MOST_PLAYERS - 1
_BYTE_STATE = MOST_PLAYERS  # its key beside the state, after those of the policies' memories


class CFunction(Protocol):
    """A C function of the state, made by llvmlite or by numba."""

    @property
    def address(self) -> int: ...


class PolicyMemory(Protocol):
    """What a policy remembers through a game, in a struct of its own beside each state."""

    @property
    def schema(self) -> Schema: ...

    def player(self, struct: Struct, rotation: int, seat: int, lane: int) -> Callable[[View], Move]:
        """Make a Python player that remembers what one lane does."""

    def new_player(self) -> Callable[[View], Move]: ...

    def clear(self, struct: Struct) -> None: ...


@dataclass(frozen=True)
class Policy:
    """A compiled strategy: it sets `tile` and `covers` in the lanes where it is to move."""

    code: CFunction
    parameters: tuple[float, ...] = ()
    needs_views: bool = True
    """Whether it needs the fields that only views read."""
    needs_order: bool = False
    """Whether it needs the order in which tiles were played."""
    needs_events: bool = False
    """Whether its machine code reads the log of the round's events."""
    needs_history: bool = False
    """Whether Python needs the round's events, for which the engine stops at every turn."""
    needs_earlier_rounds: bool = False
    """Whether Python needs the history of the game's earlier rounds too."""
    asks_to_keep: bool = False
    """Whether Python is asked too, whenever its seat has drawn a tile that it could keep."""
    memory: PolicyMemory | None = None
    """A policy that has one can only play whole games, from their start."""
    byte_code: CFunction | None = None
    """The same policy for `byte_turns.py`."""
    keeps_alive: object = None
    """The objects that its parameters point to, which must not be freed."""

    @property
    def needs_whole_rounds(self) -> bool:
        """Whether it can only play rounds that the engine has followed from the deal."""
        return self.needs_events or self.needs_history or self.memory is not None


def new_state(
    rules: Rules, players: int, policies: Sequence[Policy], *, keeps_counts: bool = False
) -> Struct:
    """Make a state for a table. The caller keeps `policies` alive for as long as it uses it."""
    state = layout(rules.set).new_struct()
    for name, values in _tile_tables(rules, cheap_index_bits()).items():
        state[name][..., : values.shape[-1]] = values
    numbers = {name: value for name, (value, _) in rule_numbers(rules, players).items()}
    for name, value in (numbers | rule_flags(rules)).items():
        state[name] = value
    state["players"] = players
    state["rotations"] = players
    state["keeps_views"] = any(policy.needs_views for policy in policies)
    state["keeps_order"] = any(policy.needs_order for policy in policies)
    state["keeps_events"] = any(policy.needs_events for policy in policies)
    state["keeps_history"] = any(policy.needs_history for policy in policies)
    state["keeps_counts"] = keeps_counts
    state["stops_at"] = EVERY_PLACE if state["keeps_history"] else 0
    slow_parts = "until_fits", "drawn_tile_waits", "dead_table", "keeps_views", "keeps_counts"
    state["has_extra_steps"] = any(state[name] for name in slow_parts)
    for index, policy in enumerate(policies):
        if policy.asks_to_keep:
            state["keepers"] |= 1 << index
        state["policies"][index] = policy.code.address
        if policy.memory:
            state.beside[index] = policy.memory.schema.new_struct()
            state["memories"][index] = state.beside[index].address
        state["parameters"][index, : len(policy.parameters)] = policy.parameters
    byte_codes = [policy.byte_code for policy in policies if policy.byte_code]
    if policies and len(byte_codes) == len(policies) and not state["has_extra_steps"]:
        state.beside[_BYTE_STATE] = _byte_state(state, rules, byte_codes)
        state["byte_state"] = state.beside[_BYTE_STATE].address
    return state


def _byte_state(state: Struct, rules: Rules, codes: Sequence[CFunction]) -> Struct:
    schema = byte_layout(rules.set)
    struct = schema.new_struct()
    values = {name: state[name] for name in SAME_IN_EVERY_ROUND}
    values["policies"] = [code.address for code in codes]
    values["chunk_suits"] = _tile_tables(rules, BYTE_INDEX_BITS)["chunk_suits"]
    for name, value in values.items():
        schema.fill(struct, name, np.asarray(value))
    return struct


def bits_of(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


def tile_words(rules: Rules, tiles: Iterable[Tile]) -> list[int]:
    """The words of a `TileSet`."""
    bits = sum(1 << ranking(rules)(tile) for tile in tiles)
    return [(bits >> start) & FULL_WORD for start in range(0, len(rules.tiles) + 1, WORD)]


@lru_cache(maxsize=64)
def _tile_tables(rules: Rules, size: int) -> dict[str, Array]:
    """`size` is the number of bits that a table of chunks is indexed by."""
    tiles = rules.tiles
    numbers = range(rules.set + 1)
    chunk = range(2**size)
    costs = [rules.cost(tile) for tile in tiles] + [0] * 2 * WORD
    shown = [(1 << high) | (1 << low) for high, low in tiles]

    def by_word(sets: Iterable[Iterable[Tile]]) -> Array:
        return np.transpose([tile_words(rules, tile_set) for tile_set in sets])

    def showing(bits: int) -> list[Tile]:
        return [tile for tile, its in zip(tiles, shown, strict=True) if its & bits]

    def chunk_costs(first: int) -> list[int]:
        return [sum(costs[first + k] for k in range(size) if bits >> k & 1) for bits in chunk]

    tables = {
        "all_tiles": tile_words(rules, tiles),
        "doubles": tile_words(rules, (Tile(n, n) for n in numbers)),
        "rank_of": [ranking(rules)(tile) for tile in full_set(rules.set)],
        "high": [tile.high for tile in tiles],
        "low": [tile.low for tile in tiles],
        "cost": costs[: len(tiles)],
        "numbers_on": [
            [(bits >> start) & FULL_WORD for bits in shown] for start in numbers[::WORD]
        ],
        "double_cost": [rules.cost(Tile(n, n)) for n in numbers],
        "suits": by_word(showing(1 << n) for n in numbers),
        "double_of": by_word([Tile(n, n)] for n in numbers),
        "chunk_suits": [by_word(showing(bits << n) for bits in chunk) for n in numbers[::size]],
        "chunk_costs": [
            [chunk_costs(word + bit) for bit in range(0, WORD, size)]
            for word in range(0, len(tiles) + 1, WORD)
        ],
    }
    return {name: np.array(values, np.uint16) for name, values in tables.items()}
