"""Where one thread's time goes, by the CPU's cycle counter around each phase of the engine.

python scripts/profile_engine.py [--write]
"""

import argparse
from types import FunctionType
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from benchmark import MAIN_JOB, heavy_but_flexible
from llvmlite import ir
from measuring import ROOT, fill, markdown_table
from numba.extending import intrinsic

import cfsim
from cfsim.engine import games, stepping
from cfsim.engine.kernels import set_kernel

PHASES = {
    "shuffle": "shuffling",
    "deal": "dealing and the opening",
    "begin_turn": "finding legal tiles, and drawing",
    "call_policies": "choosing",
    "finish_turn": "laying tiles",
    "score_round": "scoring",
}
TABLES = {
    "main job": MAIN_JOB,
    "five-line strategy": [heavy_but_flexible, "doubles-first"],
    "`expert`": "expert,doubles-first",
}
_I64 = ir.IntType(64)
_spent = np.zeros(len(PHASES) + 1, np.int64)  # the last is for the whole run


@intrinsic
def _add_clock(_context: Any, address: Any, sign: Any) -> Any:
    def emit(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        read = builder.module.declare_intrinsic(
            "llvm.readcyclecounter", fnty=ir.FunctionType(_I64, [])
        )
        cell = builder.inttoptr(arguments[0], _I64.as_pointer())
        total = builder.add(builder.load(cell), builder.mul(builder.call(read, []), arguments[1]))
        builder.store(total, cell)
        return total

    return numba.int64(numba.int64, numba.int64), emit


@numba.njit
def _clock(address: int, sign: int) -> None:
    _add_clock(address, sign)


def _timed(phase: Any, address: int) -> Any:
    @numba.njit
    def run(*arguments: Any) -> None:
        _clock(address, -1)
        phase(*arguments)
        _clock(address, 1)

    return run


def timed_kernel() -> Any:
    """The engine's own kernel, with a timed copy of each phase among its globals."""
    names = {
        name: _timed(getattr(games, name), _spent[index:].ctypes.data)
        for index, name in enumerate(PHASES)
    }
    play_out = FunctionType(games.play_out.__code__, vars(games) | names)
    (signature,) = games.game_code(9).nopython_signatures
    names["play_out"] = numba.njit(play_out)
    return set_kernel(games.play_deals, signature, 9, variant="timed", on_disk=False, **names)


def shares(table: Any) -> list[str]:
    cfsim.simulate(table, 2, threads=1)
    _spent[:] = 0
    _clock(_spent[-1:].ctypes.data, -1)
    cfsim.simulate(table, 400_000, threads=1)
    _clock(_spent[-1:].ctypes.data, 1)
    *phases, whole = _spent
    return [f"{cycles / whole:.0%}" for cycles in (*phases, whole - sum(phases))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write
    with patch.object(stepping, "game_code", return_value=timed_kernel()):
        columns = [shares(table) for table in TABLES.values()]
    rows = zip([*PHASES.values(), "statistics and the rest"], *columns, strict=True)
    print(text := markdown_table(["", *TABLES], rows))
    if write:
        fill(ROOT / "docs" / "performance.md", "profile", text)


if __name__ == "__main__":
    main()
