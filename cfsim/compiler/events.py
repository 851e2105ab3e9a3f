"""An event of the engine's log, as a compiled function sees it."""

from cfsim.compiler.flow import both, either, unless
from cfsim.compiler.mappings import NumberSet
from cfsim.compiler.values import Cases, merge, number
from cfsim.engine.events import DRAW, NOBODY, OPEN, PASS, PLAY, LaneEvent
from cfsim.engine.view import LaneView
from cfsim.game.events import Event
from cfsim.game.tiles import Tile
from cfsim.simd.lanes import Lanes, where


def symbolic_event(view: LaneView, tile_count: int, word: Lanes, playable: Lanes) -> Event:
    """Make the `Event`. The log holds every drawn tile, and this hides those of the others."""
    event = LaneEvent.of(word, playable, tile_count)
    high, low, _ = view.moves.halves_and_cost(event.tile)
    is_play = either(event.action == PLAY, event.action == OPEN)
    is_draw = event.action == DRAW
    is_seen = either(is_play, both(is_draw, event.seat == view.seat))
    seat = number(where(event.seat == NOBODY, 0, event.seat).within(0, view.players - 1), int)
    tile = Tile._make([number(high, int), number(low, int)])
    covered = number(where(event.is_on_low, low, high), int)
    return Event._make(
        [
            merge(unless(event.seat == NOBODY), seat, None),
            Cases([(is_play, "play"), (is_draw, "draw"), (event.action == PASS, "pass")]),
            merge(is_seen, tile, None),
            merge(event.action == PLAY, covered, None),
            NumberSet(playable),
        ]
    )
