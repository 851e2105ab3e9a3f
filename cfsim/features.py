"""Named facts about a move, for weights files and for your own strategies.

Each is a function `(view, move) -> whole number`. "Net" features count what the move opens less
what it closes.

This is lane code: it multiplies by truth values in place of `if`, which keeps it quick to compile.
Between truth values, `a > b` means "a and not b".
"""

from collections.abc import Callable

from cfsim.game.tiles import Move
from cfsim.game.view import View

Feature = Callable[[View, Move], int]

FEATURES: dict[str, Feature] = {}

_URGENCY_OF_LAST_TILE = 12  # it divides evenly among hands of up to four tiles
_LARGEST_LEAD = 100  # points


def _feature(function: Feature) -> Feature:
    FEATURES[function.__name__] = function
    return function


def _urgency(tiles: int) -> int:
    """Give 12 for a last tile, 6 for two, and so on down."""
    return _URGENCY_OF_LAST_TILE // max(tiles, 1)


def _in_other_hands(view: View) -> int:
    return sum([view.tiles_of(k) for k in range(1, view.players)])


def _lead(view: View) -> int:
    """Estimate how many points dearer an opponent's hand is than this one."""
    hands = max(view.unseen_count, 1) * (view.players - 1)
    theirs = view.unseen_cost * _in_other_hands(view) // hands
    return max(-_LARGEST_LEAD, min(theirs - view.hand_cost, _LARGEST_LEAD))


def _unseen_double(view: View, n: int) -> int:
    """Give the cost of n-n if it is unseen, and else 0."""
    return view.is_unseen(n, n) * view.cost_of(n, n)


def _own_double(view: View, move: Move, n: int) -> int:
    """Give the cost of n-n if it is held and the move is no double, and else 0."""
    return (view.holds(n, n) > move.is_double) * view.cost_of(n, n)


def _blocks_after(view: View, n: int) -> bool:
    """Whether n-n, still unplayed, would lack toes once one more tile of n is gone."""
    return view.held(n) + view.unseen(n) - 2 < view.toes


@_feature
def cost(view: View, move: Move) -> int:
    """What the tile would score if it stayed in the hand."""
    return move.cost


@_feature
def double(view: View, move: Move) -> int:
    """1 for a double."""
    return int(move.is_double)


@_feature
def double_cost(view: View, move: Move) -> int:
    """The tile's cost, if it is a double."""
    return move.is_double * move.cost


@_feature
def blank(view: View, move: Move) -> int:
    """1 for a tile with a blank half."""
    return int(move.low == 0)


@_feature
def urgent_cost(view: View, move: Move) -> int:
    """The tile's cost, times 12 divided by the size of the shortest other hand."""
    return move.cost * _urgency(view.fewest_opponent_tiles)


@_feature
def held(view: View, move: Move) -> int:
    """Tiles left in the hand that show the number shown."""
    return view.held(move.shows) - 1


@_feature
def covered_held(view: View, move: Move) -> int:
    """Tiles left in the hand that show the number covered."""
    return view.held(move.covers) - 1


@_feature
def variety(view: View, move: Move) -> int:
    """The change in how many different numbers the hand shows: 0, -1 or -2."""
    return -(view.held(move.covers) == 1) - ((view.held(move.shows) == 1) > move.is_double)


@_feature
def follow_ups(view: View, move: Move) -> int:
    """Tiles left in the hand that would fit an open end, up to 3."""
    return min(view.follow_ups(move.covers, move.shows), 3)


@_feature
def stranded(view: View, move: Move) -> int:
    """1 if no tile left in the hand would fit an open end."""
    return int(view.follow_ups(move.covers, move.shows) == 0)


@_feature
def double_danger(view: View, move: Move) -> int:
    """The danger of being left with a double: doubles kept, times 12 divided by tiles kept."""
    return (view.doubles_held - move.is_double) * _urgency(view.hand_size - 1)


@_feature
def unseen(view: View, move: Move) -> int:
    """Unseen tiles that show the number shown."""
    return view.unseen(move.shows)


@_feature
def covered_unseen(view: View, move: Move) -> int:
    """Unseen tiles that show the number covered."""
    return view.unseen(move.covers)


@_feature
def opens(view: View, move: Move) -> int:
    """1 if no end shows the number shown yet."""
    return int(view.open_ends(move.shows) == 0)


@_feature
def closes(view: View, move: Move) -> int:
    """1 if it covers the last end that shows its number."""
    return int((view.open_ends(move.covers) == 1) & (view.toes_left == 0))


@_feature
def repeats_end(view: View, move: Move) -> int:
    """1 if exactly one end shows the number shown already."""
    return int(view.open_ends(move.shows) == 1)


@_feature
def opens_unseen(view: View, move: Move) -> int:
    """Net unseen tiles that gain an end."""
    return opens(view, move) * unseen(view, move) - closes(view, move) * covered_unseen(view, move)


@_feature
def opens_held(view: View, move: Move) -> int:
    """Net tiles in the hand that gain an end."""
    return opens(view, move) * held(view, move) - closes(view, move) * covered_held(view, move)


@_feature
def frees_unseen_double(view: View, move: Move) -> int:
    """The net cost of unseen doubles that gain an end."""
    freed = opens(view, move) * _unseen_double(view, move.shows)
    return freed - closes(view, move) * _unseen_double(view, move.covers)


