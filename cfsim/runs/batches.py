"""Playing a range of deals. Threads, clusters and frames all call this one function."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from operator import add

import numpy as np

from cfsim.engine.playing import Array, Engine, PolicyFaultError
from cfsim.engine.scratch import Scratch
from cfsim.engine.simd.memory import LANES
from cfsim.runs import plain
from cfsim.runs.match import Match, notice_once
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally, tally_deals

_MOST_DEALS, _MOST_CELLS = 8192, 2_000_000  # at once, to bound memory and keep sums in 64 bits


class Detail(IntEnum):
    """How much to keep beside the tally."""

    SUMS = 0
    GAMES = 1
    ROUNDS = 2


@dataclass(frozen=True)
class Batch:
    deals: range
    tally: Tally
    seconds: float
    scores: Array | None = None
    """By rotation, seat and deal."""
    rounds: Array | None = None
    """Points and marks, each by round, rotation, seat and deal."""


def play_batch(
    match: Match, deals: range, detail: Detail, stop: threading.Event | None = None
) -> Batch:
    policies, setup = match.policies, match.setup
    started = time.perf_counter()
    engine = None if policies is None else Engine(setup.rules, setup.players, policies)
    parts, scratch = [], Scratch(np.int32)
    for part in split(deals, deals_at_once(setup)):
        keys = setup.deal_keys(part)
        entrants_at = setup.entrants_at(keys)
        order: Array | slice = slice(None)
        if engine is None:
            points, marks = plain.play_plainly(match, part, stop)
        else:
            order = _grouped_by_seating(setup, entrants_at)
            entrants_at = np.ascontiguousarray(entrants_at[:, order])
            try:
                points, marks = engine.play(keys[order], entrants_at)
            except PolicyFaultError as fault:
                deal = int(np.asarray(part)[order][fault.index])
                _explain(match, deal * setup.players + fault.rotation)
                points, marks = (
                    np.ascontiguousarray(each[..., order])
                    for each in plain.play_plainly(match, part, stop)
                )
        tally, scores = tally_deals(setup, points, marks, entrants_at, scratch)
        back = order if isinstance(order, slice) or not detail else np.argsort(order)
        rounds = np.stack([points, marks])[..., back] if detail >= Detail.ROUNDS else None
        parts.append(Batch(part, tally, 0.0, scores[..., back] if detail else None, rounds))
    return joined(parts, time.perf_counter() - started)


def joined(batches: list[Batch], seconds: float = 0.0) -> Batch:
    """Consecutive batches as one."""

    def together(arrays: list[Array | None]) -> Array | None:
        present = [array for array in arrays if array is not None]
        return np.concatenate(present, axis=-1) if present else None

    return Batch(
        range(batches[0].deals.start, batches[-1].deals.stop),
        reduce(add, (batch.tally for batch in batches)),
        seconds,
        together([batch.scores for batch in batches]),
        together([batch.rounds for batch in batches]),
    )


def deals_at_once(setup: Setup) -> int:
    fitting = _MOST_CELLS // (setup.rules.round_count * setup.players**2)
    return min(max(fitting // LANES, 1) * LANES, _MOST_DEALS)


def split(deals: range, size: int) -> Iterator[range]:
    return (deals[start : start + size] for start in range(0, len(deals), size))


def _grouped_by_seating(setup: Setup, entrants_at: Array) -> Array | slice:
    """An order of the deals in which neighbouring lanes mostly call the same policy."""
    if setup.keep_order or setup.players == 2:
        return slice(None)
    return np.lexsort(entrants_at[:0:-1].astype(np.uint8))


def _explain(match: Match, game: int) -> None:
    """Compiled code knows only that it failed. Python says where and why, or plays on."""
    plain.play_game(match, game)
    for entrant, policy in zip(match.entrants, match.policies or (), strict=True):
        if policy.is_users:
            notice_once(
                entrant, f"some of its numbers are too large for numba ({entrant._place()})"
            )
