"""Setting up the engine's record for some rules and players."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from cfsim.engine.layout import layout
from cfsim.engine.simd.memory import Record
from cfsim.engine.simd.shuffles import cheap_index_bits
from cfsim.engine.tileset import WORD
from cfsim.game.rules import Rules, finish_penalty
from cfsim.game.tiles import Tile, full_set


@dataclass(frozen=True)
class Policy:
    """A compiled strategy: it sets `tile` and `covers` in the lanes where it is to move."""

    code: Any
    parameters: tuple[float, ...] = ()
    watches: bool = True
    """Whether it needs the fields that only views read."""
    is_users: bool = False
    """Whether it is a user's code, which must play a trial before it is trusted."""


def new_table(rules: Rules, players: int, policies: Sequence[Policy]) -> Record:
    """The caller keeps `policies` alive for as long as it uses the table."""
    table = layout(rules.set).new_record()
    for name, values in _tile_tables(rules).items():
        table[name][..., : values.shape[-1]] = values
    for name, value in _rule_fields(rules, players).items():
        table[name] = value
    table["players"] = players
    table["is_watched"] = any(policy.watches for policy in policies)
    slow_parts = "until_fits", "drawn_tile_waits", "dead_table", "is_watched"
    table["has_house_turn"] = any(table[name] for name in slow_parts)
    for index, policy in enumerate(policies):
        table["policies"][index] = policy.code.address
        table["parameters"][index, : len(policy.parameters)] = policy.parameters
    return table


def _rule_fields(rules: Rules, players: int) -> dict[str, int]:
    deck_size = len(rules.tiles) - (rules.opening == "set-aside")
    return {
        "deck_size": deck_size,
        "drawable": max(deck_size - rules.yard_reserve, 0),
        "round_count": rules.round_count,
        "opening_arms": rules.opening_arms,
        "toes": rules.toes,
        "full_patience": 1 if rules.round_ends == "first-pass" else players,
        "double_finish": finish_penalty(rules),
        "draw_together": rules.opening == "draw-together",
        "set_aside": rules.opening == "set-aside",
        "highest_held": rules.opening == "highest-held",
        "until_fits": rules.draw == "until-fits",
        "drawn_tile_waits": rules.drawn_tile == "wait",
        "dead_table": rules.round_ends == "dead-table",
        "going_out_pays": rules.double_finish_on != "none",
        "last_tile_pays": rules.double_finish_on == "last-tile-played",
    }


def packed(rules: Rules, tiles: Iterable[Tile]) -> list[int]:
    """The words of a `TileSet`."""
    bits = sum(1 << rules._rank(tile) for tile in tiles)
    return [bits >> start & 2**WORD - 1 for start in range(0, len(rules.tiles) + 1, WORD)]


@lru_cache(maxsize=64)
def _tile_tables(rules: Rules) -> dict[str, Any]:
    tiles, numbers, size = rules.tiles, range(rules.set + 1), cheap_index_bits()
    costs = [rules.cost(tile) for tile in tiles] + [0] * 2 * WORD
    shown = [1 << high | 1 << low for high, low in tiles]

    def by_word(sets: Iterable[Iterable[Tile]]) -> Any:
        return np.transpose([packed(rules, tile_set) for tile_set in sets])

    def showing(bits: int) -> list[Tile]:
        return [tile for tile, its in zip(tiles, shown, strict=True) if its & bits]

    def chunk_costs(first: int) -> list[int]:
        return [sum(costs[first + k] for k in range(size) if bits >> k & 1) for bits in chunk]

    chunk = range(2**size)
    tables = {
        "all_tiles": packed(rules, tiles),
        "doubles": packed(rules, (Tile(n, n) for n in numbers)),
        "rank_of": [rules._rank(tile) for tile in full_set(rules.set)],
        "high": [tile.high for tile in tiles],
        "low": [tile.low for tile in tiles],
        "cost": costs[: len(tiles)],
        "numbers_on": [
            [bits >> start & 2**WORD - 1 for bits in shown] for start in numbers[::WORD]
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
