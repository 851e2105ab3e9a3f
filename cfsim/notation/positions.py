"""A view made from as much of a position as a player remembers."""

from cfsim.errors import CfsimError, suggestion
from cfsim.game import chance
from cfsim.game.position import known_facts
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import can_draw
from cfsim.game.view import View
from cfsim.notation.position_reader import PositionReader

FIELDS = ("hand", "ends", "opponents", "played", "foot", "toes", "yard", "drew", "scores", "round")


def position(*, rules: RulesLike = None, seed: int = 0, **facts: object) -> View:
    """Make the view of a player who is to move, for `Strategy.choose` or `cfsim.advise`.

    hand: their tiles. This and `ends` (or `foot`) are all that is needed.
    ends: the number on each open end, repeats included.
    opponents: how many tiles each other player holds, the next to play first.
    played: any tiles known to be on the table.
    foot, toes: the double that is being filled, and how many arms or toes it still lacks.
    yard: how many tiles it holds.
    drew: numbers that opponents drew or passed on, as {1: [6, 4]} or "1:6,4"; 1 is the next player.
    scores: the totals so far, this player's first.
    round: its opening double, as "7-7"; "first" or "last"; or its number, counted from 0.
    seed: for `view.random()`. Without one, each position has numbers of its own.
    """
    for name in facts:
        if name not in FIELDS:
            raise CfsimError(f"A position has no '{name}'. {suggestion(name, FIELDS)}")
    given = {name: value for name, value in facts.items() if value is not None}
    return PositionReader(find_rules(rules), given).position(chance.checked_seed(seed))


def forced_action(view: View) -> str | None:
    """Say whether a player who cannot play must "draw" or "pass". None if the yard is not known."""
    known = known_facts(view)
    if not known.has_yard and known.may_have_yard:
        return None
    return "draw" if can_draw(view.rules, view.yard_size) else "pass"
