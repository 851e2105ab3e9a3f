"""Playing some games twice, to find memory or chance in Python code that nothing else shows."""

import io
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import StrategyError
from cfsim.game.record import Record
from cfsim.runs import readable
from cfsim.runs.hashing import Totals, check_hashing
from cfsim.runs.match import Match
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.builtin.basic import doubles_first
from cfsim.words import listed

_ROUNDS_TRIED = 40
_SHARE_FOR_RECHECKS = 0.03  # of a run's time
_FEWEST_DEALS_RECHECKED = 8

SideBySide = Callable[[Match, Array], Array]
"""Plays some deals at once, and gives their scores by rotation, seat and deal."""


@dataclass(frozen=True)
class Conduct:
    """How the strategies of a match were seen to behave."""

    changing: frozenset[str] = frozenset()
    """The names of the values that they changed outside themselves."""
    needs_whole_games: bool = False
    """Whether they play otherwise when games are played side by side."""
    prints: bool = False
    waits_for_a_person: bool = False


def conduct_of(
    match: Match, suspects: Sequence[BaseStrategy], engine: SideBySide | None
) -> Conduct:
    """Try a match out, and stop if its games depend on anything but the seed."""
    before = [suspect.survey() for suspect in suspects]
    if any(survey.waits_for_a_person for survey in before):
        return Conduct(waits_for_a_person=True)
    prints = any(survey.prints for survey in before)
    trial = _without_searchers(match)
    players = trial.setup.players
    deals = max(_ROUNDS_TRIED // (players * trial.setup.rules.round_count), 2)
    games = range(deals * players)
    with silenced(prints):
        try:
            first = [readable.replay(trial, game) for game in games]
        except StrategyError:  # the run will meet it too, with the strategy's own output
            return Conduct(prints=prints)
        second = [readable.replay(trial, game) for game in reversed(games)][::-1]
        changing = frozenset(
            value.name
            for suspect, survey in zip(suspects, before, strict=True)
            for value in set(survey.values) ^ set(suspect.survey().values)
        )
        for one, other in zip(first, second, strict=True):
            if one != other:
                raise unrepeatable([_first_to_differ(one, other)], changing)
        totals = [list(record.totals) for record in first]
        at_once = _by_game(engine(trial, np.arange(deals))) if engine else totals
    if any(survey.hashes for survey in before):
        check_hashing(trial, suspects, totals)
    return Conduct(changing, at_once != totals, prints)


def unrepeatable(labels: Sequence[str], changing: frozenset[str] = frozenset()) -> StrategyError:
    memory = f" (it changes {listed(sorted(changing)[:3])})" if changing else ""
    return StrategyError(
        f"{listed(labels, 'or')} played the same game differently the second time, so its games "
        f"could not be replayed. It remembers other games{memory}, or draws on chance. Keep its "
        "memory in attributes that a class's __init__ makes, and take no chance but view.random()."
    )


class Recheck:
    """Plays a game again now and then during a run, since memory or chance may show only late."""

    def __init__(self, match: Match, suspects: Sequence[BaseStrategy]) -> None:
        self._match = match
        self._labels = [suspect.label for suspect in suspects]
        surveys = [suspect.survey() for suspect in suspects]
        self._prints = any(survey.prints for survey in surveys)
        self._is_off = not suspects or any(survey.waits_for_a_person for survey in surveys)
        self._earliest: dict[int, Totals] = {}
        self._due = 0.0
        self._deals_seen = 0
        self._deals_due = _FEWEST_DEALS_RECHECKED

    def see(self, deals: Array, scores: Array) -> None:
        """Take note of a batch, whose scores are by rotation, seat and deal."""
        if self._is_off:
            return
        latest = {int(deals[0]) * self._match.setup.players: scores[0, :, 0].tolist()}
        self._earliest = self._earliest or latest
        started = time.monotonic()
        self._deals_seen += len(deals)
        has_doubled = self._deals_seen >= self._deals_due
        has_time = started >= self._due and len(deals) >= _FEWEST_DEALS_RECHECKED
        if not (has_doubled or has_time):
            return
        self._deals_due = 2 * self._deals_seen
        with silenced(self._prints):
            for game, totals in [*self._earliest.items(), *latest.items()]:
                if list(readable.play_game(self._match, game).totals) != totals:
                    raise unrepeatable(self._labels)
        self._due = started + (time.monotonic() - started) / _SHARE_FOR_RECHECKS


def _without_searchers(match: Match) -> Match:
    """Put a quick player in place of each built-in that searches, and would slow the trial."""
    entrants = [
        doubles_first if each.searches and each.built_on else each for each in match.entrants
    ]
    return Match(match.setup, tuple(entrants))


def silenced(prints: bool) -> AbstractContextManager[object]:
    """Hide what strategies print in games that the user did not ask for."""
    return redirect_stdout(io.StringIO()) if prints else nullcontext()


def _by_game(scores: Array) -> list[Totals]:
    totals: list[Totals] = scores.transpose(2, 0, 1).reshape(-1, scores.shape[1]).tolist()
    return totals


def _first_to_differ(one: Record, other: Record) -> str:
    """Name the player whose choice set two games of the same deal apart."""
    for mine, theirs in zip(one.rounds, other.rounds, strict=False):
        for event, twin in zip(mine.events, theirs.events, strict=False):
            if event != twin:
                return one.seats[event.seat or 0]
    return one.seats[0]
