"""A view made from as much of a position as a player remembers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from cfsim.calls import public_call
from cfsim.errors import CfsimError, suggestion
from cfsim.game import chance
from cfsim.game.position import known_facts
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import can_draw
from cfsim.game.view import View
from cfsim.notation.position_reader import PositionReader

TilesLike = str | Iterable[str | tuple[int, int]]
NumbersLike = str | int | Iterable[int]
DrawsLike = str | Mapping[int, NumbersLike]

_FACTS = ("hand", "ends", "opponents", "played", "foot", "toes", "yard", "drew", "scores", "round")


@public_call
def position(
    *,
    hand: TilesLike | None = None,
    ends: NumbersLike | None = None,
    opponents: NumbersLike | None = None,
    played: TilesLike | None = None,
    foot: int | str | None = None,
    toes: int | None = None,
    yard: int | None = None,
    drew: DrawsLike | None = None,
    scores: NumbersLike | None = None,
    round: int | str | None = None,
    rules: RulesLike = None,
    seed: int = 0,
) -> View:
    """Describe a position from the seat of the player to move.

    Only `hand` and `ends` (or `foot`) are needed. Anything else that is left out is filled in with
    a plausible value, and listed in the view's ``assumptions``.

    Parameters
    ----------
    hand : str or list
        The player's tiles, in any form that `parse_tiles` reads, such as "9-4 6-6 3-0".
    ends : str or list of int
        The number on each open end, repeats included, such as "6 4 4 0". Leave out empty toes.
    opponents : str, int or list of int, optional
        How many tiles each opponent holds, starting with the next to play.
    played : str or list, optional
        Any tiles that are known to be on the table.
    foot : int or str, optional
        The double whose arms or toes are being filled, as 6 or "6-6".
    toes : int, optional
        How many tiles that double still needs. By default it needs them all.
    yard : int, optional
        How many tiles are left to draw.
    drew : dict or str, optional
        The numbers that opponents drew or passed on, as ``{1: [6, 4]}`` or "1:6,4". Player 1 is
        the next to play. They are assumed to lack those numbers still.
    scores : str or list of int, optional
        The totals from earlier rounds, starting with this player's.
    round : int or str, optional
        The round's double, such as "7-7"; "first" or "last"; or its number, counted from 0.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. The default is the standard game.
    seed : int, default 0
        The seed for ``view.random()``. With 0, it is derived from the position.

    Returns
    -------
    View
        The view from seat 0, for `advise`, `rollouts` or `Strategy.choose`.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0", opponents=[3, 5])
    >>> view.moves
    (9-4 on 4, 6-6 on 6, 3-0 on 0)
    >>> view.assumptions[0]
    'The yard holds 3 tiles.'
    """
    values = hand, ends, opponents, played, foot, toes, yard, drew, scores, round
    return position_from(dict(zip(_FACTS, values, strict=True)), rules, seed)


def position_from(facts: Mapping[str, object], rules: RulesLike, seed: object) -> View:
    """Make a position from keys that have not been checked yet, such as those of a file."""
    for name in facts:
        if name not in _FACTS:
            raise CfsimError(f"A position has no '{name}'. {suggestion(name, _FACTS)}")
    given = {name: value for name, value in facts.items() if value is not None}
    return PositionReader(find_rules(rules), given).position(chance.checked_seed(seed))


def forced_action(view: View) -> str | None:
    """Say whether a player who cannot play must "draw" or "pass". None if the yard is not known."""
    known = known_facts(view)
    if not known.has_yard and known.may_have_yard:
        return None
    return "draw" if can_draw(view.rules, view.yard_size) else "pass"
