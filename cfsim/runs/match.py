"""Strategies seated at a table, ready to play any deal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from cfsim.engine.compiling import is_jit_disabled
from cfsim.engine.playing import Engine, PolicyFaultError, game_kernel
from cfsim.engine.table import Policy
from cfsim.errors import notice
from cfsim.game.rules import Rules
from cfsim.runs.setup import Setup
from cfsim.strategies.base import NeedsPythonError, Strategy

_noticed: set[str] = set()
_trusted: set[object] = set()  # compiled code that has passed its trial


@dataclass(frozen=True)
class Match:
    setup: Setup
    entrants: tuple[Strategy, ...]
    python: bool = False
    """Whether the user asked for plain Python."""

    @classmethod
    def seat(
        cls,
        strategies: Sequence[Strategy],
        rules: Rules,
        seed: int,
        *,
        keep_order: bool = False,
        python: bool = False,
        apart: int = 0,
    ) -> "Match":
        """Equal strategies count as one entrant, but each of the first `apart` stays its own."""
        rules.tiles_dealt(len(strategies))
        identities = [index if index < apart else identity(s) for index, s in enumerate(strategies)]
        distinct = list(dict.fromkeys(identities))
        entrants = tuple(strategies[identities.index(each)] for each in distinct)
        for entrant in entrants:
            entrant._check()
        addresses = tuple(map(address_of, entrants))
        table = tuple(map(distinct.index, identities))
        setup = Setup(distinct_labels(entrants), addresses, table, rules, seed, keep_order)
        return cls(setup, entrants, python)

    @cached_property
    def policies(self) -> list[Policy] | None:
        """The entrants compiled, or None if the games must be played in plain Python."""
        if self.python:
            return None
        if is_jit_disabled():
            _say_once("NUMBA_DISABLE_JIT is set, so the games are played in plain Python.")
            return None
        policies = []
        for entrant in self.entrants:
            try:
                policies.append(entrant._policy(self.setup.rules.set, self.setup.players))
            except NeedsPythonError as reason:
                notice_once(entrant, str(reason))
        if len(policies) < len(self.entrants):
            return None
        game_kernel(self.setup.rules.set)
        return policies if self._passes_trial(policies) else None

    def _passes_trial(self, policies: list[Policy]) -> bool:
        """A user's newly compiled code must play the first deal just as Python does."""
        from cfsim.runs.plain import play_plainly

        pairs = zip(self.entrants, policies, strict=True)
        doubtful = {policy.code: entrant for entrant, policy in pairs if policy.is_users}
        if doubtful.keys() <= _trusted:
            return True
        setup, keys = self.setup, self.setup.deal_keys(range(1))
        expected, _ = play_plainly(self, range(1), None)
        with suppress(PolicyFaultError):
            engine = Engine(setup.rules, setup.players, policies)
            if (engine.play(keys, setup.entrants_at(keys))[0] == expected).all():
                _trusted.update(doubtful)
                return True
        for entrant in doubtful.values():
            notice_once(entrant, f"compiling changes its play ({entrant._place()})")
        return False

    @property
    def gains_from_threads(self) -> bool:
        """Plain Python does not, and a user's code may not be safe on them."""
        if self.policies is not None:
            return True
        is_forced = self.python or is_jit_disabled()
        searches = any(entrant._searches for entrant in self.entrants)
        return searches and not is_forced and not any(map(self._is_plain, self.entrants))

    def _is_plain(self, entrant: Strategy) -> bool:
        try:
            entrant._policy(self.setup.rules.set, self.setup.players)
        except NeedsPythonError:
            return not entrant._searches
        return False

    def __reduce__(self) -> tuple[object, ...]:
        return Match, (self.setup, self.entrants, self.python)  # machine code does not travel


def address_of(strategy: Strategy) -> str:
    return strategy._address + strategy._changes()


def identity(strategy: Strategy) -> object:
    return strategy.label, "" if strategy._is_built_in else strategy._fingerprint()


def distinct_labels(strategies: Sequence[Strategy]) -> tuple[str, ...]:
    labels: list[str] = []
    for strategy in strategies:
        label, copies = strategy.label, 1
        while label in labels:
            copies += 1
            label = f"{strategy.label} #{copies}"
        labels.append(label)
    return tuple(labels)


def notice_once(entrant: Strategy, reason: str) -> None:
    message = (
        f"{entrant.name} runs as plain Python because {reason}. The games are the same, "
        "but expect dozens a second in place of hundreds of thousands."
    )
    if reason:
        _say_once(message)


def _say_once(message: str) -> None:
    if message not in _noticed:
        _noticed.add(message)
        notice(message)
