"""Some functions of a view and a move, worked out for every legal move of a turn."""

import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple, SupportsFloat
from weakref import WeakSet

import numpy as np

from cfsim.arrays import Array
from cfsim.compiler.calls import call
from cfsim.compiler.choosing import each_move, symbolic_move
from cfsim.compiler.flow import Flow, Mask, Plan, RaisedError, RefusalError, flowing, unless
from cfsim.compiler.lookups import TooLargeError
from cfsim.compiler.operators import apply
from cfsim.compiler.origins import package
from cfsim.compiler.policies import Request, by_any_plan, differing
from cfsim.compiler.trial import trial_turns
from cfsim.compiler.values import as_num
from cfsim.compiler.views import Chance, SymbolicView
from cfsim.engine.layout import MOST_FAULTS, layout
from cfsim.engine.moves import has_choice
from cfsim.engine.packing import CHOSEN, COUNT, FAULTED, LANE, MOVE, pack_rows
from cfsim.engine.policies import asking_code
from cfsim.engine.python_views import views_in
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Turn, blaming, numbered_moves
from cfsim.engine.tileset import TileSet
from cfsim.engine.view import view_of_lanes
from cfsim.errors import StrategyError
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View, random_stream
from cfsim.simd.control import Variable, when
from cfsim.simd.functions import MachineFunction, described, machine_function
from cfsim.simd.lanes import in_any_lane, lift, where
from cfsim.simd.memory import Block, Field, Schema, Struct

Measure = Callable[[View, Move], SupportsFloat]
"""A function of a view and a move, which gives one column of values."""

_Packer = Callable[..., tuple[Array, Array, int, int]]

_PLAN = Plan(while_turns=32)
_MOST_ROWS = 1000  # more than the moves of any turn
_trusted: WeakSet[MachineFunction] = WeakSet()


def python_rows(view: View, functions: Sequence[Measure]) -> list[list[float]]:
    """Compute a row for each legal move. `view.random()` restarts for each function."""
    rows: list[list[float]] = []
    for move in view.moves:
        row: list[float] = []
        rows.append(row)
        for function in functions:
            random_stream(view).call = chance.first_call(move.high, move.low, move.covers)
            row.append(float(function(view, move)))
    return rows


class Rows(NamedTuple):
    """The moves of some positions, in greedy's order."""

    lanes: Array
    counts: Array
    """The number of moves in each lane."""
    chosen: Array
    """The move that has been chosen in each lane."""
    moves: Array
    values: Array
    """By move and column."""


