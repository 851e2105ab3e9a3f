"""The hands that some deals start with, without playing them."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.dealing import deal_first_hands, shuffle
from cfsim.engine.layout import layout
from cfsim.engine.state import new_state
from cfsim.engine.stepping import tile_bits
from cfsim.game.rules import Rules
from cfsim.simd.functions import described, kept_on_disk
from cfsim.simd.memory import LANES, Block


def first_hands(rules: Rules, players: int, keys: Array) -> Array:
    """Return the ranks of the tiles dealt, by deal, round, seat and place in the hand."""
    highest = rules.set
    code = kept_on_disk(f"hands, double-{highest}", lambda: described(_deal, layout(highest)))
    size = rules.tiles_dealt(players)
    state = new_state(rules, players, [])
    state["hand_sizes"] = size
    ranks = np.empty((len(keys), rules.round_count, players, size), np.uint8)
    for first in range(0, len(keys), LANES):
        part = keys[first : first + LANES]
        state["deal_key"][: len(part)] = part
        for number in range(rules.round_count):
            state["round"] = number
            code(state.address)
            for seat in range(players):
                _, held = np.nonzero(tile_bits(state["dealt"][seat, :, : len(part)], rules))
                ranks[first : first + LANES, number, seat] = held.reshape(-1, size)
    return ranks


def _deal(state: Block) -> None:
    shuffle(state)
    for block in state.blocks():
        deal_first_hands(block)
