"""Who enters a tournament."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from cfsim.errors import CfsimError, notice, suggestion
from cfsim.files.values import plain_name
from cfsim.strategies.builtin.catalogue import ALIASES, PLAYS_AS, built_ins
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.networks import NetworkStrategy
from cfsim.strategies.lookup.finder import Finder, Strategies, separated
from cfsim.strategies.lookup.names import distinct_labels

MOST_ENTRANTS = 64


def entrants_in(finder: Finder, strategies: Strategies, stored: set[str]) -> list[BaseStrategy]:
    """Find the different strategies in a list. `stored` has a resumed tournament's labels."""
    found: dict[Hashable, BaseStrategy] = {}
    items = [strategies] if isinstance(strategies, Mapping) else separated(strategies)
    for item in items:
        is_all = isinstance(item, str) and plain_name(item) == "all"
        for each in _all(stored) if is_all else finder.many(item):
            found.setdefault(each.entrant_key, each)
    entrants = list(found.values())
    if len(entrants) > 2:
        entrants = _without_duplicates(entrants, stored)
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise CfsimError(
            f"A tournament takes 2 to {MOST_ENTRANTS} different strategies, not {len(entrants)}. "
            "Separate them with commas, or use 'all'."
        )
    return entrants


def _all(stored: set[str]) -> list[BaseStrategy]:
    """List what "all" stands for. A resumed tournament keeps its original list."""
    quick = [each for each in built_ins().values() if _is_quick(each)]
    if stored:
        return [each for each in quick if each.label in stored]
    return [each for each in quick if each.name not in PLAYS_AS]


def _is_quick(strategy: BaseStrategy) -> bool:
    return not (strategy.searches or isinstance(strategy, NetworkStrategy))


def _without_duplicates(entrants: Iterable[BaseStrategy], stored: set[str]) -> list[BaseStrategy]:
    """Enter a built-in that has two names only once, unless both were stored."""
    players: dict[Hashable, BaseStrategy] = {}
    for each in entrants:
        player = each
        if each.is_built_in and each.name in PLAYS_AS:
            other_name = PLAYS_AS[each.name]
            if not {each.label, other_name} <= stored:
                player = built_ins()[other_name]
        first = players.setdefault((player.identity, each.given_name), each)
        if first is not each:
            notice(f"{each.name} plays exactly as {first.name} does, so it enters only once.")
    return list(players.values())


def place_of_anchor(anchor: str, entrants: Sequence[BaseStrategy]) -> int:
    """Find an entrant by its label, or by the address that it was given as."""
    labels = distinct_labels(entrants)
    wanted = _canonical(anchor)
    for names in labels, [each.address for each in entrants]:
        plain_names = list(map(_canonical, names))
        if wanted in plain_names:
            return plain_names.index(wanted)
    raise CfsimError(
        f"The anchor '{anchor}' is not in this tournament. {suggestion(wanted, labels)}"
    )


def _canonical(name: str) -> str:
    return ALIASES.get(plain_name(name), plain_name(name))
