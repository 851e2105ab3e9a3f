"""Reading a program's answer, which has the form that `cfsim engine` gives."""

from typing import Any

import msgspec

from cfsim.errors import CfsimError, printable
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.notation.requests import legal_move
from cfsim.notation.tiles import parse_tiles
from cfsim.strategies.interface.failures import ProgramError
from cfsim.words import listed

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LONGEST_QUOTE = 200


def move_in(line: bytes, request_id: int, view: View) -> Move:
    answer = _object_in(line)
    if answer.get("id", request_id) not in (request_id, str(request_id)):
        raise ProgramError(
            f"it answered {_quoted(line)} to the request with the id {request_id}. Write exactly "
            "one line for each request, with that request's id."
        )
    if answer.get("error"):
        raise ProgramError(f"it reported an error: {printable(str(answer['error'])):.300}")
    action = answer.get("action", "play")
    move = None
    if action == "play":
        tile = answer.get("tile")
        on = answer.get("on")
        move = legal_move(view, tile, on) or _loosely_written(view, tile, on)
    elif action == "keep" and view.can_keep:
        move = KEEP
    if move is None:
        options = [*map(str, view.moves), *["keep"] * view.can_keep]
        raise ProgramError(
            f"it answered {_quoted(line)}, which is not a legal move. It could choose "
            f"{listed(options, 'or')}. Copy `tile` and `on` from an item of the request's `legal`."
        )
    return move


def _object_in(line: bytes) -> dict[str, Any]:
    try:
        answer = msgspec.json.decode(line.removeprefix(_BYTE_ORDER_MARK))
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise ProgramError(
            f"it wrote {_quoted(line)}, which is not a JSON object on one line. Write only answers "
            "to standard output, and anything else to standard error."
        )
    return answer


def _loosely_written(view: View, tile: object, on: object) -> Move | None:
    """Read a tile in any usual form. `on` is needed only if the tile fits two ends."""
    try:
        tiles = parse_tiles(tile, view.highest)
    except CfsimError:
        return None
    fitting = [
        move
        for move in view.moves
        if [move.tile] == tiles and on in (None, move.covers, str(move.covers))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _quoted(line: bytes) -> str:
    text = line[:_LONGEST_QUOTE].decode(errors="replace").strip()
    return f"'{printable(text)}{'...' if len(line) > _LONGEST_QUOTE else ''}'"
