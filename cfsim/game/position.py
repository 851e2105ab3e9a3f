"""A view of which only part was remembered."""

from dataclasses import dataclass

from cfsim.game.view import View


@dataclass(frozen=True, kw_only=True, repr=False)
class Position(View):
    """A view that a person typed, with a note of what was given and what had to be assumed."""

    assumptions: tuple[str, ...]
    has_scores: bool
    has_yard: bool
    has_round: bool
    may_have_yard: bool
    """Whether the counts leave room for a tile that could be drawn."""
    is_reachable: bool = True
    """False if no table that play can reach was found to fit the facts."""