class MoveMeasures:
    """Some functions, ready to be worked out for the moves of a turn: a column for each.

    Those that compile run on the engine, and the rest in Python. With `only_chosen` a position
    has one row, for the chosen move.
    """

    def __init__(
        self,
        functions: Sequence[Measure],
        rules: Rules,
        players: int,
        *,
        only_chosen: bool = False,
        on_failure: Callable[[Turn, int], AbstractContextManager[None]] = blaming,
    ) -> None:
        self._on_failure = on_failure
        self._functions = functions
        self._rules = rules
        self._players = players
        self._only_chosen = only_chosen
        self._pack = _packer()
        self.refusals: dict[int, RefusalError] = {}
        """For each column that runs in Python, the reason."""
        self._scratch = threading.local()
        self.needs_order = False
        self._needs_events = False
        self._compiled = list(range(len(functions)))
        self._code = self._compile_what_can_be()
        is_new = self._compiled and not _are_ours(functions) and self._code not in _trusted
        if is_new and not self._passes():
            self.refusals |= dict.fromkeys(self._compiled, differing(("", 0)))
            self._compiled = []
            self._code = self._compile_what_can_be()
        _trusted.add(self._code)

    def __len__(self) -> int:
        return len(self._functions)

    def _compile_what_can_be(self) -> MachineFunction:
        """Compile the columns, leaving each one that is refused to Python."""
        request = Request(None, 2, {}, self._rules.set, self._players, self._rules)
        while True:
            try:
                return by_any_plan(request, self._compile, _PLAN)
            except RefusalError as refusal:
                self.refusals[self._in_progress] = refusal
                self._compiled.remove(self._in_progress)

    def served_by(self, policy: Policy) -> Policy:
        """Copy a policy, asking the engine also for the history that these columns read."""
        is_slow = bool(self.refusals)
        return replace(
            policy,
            needs_views=True,
            needs_order=policy.needs_order or self.needs_order or is_slow,
            needs_events=policy.needs_events or self._needs_events,
            needs_history=policy.needs_history or is_slow,
        )

    def _passes(self) -> bool:
        """Return whether the compiled columns agree with Python throughout a trial."""
        policy = self.served_by(Policy(asking_code(self._rules.set, sees_forced_moves=False)))
        for turn, _, sample in trial_turns(policy, self._rules, self._players):
            for view in views_in(turn, sample):
                try:
                    expected = python_rows(view, self._functions)
                except (
                    Exception,
                    SystemExit,
                ):  # the run itself will raise this too, and report where
                    continue
                rows = self.of(turn, sample)
                expected = _of_moves(expected, view, rows.moves)
                if not np.array_equal(rows.values, expected, equal_nan=True):
                    return False
        return True

    def of(self, turn: Turn, lanes: Array | None = None) -> Rows:
        """Compute the rows for those of the lanes that have a real choice; by default, all."""
        return self._packed(turn, self._worked_out(turn, lanes))

    def of_chosen(self, turn: Turn, lanes: Array) -> tuple[Array, Array]:
        """Return the chosen moves, and their values by column and lane, with no packing.

        It needs `only_chosen`, and lanes that all have a real choice.
        """
        out = self._worked_out(turn, lanes)
        if self.refusals or np.count_nonzero(out.faults.take(lanes)):
            rows = self._packed(turn, out)
            return rows.moves, rows.values.T
        return out.chosen.take(lanes), out.first_values.take(lanes, axis=1)

    def _worked_out(self, turn: Turn, lanes: Array | None) -> "_Out":
        if not hasattr(self._scratch, "out"):
            self._scratch.out = _Out(self._schema().new_struct(), len(self._compiled))
        out: _Out = self._scratch.out
        out.is_wanted.fill(lanes is None)
        if lanes is not None:
            out.is_wanted[lanes] = 1
        self._code(turn.state.address, out.address)
        return out

    def _packed(self, turn: Turn, out: "_Out") -> Rows:
        ints, values, used, faulted = self._pack(*out.arrays)
        rows = Rows(ints[LANE, :used], ints[COUNT, :used], ints[CHOSEN, :used], ints[MOVE], values)
        if self.refusals:
            values = np.empty((len(rows.moves), len(self._functions)))
            values[:, self._compiled] = rows.values
            rows = rows._replace(values=values)
            self._in_python(turn, rows, np.arange(len(rows.lanes)), list(self.refusals))
        if faulted:
            self._in_python(turn, rows, ints[FAULTED, :faulted], self._compiled)
        return rows

    def _in_python(self, turn: Turn, rows: Rows, positions: Array, columns: list[int]) -> None:
        """Fill in some columns of some positions' rows, by calling their functions."""
        ends = np.cumsum(rows.counts)
        functions = [self._functions[column] for column in columns]
        views = views_in(turn, rows.lanes[positions])
        for position, view in zip(positions.tolist(), views, strict=True):
            own = slice(ends[position] - rows.counts[position], ends[position])
            with self._on_failure(turn, rows.lanes[position]):
                found = python_rows(view, functions)
            rows.values[own, columns] = _of_moves(found, view, rows.moves[own])

    def _schema(self) -> Schema:
        moves = 1 if self._only_chosen else 2 * len(self._rules.tiles)
        return _schema(moves, max(len(self._compiled), 1))

    def _compile(self, current: Flow) -> MachineFunction:
        def describe(state: Block, out: Block) -> None:
            for block in state.blocks():
                own = out.at(block.first, block.width)
                is_live = (own.is_wanted != 0) & (block.passes_left != 0)
                wanted = is_live & has_choice(block, block.legal)
                own.counts = 0
                with when(in_any_lane(wanted)):
                    self._describe(block, own, wanted, current)

        with flowing(current):
            code = machine_function(described(describe, layout(self._rules.set), self._schema()))
        self.needs_order = current.needs_order
        self._needs_events = "events" in current.notes
        return code

    def _describe(self, block: Block, out: Block, wanted: Mask, current: Flow) -> None:
        """Emit the code that writes the rows of one block of lanes."""
        legal = where(wanted, block.legal, TileSet.nothing(block))
        luck = Chance()
        lanes = view_of_lanes(block, self._players, legal)
        view = SymbolicView(lanes, self._rules, luck)
        row = Variable.holding(lift(0).within(0, _MOST_ROWS), 1)
        on_high = block.covers & block.open & 1 << block.high[block.tile] != 0
        chosen = [(block.tile, on_high, wanted)]
        out.chosen = 2 * block.tile + unless(on_high)
        for tile, on_high, is_move in chosen if self._only_chosen else each_move(lanes.moves):
            out.counts += is_move
            out.moves[row.get()] = 2 * tile + unless(on_high)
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


