"""Real loops, whose body is emitted a few times however many elements there are.

What one pass hands to the next must have one shape, which only compiling the body can show. So a
pass is emitted, and if what it leaves fits the shapes that it started from, it becomes the loop.
Otherwise it stands as an unrolled first pass, and another follows with wider shapes.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, Protocol

from cfsim.compiler.flow import Pass, RefusalError, flow
from cfsim.compiler.row_buffers import RowBuffer
from cfsim.compiler.shapes import (
    NoShapeError,
    Shape,
    differs_only_in_ranges,
    extended,
    made_objects,
    plain,
    widened,
)
from cfsim.compiler.values import Entry, Unusable, Value
from cfsim.engine.layout import MOST_FAULTS
from cfsim.simd.control import Variable, loop_start, repeat_from
from cfsim.simd.lanes import Lanes, in_any_lane, larger, lift, smaller, where
from cfsim.simd.memory import BLOCK

_MOST_PASSES = 5

State = tuple[Value, ...]
Step = Callable[[State, Entry], State]
"""Gives the state after one element. Lanes that lack the element keep theirs."""


class Contents(NamedTuple):
    """What a collection holds, as a loop carries it."""

    layout: Hashable
    """Its keys, or its length."""
    values: State


class Changeable(Protocol):
    def contents(self) -> Contents:
        """Return what it holds, or raise `NoShapeError`."""

    def take_up(self, contents: Contents) -> None: ...


class Sequenced(NamedTuple):
    """Elements in rows that every lane goes through together."""

    size: Lanes
    """How many rows there are, which is the same for all lanes."""
    entry_at: Callable[[Lanes], Entry]


class _Carried:
    """A value that is carried from pass to pass. While it has no shape, no pass has changed it."""

    def __init__(self, value: Value) -> None:
        self.value = value
        self._shape: Shape | None = None
        self._is_guessed = False
        self._is_lost = False

    def expect_change(self) -> None:
        self.value = plain(self.value)
        self._shape = widened((), self.value)

    def enter(self) -> None:
        """Put it into memory, before a pass."""
        if self._shape is not None:
            self._buffer = RowBuffer(self._shape, 1)
            self._buffer.put(0, self.value)

    def read(self) -> Value:
        return self.value if self._shape is None else self._buffer.get(0)

    def fits(self, left: Value, passes_left: int, lost: Unusable) -> bool:
        """Return whether a pass's result fits the shape. If not, prepare for another pass."""
        shape = self._shape
        if shape is None and (left is self.value or self._is_lost):
            return True
        self.value = plain(left)
        try:
            wider = widened(shape or (), self.value)
        except NoShapeError:
            return self._lose(lost)
        if shape is None:
            self._shape = wider
            return False
        if wider == shape or (self._is_guessed and differs_only_in_ranges(shape, wider)):
            return True
        if len(list(made_objects(wider))) > len(list(made_objects(shape))):
            return self._lose(lost)  # each pass makes a list of its own, or the like
        self._shape = extended(shape, wider, passes_left)
        self._is_guessed = self._shape != wider
        return False

    def _lose(self, lost: Unusable) -> bool:
        self.value = lost
        self._shape = None
        self._is_lost = True
        return False

    @property
    def is_lost(self) -> bool:
        return self._is_lost

    def leave(self) -> None:
        if self._shape is not None:
            self._buffer.put(0, self.value)


class _CarriedCollection:
    """A collection that the loop's body changes."""

    def __init__(self, collection: Changeable) -> None:
        self.collection = collection
        self._start_from(collection.contents())

    def _start_from(self, contents: Contents) -> None:
        self._layout = contents.layout
        self.parts = list(map(_Carried, contents.values))
        for part in self.parts:
            part.expect_change()

    def read(self) -> None:
        self.collection.take_up(Contents(self._layout, tuple(each.read() for each in self.parts)))

    def fits(self, passes_left: int, lost: Unusable) -> bool:
        contents = self.collection.contents()
        if contents.layout != self._layout:
            self._start_from(contents)
            return False
        pairs = zip(self.parts, contents.values, strict=True)
        are_fitting = [part.fits(value, passes_left, lost) for part, value in pairs]
        if any(part.is_lost for part in self.parts):
            raise NoShapeError
        return all(are_fitting)


def real_loop(rows: Sequenced, state: State, step: Step) -> State:
    """Return the state after a step for each row. The body runs at least once."""
    refusal = flow().no_real_loop()
    size = lift(where(in_any_lane(flow().live), rows.size, 0))  # no lane may have entered it
    try:
        return _Loop(rows._replace(size=size), step, refusal).run(state)
    except NoShapeError:
        raise refusal from None


class _Loop:
    def __init__(self, rows: Sequenced, step: Step, refusal: RefusalError) -> None:
        self._rows = rows
        self._step = step
        self._refusal = refusal
        self._lost = Unusable(refusal)
        self._row = Variable.holding(lift(0).within(0, rows.size.most + _MOST_PASSES), 1)
        # A copy for masks, since spreading one truth value over the lanes is slow with AVX2.
        self._row_by_lane = Variable.holding(self._row.get(), BLOCK)
        self._fault = Variable.holding(lift(0).within(0, MOST_FAULTS), BLOCK)
        self._can_fault = False
        self._collections: list[_CarriedCollection] = []

    def run(self, state: State) -> State:
        variables = list(map(_Carried, state))
        for _ in range(_MOST_PASSES):
            if self._closes(variables):
                if self._can_fault:
                    flow().faults.append((self._fault.get() != 0, self._fault.get()))
                return self._read(variables)
        raise self._refusal

    def _closes(self, variables: Sequence[_Carried]) -> bool:
        """Emit a pass, and make it the loop if that can be done."""
        current = flow()
        current.check_size()
        carried = [*variables, *(part for each in self._collections for part in each.parts)]
        first_fault = len(current.faults)
        for each in carried:
            each.enter()
        self._keep_faults(first_fault)
        start = loop_start()
        current.passes.append(Pass(current.tick(), self._refusal))
        try:
            left = self._step(self._read(variables), self._next_entry())
        finally:
            changed = current.passes.pop().changed
        is_closed = self._all_fit(variables, left, changed)
        if is_closed:
            for each in carried:
                each.leave()
        self._keep_faults(first_fault)
        if is_closed:
            repeat_from(start, self._row.get() < self._rows.size)
        return is_closed

    def _read(self, variables: Sequence[_Carried]) -> State:
        for collection in self._collections:
            collection.read()
        return tuple(each.read() for each in variables)

    def _next_entry(self) -> Entry:
        row = self._row.get()
        self._row.add(1)
        count = self._rows.size
        is_there = self._row_by_lane.get() < count
        self._row_by_lane.add(1)
        return self._rows.entry_at(smaller(row, larger(count - 1, 0))).only_if(is_there)

    def _all_fit(
        self, variables: Sequence[_Carried], left: State, changed: Sequence[Changeable]
    ) -> bool:
        most = self._rows.size.most
        pairs = zip(variables, left, strict=True)
        are_fitting = [each.fits(value, most, self._lost) for each, value in pairs]
        are_fitting += [each.fits(most, self._lost) for each in self._collections]
        new = [c for c in changed if not any(c is each.collection for each in self._collections)]
        self._collections += map(_CarriedCollection, new)
        return all(are_fitting) and not new

    def _keep_faults(self, first: int) -> None:
        """Move the latest faults into memory, where those of every pass add up."""
        if len(flow().faults) > first:
            self._can_fault = True
            earlier = self._fault.get()
            self._fault.set(where(earlier == 0, flow().fault_code(first), earlier))
