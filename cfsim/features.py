"""Named facts about a move, for weights files and for your own strategies.

Each is a function ``(view, move)`` that returns an int. A move *covers* the number on an open end,
and *leaves open* the number on its other half. A tile is *unseen* if it is neither on the table nor
in the hand. A double is *unfillable* if too few tiles remain to fill its toes, so that it would
block the round. The *estimated lead* is the points that an opponent probably holds minus your own.
"""

# The compiler turns these functions into vector code. They multiply by booleans instead of using
# `if`, which keeps them quick to compile. Between booleans, `a > b` means "a and not b".

import inspect
from collections.abc import Callable

from cfsim.game.tiles import Move
from cfsim.game.view import View

Feature = Callable[[View, Move], int]

FEATURES: dict[str, Feature] = {}

_URGENCY_OF_LAST_TILE = 12  # it divides evenly among hands of up to four tiles
_LARGEST_LEAD = 100  # points
_SHARED_SECTIONS = """Parameters
----------
view : View
    What the player knows.
move : Move
    One of ``view.moves``.

Returns
-------
int
    The feature's value. ``help(cfsim.features)`` defines the terms used here.

"""


def _feature(function: Feature) -> Feature:
    """Register a feature, and add the sections that all their docstrings share."""
    own = inspect.getdoc(function) or ""
    function.__doc__ = own.replace("Examples\n", f"{_SHARED_SECTIONS}Examples\n")
    FEATURES[function.__name__] = function
    return function


def _urgency(tiles: int) -> int:
    """Give 12 for a last tile, 6 for two, and so on down."""
    return _URGENCY_OF_LAST_TILE // max(tiles, 1)


def _in_other_hands(view: View) -> int:
    return sum([view.tiles_of(k) for k in range(1, view.players)])


def _lead(view: View) -> int:
    """Estimate how many more points an opponent's hand holds than this one."""
    hands = max(view.unseen_count, 1) * (view.players - 1)
    theirs = view.unseen_cost * _in_other_hands(view) // hands
    return max(-_LARGEST_LEAD, min(theirs - view.hand_cost, _LARGEST_LEAD))


def _unseen_double(view: View, n: int) -> int:
    """Give the cost of n-n if it is unseen, or else 0."""
    return view.is_unseen(n, n) * view.cost_of(n, n)


def _own_double(view: View, move: Move, n: int) -> int:
    """Give the cost of n-n if it is held and the move is not a double, or else 0."""
    return (view.holds(n, n) > move.is_double) * view.cost_of(n, n)


def _blocks_after(view: View, n: int) -> bool:
    """Whether n-n, still unplayed, would lack toes once one more tile of n is gone."""
    return view.held(n) + view.unseen(n) - 2 < view.toes


@_feature
def cost(view: View, move: Move) -> int:
    """The points that the tile would score if it stayed in the hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.cost(view, view.moves[0])
    (9-4 on 4, 13)
    """
    return move.cost


