"""The ways to play a match's deals. All give the same games."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.compiler.dependencies import NeedsPythonError
from cfsim.engine.games import Engine, PolicyFaultError, game_kernel
from cfsim.engine.state import Policy
from cfsim.errors import notice_once
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.simd.machine_code import is_jit_disabled
from cfsim.simd.memory import LANES
from cfsim.strategies.base import BaseStrategy

PartPlayer = Callable[[Array, Array], tuple[Array, Array]]
"""From deals, and their entrants by place, to what `Engine.play` gives."""

_trusted: set[object] = set()  # compiled code that has passed its trial


class Backend(ABC):
    is_quick: bool
    """Whether playing deals again is cheaper than keeping them."""
    deals_together: int
    """It plays multiples of this many deals best."""
    gains_from_threads: bool

    def __init__(self, match: Match) -> None:
        self.match, self.setup = match, match.setup

    @abstractmethod
    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        """For one thread's use. Its arrays last until its next call."""

    def order(self, entrants_at: Array) -> Array | slice:
        """The order in which it plays some deals best."""
        return slice(None)


class ReadableBackend(Backend):
    is_quick, deals_together = False, 1

    def __init__(self, match: Match, *, gains_from_threads: bool = False) -> None:
        super().__init__(match)
        self.gains_from_threads = gains_from_threads

    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        return lambda deals, _: readable.play_deals(self.match, deals, stop)


class EngineBackend(Backend):
    is_quick, deals_together, gains_from_threads = True, LANES, True

    def __init__(self, match: Match, policies: list[Policy]) -> None:
        super().__init__(match)
        self._policies = policies
        game_kernel(self.setup.rules.set)

    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        engine = Engine(self.setup.rules, self.setup.players, self._policies)

        def play(deals: Array, entrants_at: Array) -> tuple[Array, Array]:
            try:
                return engine.play(self.setup.deal_keys(deals), entrants_at)
            except PolicyFaultError as fault:
                # Compiled code knows only that it failed. Python says where and why, or plays on.
                game = int(deals[fault.index]) * self.setup.players + fault.rotation
                readable.play_game(self.match, game)
                return readable.play_deals(self.match, deals, stop)

        return play

    def order(self, entrants_at: Array) -> Array | slice:
        """Neighbouring lanes then mostly call the same policy."""
        if self.setup.keep_order or self.setup.players == 2:
            return slice(None)
        return np.lexsort(entrants_at[:0:-1].astype(np.uint8))

    def __reduce__(self) -> tuple[Any, ...]:
        return backend_for, (self.match,)  # machine code does not travel


def backend_for(match: Match, *, python: bool = False) -> Backend:
    """The quickest that can play the match; with `python`, the readable game."""
    if is_jit_disabled() and not python:
        notice_once("NUMBA_DISABLE_JIT is set, so the games are played in plain Python.")
    if python or is_jit_disabled():
        return ReadableBackend(match)
    policies, uncompiled = [], []
    for entrant in match.entrants:
        try:
            policies.append(entrant.policy(match.setup.rules.set, match.setup.players))
        except NeedsPythonError as reason:
            uncompiled.append(entrant)
            _explain(entrant, str(reason))
    if uncompiled:  # a user's code may not be safe on threads
        return ReadableBackend(match, gains_from_threads=all(e.searches for e in uncompiled))
    return (
        EngineBackend(match, policies) if _passes_trial(match, policies) else ReadableBackend(match)
    )


def _passes_trial(match: Match, policies: list[Policy]) -> bool:
    """A user's newly compiled code must play the first deal just as Python does."""
    pairs = zip(match.entrants, policies, strict=True)
    doubtful = {policy.code: entrant for entrant, policy in pairs if policy.is_users}
    if doubtful.keys() <= _trusted:
        return True
    setup, keys = match.setup, match.setup.deal_keys(np.arange(1))
    expected, _ = readable.play_deals(match, np.arange(1), None)
    with suppress(PolicyFaultError):
        engine = Engine(setup.rules, setup.players, policies)
        if (engine.play(keys, setup.entrants_at(range(1)))[0] == expected).all():
            _trusted.update(doubtful)
            return True
    for entrant in doubtful.values():
        _explain(entrant, f"compiling changes its play ({entrant.place()})")
    return False


def _explain(entrant: BaseStrategy, reason: str) -> None:
    if reason:
        notice_once(
            f"{entrant.name} runs as plain Python because {reason}. The games are the same, "
            "but expect dozens a second in place of hundreds of thousands."
        )
