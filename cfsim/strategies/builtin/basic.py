"""The four basic strategies."""

from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.builtin.marking import built_in, with_lane_form


@built_in
def random(view: View, move: Move) -> float:
    """Any legal move, with equal chances."""
    return view.random()


@with_lane_form
def greedy(view: View, move: Move) -> int:
    """The highest-scoring playable tile."""
    return move.cost


@with_lane_form
def doubles_first(view: View, move: Move) -> tuple[bool, int]:
    """A double if it can, and otherwise as greedy."""
    return move.is_double, move.cost


@with_lane_form
def block_with_chickie(view: View, move: Move, threshold: int = 1, keep: int | None = None) -> int:
    """Saves doubles until an opponent is about to go out, then plays them first.

    It blocks when an opponent holds at most `threshold` tiles. With `keep` it saves only that many
    of its cheapest doubles, never 0-0, and plays the others as `doubles-first` does.
    """
    if not move.is_double:
        return 0
    if view.fewest_opponent_tiles <= threshold:
        return 1
    if keep is None:
        return -1
    cheaper = sum(view.holds(n, n) & (n < move.high) for n in range(1, view.highest + 1))
    is_saved = move.high > 0 and cheaper < keep
    return -1 if is_saved else 1
