"""Choosing the back end for a match. Whenever it is not the quickest, the user is told why."""

from collections.abc import Callable, Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import StrategyError, notice_once
from cfsim.runs.backends import Backend, EngineBackend, ReadableBackend, on_engine
from cfsim.runs.match import Match
from cfsim.runs.repeating import Behaviour, behaviour_of
from cfsim.simd.target import is_jit_disabled
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import rows_depend_on_each_other
from cfsim.strategies.interface.ways import Way
from cfsim.words import listed

Tell = Callable[[str], None]


def backend_for(match: Match, *, python: bool = False, tell: Tell = notice_once) -> Backend:
    """Choose the quickest back end that plays the match right; with `python`, the readable game."""
    backend = ReadableBackend(match) if python else _quickest(match, tell)
    suspects = match.users_code_in(backend.ways, "python", "batch")
    if not suspects:
        return backend
    engine = _side_by_side if isinstance(backend, EngineBackend) else None
    behaviour = behaviour_of(match, suspects, engine)
    if behaviour.waits_for_a_person:
        backend = ReadableBackend(match)
        backend.recheck.stop()
    elif "python" not in backend.ways:
        if behaviour.needs_whole_games:
            raise rows_depend_on_each_other(suspects)
    elif backend.spreads_over is not None:
        reason = _why_one_at_a_time(suspects, behaviour)
        if reason:
            tell(reason)
            backend = ReadableBackend(match)
    backend.behaviour = behaviour
    return backend


def require_side_by_side(match: Match) -> None:
    """Refuse a match that must be played one game at a time, for work that cannot do that."""
    setup = match.setup
    ways = [each.way_on_engine(setup.rules, setup.players).name for each in match.entrants]
    suspects = match.users_code_in(ways, "python", "batch")
    if suspects and behaviour_of(match, suspects, _side_by_side).needs_whole_games:
        raise StrategyError(
            f"{listed([each.label for each in suspects], 'or')} remembers things in a global or "
            "shared value, which would mix up the games that are played at once here. "
            "Use a class, and keep its memory in attributes of self."
        )


def tell_slowness(entrants: Sequence[BaseStrategy], ways: Sequence[Way], tell: Tell) -> None:
    """Tell the user why any of the entrants is not compiled."""
    for entrant, way in zip(entrants, ways, strict=True):
        if way.obstacle is None:
            continue
        if way.name == "batch":
            start = f"A column of {entrant.name} is worked out in"
        else:
            start = f"{entrant.name} plays as"
        tell(f"{start} Python, which is slower, because of {way.obstacle}")


def _quickest(match: Match, tell: Tell) -> Backend:
    if is_jit_disabled():
        notice_once("NUMBA_DISABLE_JIT is set, so the games are played in plain Python.")
        return ReadableBackend(match)
    ways = match.ways()
    tell_slowness(match.entrants, ways, tell)
    if any(way.policy is None for way in ways):  # a search dominates the time anyway
        return ReadableBackend(match, may_spread=True)
    return EngineBackend(match, ways)


def _why_one_at_a_time(suspects: Sequence[BaseStrategy], behaviour: Behaviour) -> str | None:
    who = listed([each.name for each in suspects], "or")
    if behaviour.changing or behaviour.needs_whole_games:
        return (
            f"{who} changes a global or shared value, so its games are played one at a time, "
            "which is slower. Keep memory in a class, and cached answers in functools.cache."
        )
    if behaviour.prints:
        return f"{who} prints, so its games are played one at a time."
    return None


def _side_by_side(match: Match, deals: Array) -> Array:
    """Play some deals at once on the engine, and give their scores by rotation, seat and deal."""
    play = on_engine(match).part_player(None, counts=False)
    outcomes, _ = play(deals, match.setup.entrants_at(deals))
    return np.asarray(outcomes[0].sum(axis=0))
