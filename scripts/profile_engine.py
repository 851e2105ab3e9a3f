"""Where one thread's time goes.

A plain run times the engine, the tally and the rest. The engine's time is then split among its
phases by a second run, which reads the CPU's cycle counter around each.

python scripts/profile_engine.py [--write]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import Any
from unittest.mock import patch

import numpy as np
from benchmark import MAIN_JOB, heavy_but_flexible
from llvmlite import ir
from measuring import ROOT, fill, markdown_table

import cfsim
from cfsim.engine import byte_turns, games, stepping
from cfsim.engine.layout import layout
from cfsim.game.events import RoundRecord
from cfsim.runs.measures import tally_code
from cfsim.simd.emitter import POINTER, builder, call
from cfsim.simd.functions import MachineFunction, described, machine_function
from cfsim.simd.memory import Block

PHASES = {
    "shuffle": "shuffling",
    "deal": "dealing and the opening",
    "begin_turn": "finding legal tiles, and drawing",
    "call_policies": "choosing",
    "finish_turn": "laying tiles",
    "score_round": "scoring",
}
_PHASES_IN_BYTES = {
    "begin_plain_turn": "begin_turn",
    "call_each_policy": "call_policies",
    "lay_tiles": "finish_turn",
}
TABLES = {
    "main job": MAIN_JOB,
    "five-line strategy": [heavy_but_flexible, "doubles-first"],
    "`expert`": "expert,doubles-first",
}
_I64 = ir.IntType(64)
_spent = np.zeros(len(PHASES), np.int64)
_GAMES = 1_000_000
_DEALS_REPLAYED = 512


def _note_clock(index: int, sign: int) -> None:
    """Emits `_spent[index] += sign * cycles`."""
    cell = builder().inttoptr(_I64(_spent[index:].ctypes.data), POINTER)
    change = builder().mul(call("llvm.readcyclecounter", _I64), _I64(sign))
    builder().store(builder().add(builder().load(cell, typ=_I64), change), cell)


def _timed(phase: Callable[[Block], None], index: int) -> Callable[[Block], None]:
    def timed(state: Block) -> None:
        _note_clock(index, -1)
        phase(state)
        _note_clock(index, 1)

    return timed


def timed_code() -> MachineFunction:
    """The engine's own, with a timed copy of each phase."""
    timed: Any = {name: _timed(getattr(games, name), k) for k, name in enumerate(PHASES)}
    timed_in_bytes: Any = {
        name: _timed(getattr(byte_turns, name), list(PHASES).index(phase))
        for name, phase in _PHASES_IN_BYTES.items()
    }
    with patch.multiple(games, **timed), patch.multiple(byte_turns, **timed_in_bytes):
        return machine_function(described(games.play_deals, layout(9)))


def shares(table: Any) -> list[str]:
    seconds: dict[MachineFunction, float] = defaultdict(float)
    plain_call = MachineFunction.__call__

    def timed_call(code: MachineFunction, *addresses: int) -> None:
        started = time.perf_counter()
        plain_call(code, *addresses)
        seconds[code] += time.perf_counter() - started

    _spent[:] = 0
    with patch.object(stepping, "game_code", return_value=timed_code()):
        cfsim.simulate(table, _GAMES // 4, threads=1)
    games.game_code(9)
    with patch.object(MachineFunction, "__call__", timed_call):
        whole = cfsim.simulate(table, _GAMES, threads=1).seconds
    engine = seconds[games.game_code(9)]
    tally = seconds[tally_code()]
    parts = *(engine * _spent / _spent.sum()), tally, whole - engine - tally
    return [f"{part / whole:.0%}" for part in parts]


def idle_shares() -> str:
    """Say what share of its turns a lane waits for the longest round in its register."""
    result = cfsim.simulate(MAIN_JOB, 2 * _DEALS_REPLAYED, seed=1)
    records = (result.replay(2 * deal) for deal in range(_DEALS_REPLAYED))
    turns = np.array([list(map(_turns_in, record.rounds)) for record in records])
    shares = []
    for lanes in 32, 16:
        longest = turns.reshape(-1, lanes, turns.shape[1]).max(axis=1)
        shares.append(f"{1 - turns.mean() / longest.mean():.0%} with {lanes} lanes")
    return f"In the main job, a lane is idle for this share of its turns: {' and '.join(shares)}."


def _turns_in(round_: RoundRecord) -> int:
    seats = [event.seat for event in round_.events if event.playable]
    return len(list(groupby(seats)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write
    columns = [shares(table) for table in TABLES.values()]
    rows = zip([*PHASES.values(), "statistics", "Python"], *columns, strict=True)
    text = f"{markdown_table(['', *TABLES], rows)}\n\n{idle_shares()}"
    print(text)
    if write:
        fill(ROOT / "docs" / "performance.md", "profile", text)


if __name__ == "__main__":
    main()
