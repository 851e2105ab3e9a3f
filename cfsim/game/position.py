"""A view that a person typed, which may leave some facts out."""

from dataclasses import dataclass
from typing import NamedTuple

from cfsim.game.view import View


class KnownFacts(NamedTuple):
    """Which facts of a view were given, as opposed to assumed."""

    has_scores: bool
    has_yard: bool = True
    has_round: bool = True
    may_have_yard: bool = True
    """Whether the counts leave room for a tile that could be drawn."""
    is_reachable: bool = True
    """False if no legal sequence of moves was found that leads to these facts."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Position(View):
    """A `View` made by `cfsim.position`. Its `assumptions` say how missing facts were filled in."""

    assumptions: tuple[str, ...]
    _known: KnownFacts


def known_facts(view: View) -> KnownFacts:
    return view._known if isinstance(view, Position) else KnownFacts(has_scores=any(view.totals))


def assumptions_of(view: View) -> list[str]:
    return list(view.assumptions) if isinstance(view, Position) else []
