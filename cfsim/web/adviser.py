"""Questions to the judge while somebody waits: one at a time, each position judged once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from cfsim.advice.advise import Advice, advise
from cfsim.advice.chances import chances_from
from cfsim.advice.request_limits import MOST_BREADTH, breadth_of
from cfsim.errors import CfsimError
from cfsim.game.events import SeenRound
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.game.view import View, earlier_rounds
from cfsim.reports.answers import hint_of
from cfsim.reports.scenes import Json
from cfsim.simd.disk_cache import has_compiled
from cfsim.web.offers import names_for
from cfsim.web.refusals import BusyError

T = TypeVar("T")

MOST_WAITING = 6
_POSITIONS_KEPT = 8
_FEW_SAMPLES = 32


class Adviser:
    def __init__(self) -> None:
        self._places = threading.Semaphore(MOST_WAITING)
        self._turn = threading.RLock()
        self._advise = lru_cache(_POSITIONS_KEPT)(_advice_in)
        self._prepared: set[tuple[Rules, int]] = set()
        self._is_preparing = False

    def advice(self, view: View) -> Advice:
        return self.run(self._advise, view, earlier_rounds(view))

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do some work that uses the judge, which is not safe to share between threads."""
        with self._queued():
            return work(*arguments)

    def prepare(self, rules: Rules, players: int) -> None:
        """Do the slow work for a kind of table, so that no move or hint has to wait for it."""
        if (rules, players) in self._prepared:
            return
        with self._queued():
            self._is_preparing = True
            try:
                _judge_something(rules, players)
                if rules.round_count > 1:  # once there are scores, a hint needs simulated games
                    chances_from([0] * players, 1, rules, "master")
            finally:
                self._is_preparing = False
        self._prepared.add((rules, players))

    def status(self) -> Json:
        """Give the reason for a long wait, if there is one."""
        work = "Compiling for this machine" if has_compiled() else "Getting ready"
        delay = f"{work}. This can take a minute, the first time that you use a kind of table."
        return {"delay": delay if self._is_preparing else ""}

    @contextmanager
    def _queued(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise BusyError
        try:
            with self._turn:
                yield
        finally:
            self._places.release()


def _advice_in(view: View, _: tuple[SeenRound, ...]) -> Advice:
    """The earlier rounds are part of the cache's key, since views are equal without them."""
    if breadth_of(view) > MOST_BREADTH:
        raise CfsimError("The hands are too large to judge this move quickly. Ask again later on.")
    return advise(view)


def _judge_something(rules: Rules, players: int) -> None:
    """Judge a position from the middle of a round, which uses all the code that a hint does."""
    game = Game(players, seed=0, rules=rules)
    for _ in range(2 * players):
        later = game.copy()
        if not later.is_over:
            later.play(later.moves[0])
        game = game if later.is_over else later
    if not game.is_over:
        hint_of(advise(game.view(), samples=_FEW_SAMPLES), names_for(players))