def measures_for(
    functions: Sequence[Measure], rules: Rules, players: int, only_chosen: bool
) -> MoveMeasures:
    """Prepare functions that belong to no strategy. cfsim's own are prepared only once."""
    make = _kept_measures if _are_ours(functions) else MoveMeasures
    return make(tuple(functions), rules, players, only_chosen=only_chosen, on_failure=_as_column)


@contextmanager
def _as_column(turn: Turn, lane: int) -> Iterator[None]:
    """Report a function's failure as that of a column, since no strategy is to blame."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise StrategyError(
            f"The function for a column failed ({type(error).__name__}: {error}). "
            "Make it return a number for every move."
        ) from error


_kept_measures = lru_cache(maxsize=16)(MoveMeasures)


def _are_ours(functions: Sequence[Measure]) -> bool:
    return all(inspect.isfunction(each) and package(each) == "cfsim" for each in functions)


def _of_moves(rows: list[list[float]], view: View, moves: Array) -> list[list[float]]:
    """Pick the rows of some numbered moves, from a row for each legal move."""
    return [rows[view.moves.index(move)] for move in numbered_moves(view.rules)[moves]]


@cache
def _schema(moves: int, columns: int) -> Schema:
    small = Field((0, MOST_FAULTS))
    by_move = {"moves": Field((0, MOST_FAULTS), (moves,)), "values": Field(None, (moves, columns))}
    return Schema(dict.fromkeys(["is_wanted", "faults", "counts", "chosen"], small) | by_move)


class _Out:
    """One thread's memory for the compiled code's answers, and for packing them."""

    def __init__(self, record: Struct, columns: int) -> None:
        self.address = record.address
        self.is_wanted = record["is_wanted"]
        self.faults = record["faults"]
        self.chosen = record["chosen"]
        self.first_values = record["values"][0]
        self.arrays = [record[name] for name in ("counts", "faults", "chosen", "moves", "values")]
        most = record["moves"].size
        self.arrays += [np.empty((MOVE + 1, most), np.int32), np.empty((most, columns))]


@cache
def _packer() -> _Packer:
    """Compile `pack_rows`."""
    import numba  # which a plain run never needs

    from cfsim.simd.kernels import compiled

    words = numba.uint16
    floats = numba.float64
    given = words[::1], words[::1], words[::1], words[:, ::1], floats[:, :, ::1]
    packed = numba.int32[:, ::1], floats[:, ::1]
    result = numba.types.Tuple([*packed, numba.int64, numba.int64])
    packer: _Packer = compiled(pack_rows, result(*given, *packed))
    return packer
