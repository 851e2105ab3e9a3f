"""What `explain` found, each as one change to `doubles-first` that a person could make."""

from cfsim import Move, View, features, strategy


@strategy
def hurry_small_doubles(view: View, move: Move) -> tuple[bool, int]:
    """Hurry only 1-1 and 2-2"""
    return move.is_double and move.high in (1, 2), move.cost


@strategy
def wait_while_long(view: View, move: Move) -> tuple[int, int]:
    """Hold back any double but 0-0 while you have three or more other tiles of its number"""
    is_long = view.held(move.shows) > 3 and move.high > 0
    return move.is_double * (-1 if is_long else 1), move.cost


@strategy
def shut_their_doubles(view: View, move: Move) -> tuple[bool, int, int]:
    """Keep the numbers of unseen doubles closed"""
    return move.is_double, -features.frees_unseen_double(view, move), move.cost


@strategy
def free_own_doubles(view: View, move: Move) -> tuple[bool, int, int]:
    """Get an end open for your own doubles"""
    return move.is_double, features.frees_own_doubles(view, move), move.cost


@strategy
def leave_few_replies(view: View, move: Move) -> tuple[bool, int]:
    """With 13 tiles or fewer, leave the next player few replies"""
    return move.is_double, move.cost - 2 * (view.hand_size <= 13) * features.replies(view, move)


FINDINGS = [
    hurry_small_doubles,
    wait_while_long,
    shut_their_doubles,
    free_own_doubles,
    leave_few_replies,
]
