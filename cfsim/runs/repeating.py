"""Playing some games twice, to see how users' code behaves: its memory, randomness and output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import StrategyError, notice_once
from cfsim.game.record import Record
from cfsim.notebook_bar import working
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.runs.second_process import Totals, second_process
from cfsim.strategies.builtin.basic import doubles_first
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.users_code.contents import Contents, contents_of
from cfsim.strategies.users_code.observing import WaitsForAPerson, observing
from cfsim.words import listed

_ROUNDS_TRIED = 40

SideBySide = Callable[[Match, Array], Array]
"""Plays some deals at once, and gives their scores by rotation, seat and deal."""


@dataclass(frozen=True)
class Behaviour:
    """How the strategies of a match were seen to behave."""

    changing: frozenset[str] = frozenset()
    """The names of the values that they changed outside themselves."""
    needs_whole_games: bool = False
    """Whether they play differently when several games are played at once."""
    prints: bool = False
    waits_for_a_person: bool = False


def behaviour_of(
    match: Match, suspects: Sequence[BaseStrategy], engine: SideBySide | None
) -> Behaviour:
    """Play trial games, and raise if they depend on anything but the seed."""
    try:
        with working("Checking that the strategies repeat themselves"), observing() as seen:
            changing, needs_whole_games = _tried(_with_stand_ins(match), suspects, engine)
    except WaitsForAPerson:
        say_it_waits(suspects)
        return Behaviour(waits_for_a_person=True)
    for suspect in suspects:
        suspect.cache.files_read |= seen.files_read
    return Behaviour(changing, needs_whole_games, prints=bool(seen.output.tell()))


def _tried(
    match: Match, suspects: Sequence[BaseStrategy], engine: SideBySide | None
) -> tuple[frozenset[str], bool]:
    """Give the names of the values that play changes, and whether it needs whole games."""
    before = list(map(contents_of, suspects))
    players = match.setup.players
    deals = max(_ROUNDS_TRIED // (players * match.setup.rules.round_count), 2)
    games = range(deals * players)
    with second_process(match, suspects, len(games)) as compare_with_second_process:
        try:
            first = [readable.replay(match, game) for game in games]
        except StrategyError:  # the real run will raise it too, with the strategy's output
            return frozenset(), False
        between = list(map(contents_of, suspects))
        second = [readable.replay(match, game) for game in reversed(games)][::-1]
        after = list(map(contents_of, suspects))
        changing = _names_changed(before, between) | _names_changed(between, after)
        for one, other in zip(first, second, strict=True):
            if one != other:
                label = first_to_differ(one, other)
                raise unrepeatable([match.entrants[match.setup.labels.index(label)]], changing)
        totals = [list(record.totals) for record in first]
        at_once = _by_game(engine(match, np.arange(deals))) if engine else totals
        compare_with_second_process(totals, changing)
    return changing, at_once != totals


def _names_changed(earlier: Sequence[Contents], later: Sequence[Contents]) -> frozenset[str]:
    return frozenset().union(*map(Contents.names_changed_in, earlier, later))


def say_it_waits(suspects: Sequence[BaseStrategy]) -> None:
    who = listed([each.name for each in suspects], "or")
    notice_once(
        f"{who} asks for input, so its games are played one at a time, and none is played twice as "
        "a check."
    )


def unrepeatable(
    suspects: Sequence[BaseStrategy], changing: frozenset[str] = frozenset()
) -> StrategyError:
    who = listed([each.label for each in suspects], "or")
    return StrategyError(
        f"{who} played the same game differently the second time, so its games could not be "
        f"replayed. {why_unrepeatable(suspects, changing)}"
    )


def why_unrepeatable(
    suspects: Sequence[BaseStrategy], changing: frozenset[str] = frozenset()
) -> str:
    for suspect in suspects:
        if generator := suspect.first_contents().randomness:
            return f"It uses {generator}: {suspect.instead_of_chance}."
    memory = f" (it changes {listed(sorted(changing)[:3])})" if changing else ""
    return (
        f"It remembers other games{memory}, or has randomness of its own. Keep its memory "
        f"in attributes that a class's __init__ makes, and {suspects[0].instead_of_chance}."
    )


def _with_stand_ins(match: Match) -> Match:
    """Replace each built-in that searches, which is slow, and each program, which may vary."""
    entrants = [
        doubles_first if (each.searches and each.built_on) or each.program else each
        for each in match.entrants
    ]
    return Match(match.setup, tuple(entrants))


def _by_game(scores: Array) -> list[Totals]:
    totals: list[Totals] = scores.transpose(2, 0, 1).reshape(-1, scores.shape[1]).tolist()
    return totals


def first_to_differ(one: Record, other: Record) -> str:
    """Name the first player to choose differently in two games of the same deal."""
    for mine, theirs in zip(one.rounds, other.rounds, strict=False):
        for event, twin in zip(mine.events, theirs.events, strict=False):
            if event != twin:
                return one.seats[event.seat or 0]
    return one.seats[0]