@_feature
def frees_unseen_doubles(view: View, move: Move) -> int:
    """The net number of unseen doubles that gain an end."""
    freed = opens(view, move) * view.is_unseen(move.shows, move.shows)
    return freed - closes(view, move) * view.is_unseen(move.covers, move.covers)


@_feature
def frees_own_double(view: View, move: Move) -> int:
    """The net cost of doubles in the hand that gain an end."""
    freed = opens(view, move) * _own_double(view, move, move.shows)
    return freed - closes(view, move) * _own_double(view, move, move.covers)


@_feature
def frees_own_doubles(view: View, move: Move) -> int:
    """The net number of doubles in the hand that gain an end."""
    freed = opens(view, move) * (view.holds(move.shows, move.shows) > move.is_double)
    return freed - closes(view, move) * (view.holds(move.covers, move.covers) > move.is_double)


@_feature
def shows_unseen_double(view: View, move: Move) -> int:
    """The cost of the double of the number shown, if it is unseen."""
    return _unseen_double(view, move.shows)


@_feature
def covers_unseen_double(view: View, move: Move) -> int:
    """The cost of the double of the number covered, if it is unseen."""
    return _unseen_double(view, move.covers)


@_feature
def shows_own_double(view: View, move: Move) -> int:
    """The cost of the double of the number shown, if it stays in the hand."""
    return _own_double(view, move, move.shows)


@_feature
def covers_own_double(view: View, move: Move) -> int:
    """The cost of the double of the number covered, if it stays in the hand."""
    return _own_double(view, move, move.covers)


@_feature
def invites_block_lead(view: View, move: Move) -> int:
    """One's likely lead, if it shows a number whose unseen double could not be given its toes."""
    shows = move.shows
    return (view.is_unseen(shows, shows) & _blocks_after(view, shows)) * _lead(view)


@_feature
def prepares_block_lead(view: View, move: Move) -> int:
    """One's likely lead, if it shows a number whose double is held and could not be given toes."""
    is_held = view.holds(move.shows, move.shows) > move.is_double
    return (is_held & _blocks_after(view, move.shows)) * _lead(view)


@_feature
def lacked_by_next(view: View, move: Move) -> int:
    """1 if the next player drew or passed on the number shown."""
    return int(view.lacks(1, move.shows))


@_feature
def covered_lacked_by_next(view: View, move: Move) -> int:
    """1 if the next player drew or passed on the number covered."""
    return int(view.lacks(1, move.covers))


@_feature
def replies(view: View, move: Move) -> int:
    """Unseen tiles that the next player may hold and could play."""
    return view.replies(move.covers, move.shows)


@_feature
def next_must_draw(view: View, move: Move) -> int:
    """Roughly the chance, in sixty-fourths, that the next player cannot play."""
    sixteenths_held = min(16 * view.tiles_of(1) // max(view.unseen_count, 1), 16)
    slack = max(32 - replies(view, move) * sixteenths_held, 0)
    return slack * slack >> 4


@_feature
def next_must_pass(view: View, move: Move) -> int:
    """`next_must_draw`, once the yard is empty."""
    return (view.yard_size == 0) * next_must_draw(view, move)


@_feature
def stops_next(view: View, move: Move) -> int:
    """`next_must_draw`, times 12 divided by the size of the next player's hand."""
    return next_must_draw(view, move) * _urgency(view.tiles_of(1))


@_feature
def toes_held(view: View, move: Move) -> int:
    """For a double, how many of its toes the hand could fill."""
    return move.is_double * min(held(view, move), view.toes)


@_feature
def no_toe_held(view: View, move: Move) -> int:
    """1 for a double whose toes the hand cannot fill at all."""
    return int(move.is_double & (view.held(move.shows) == 1))


@_feature
def toes_unseen(view: View, move: Move) -> int:
    """For a double, the unseen tiles that could fill its toes."""
    return move.is_double * unseen(view, move)


@_feature
def double_yard(view: View, move: Move) -> int:
    """For a double, the size of the yard, up to 15."""
    return move.is_double * min(view.yard_size, 15)


@_feature
def urgent_double(view: View, move: Move) -> int:
    """For a double, 12 divided by the size of the shortest other hand."""
    return move.is_double * _urgency(view.fewest_opponent_tiles)


@_feature
def foot_fill_chance(view: View, move: Move) -> int:
    """For a double, roughly the chance in percent that tiles now in hands can fill its foot."""
    percent_in_hands = 100 * _in_other_hands(view) // max(view.unseen_count, 1)
    supply = 100 * held(view, move) + unseen(view, move) * max(0, min(percent_in_hands, 100))
    chance = max(0, min(50 + (supply - 100 * view.toes + 50) // 2, 100))
    return (move.is_double > dead_foot(view, move)) * chance


@_feature
def dead_foot(view: View, move: Move) -> int:
    """1 for a double whose foot can never be filled, which blocks the round."""
    return int(move.is_double & (held(view, move) + unseen(view, move) < view.toes))


@_feature
def dead_foot_lead(view: View, move: Move) -> int:
    """`dead_foot`, times how much dearer an opponent's hand is likely to be than one's own."""
    return dead_foot(view, move) * (_lead(view) + move.cost)


@_feature
def double_lead(view: View, move: Move) -> int:
    """For a double, how much dearer an opponent's hand is likely to be than one's own."""
    return move.is_double * _lead(view)


__all__ = list(FEATURES)
