"""Lists that lie in memory, so that a real loop can go through them."""

import operator as op
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from cfsim.compiler.flow import NOTHING, Mask, both, either, flow, unless
from cfsim.compiler.lists import FAR, Deferred, Items, Stream, is_symbolic_cut
from cfsim.compiler.loops import Contents, Sequenced, State, Step, real_loop
from cfsim.compiler.operators import MOST_ELEMENTS, apply, entries_of, equal, in_order, truth
from cfsim.compiler.row_buffers import RowBuffer
from cfsim.compiler.shapes import NoShapeError, Shape, made_objects, plain, widened
from cfsim.compiler.values import Entry, Value, is_symbolic, merge, number, whole_number_in
from cfsim.simd.control import Variable
from cfsim.simd.lanes import Number, in_any_lane, lift, smaller, where
from cfsim.simd.memory import BLOCK

_FEW = 24  # a loop over this many elements is better unrolled
_MOST_ROWS = 512  # of a list that inner loops make; a longer one is left to Python


class Table:
    """Rows in memory, each with the lanes that have it. A row that no lane has is dropped."""

    def __init__(self, capacity: int, shape: Shape = ()) -> None:
        self.capacity = capacity
        self._count = Variable.holding(lift(0).within(0, capacity), 1)
        self._length = Variable.holding(lift(0).within(0, capacity), BLOCK)
        self._shape = shape
        self._guards = RowBuffer(widened(widened((), False), True), capacity + 1)
        self._values: RowBuffer | None = None

    def add(self, guard: Mask, value: Value) -> None:
        """Add a row. Lanes for which there is no room fault."""
        value = plain(value)
        if self._values is None:
            self._values = RowBuffer(widened(self._shape, value), self.capacity + 1)
        self._values.make_room(value)
        if any(True for _ in made_objects(self._values.shape)):
            raise NoShapeError
        row = self._count.get()
        self._values.put(row, value)
        self._guards.put(row, number(guard, bool))
        self._count.set(smaller(row + in_any_lane(guard), self.capacity))
        self._length.set(smaller(self._length.get() + guard, self.capacity))

    @property
    def is_full(self) -> Mask:
        return lift(self._count.get() == self.capacity)

    @property
    def length(self) -> Value:
        return number(self._length.get(), int)

    def rows(self, decoded: Callable[[Value], Value] = lambda value: value) -> Sequenced:
        def entry_at(row: Number) -> Entry:
            if self._values is None:
                return Entry(False, None)
            return Entry(truth(self._guards.get(row)), decoded(self._values.get(row)))

        return Sequenced(self._count.get(), entry_at)


class Rows(Deferred):
    """A list in memory. Whatever a real loop cannot do for it is unrolled over its rows."""

    def __init__(
        self,
        kind: type,
        rows: Callable[[], Sequenced],
        size: Value,
        produce: Callable[[], Iterable[Entry]] | None = None,
    ) -> None:
        super().__init__(kind, produce or self._every_row, size)
        self._find_rows = rows

    @cached_property
    def rows(self) -> Sequenced:
        return self._find_rows()

    @property
    def can_loop(self) -> bool:
        return flow().may_loop_here and not self.edits

    def _every_row(self) -> Iterator[Entry]:
        count, entry_at = self.rows
        for row in range(count.most):
            flow().check_size()
            is_there = count > row
            yield entry_at(lift(where(is_there, row, 0))).only_if(is_there)

    def contents(self) -> Contents:
        raise NoShapeError

    def truth(self) -> Mask:
        return truth(self.length())

    def contains(self, value: Value) -> Mask:
        if not self.can_loop:
            return super().contains(value)
        return truth(self.count(value))

    def count(self, value: Value) -> Value:
        if not self.can_loop:
            return super().count(value)

        def step(state: State, entry: Entry) -> State:
            is_same = flow().test_under(entry.guard, equal, entry.value, value)
            return (apply(op.add, state[0], number(both(entry.guard, is_same), bool)),)

        return fold(self, (0,), step)[0]

    def item(self, key: Value) -> Value:
        if not self.can_loop:
            return super().item(key)
        if isinstance(key, slice):
            return self._part(key)
        size = whole_number_in(self.length(), 0, FAR)
        given = whole_number_in(key, -FAR, FAR)
        wanted = where(given < 0, given + size, given)
        flow().fail(either(wanted < 0, wanted >= size))

        def step(state: State, entry: Entry) -> State:
            index, value = _index_and_value(entry)
            return (merge(both(entry.guard, index == wanted), value, state[0]),)

        (found,) = fold(numbered(self), (NOTHING,), step)
        return flow().throw() if found is NOTHING else found

    def _part(self, cut: slice) -> Value:
        if not is_symbolic_cut(cut) and (cut.start, cut.stop, cut.step) == (None, None, -1):
            return self.backwards()
        if is_symbolic(cut.step) or cut.step not in (None, 1):
            return super().item(cut)
        start, stop = self.bounds_of(cut)

        def each_within(state: State, step: Step) -> State:
            def within(state: State, entry: Entry) -> State:
                index, value = _index_and_value(entry)
                guard = both(entry.guard, both(index >= start, index < stop))
                return step(state, Entry(guard, value))

            return fold(numbered(self), state, within)

        return rows_of(self.kind, Looped(each_within, lambda: iter(()), self.capacity))

    @property
    def capacity(self) -> int:
        return self.rows.size.most

    def backwards(self) -> "Rows":
        count, entry_at = self.rows

        def from_the_end(row: Number) -> Entry:
            return entry_at(lift(where(count > row, count - 1 - row, 0)).within(0, count.most))

        return Rows(self.kind, lambda: Sequenced(count, from_the_end), self.length())


