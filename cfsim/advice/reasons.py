"""What sets one move apart from another, in facts about the position."""

from collections.abc import Iterator
from typing import NamedTuple

from cfsim import features
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View
from cfsim.words import counted

_MUCH_DEARER = 4  # points


class Reason(NamedTuple):
    habit: str
    """What a player who often makes the other move is doing."""
    words: str


NO_SIMPLE_REASON = Reason("subtler choices", "it does better on the deals that fit what you saw")


def reason_for(view: View, better: Move, worse: Move) -> Reason:
    return next(reasons_for(view, better, worse), NO_SIMPLE_REASON)


def reasons_for(view: View, better: Move, worse: Move) -> Iterator[Reason]:
    """Those that hold of one move and not of the other, the weightiest first."""
    good = view.after(better)
    bad = view.after(worse)
    if view.finish_penalty and _has_only_doubles(bad) and not _has_only_doubles(good):
        words = f"leaves you only doubles, and going out on one costs {view.finish_penalty}"
        yield Reason("being left with a double", f"{worse.tile} {words}")
    if _is_blocked(bad) != _is_blocked(good):
        move, after = (worse, bad) if _is_blocked(bad) else (better, good)
        words = (
            f"after {move.tile}, too few tiles with {_name(after.foot)} are left to fill the foot"
        )
        habit = "blocking at the wrong time" if move is worse else "missing a block"
        yield Reason(habit, f"{words}, so the round ends blocked")
    if better.is_double and not worse.is_double:
        price = f", and sheds its {better.cost} points" if better.cost > worse.cost else ""
        words = f"{better.tile} gets rid of a double while it can{price}"
        yield Reason("holding on to doubles", words)
    yield from _about_doubles(view, better, worse, good, bad)
    if worse.is_double and not better.is_double:
        others = counted(bad.held(worse.shows), "other tile")
        unseen = view.unseen(worse.shows)
        words = f"{worse.tile} can wait: you hold {others} with {_name(worse.shows)}"
        yield Reason("laying doubles too soon", f"{words}, against {unseen} unseen")
    yield from _about_plain_tiles(view, better, worse, good, bad)


def _about_plain_tiles(
    view: View, better: Move, worse: Move, good: View, bad: View
) -> Iterator[Reason]:
    if bad.hand and not _fitting(bad) and _fitting(good):
        yield Reason(
            "leaving yourself no move", f"{worse} leaves you nothing that fits an open end"
        )
    if view.still_lacks(1, better.shows) > view.still_lacks(1, worse.shows):
        words = f"{better} shows {_name(better.shows)}, which the next player is known to lack"
        yield Reason("ignoring what others drew on", words)
    extra = better.cost - worse.cost
    dearer = Reason("keeping dear tiles", f"{better.tile} sheds {counted(extra, 'more point')}")
    if extra >= _MUCH_DEARER:
        yield dearer
    lost = [n for n in worse.tile if good.held(n) and not bad.held(n)]
    if lost and features.variety(view, worse) < features.variety(view, better):
        yield Reason("giving up a number", f"{worse.tile} is your last tile with {_name(lost[0])}")
    if _fitting(good) > _fitting(bad):
        words = f"{better} leaves you {counted(_fitting(good), 'tile')} with an open end to go on"
        yield Reason("closing your own numbers", f"{words}, against {_fitting(bad)}")
    few, many = (view.replies(move.covers, move.shows) for move in (better, worse))
    if few < many:
        words = f"{better} leaves {counted(few, 'unseen tile')} that the next player could play"
        yield Reason("making it easy for the next player", f"{words}, against {many}")
    if good.open_ends(n := worse.covers) > bad.open_ends(n) and good.held(n):
        words = f"{better} leaves an end for your {counted(good.held(n), 'tile')} with {_name(n)}"
        yield Reason("using up your own ends", words)
    if 0 < extra < _MUCH_DEARER:
        yield dearer


def _has_only_doubles(view: View) -> bool:
    return 0 < view.hand_size == view.doubles_held


def _about_doubles(
    view: View, better: Move, worse: Move, good: View, bad: View
) -> Iterator[Reason]:
    for n in sorted(range(view.highest + 1), key=lambda n: -view.cost_of(n, n)):
        double = Tile(n, n)
        was_open = view.open_ends(n) > 0
        opens_only = bool(good.open_ends(n)) - bool(bad.open_ends(n))
        if opens_only > 0 and double in good.hand and double in bad.hand:
            closes = f"{worse} covers the last end for your {double}"
            words = closes if was_open else f"{better.tile} opens {_name(n)} for your {double}"
            yield Reason("shutting in your own doubles", words)
        elif opens_only < 0 and view.is_unseen(n, n):
            shuts = f"{better} covers the last end for {double}, which is unseen"
            words = shuts if was_open else f"{worse.tile} opens {_name(n)} while {double} is unseen"
            yield Reason("letting others' doubles out", words)


def _is_blocked(view: View) -> bool:
    return view.toes_left > 0 and view.held(view.foot) + view.unseen(view.foot) < view.toes_left


def _fitting(view: View) -> int:
    return sum(any(map(view.open_ends, tile)) for tile in view.hand)


def _name(n: int) -> str:
    return "a blank" if n == 0 else f"an {n}" if n in (8, 11, 18) else f"a {n}"