@_feature
def double(view: View, move: Move) -> int:
    """1 for a double.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.double(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return int(move.is_double)


@_feature
def double_cost(view: View, move: Move) -> int:
    """The tile's cost, if it is a double.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.double_cost(view, view.moves[1])
    (6-6 on 6, 12)
    """
    return move.is_double * move.cost


@_feature
def blank(view: View, move: Move) -> int:
    """1 for a tile with a blank half.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[3], cfsim.features.blank(view, view.moves[3])
    (4-0 on 4, 1)
    """
    return int(move.low == 0)


@_feature
def urgent_cost(view: View, move: Move) -> int:
    """The tile's cost, times 12 divided by the size of the smallest opposing hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.urgent_cost(view, view.moves[0])
    (9-4 on 4, 52)
    """
    return move.cost * _urgency(view.fewest_opponent_tiles)


@_feature
def held(view: View, move: Move) -> int:
    """The other tiles in the hand that have the number that the move leaves open.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.held(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return view.held(move.shows) - 1


@_feature
def covered_held(view: View, move: Move) -> int:
    """The other tiles in the hand that have the number that the move covers.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.covered_held(view, view.moves[0])
    (9-4 on 4, 1)
    """
    return view.held(move.covers) - 1


@_feature
def variety(view: View, move: Move) -> int:
    """The change in how many different numbers the hand has: 0, -1 or -2.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.variety(view, view.moves[0])
    (9-4 on 4, -1)
    """
    return -(view.held(move.covers) == 1) - ((view.held(move.shows) == 1) > move.is_double)


@_feature
def follow_ups(view: View, move: Move) -> int:
    """The tiles left in the hand that would fit an open end, up to 3.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.follow_ups(view, view.moves[0])
    (9-4 on 4, 3)
    """
    return min(view.follow_ups(move.covers, move.shows), 3)


@_feature
def stranded(view: View, move: Move) -> int:
    """1 if no tile left in the hand would fit an open end.

    Examples
    --------
    >>> view = cfsim.position(hand="6-4 6-6", ends="6 4 4 0", drew={1: [6, 4]})
    >>> view.moves[1], cfsim.features.stranded(view, view.moves[1])
    (6-4 on 6, 1)
    """
    return int(view.follow_ups(move.covers, move.shows) == 0)


@_feature
def double_danger(view: View, move: Move) -> int:
    """The risk of being left with a double: doubles left, times 12 divided by tiles left.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.double_danger(view, view.moves[0])
    (9-4 on 4, 4)
    """
    return (view.doubles_held - move.is_double) * _urgency(view.hand_size - 1)


@_feature
def unseen(view: View, move: Move) -> int:
    """The unseen tiles that have the number that the move leaves open.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.unseen(view, view.moves[0])
    (9-4 on 4, 9)
    """
    return view.unseen(move.shows)


@_feature
def covered_unseen(view: View, move: Move) -> int:
    """The unseen tiles that have the number that the move covers.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.covered_unseen(view, view.moves[0])
    (9-4 on 4, 8)
    """
    return view.unseen(move.covers)


@_feature
def opens(view: View, move: Move) -> int:
    """1 if the move leaves open a number that no end shows yet.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.opens(view, view.moves[0])
    (9-4 on 4, 1)
    """
    return int(view.open_ends(move.shows) == 0)


@_feature
def closes(view: View, move: Move) -> int:
    """1 if the move covers the last open end that shows its number.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.closes(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return int((view.open_ends(move.covers) == 1) & (view.toes_left == 0))


@_feature
def repeats_end(view: View, move: Move) -> int:
    """1 if exactly one end already shows the number that the move leaves open.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.repeats_end(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return int(view.open_ends(move.shows) == 1)


@_feature
def opens_unseen(view: View, move: Move) -> int:
    """Unseen tiles that gain an end to be played on, minus those that lose one.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.opens_unseen(view, view.moves[0])
    (9-4 on 4, 9)
    """
    return opens(view, move) * unseen(view, move) - closes(view, move) * covered_unseen(view, move)


@_feature
def opens_held(view: View, move: Move) -> int:
    """Tiles in the hand that gain an end to be played on, minus those that lose one.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.opens_held(view, view.moves[1])
    (6-6 on 6, -1)
    """
    return opens(view, move) * held(view, move) - closes(view, move) * covered_held(view, move)


@_feature
def frees_unseen_double(view: View, move: Move) -> int:
    """The cost of an unseen double that gains an end, minus that of one that loses its last.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.frees_unseen_double(view, view.moves[0])
    (9-4 on 4, 18)
    """
    freed = opens(view, move) * _unseen_double(view, move.shows)
    return freed - closes(view, move) * _unseen_double(view, move.covers)


@_feature
def frees_unseen_doubles(view: View, move: Move) -> int:
    """1 if an unseen double gains an end, minus 1 if one loses its last.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.frees_unseen_doubles(view, view.moves[0])
    (9-4 on 4, 1)
    """
    freed = opens(view, move) * view.is_unseen(move.shows, move.shows)
    return freed - closes(view, move) * view.is_unseen(move.covers, move.covers)


@_feature
def frees_own_double(view: View, move: Move) -> int:
    """The cost of a held double that gains an end, minus that of one that loses its last.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[2], cfsim.features.frees_own_double(view, view.moves[2])
    (6-3 on 6, -12)
    """
    freed = opens(view, move) * _own_double(view, move, move.shows)
    return freed - closes(view, move) * _own_double(view, move, move.covers)


@_feature
def frees_own_doubles(view: View, move: Move) -> int:
    """1 if a double in the hand gains an end, minus 1 if one loses its last.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[2], cfsim.features.frees_own_doubles(view, view.moves[2])
    (6-3 on 6, -1)
    """
    freed = opens(view, move) * (view.holds(move.shows, move.shows) > move.is_double)
    return freed - closes(view, move) * (view.holds(move.covers, move.covers) > move.is_double)


@_feature
def shows_unseen_double(view: View, move: Move) -> int:
    """The cost of the double of the number left open, if that double is unseen.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.shows_unseen_double(view, view.moves[0])
    (9-4 on 4, 18)
    """
    return _unseen_double(view, move.shows)


@_feature
def covers_unseen_double(view: View, move: Move) -> int:
    """The cost of the double of the number covered, if that double is unseen.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.covers_unseen_double(view, view.moves[0])
    (9-4 on 4, 8)
    """
    return _unseen_double(view, move.covers)


@_feature
def shows_own_double(view: View, move: Move) -> int:
    """The cost of the double of the number left open, if that double stays in the hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-9 9-4 6-3", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.shows_own_double(view, view.moves[0])
    (9-4 on 4, 18)
    """
    return _own_double(view, move, move.shows)


@_feature
def covers_own_double(view: View, move: Move) -> int:
    """The cost of the double of the number covered, if that double stays in the hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[2], cfsim.features.covers_own_double(view, view.moves[2])
    (6-3 on 6, 12)
    """
    return _own_double(view, move, move.covers)


@_feature
def invites_block_lead(view: View, move: Move) -> int:
    """The estimated lead in points, if the move opens an end for an unseen, unfillable double.

    Examples
    --------
    >>> threes = "3-0 3-1 3-2 4-3"
    >>> view = cfsim.position(hand="5-3 2-1", ends="5 4 1 1", played=threes, rules="quick")
    >>> view.moves[0], cfsim.features.invites_block_lead(view, view.moves[0])
    (5-3 on 5, 6)
    """
    shows = move.shows
    return (view.is_unseen(shows, shows) & _blocks_after(view, shows)) * _lead(view)


@_feature
def prepares_block_lead(view: View, move: Move) -> int:
    """The estimated lead in points, if the move opens an end for a held, unfillable double.

    Examples
    --------
    >>> threes = "3-0 3-1 3-2 4-3"
    >>> view = cfsim.position(hand="3-3 5-3", ends="5 3 1 1", played=threes, rules="quick")
    >>> view.moves[0], cfsim.features.prepares_block_lead(view, view.moves[0])
    (5-3 on 5, 2)
    """
    is_held = view.holds(move.shows, move.shows) > move.is_double
    return (is_held & _blocks_after(view, move.shows)) * _lead(view)


@_feature
def lacked_by_next(view: View, move: Move) -> int:
    """1 if the next player drew or passed on the number that the move leaves open.

    Examples
    --------
    >>> view = cfsim.position(hand="6-4 6-6", ends="6 4 4 0", drew={1: [6, 4]})
    >>> view.moves[0], cfsim.features.lacked_by_next(view, view.moves[0])
    (6-6 on 6, 1)
    """
    return int(view.lacks(1, move.shows))


@_feature
def covered_lacked_by_next(view: View, move: Move) -> int:
    """1 if the next player drew or passed on the number that the move covers.

    Examples
    --------
    >>> view = cfsim.position(hand="6-4 6-6", ends="6 4 4 0", drew={1: [6, 4]})
    >>> view.moves[0], cfsim.features.covered_lacked_by_next(view, view.moves[0])
    (6-6 on 6, 1)
    """
    return int(view.lacks(1, move.covers))


@_feature
def replies(view: View, move: Move) -> int:
    """The unseen tiles that the next player may hold and could play after the move.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.replies(view, view.moves[0])
    (9-4 on 4, 30)
    """
    return view.replies(move.covers, move.shows)


@_feature
def next_must_draw(view: View, move: Move) -> int:
    """Roughly the chance, in sixty-fourths, that the next player cannot play.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.next_must_draw(view, view.moves[0])
    (9-4 on 4, 64)
    """
    sixteenths_held = min(16 * view.tiles_of(1) // max(view.unseen_count, 1), 16)
    slack = max(32 - replies(view, move) * sixteenths_held, 0)
    return slack * slack >> 4


@_feature
def next_must_pass(view: View, move: Move) -> int:
    """The same as `next_must_draw` once the yard is empty, and 0 until then.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6", ends="6 4 4 0", opponents=3, yard=0)
    >>> view.moves[0], cfsim.features.next_must_pass(view, view.moves[0])
    (9-4 on 4, 64)
    """
    return (view.yard_size == 0) * next_must_draw(view, move)


@_feature
def stops_next(view: View, move: Move) -> int:
    """`next_must_draw`, times 12 divided by the size of the next player's hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[0], cfsim.features.stops_next(view, view.moves[0])
    (9-4 on 4, 256)
    """
    return next_must_draw(view, move) * _urgency(view.tiles_of(1))


@_feature
def toes_held(view: View, move: Move) -> int:
    """For a double, how many of its toes the hand could fill.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.toes_held(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return move.is_double * min(held(view, move), view.toes)


@_feature
def no_toe_held(view: View, move: Move) -> int:
    """1 for a double if no other tile in the hand could fill one of its toes.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6", ends="6 4 4 0", opponents=3, yard=0)
    >>> view.moves[1], cfsim.features.no_toe_held(view, view.moves[1])
    (6-6 on 6, 1)
    """
    return int(move.is_double & (view.held(move.shows) == 1))


@_feature
def toes_unseen(view: View, move: Move) -> int:
    """For a double, the number of unseen tiles that could fill its toes.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.toes_unseen(view, view.moves[1])
    (6-6 on 6, 8)
    """
    return move.is_double * unseen(view, move)


@_feature
def double_yard(view: View, move: Move) -> int:
    """For a double, the size of the yard, up to 15.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.double_yard(view, view.moves[1])
    (6-6 on 6, 9)
    """
    return move.is_double * min(view.yard_size, 15)


@_feature
def urgent_double(view: View, move: Move) -> int:
    """For a double, 12 divided by the size of the smallest opposing hand.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.urgent_double(view, view.moves[1])
    (6-6 on 6, 4)
    """
    return move.is_double * _urgency(view.fewest_opponent_tiles)


@_feature
def foot_fill_chance(view: View, move: Move) -> int:
    """For a double, roughly the chance in percent that tiles now in hands can fill its foot.

    Examples
    --------
    >>> view = cfsim.position(hand="6-6 6-3 6-1", ends="6 4 4 0", opponents=[10, 10])
    >>> view.moves[0], cfsim.features.foot_fill_chance(view, view.moves[0])
    (6-6 on 6, 100)
    """
    percent_in_hands = 100 * _in_other_hands(view) // max(view.unseen_count, 1)
    supply = 100 * held(view, move) + unseen(view, move) * max(0, min(percent_in_hands, 100))
    chance = max(0, min(50 + (supply - 100 * view.toes + 50) // 2, 100))
    return (move.is_double > dead_foot(view, move)) * chance


@_feature
def dead_foot(view: View, move: Move) -> int:
    """1 for a double whose foot can never be filled, which blocks the round.

    Examples
    --------
    >>> threes = "3-0 3-1 3-2 4-3"
    >>> view = cfsim.position(hand="3-3 5-3", ends="5 3 1 1", played=threes, rules="quick")
    >>> view.moves[2], cfsim.features.dead_foot(view, view.moves[2])
    (3-3 on 3, 1)
    """
    return int(move.is_double & (held(view, move) + unseen(view, move) < view.toes))


@_feature
def dead_foot_lead(view: View, move: Move) -> int:
    """For a double whose foot can never be filled, the estimated lead in points after it.

    Examples
    --------
    >>> threes = "3-0 3-1 3-2 4-3"
    >>> view = cfsim.position(hand="3-3 5-3", ends="5 3 1 1", played=threes, rules="quick")
    >>> view.moves[2], cfsim.features.dead_foot_lead(view, view.moves[2])
    (3-3 on 3, 8)
    """
    return dead_foot(view, move) * (_lead(view) + move.cost)


@_feature
def double_lead(view: View, move: Move) -> int:
    """For a double, the estimated lead: an opponent's likely points in hand minus your own.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 6-3 4-0", ends="6 4 4 0", opponents=3)
    >>> view.moves[1], cfsim.features.double_lead(view, view.moves[1])
    (6-6 on 6, -9)
    """
    return move.is_double * _lead(view)


__all__ = list(FEATURES)


def __dir__() -> list[str]:
    return __all__