class Looped(Stream):
    """A generator that can also run as real loops. `capacity` bounds its rows, if that is known."""

    def __init__(
        self,
        run: Callable[[State, Step], State],
        entries: Callable[[], Iterator[Entry]],
        capacity: int | None = None,
        *,
        runs_users_code: bool = False,
    ) -> None:
        super().__init__(each for make in [entries] for each in make())
        self._run = run
        self.capacity = capacity
        self.runs_users_code = runs_users_code

    def folded(self, state: State, step: Step) -> State:
        self.entries()  # which uses it up
        return self._run(state, step)


def can_loop(iterable: Value) -> bool:
    """Return whether `fold` would make a real loop."""
    if isinstance(iterable, Rows):
        return iterable.can_loop
    if isinstance(iterable, Looped):
        return flow().may_loop_here
    return flow().may_loop_here and _long_list(iterable) is not None


def capacity_of(iterable: Value) -> int | None:
    """Bound the rows of something that `can_loop`, if that can be done."""
    if isinstance(iterable, Rows | Looped):
        return iterable.capacity
    return len(_long_list(iterable) or [])


def _long_list(iterable: Value) -> list[Entry] | None:
    if type(iterable) is not Items and type(iterable) not in (list, tuple, range):
        return None
    if isinstance(iterable, list | tuple | range) and len(iterable) > MOST_ELEMENTS:
        return None
    entries = list(entries_of(iterable))
    is_ordered = not any(entry.unknown_order for entry in entries)
    return entries if is_ordered and len(entries) > _FEW else None


def fold(iterable: Value, state: State, step: Step) -> State:
    """Take a step for each element: in a real loop if the plan allows, and else unrolled."""
    if not can_loop(iterable):
        for entry in entries_of(iterable):
            flow().check_size()
            state = step(state, entry)
        return state
    if isinstance(iterable, Looped):
        return iterable.folded(state, step)
    refusal = flow().no_real_loop()
    edits = getattr(iterable, "edits", 0)
    try:
        rows = iterable.rows if isinstance(iterable, Rows) else buffered(_long_list(iterable) or [])
    except NoShapeError:
        raise refusal from None
    state = real_loop(rows, state, step)
    if getattr(iterable, "edits", 0) != edits:
        raise refusal
    return state


def buffered(entries: list[Entry]) -> Sequenced:
    values = [plain(entry.value) for entry in entries]
    shape: Shape = ()
    for value in values:
        shape = widened(shape, value)
    table = Table(len(entries), shape)
    for entry, value in zip(entries, values, strict=True):
        table.add(entry.guard, value)
    return table.rows()


def rows_of(kind: type, iterable: Value) -> Items:
    """Compile `list` or `tuple`."""
    if not can_loop(iterable) or not isinstance(iterable, Rows | Looped):
        return Items(kind, entries_of(iterable))
    if isinstance(iterable, Rows):
        rows = iterable.rows
        return Rows(kind, lambda: rows, iterable.length())
    refusal = flow().no_real_loop()
    table = Table(iterable.capacity or _MOST_ROWS)

    def step(state: State, entry: Entry) -> State:
        if entry.unknown_order:
            raise refusal
        if iterable.capacity is None:
            flow().fail(both(entry.guard, table.is_full))
        try:
            table.add(entry.guard, entry.value)
        except NoShapeError:
            raise refusal from None
        return state

    iterable.folded((), step)
    made = table.rows()
    return Rows(kind, lambda: made, table.length)


def stream_of(source: Value) -> Stream:
    """Compile `iter`."""
    if not (isinstance(source, Rows) and source.can_loop):
        return Stream(entries_of(source))
    return Looped(partial(fold, source), source.entries, source.capacity)


def numbered(source: Value, first: Number = 0) -> Stream:
    """Compile `enumerate`."""

    def with_numbers(entries: Iterator[Entry]) -> Iterator[Entry]:
        count = first
        for entry in entries:
            yield Entry(entry.guard, (number(count, int), entry.value))
            count = count + entry.guard

    if not (isinstance(source, Rows) and source.can_loop):
        return Stream(with_numbers(in_order(source)))

    def run(state: State, step: Step) -> State:
        count = Variable.holding(lift(0).within(0, source.capacity), BLOCK)

        def counted(state: State, entry: Entry) -> State:
            index = count.get()
            count.set(index + entry.guard)
            return step(state, Entry(entry.guard, (number(index + first, int), entry.value)))

        return fold(source, state, counted)

    return Looped(run, lambda: with_numbers(in_order(source)), source.capacity)


def _index_and_value(entry: Entry) -> tuple[Number, Value]:
    assert isinstance(entry.value, tuple)
    index, value = entry.value
    return whole_number_in(index, 0, FAR), value


def first_where(iterable: Value, test: Callable[[Entry], Mask]) -> tuple[Mask, Value]:
    """Return the lanes in which some element passes a test, and the first that does.

    Later elements are still made, so making them must have no side effects.
    """
    refusal = flow().no_real_loop()

    def step(state: State, entry: Entry) -> State:
        seen, first = state
        if entry.unknown_order:
            raise refusal
        passes = test(entry)
        is_first = both(passes, unless(truth(seen)))
        return number(either(truth(seen), passes), bool), merge(is_first, entry.value, first)

    with flow().without_effects(refusal):
        seen, first = fold(iterable, (False, NOTHING), step)
    return truth(seen), first
