"""The rules of drawing, passing and ending a round, as questions that any kind of round can ask.

`Round` asks them to make the forced moves. `HiddenRound` asks them to check reported ones.
"""

from collections.abc import Iterable, Sequence

from cfsim.game.board import Board
from cfsim.game.events import Event
from cfsim.game.rules import Rules, can_draw
from cfsim.game.tiles import Tile


def has_playable_tile(board: Board, tiles: Iterable[Tile]) -> bool:
    return not all(map(board.playable.isdisjoint, tiles))


def may_draw_several(rules: Rules) -> bool:
    """Say whether one turn can have more than one draw."""
    return rules.draw == "until-fits"


def must_draw_again(rules: Rules, yard_size: int) -> bool:
    """Say whether a player who has drawn a tile that does not fit must draw another."""
    return may_draw_several(rules) and can_draw(rules, yard_size)


def may_play_drawn(rules: Rules) -> bool:
    """Say whether a drawn tile that fits may be played in the same turn."""
    return rules.drawn_tile != "wait"


def must_play_drawn(rules: Rules) -> bool:
    """Say whether a drawn tile that fits must be played in the same turn."""
    return rules.drawn_tile == "play"


def is_drawn_tile_optional(rules: Rules) -> bool:
    """Say whether a player who draws a tile that fits chooses between playing and keeping it."""
    return rules.drawn_tile == "optional"


def may_keep_drawn(rules: Rules, events: Sequence[Event], seat: int) -> bool:
    """Say whether the seat to move has just drawn its tile, and need not play it."""
    if not is_drawn_tile_optional(rules) or not events:
        return False
    return events[-1].seat == seat and events[-1].is_draw_in_play


def is_anybody_out(hand_sizes: Iterable[int]) -> bool:
    return not all(hand_sizes)


def does_pass_end_round(rules: Rules) -> bool:
    return rules.round_ends == "first-pass"


def is_blocked(
    rules: Rules,
    board: Board,
    hands: Iterable[Iterable[Tile]],
    yard: Iterable[Tile],
    yard_size: int,
) -> bool:
    """Say whether nobody can play, and drawing cannot change that.

    Where a hand or the yard is hidden, give all the tiles that it may hold.
    """
    is_yard_dead = rules.round_ends == "dead-table" and not has_playable_tile(board, yard)
    if can_draw(rules, yard_size) and not is_yard_dead:
        return False
    return not any(has_playable_tile(board, hand) for hand in hands)
