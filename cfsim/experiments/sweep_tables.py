"""The rules and the tables that each setting of a sweep stands for."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice
from typing import Any, NamedTuple

from cfsim.errors import Argument, CfsimError, suggestion
from cfsim.experiments.schedules import schedule
from cfsim.experiments.sweep_axes import FIELD, PLAYERS, RULES, Axes, Setting, is_parameter, is_rule
from cfsim.files.values import plain_keys, plain_name, typed_value, whole_number
from cfsim.game.presets import RulesLike
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS, SETTINGS, Rules, refuse_other_games
from cfsim.notation.rule_files import typed_changes
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.fields import repeated
from cfsim.strategies.lookup.names import distinct_labels


class Seating(NamedTuple):
    """One table. Its strategies and their names are listed by place."""

    strategies: list[BaseStrategy]
    names: list[str]
    apart: int
    """1 if the first place is a candidate's, which is not pooled with its copies in the field."""
    reports_field: bool


class Lineup:
    """A sweep's strategies and its field. Their names leave out the parameters that are swept.

    With `one_table`, they all sit together and are repeated to fill it, as some stored sweeps did.
    """

    def __init__(
        self, own: list[BaseStrategy], field: list[BaseStrategy], axes: Axes, *, one_table: bool
    ) -> None:
        if not own:
            raise CfsimError("A sweep needs at least one strategy. Name one, such as greedy.")
        if field and FIELD in axes:
            raise CfsimError("The sweep varies the field, so leave ", Argument("field"), " out.")
        fields = [value.value for value in axes.get(FIELD, [])] or [field]
        self.has_field = bool(fields[0])
        self._own = _distinct(own) if self.has_field and not one_table else own
        self._field = field
        self._one_table = one_table
        self.reports_field = one_table or (len(self._own) == 1 and FIELD not in axes)
        everybody = _distinct([*own, *(each for strategies in fields for each in strategies)])
        keys = [each.entrant_key for each in everybody]
        self._names = dict(zip(keys, distinct_labels(everybody), strict=True))

    def tables_at(self, setting: Setting) -> list[Seating]:
        listed = self._listed_at(setting)
        names = [self._names[each.entrant_key] for each in listed]
        own = len(self._own)
        for key in filter(is_parameter, setting):
            owner = _owner_of(listed, key)
            # A candidate's parameter leaves its copies in the field as they are.
            stop = own if owner < own and not self._one_table else len(listed)
            listed[:stop] = _with_value(listed[:stop], listed[owner], key, setting[key].value)
        apart = int(self.has_field and not self._one_table)
        return [
            Seating(
                [listed[place] for place in places],
                [names[place] for place in places],
                apart,
                self.reports_field or not self.has_field,
            )
            for places in self._places_at(setting, names)
        ]

    def owners_at(self, setting: Setting) -> dict[str, str]:
        """Name the strategy that each swept parameter belongs to."""
        listed = self._listed_at(setting)
        return {
            key: self._names[listed[_owner_of(listed, key)].entrant_key]
            for key in filter(is_parameter, setting)
        }

    def _listed_at(self, setting: Setting) -> list[BaseStrategy]:
        return [*self._own, *(setting[FIELD].value if FIELD in setting else self._field)]

    def _places_at(self, setting: Setting, names: Sequence[str]) -> list[Sequence[int]]:
        """List each table's strategies, by their places in the list of `names`."""
        own = range(len(self._own))
        field = range(len(own), len(names))
        players = None
        if PLAYERS in setting:
            players = whole_number(setting[PLAYERS].value, PLAYERS, FEWEST_PLAYERS, MOST_PLAYERS)
        if self._one_table:
            seats = max(players or 0, len(names))
            return [[*own, *islice(cycle(field or own), seats - len(own))]]
        if field:
            others = repeated(field, players) if players else field
            return [[candidate, *others] for candidate in own]
        return _balanced(names, players or len(own))


def _distinct(strategies: Sequence[BaseStrategy]) -> list[BaseStrategy]:
    return list({each.entrant_key: each for each in strategies}.values())


def _balanced(names: Sequence[str], players: int) -> list[Sequence[int]]:
    """Seat everybody equally often, with as few copies of the same table as that allows."""
    places = {name: names.index(name) for name in names}
    tables = schedule(len(names), players)
    counts = Counter(tuple(places[names[entrant]] for entrant in table) for table in tables)
    common = math.gcd(*counts.values())
    return [table for table, count in counts.items() for _ in range(count // common)]


def changes_to_rule_sets(given: RulesLike) -> dict[str, Any]:
    """Read the `rules` option of a sweep over rule sets, which changes each of them."""
    if given is None:
        return {}
    if isinstance(given, Rules):
        return given.changes()
    if isinstance(given, Mapping) and "preset" not in map(plain_name, given):
        return plain_keys(given.items(), "The list of rules")
    raise CfsimError(
        "The sweep varies the whole set of rules, so add that preset or file to its list. "
        "To change one rule in every set, write ",
        Argument("rules", {"toes": 2}),
        ".",
    )


def rules_at(setting: Setting, rules: Rules, changes: Mapping[str, object]) -> Rules:
    """Start from the swept set or else from `rules`. Apply `changes`, and then the swept rules."""
    swept = typed_changes(f"{key}={setting[key].typed}" for key in filter(is_rule, setting))
    start: Rules = setting[RULES].value if RULES in setting else rules
    return start.replace(**{**changes, **swept})


def with_swept_values(strategies: list[BaseStrategy], at: Mapping[str, Any]) -> list[BaseStrategy]:
    """Add the versions of these strategies that a stored setting may have used."""
    versions = []
    for strategy in strategies:
        changed = [strategy]
        for key in filter(is_parameter, at):
            with suppress(CfsimError):  # the parameter is another strategy's
                changed += [_with_value([each], each, key, at[key])[0] for each in changed]
        versions += changed
    return versions


def _with_value(
    seated: Sequence[BaseStrategy], owner: BaseStrategy, key: str, value: object
) -> list[BaseStrategy]:
    changed = owner.with_params(**{key.rpartition(":")[2]: typed_value(value)})
    return [changed if each.entrant_key == owner.entrant_key else each for each in seated]


def _owner_of(seated: Sequence[BaseStrategy], key: str) -> int:
    """Find the first strategy with a parameter. A copy with different values is not swept."""
    owner, _, name = key.rpartition(":")
    owners = [
        each
        for each in seated
        if plain_name(name) in map(plain_name, each.params)
        and plain_name(owner) in ("", plain_name(each.name), plain_name(each.given_name))
    ]
    if not owners:
        refuse_other_games(name)
        parameters = (name for each in seated for name in each.params)
        known = [PLAYERS, RULES, FIELD, *SETTINGS, *parameters]
        raise CfsimError(f"There is no rule or parameter '{key}'. {suggestion(name, known)}")
    names = [each.given_name or each.name for each in owners]
    if len(set(names)) > 1:
        raise CfsimError(
            f"Several strategies have the parameter '{name}'. Say which, as in {names[0]}:{name}."
        )
    return seated.index(owners[0])
