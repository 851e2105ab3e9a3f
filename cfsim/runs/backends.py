"""What plays a match's deals. Every back end gives the same games."""

import bdb
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.games import game_kernel
from cfsim.engine.python_views import MissingHistoryError
from cfsim.engine.stepping import AnswerError, Engine, Turn, answer_all
from cfsim.errors import StrategyError, notice_once
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.runs.readable import StoppedError
from cfsim.simd.machine_code import is_jit_disabled
from cfsim.simd.memory import LANES
from cfsim.strategies.failures import what_failed
from cfsim.strategies.ways import Way

PartPlayer = Callable[[Array, Array], tuple[Array, Array]]
"""From deals, and their entrants by place, to what `Engine.play` gives."""

_STATES_FOR_A_MODEL = 16  # side by side, so that each call to a model has thousands of rows


class Backend(ABC):
    is_quick = False
    """Whether playing deals again is cheaper than keeping them."""
    deals_together = 1
    """It plays multiples of this many deals best."""
    batch_seconds = 0.5
    spreads_over: Literal["threads", "processes"] | None = None

    def __init__(self, match: Match, ways: Sequence[str]) -> None:
        self.match, self.setup, self.ways = match, match.setup, ways

    @abstractmethod
    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        """For one thread's use. Its arrays last until its next call."""

    def order(self, entrants_at: Array) -> Array | slice:
        """The order in which it plays some deals best."""
        return slice(None)


class ReadableBackend(Backend):
    def __init__(self, match: Match, *, may_spread: bool = False, first_deal: Any = None) -> None:
        """`first_deal` is its outcome, if it has been played already and had effects."""
        super().__init__(match, ["python"] * len(match.entrants))
        self.spreads_over, self._first_deal = "processes" if may_spread else None, first_deal

    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        def play(deals: Array, _entrants_at: Array) -> tuple[Array, Array]:
            first, self._first_deal = self._first_deal, None
            if first is None or deals[0] != 0:
                return readable.play_deals(self.match, deals, stop)
            points, flags = np.concatenate(
                [first, readable.play_deals(self.match, deals[1:], stop)], -1
            )
            return points, flags

        return play


class EngineBackend(Backend):
    """Compiled policies choose on the engine, and it stops to ask for any other choice."""

    def __init__(self, match: Match, ways: Sequence[Way]) -> None:
        super().__init__(match, [way.name for way in ways])
        self._ways, self.spreads_over = ways, "processes"
        if set(self.ways) == {"vector"}:
            self.is_quick, self.deals_together = True, LANES
            self.spreads_over, self.batch_seconds = "threads", 0.05
        game_kernel(self.setup.rules.set)

    def part_player(self, stop: threading.Event | None) -> PartPlayer:
        setup, breadth = self.setup, _STATES_FOR_A_MODEL if "batch" in self.ways else 1
        policies = [way.policy for way in self._ways if way.policy]
        engine = Engine(setup.rules, setup.players, policies, breadth)

        def play(deals: Array, entrants_at: Array) -> tuple[Array, Array]:
            nonlocal engine
            answerers = [way.answerer() for way in self._ways]

            def answer(turns: list[Turn]) -> None:
                if stop is not None and stop.is_set():
                    raise StoppedError
                answer_all(turns, answerers)

            try:
                return engine.play(setup.deal_keys(deals), entrants_at, answer)
            except AnswerError as error:
                failed = error
            except MissingHistoryError:
                engine = Engine(setup.rules, setup.players, policies, breadth)
                return readable.play_deals(self.match, deals, stop)
            raise self._explained(failed, int(deals[failed.deal]) * setup.players + failed.rotation)

        return play

    def _explained(self, error: AnswerError, game: int) -> StrategyError:
        """The readable game meets the same failure, and has the record of the game up to it."""
        if isinstance(cause := error.__cause__, bdb.BdbQuit):
            raise KeyboardInterrupt from None
        readable.play_game(self.match, game)
        entrant = self.match.entrants[self.setup.seating(game)[error.seat]]
        explained = StrategyError(what_failed(entrant, cause or error, f"in or near game {game}"))
        explained.__cause__ = cause
        return explained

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
            what = (
                f"A column of {entrant.name} is worked out in"
                if way.name == "batch"
                else f"{entrant.name} plays as"
            )
            tell(f"{what} Python, which is slower, because of {way.obstacle}")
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
