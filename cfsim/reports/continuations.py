"""A typical deal played both ways, in words and as pictures."""

import textwrap

from cfsim.advice.causes import opponents_of
from cfsim.advice.continuations import Continuation
from cfsim.advice.reasons import Reason
from cfsim.game.record import YOU
from cfsim.game.tiles import KEEP
from cfsim.game.view import View
from cfsim.reports import narration
from cfsim.reports.base import Picture
from cfsim.reports.dominoes import Drawing
from cfsim.reports.mechanisms import opponent_words
from cfsim.reports.reasons import move_words
from cfsim.words import spaced

_WIDTH = 100


def typical_deal_text(reason: Reason) -> str:
    view = reason.view
    names = _names(view)
    start = reason.continuations[0].start
    hands = [f"{names[seat]} holds {spaced(start.hands[seat])}" for seat in opponents_of(view)]
    paragraphs = [f"One typical deal: {'; '.join(hands)}."]
    for each in reason.continuations:
        later = each.events if each.move == KEEP else each.events[1:]
        events = ", ".join(narration.event_text(event, names) for event in later)
        paragraphs.append(
            f"After {move_words(each.move)}: {events or 'the round ends'}. {_result(view, each)}"
        )
    return "\n".join(
        textwrap.fill(each, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for each in paragraphs
    )


def continuation_picture(view: View, continuation: Continuation) -> Picture:
    """Draw the tiles that are played, in their order, and what each player is left with."""
    drawing = Drawing([])
    plays = [(event.laid, event.on) for event in continuation.events]
    drawing.caption("Played, in order:")
    drawing.row([(on, tile.other_half(on)) for tile, on in plays if tile and on is not None])
    hands = continuation.steps()[-1].hands
    names = _names(view)
    for seat in view.seat, *opponents_of(view):
        if hands[seat]:
            drawing.caption(f"Left with {names[seat]}:")
            drawing.row(sorted(hands[seat], reverse=True))
    caption = f"After {move_words(continuation.move)}. {_result(view, continuation)}"
    return Picture(caption, drawing.svg(view.highest))


def _names(view: View) -> list[str]:
    return [
        YOU if seat == view.seat else opponent_words(view, seat) for seat in range(view.players)
    ]


def _result(view: View, continuation: Continuation) -> str:
    ending = narration.ending(continuation.record, _names(view))
    return ending[0].upper() + ending[1:]
