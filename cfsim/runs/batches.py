"""Playing a range of deals. Threads, clusters and frames all call this one function."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.backends import Backend
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally, tally_deals
from cfsim.simd.memory import LANES

_MOST_CELLS = 2_000_000  # seats' rounds at once, to bound memory and keep sums in 64 bits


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
    scores: Array
    """By rotation, seat and deal. It and `rounds` hold no deals unless they were asked for."""
    rounds: Array
    """Points, flags and counts, each by round, rotation, seat and deal."""
    notes: list[Any]
    """Whatever the back end noted, for each part of the deals."""


def play_batch(
    backend: Backend, deals: range, detail: Detail, stop: threading.Event | None = None
) -> Batch:
    setup = backend.setup
    started = time.perf_counter()
    play = backend.part_player(stop, counts=detail >= Detail.ROUNDS)
    parts = []
    for part in in_parts(deals, min(deals_at_once(setup), backend.most_deals)):
        entrants_at = setup.entrants_at(part)
        order = backend.order(entrants_at)
        entrants_at = np.ascontiguousarray(entrants_at[:, order])
        numbers = np.arange(part.start, part.stop)[order]
        outcomes, notes = play(numbers, entrants_at)
        tally, scores = tally_deals(setup, outcomes[0], outcomes[1], entrants_at)
        backend.recheck.see(numbers, scores)
        back = order if isinstance(order, slice) or not detail else np.argsort(order)
        games, rounds = (
            back if detail >= kept else slice(0) for kept in (Detail.GAMES, Detail.ROUNDS)
        )
        kept = (
            scores[..., games].copy(),
            outcomes[: None if detail >= Detail.ROUNDS else 0, ..., rounds].copy(),
        )
        parts.append(Batch(part, tally, 0.0, *kept, [notes]))
    return as_one(parts, time.perf_counter() - started)


def as_one(batches: list[Batch], seconds: float) -> Batch:
    """They must be consecutive."""
    return Batch(
        range(batches[0].deals.start, batches[-1].deals.stop),
        reduce(add, (batch.tally for batch in batches)),
        seconds,
        np.concatenate([batch.scores for batch in batches], axis=-1),
        np.concatenate([batch.rounds for batch in batches], axis=-1),
        [notes for batch in batches for notes in batch.notes],
    )


def deals_at_once(setup: Setup) -> int:
    fitting = _MOST_CELLS // (setup.rules.round_count * setup.players**2)
    return max(fitting // LANES, 1) * LANES


def in_parts(deals: range, size: int) -> Iterator[range]:
    return (deals[start : start + size] for start in range(0, len(deals), size))
