"""Was it luck? A round's margin, split into the deal, one's own choices and all the rest.

A choice counts for what it cost against the best move. The judge values a position as if the player
continued like `master`, so the deal is its first value, plus what the best moves then gain over
`master`'s. What is left over averages to zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.advice.grading import GradedMove


class Split(NamedTuple):
    margin: float
    from_deal: float
    from_choices: float
    from_luck: float
    is_scored: bool
    """If not, the margin is what the judge expected after the player's last move."""


def split_of_round(moves: Sequence[GradedMove], margin: float | None) -> Split:
    """Split a round, given the player's first move and every choice. Its margin may be unknown."""
    if not moves:  # the hand never had a tile to lay
        return Split(margin or 0.0, 0.0, 0.0, margin or 0.0, margin is not None)
    first = moves[0].judgement
    from_choices = sum(-move.cost.value for move in moves)
    gain_over_master = sum(
        move.judgement.lead(move.played, move.judgement.masters_move).value for move in moves
    )
    from_deal = first.figure(first.masters_move).value + gain_over_master - from_choices
    last = moves[-1]
    total = last.judgement.figure(last.played).value if margin is None else margin
    from_luck = total - from_deal - from_choices
    return Split(total, from_deal, from_choices, from_luck, margin is not None)


def split_of_game(rounds: Sequence[Split]) -> Split:
    return Split(
        sum(each.margin for each in rounds),
        sum(each.from_deal for each in rounds),
        sum(each.from_choices for each in rounds),
        sum(each.from_luck for each in rounds),
        all(each.is_scored for each in rounds),
    )
