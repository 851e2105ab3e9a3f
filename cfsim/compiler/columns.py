"""Some functions of a view and a move, worked out for every legal move of a turn."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet

import numpy as np

from cfsim.arrays import Array
from cfsim.compiler.calls import call
from cfsim.compiler.choosing import each_move, symbolic_move
from cfsim.compiler.flow import Flow, Plan, RaisedError, RefusalError, flowing
from cfsim.compiler.operators import apply
from cfsim.compiler.policies import Request, by_any_plan, differing
from cfsim.compiler.tables import TooLargeError
from cfsim.compiler.trial import trial_turns
from cfsim.compiler.values import as_num
from cfsim.compiler.views import Chance, SymbolicView
from cfsim.engine.layout import MOST_FAULTS, layout
from cfsim.engine.policies import asking_code
from cfsim.engine.python_views import views_in
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Turn, blaming
from cfsim.engine.tileset import TileSet
from cfsim.engine.view import view_of_lanes
from cfsim.features import FEATURES
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.view import View, facts_of
from cfsim.simd.control import Variable, when
from cfsim.simd.functions import MachineFunction, described, machine_function
from cfsim.simd.lanes import in_any_lane, lift, where
from cfsim.simd.memory import Block, Field, Schema, address_of

_PLAN = Plan(while_turns=32)
_trusted: WeakSet[MachineFunction] = WeakSet()


def python_rows(view: View, functions: Sequence[Any]) -> list[list[float]]:
    """A row for each legal move. Each function draws on chance as it would alone."""
    rows: list[list[float]] = []
    for move in view.moves:
        rows.append(row := [])
        for function in functions:
            facts_of(view).dice.call = chance.first_call(move.high, move.low, move.covers)
            row.append(float(function(view, move)))
    return rows


class Columns:
    """Those that compile are worked out on the engine, and the rest in Python."""

    def __init__(self, functions: Sequence[Any], rules: Rules, players: int) -> None:
        self._functions, self._rules, self._players = functions, rules, players
        self.refusals: dict[int, RefusalError] = {}
        """By column, why it is left to Python."""
        self._scratch, self.needs_order = threading.local(), False
        self._compiled = list(range(len(functions)))
        while self._compiled:
            try:
                self._code = by_any_plan(
                    Request(None, 2, {}, rules.set, players, rules), self._compile, [], _PLAN
                )
                break
            except RefusalError as refusal:
                self.refusals[self._in_progress] = refusal
                self._compiled.remove(self._in_progress)
        are_ours = all(function in FEATURES.values() for function in functions)
        if self._compiled and not are_ours and self._code not in _trusted:
            self._try_out()

    def _try_out(self) -> None:
        policy = Policy(asking_code(self._rules.set, sees_forced_moves=False))
        for turn, _, sample in trial_turns(policy, self._rules, self._players):
            for view in views_in(turn, sample):
                try:
                    expected = python_rows(view, self._functions)
                except Exception:  # the run will meet it too, and say where
                    continue
                if not np.array_equal(
                    self.of(turn, sample, np.array([len(view.moves)])), expected, equal_nan=True
                ):
                    self.refusals |= dict.fromkeys(self._compiled, differing(("", 0)))
                    self._compiled = []
                    return
        _trusted.add(self._code)

    def of(self, turn: Turn, lanes: Array, counts: Array) -> Array:
        """Rows by lane and then by move, where `counts` are the lanes' numbers of legal moves."""
        starts = np.cumsum(counts) - counts
        rows = np.empty((counts.sum(), len(self._functions)))
        faulted = np.empty(0, int)
        if self._compiled:
            out = vars(self._scratch).get("out")
            if out is None:
                out = self._scratch.out = self._schema().new_record()
            out["is_wanted"] = 0
            out["is_wanted"][lanes] = 1
            self._code(address_of(turn.state), address_of(out))
            passes = np.arange(len(rows)) - starts.repeat(counts)
            rows[:, self._compiled] = out["values"][passes, :, lanes.repeat(counts)]
            faulted = np.flatnonzero(out["faults"][lanes])
        for chosen, columns in (
            (faulted, self._compiled),
            (np.arange(len(lanes)), list(self.refusals)),
        ):
            if len(chosen) and columns:
                functions = [self._functions[column] for column in columns]
                for index, view in zip(chosen.tolist(), views_in(turn, lanes[chosen]), strict=True):
                    with blaming(turn, lanes[index]):
                        rows[starts[index] : starts[index] + counts[index], columns] = python_rows(
                            view, functions
                        )
        return rows

    def _schema(self) -> Schema:
        return _schema(2 * len(self._rules.tiles), len(self._compiled))

    def _compile(self, current: Flow) -> MachineFunction:
        def describe(state: Block, out: Block) -> None:
            for block in state.blocks():
                own = Block(out.schema, out.base, block.first, block.width)
                with when(in_any_lane(own.is_wanted != 0)):
                    self._describe(block, own, current)

        with flowing(current):
            code = machine_function(described(describe, layout(self._rules.set), self._schema()))
        self.needs_order = current.needs_order
        return code

    def _describe(self, block: Block, out: Block, current: Flow) -> None:
        legal, luck = where(out.is_wanted, block.legal, TileSet.nothing(block)), Chance()
        lanes = view_of_lanes(block, self._players, legal)
        view, row = (
            SymbolicView(lanes, self._rules, luck),
            Variable.holding(lift(0).within(0, 1000), 1),
        )
        for tile, on_high, _ in each_move(lanes.moves):
            move = symbolic_move(lanes.moves, self._rules, tile, on_high)
            for place, column in enumerate(self._compiled):
                self._in_progress = column
                luck.start_on(move)
                with suppress(RaisedError):
                    value = as_num(apply(float, call(self._functions[column], view, move)))
                    if value is None:
                        raise TooLargeError
                    out.values[row.get()][place] = value.lanes
            row.set(row.get() + 1)
        out.faults = current.fault_code()


@cache
def _schema(moves: int, columns: int) -> Schema:
    return Schema(
        {
            "is_wanted": Field((0, 1)),
            "faults": Field((0, MOST_FAULTS)),
            "values": Field(None, (moves, columns)),
        }
    )
