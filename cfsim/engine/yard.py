"""Reading `deck[drawn]` in every lane. Choosing among the yard's rows is quicker than a gather.

The yard lies two tiles to a word. `in_sight` holds the next even and the next odd pair of each
lane, which are enough for its next DRAWS_IN_SIGHT draws.
"""

from collections.abc import Iterator

from cfsim.engine.layout import PAIRS_TO_A_PAGE
from cfsim.engine.tileset import Rank
from cfsim.simd.control import loop
from cfsim.simd.lanes import Number, smaller, where
from cfsim.simd.memory import Block

DRAWS_IN_SIGHT = 3
_PAGE = 2 * PAIRS_TO_A_PAGE


def lay_out_yard(block: Block, start: Number) -> None:
    """Make the deck, from this place on, the yard."""
    block.first_draw = block.yard_start = start
    block.turns_in_sight = 0
    for page in yard_pages(block.at(0)):
        for pair in range(PAIRS_TO_A_PAGE):
            k = smaller(start + page * _PAGE + 2 * pair, block.tile_count)
            block.yard_pairs[page][pair] = block.deck[k] | (block.deck[k + 1] << 8)


def yard_pages(state: Block) -> Iterator[Number]:
    return loop(0, (state.tile_count + _PAGE - 1 - state.yard_start) // _PAGE)


def look_ahead(block: Block, page: Number) -> None:
    """Bring the next pairs into sight, in the lanes that have come as far as this page."""
    for parity in 0, 1:
        wanted = block.drawn - block.yard_start + 2 * (1 - parity)
        pairs = list(block.yard_pairs[page])[parity::2]
        bit = 4
        while len(pairs) > 1:
            halves = zip(pairs[::2], pairs[1::2], strict=True)
            pairs = [where(wanted & bit, later, sooner) for sooner, later in halves]
            bit = 2 * bit
        block.in_sight[parity] = where(wanted >= page * _PAGE, pairs[0], block.in_sight[parity])


def top_of_yard(block: Block) -> Rank:
    place = block.drawn - block.yard_start
    pair = where(place & 2, block.in_sight[1], block.in_sight[0])
    return where(place & 1, pair >> 8, pair & 255).within(0, block.no_tile)
