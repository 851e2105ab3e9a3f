"""Players' tips, one strategy each.

Most are `doubles-first` plus the tip, whose `weight` is in points of tile cost. At weight 0 they
play exactly as `doubles-first` does. Like the features, this is lane code, which multiplies by
truth values.
"""

from cfsim import features
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.builtin.marking import built_in

_DOUBLE_FIRST = 2000  # more than any tile costs


def _sensible(move: Move) -> int:
    return _DOUBLE_FIRST * move.is_double + move.cost


@built_in
def cover_high(view: View, move: Move, weight: float = 1.0) -> float:
    """Covers high ends and shows low ones, to strand the high doubles in other hands."""
    return _sensible(move) + weight * (move.covers - move.shows)


@built_in
def dead_foot(view: View, move: Move, weight: float = 4.0) -> float:
    """Uses up the number of its cheapest double, to end the round with a foot that nobody can fill.

    It sheds high tiles, and holds that double back until its foot would be dead; but never 0-0.
    """
    saved = 0
    for n in range(view.highest, 0, -1):
        saved += view.holds(n, n) * (n - saved)
    uses_it = (saved > 0) & ((move.covers == saved) | (move.shows == saved))
    too_soon = uses_it & (move.is_double > features.dead_foot(view, move))
    return _sensible(move) + weight * uses_it - 2 * _DOUBLE_FIRST * too_soon


@built_in
def close_blanks(view: View, move: Move, weight: float = 20.0) -> float:
    """Leaves no blank end open while somebody else may hold 0-0."""
    blanks_closed = (move.covers == 0) - (move.shows == 0)
    return _sensible(move) + weight * view.is_unseen(0, 0) * blanks_closed


@built_in
def blanks_first(view: View, move: Move, weight: float = 25.0) -> float:
    """Sheds tiles with a blank half first, as tables where each costs 25 advise."""
    return _sensible(move) + weight * features.blank(view, move)


@built_in
def exploit_draws(view: View, move: Move, weight: float = 4.0) -> float:
    """Leaves open the numbers that the next player had to draw on."""
    return _sensible(move) + weight * (view.lacks(1, move.shows) - view.lacks(1, move.covers))


@built_in
def show_scarce(view: View, move: Move, weight: float = 2.0) -> float:
    """Shows numbers of which few tiles are unseen."""
    return _sensible(move) - weight * view.unseen(move.shows)


@built_in
def long_suit(view: View, move: Move, weight: float = 2.0) -> float:
    """Builds on the number that it holds most of."""
    return _sensible(move) + weight * view.held(move.shows)


@built_in
def keep_variety(view: View, move: Move, weight: float = 4.0) -> float:
    """Keeps as many different numbers in the hand as it can."""
    return _sensible(move) + weight * features.variety(view, move)


@built_in
def block_when_light(view: View, move: Move, lead: float = 0.0) -> float:
    """Makes a foot that cannot be filled only when its hand looks lighter than the others'.

    It wants to be `lead` points lighter than it reckons an opponent's hand is.
    """
    is_too_heavy = features.dead_foot(view, move) * (features.dead_foot_lead(view, move) < lead)
    return _sensible(move) - 2 * _DOUBLE_FIRST * is_too_heavy


@built_in
def chase_leader(view: View, move: Move, weight: float = 4.0) -> float:
    """Leaves open the numbers that the opponent with the lowest score had to draw on."""
    leader = 1
    lowest = view.score_of(1)
    for k in range(2, view.players):
        leader += (view.score_of(k) < lowest) * (k - leader)
        lowest = min(lowest, view.score_of(k))
    hurts = view.lacks(leader, move.shows) - view.lacks(leader, move.covers)
    return _sensible(move) + weight * hurts


@built_in
def endgame_switch(view: View, move: Move, threshold: int = 2, weight: float = 2.0) -> float:
    """Leaves the next player few replies, once an opponent is down to `threshold` tiles."""
    is_close = view.fewest_opponent_tiles <= threshold
    return _sensible(move) - weight * is_close * features.replies(view, move)


@built_in
def own_score(view: View, move: Move, weight: float = 1.0) -> float:
    """Cares only about its own points: sheds high tiles, and opens ends for its own doubles."""
    return _sensible(move) + weight * features.frees_own_double(view, move)
