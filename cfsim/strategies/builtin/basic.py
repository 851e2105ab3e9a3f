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
def block_with_chickie(
    view: View, move: Move, threshold: int = 1, keep: int | None = None, release: int = 0
) -> int:
    """Saves every double to block whoever is about to go out. Weak: try keep=1:release=5.

    By default it follows that tip to the letter, so it often goes out on a double that it saved,
    and pays the penalty. It plays its doubles first once an opponent holds at most `threshold`
    tiles, or once it holds at most `release` tiles itself. With `keep` it saves only that many of
    its lowest doubles, never 0-0, and plays the others as `doubles-first` does.
    """
    if not move.is_double:
        return 0
    if view.fewest_opponent_tiles <= threshold or view.hand_size <= release:
        return 1
    if keep is None:
        return -1
    cheaper = sum(view.holds(n, n) & (n < move.high) for n in range(1, view.highest + 1))
    is_saved = move.high > 0 and cheaper < keep
    return -1 if is_saved else 1
