"""Making a list from others of the same length, element by element."""

import operator as op
from collections.abc import Callable, Sequence
from functools import reduce

from cfsim.compiler.flow import NOTHING, Mask, both, flow, unless
from cfsim.compiler.lists import Items
from cfsim.compiler.loops import Sequenced, State, Step
from cfsim.compiler.operators import holds, truth
from cfsim.compiler.rows import Looped, Rows, buffered, fold, rows_of
from cfsim.compiler.values import Entry, Value
from cfsim.simd.lanes import Lanes, larger, lift, where


def each_of(work: Callable[[Value], Value], values: Items) -> Items:
    """List what some work gives for each element."""

    def on_entry(entry: Entry) -> Entry:
        return entry._replace(value=flow().under(entry.guard, work, entry.value))

    return _with_entries(on_entry, values)


def filtered(values: Items, conditions: Items) -> Items:
    """List the elements whose conditions are true."""

    def on_entry(entry: Entry) -> Entry:
        assert isinstance(entry.value, tuple)
        value, condition = entry.value
        return Entry(both(entry.guard, truth(condition)), value)

    return _with_entries(on_entry, side_by_side([values, conditions]))


def _with_entries(changed: Callable[[Entry], Entry], values: Items) -> Items:
    if not _is_in_memory(values):
        entries = map(changed, values.entries())
        return Items(list, [entry for entry in entries if entry.value is not NOTHING])

    def run(state: State, step: Step) -> State:
        def on_entry(state: State, entry: Entry) -> State:
            new = changed(entry)
            return state if new.value is NOTHING else step(state, new)

        return fold(values, state, on_entry)

    assert isinstance(values, Rows)
    return rows_of(list, Looped(run, lambda: iter(()), values.capacity))


def _is_in_memory(values: Items) -> bool:
    return isinstance(values, Rows) and values.can_loop


def side_by_side(lists: Sequence[Items]) -> Items:
    """List tuples of the lists' elements, one for each of the first list's.

    Running lanes fault if the lengths differ.
    """
    if any(map(_is_in_memory, lists)):
        return _rows_side_by_side(lists)
    columns = [list(each.entries()) for each in lists]
    if len({tuple(id(entry.guard) for entry in column) for column in columns}) > 1:
        for other in lists[1:]:
            flow().fail(holds(op.ne, other.length(), lists[0].length()))
        first, *others = (each.packed(len(columns[0])) for each in lists)
        columns = [first, *(_lengthened(other, first) for other in others)]
    rows = zip(*columns, strict=True)
    return Items(list, [Entry(row[0].guard, tuple(each.value for each in row)) for row in rows])


def _lengthened(entries: list[Entry], model: list[Entry]) -> list[Entry]:
    """Add elements that no running lane will use."""
    return (entries + entries[-1:] * len(model))[: len(model)] or model


def _rows_side_by_side(lists: Sequence[Items]) -> Rows:
    """Pair the rows as they lie. That suits lists that were made alike, and other lanes fault."""
    columns = [
        each.rows if isinstance(each, Rows) else buffered(list(each.entries())) for each in lists
    ]

    def entry_at(row: Lanes) -> Entry:
        first, *others = entries = [_entry_in(column, row) for column in columns]
        for other in others:
            flow().fail(_differ(first.guard, other.guard))
        values = (first.value if each.guard is False else each.value for each in entries)
        return Entry(first.guard, tuple(values))

    rows = Sequenced(lift(reduce(larger, [column.size for column in columns])), entry_at)
    return Rows(list, lambda: rows, lists[0].length())


def _entry_in(column: Sequenced, row: Lanes) -> Entry:
    is_there = row < column.size
    return column.entry_at(lift(where(is_there, row, 0))).only_if(is_there)


def _differ(a: Mask, b: Mask) -> Mask:
    lanes: Mask = where(a, unless(b), b)
    return lanes
