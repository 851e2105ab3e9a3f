"""What plays a match's deals. Every back end gives the same games."""

import bdb
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.games import game_code
from cfsim.engine.python_views import MissingHistoryError
from cfsim.engine.stepping import AnswerError, Engine, Turn, answer_all
from cfsim.errors import StrategyError, notice_once
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.runs.readable import StoppedError
from cfsim.simd.memory import LANES
from cfsim.simd.target import is_jit_disabled
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.failures import what_failed
from cfsim.strategies.ways import Way

PartPlayer = Callable[[Array, Array], tuple[Array, Any]]
"""From deals, and their entrants by place, to what `Engine.play` gives and to any notes."""

_STATES_FOR_A_MODEL = 16  # side by side, so that each call to a model has thousands of rows


class Backend(ABC):
    is_quick = False
    """Whether playing deals again is cheaper than keeping them."""
    deals_together = 1
    """It plays multiples of this many deals best."""
    most_deals = 2**17
    """In a batch."""
    batch_seconds = 0.5
    spreads_over: Literal["threads", "processes"] | None = None

    def __init__(self, match: Match, ways: Sequence[str]) -> None:
        self.match, self.setup, self.ways = match, match.setup, ways

    @abstractmethod
    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        """For one thread's use. Its arrays last until its next call."""

    def order(self, entrants_at: Array) -> Array | slice:
        """The order in which it plays some deals best."""
        return slice(None)


class ReadableBackend(Backend):
    def __init__(self, match: Match, *, may_spread: bool = False, first_deal: Any = None) -> None:
        """`first_deal` is its outcome, if it has been played already and had effects."""
        super().__init__(match, ["python"] * len(match.entrants))
        self.spreads_over, self._first_deal = "processes" if may_spread else None, first_deal

    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        def play(deals: Array, _entrants_at: Array) -> tuple[Array, None]:
            first, self._first_deal = self._first_deal, None
            if first is None or deals[0] != 0:
                return readable.play_deals(self.match, deals, stop), None
            rest = readable.play_deals(self.match, deals[1:], stop)
            return np.concatenate([first, rest], -1), None

        return play


class EngineBackend(Backend):
    """Compiled policies choose on the engine, and it stops to ask for any other choice."""

    def __init__(self, match: Match, ways: Sequence[Way]) -> None:
        super().__init__(match, [way.name for way in ways])
        self._ways, self.spreads_over = ways, "processes"
        if set(self.ways) == {"vector"}:
            self.is_quick = not any(way.is_costly for way in ways)
            self.deals_together = LANES if self.is_quick else LANES // 8
            self.spreads_over, self.batch_seconds = "threads", 0.05 if self.is_quick else 0.3
        elif set(self.ways) <= {"vector", "batch"}:
            self.deals_together = LANES
        self._entrants = match.entrants
        self._policies = [way.policy for way in ways if way.policy]
        game_code(self.setup.rules.set)

    def part_player(self, stop: threading.Event | None, *, counts: bool) -> PartPlayer:
        setup, breadth = self.setup, _STATES_FOR_A_MODEL if "batch" in self.ways else 1
        table = setup.rules, setup.players, self._policies
        engine = Engine(*table, breadth, keeps_counts=counts)

        def play(deals: Array, entrants_at: Array) -> tuple[Array, None]:
            nonlocal engine
            try:
                return self._played(engine, deals, entrants_at, stop), None
            except MissingHistoryError:
                engine = Engine(*table, breadth, keeps_counts=counts)
                return readable.play_deals(self.match, deals, stop), None

        return play

    def _played(
        self,
        engine: Engine,
        deals: Array,
        entrants_at: Array,
        stop: threading.Event | None,
        watch: Callable[[Turn], None] | None = None,
    ) -> Array:
        answerers = [way.answerer() for way in self._ways]

        def answer(turns: list[Turn]) -> None:
            if stop is not None and stop.is_set():
                raise StoppedError
            answer_all(turns, answerers)
            if watch:
                watch(*turns)

        try:
            return engine.play(self.setup.deal_keys(deals), entrants_at, answer)
        except AnswerError as error:
            failed = error
        # The readable game meets the same failure, and has the record of the game up to it.
        if isinstance(cause := failed.__cause__ or failed, bdb.BdbQuit):
            raise KeyboardInterrupt
        readable.play_game(
            self.match, game := int(deals[failed.deal]) * self.setup.players + failed.rotation
        )
        what = what_failed(self._entrants[failed.policy], cause, f"in or near game {game}")
        raise StrategyError(what) from cause

    def order(self, entrants_at: Array) -> Array | slice:
        """Neighbouring lanes then mostly call the same policy."""
        if self.setup.keep_order or self.setup.players == 2:
            return slice(None)
        return np.lexsort(entrants_at[:0:-1].astype(np.uint8))

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_engine, (self.match,)  # machine code does not travel


def _on_engine(match: Match) -> EngineBackend:
    return EngineBackend(match, _ways_of(match))


def _ways_of(match: Match) -> list[Way]:
    return [entrant.way(match.setup.rules, match.setup.players) for entrant in match.entrants]


def slowness_of(entrant: BaseStrategy, way: Way) -> str:
    name = entrant.name
    what = f"A column of {name} is worked out in" if way.name == "batch" else f"{name} plays as"
    return f"{what} Python, which is slower, because of {way.obstacle}"


def backend_for(
    match: Match, *, python: bool = False, tell: Callable[[str], None] = notice_once
) -> Backend:
    """The quickest that can play the match; with `python`, the readable game."""
    if is_jit_disabled() and not python:
        notice_once("NUMBA_DISABLE_JIT is set, so the games are played in plain Python.")
    if python or is_jit_disabled():
        return ReadableBackend(match)
    pairs = list(zip(match.entrants, ways := _ways_of(match), strict=True))
    for entrant, way in pairs:
        if way.obstacle:
            tell(slowness_of(entrant, way))
    uncompiled = [entrant for entrant, way in pairs if way.obstacle]
    # The engine plays many games at once. Code that talks, or keeps notes outside itself, needs
    # them one after another and in this process.
    if any(entrant.talks() for entrant in uncompiled):
        return ReadableBackend(match)
    if uncompiled:
        before = [entrant.source() for entrant in uncompiled]
        first_deal = readable.play_deals(match, np.arange(1), None)
        for entrant, text in zip(uncompiled, before, strict=True):
            if entrant.source() != text:
                notice_once(
                    f"{entrant.name} changes a value outside itself, so its games are played one "
                    "at a time. Keep memory in a class, and cached answers in functools.cache."
                )
                return ReadableBackend(match, first_deal=first_deal)
    if any(way.policy is None for way in ways):
        return ReadableBackend(match, may_spread=True)
    return EngineBackend(match, ways)
