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
from cfsim.runs.backends import Backend, PartPlayer
from cfsim.runs.choices import ChoiceLog
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally, tally_deals
from cfsim.simd.memory import LANES

_MOST_CELLS = 2_000_000  # seat-rounds at once, to bound memory and keep sums in 64 bits


class Detail(IntEnum):
    """How much to keep beside the tally."""

    SUMS = 0
    GAMES = 1
    ROUNDS = 2
    STORED = 3
    """What a stored run holds: the games, and their choices if the back end `stores_choices`."""


@dataclass(frozen=True)
class Batch:
    deals: range
    tally: Tally
    seconds: float
    scores: Array
    """Game scores by rotation, seat and deal. It holds no deals unless they were asked for."""
    rounds: Array
    """Points, flags and counts, each by round, rotation, seat and deal; likewise if asked for."""
    notes: list[Any]
    """Whatever the back end noted, for each part of the deals."""
    varying: frozenset[int] = frozenset()
    """The entrants that are programs, and have been seen not to repeat themselves."""
    choices: str = ""
    """The text of a `ChoiceLog`, if one was kept."""


def play_batch(
    backend: Backend, deals: range, detail: Detail, stop: threading.Event | None = None
) -> Batch:
    started = time.perf_counter()
    is_logged = detail == Detail.STORED and backend.stores_choices
    log = ChoiceLog(backend.setup.players) if is_logged else None
    play = backend.part_player(stop, counts=detail == Detail.ROUNDS, log=log)
    size = min(deals_at_once(backend.setup), backend.most_deals)
    parts = [_play_part(backend, play, part, detail, log) for part in in_parts(deals, size)]
    return as_one(parts, time.perf_counter() - started)


def _play_part(
    backend: Backend, play: PartPlayer, deals: range, detail: Detail, log: ChoiceLog | None
) -> Batch:
    entrants_at = backend.setup.entrants_at(deals)
    order = backend.order(entrants_at)
    entrants_at = np.ascontiguousarray(entrants_at[:, order])
    numbers = np.arange(deals.start, deals.stop)[order]
    outcomes, notes = backend.recheck.played(lambda: play(numbers, entrants_at))
    tally, scores = tally_deals(backend.setup, outcomes[0], outcomes[1], entrants_at)
    backend.recheck.see(numbers, scores)
    if detail == Detail.SUMS:
        scores = scores[..., :0]
    else:
        order = order if isinstance(order, slice) else np.argsort(order)  # undo the sorting
        scores = scores[..., order]
    rounds = outcomes[..., order] if detail == Detail.ROUNDS else outcomes[:0, ..., :0]
    varying = backend.match.varying()
    choices = log.text() if log else ""
    return Batch(deals, tally, 0.0, scores.copy(), rounds.copy(), [notes], varying, choices)


def as_one(batches: list[Batch], seconds: float) -> Batch:
    """Join batches of consecutive deals."""
    return Batch(
        range(batches[0].deals.start, batches[-1].deals.stop),
        reduce(add, (batch.tally for batch in batches)),
        seconds,
        np.concatenate([batch.scores for batch in batches], axis=-1),
        np.concatenate([batch.rounds for batch in batches], axis=-1),
        [notes for batch in batches for notes in batch.notes],
        frozenset().union(*(batch.varying for batch in batches)),
        "".join(batch.choices for batch in batches),
    )


def deals_at_once(setup: Setup) -> int:
    fitting = _MOST_CELLS // (setup.rules.round_count * setup.players**2)
    return max(fitting // LANES, 1) * LANES


def in_parts(deals: range, size: int) -> Iterator[range]:
    return (deals[start : start + size] for start in range(0, len(deals), size))
