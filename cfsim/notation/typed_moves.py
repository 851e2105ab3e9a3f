"""A move as a player types it at the prompt: a tile, an end, or a number from the list."""

import re
from collections.abc import Sequence

from cfsim.errors import CfsimError
from cfsim.game.tiles import KEEP, Move, Tile
from cfsim.game.view import View
from cfsim.notation.tiles import is_number_word, parse_numbers, parse_tiles

HELP = (
    "Type a tile (9-4), a tile and an end (9-4 on 4), a number from the list, hint, details, "
    "played, undo or quit."
)


def moves_meant(answer: str, view: View, ends_offered: Sequence[Move] = ()) -> list[Move]:
    """Give the move that an answer means, or both moves of a tile that fits two ends.

    After `which_end` has offered two moves, a bare number means an end, not an item in the list.
    """
    moves = view.moves
    if ends_offered:
        end = answer.removeprefix("on").strip()
        if not end or (is_number_word(end) and not _held_tile_in(end, view)):
            return [_on_end(end, ends_offered)]
    elif not answer and len(moves) == 1:
        return [moves[0]]
    elif answer in [str(number) for number in range(1, len(moves) + 1)]:
        return [_listed_move(answer, view)]
    if answer in ("k", "keep", "pass") and view.can_keep:
        return [KEEP]
    if answer == "draw" and view.can_keep:
        raise CfsimError("You have drawn already. Play the tile, or type keep.")
    if answer in ("draw", "pass"):
        raise CfsimError("You can play, so you must. Draws and passes are made for you.")
    if answer == "help" or (len(answer) == 1 and answer.isdigit()):
        raise CfsimError(HELP)
    return _moves_of_tile(answer, view)


def which_end(moves: Sequence[Move]) -> str:
    first, second = moves
    return f"Which end does {first.tile} go on? Type {first.covers} or {second.covers}."


def _on_end(end: str, offered: Sequence[Move]) -> Move:
    for move in offered:
        if parse_numbers(end, "the end") == [move.covers]:
            return move
    raise CfsimError(f"{which_end(offered)} Or type another tile.")


def _listed_move(answer: str, view: View) -> Move:
    move = view.moves[int(answer) - 1]
    tile = _held_tile_in(answer, view)
    if tile is not None and [move] != [each for each in view.moves if each.tile == tile]:
        raise CfsimError(
            f"{answer} could be move {answer} or the tile {tile}. Type {move}, or {tile}."
        )
    return move


def _held_tile_in(number: str, view: View) -> Tile | None:
    """Give the tile in the hand that two digits spell, in a set whose tiles may be typed so."""
    if view.highest > 9 or not re.fullmatch(r"[0-9]{2}", number):
        return None
    tile = Tile.of(*map(int, number))
    return tile if tile in view.hand else None


def _moves_of_tile(answer: str, view: View) -> list[Move]:
    written, *end = re.split(r"\bon\b", answer, maxsplit=1)
    tiles = parse_tiles(written, view.highest)
    if len(tiles) != 1:
        raise CfsimError(HELP)
    (tile,) = tiles
    if tile not in view.hand:
        raise CfsimError(f"You do not hold {tile}. Choose one of the moves listed.")
    covers = parse_numbers(end, "the end")
    fitting = [move for move in view.moves if move.tile == tile and covers in ([], [move.covers])]
    if not fitting:
        raise CfsimError(f"{tile} does not fit there. Choose one of the moves listed.")
    return fitting
