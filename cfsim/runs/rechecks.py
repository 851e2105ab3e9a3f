"""Playing games again during a run, since memory or randomness may show only late or rarely."""

import pickle
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from cfsim.arrays import Array
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.runs.repeating import say_it_waits, unrepeatable
from cfsim.runs.second_process import Totals
from cfsim.strategies.users_code.observing import WaitsForAPerson, observing

_SHARE_OF_TIME = 0.03
_FEWEST_DEALS = 8


class Recheck:
    """Checks that batches are reproducible. Any that may have used randomness is played twice."""

    def __init__(self, match: Match, ways: Sequence[str]) -> None:
        self._match = match
        self._suspects = match.users_code
        self._in_python = match.users_code_in(ways, "python")
        self._is_on_threads = set(ways) == {"vector"}
        self._has_generator = any(each.first_contents().randomness for each in self._suspects)
        self._earliest: dict[int, Totals] = {}
        self._due = 0.0
        self._deals_seen = 0
        self._deals_due = _FEWEST_DEALS
        if match.has_program:  # its games need not repeat, so they are kept instead
            self.stop()

    def stop(self) -> None:
        self._suspects = []
        self._in_python = []

    def played(self, play: Callable[[], tuple[Array, object]]) -> tuple[Array, object]:
        """Play some deals, and give their outcomes and notes."""
        if not self._suspects:
            return play()
        generators = _state_of_shared_generators()
        outcomes, notes = play()
        if self._has_generator or generators != _state_of_shared_generators():
            outcomes = outcomes.copy()
            with self._unseen():
                if not np.array_equal(play()[0], outcomes):
                    raise unrepeatable(self._suspects)
        return outcomes, notes

    def see(self, deals: Array, scores: Array) -> None:
        """Now and then, replay the first game and the latest, to check that their scores repeat."""
        if not self._in_python:
            return
        latest = {int(deals[0]) * self._match.setup.players: scores[0, :, 0].tolist()}
        self._earliest = self._earliest or latest
        started = time.monotonic()
        self._deals_seen += len(deals)
        has_doubled = self._deals_seen >= self._deals_due
        has_time = started >= self._due and len(deals) >= _FEWEST_DEALS
        if not (has_doubled or has_time):
            return
        self._deals_due = 2 * self._deals_seen
        with self._unseen():
            for game, totals in [*self._earliest.items(), *latest.items()]:
                if list(readable.play_game(self._match, game).totals) != totals:
                    raise unrepeatable(self._in_python)
        self._due = started + (time.monotonic() - started) / _SHARE_OF_TIME

    @contextmanager
    def _unseen(self) -> Iterator[None]:
        if self._is_on_threads:  # which share one standard output
            yield
            return
        try:
            with observing():
                yield
        except WaitsForAPerson:
            say_it_waits(self._suspects)
            self.stop()


def _state_of_shared_generators() -> bytes:
    """Give the state of `random` and of `numpy.random`, which libraries use by default."""
    return pickle.dumps((random.getstate(), np.random.get_state(legacy=False)))
