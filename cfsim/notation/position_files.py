"""A view from a position's keys, or from a game's record."""

from collections.abc import Mapping, Sequence

from cfsim.errors import Argument, CfsimError
from cfsim.files.formats import POSITION
from cfsim.files.values import plain_keys
from cfsim.game.presets import RulesLike, find_rules, rules_from_table
from cfsim.game.record import Record
from cfsim.game.view import View, checked_view
from cfsim.notation.positions import position_from
from cfsim.notation.rule_files import override


def view_from_facts(
    source: object,
    move: int | str | None,
    rules: RulesLike,
    facts: Mapping[str, object],
    overrides: Sequence[str] = (),
    seed: object = 0,
) -> View:
    """Make a view of a view, a record's move, a position file's keys, or `facts` alone.

    `rules` replace those of a position file; `facts` and `overrides` amend it.
    """
    facts = {name: value for name, value in facts.items() if value is not None}
    if isinstance(source, View | Record) and facts:
        raise CfsimError(f"A position from a game cannot be changed. Leave out {min(facts)}.")
    if isinstance(source, Record):
        if move is None:
            raise CfsimError(
                "Say which move of the game to look at, as in ", Argument("move", 12), "."
            )
        return source.view(move)
    if move is not None:
        raise CfsimError("A move number needs a saved game. Give one, or leave the number out.")
    if not isinstance(source, Mapping | None):
        return checked_view(source)
    stored = plain_keys(dict(source or {}).items(), "The position")
    stored = POSITION.contents(stored, "The position")
    own_rules = stored.pop("rules", None)
    own_seed = stored.pop("seed", seed)
    if rules is None:
        rules = rules_from_table(own_rules) if isinstance(own_rules, Mapping) else own_rules
    own_set = [f"set={stored.pop('set')}"] if "set" in stored else []
    chosen = override(find_rules(rules), [*own_set, *overrides])
    return position_from(stored | facts, chosen, own_seed)
