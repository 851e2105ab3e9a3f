"""A position with two moves to set side by side, as data that can be stored and drawn."""

import msgspec

from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.words import spaced


class Example(msgspec.Struct):
    hand: str
    ends: str
    opponents: list[int]
    yard: int
    foot: int
    toes: int
    plays: list[str]
    """The round so far, each as "9-4 on 9", after the opening double."""
    a: str
    b: str


def example_from(view: View, a: Move, b: Move) -> Example:
    laid = [event for event in view.events if event.action == "play"]
    return Example(
        hand=spaced(view.hand),
        ends=view.board.listed_ends,
        opponents=[view.tiles_of(k) for k in range(1, view.players)],
        yard=view.yard_size,
        foot=view.foot,
        toes=view.toes_left,
        plays=[str(e.tile) if e.on is None else f"{e.tile} on {e.on}" for e in laid],
        a=str(a),
        b=str(b),
    )
