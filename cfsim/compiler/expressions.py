"""Expressions: a method for each kind of node. A kind that has none is refused."""

import ast
import operator as op
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from cfsim.compiler.array_functions import dot
from cfsim.compiler.arrays import Vector, as_array, is_short_array
from cfsim.compiler.attributes import attribute_of, set_attribute
from cfsim.compiler.flow import (
    NOTHING,
    Mask,
    Nothing,
    OutsideChangeError,
    RaisedError,
    RefusalError,
    both,
    either,
    flow,
    unless,
)
from cfsim.compiler.library import BUILTINS, pairs_in, unpacked
from cfsim.compiler.lists import Items, Stream, drained, is_symbolic_cut, item_of, kind_of
from cfsim.compiler.lookups import TooLargeError, pure, types_of
from cfsim.compiler.loops import State, Step
from cfsim.compiler.mappings import (
    KeyedCells,
    Members,
    as_local,
    cells_from,
    key_and_value,
    members_of,
)
from cfsim.compiler.operators import apply, contains, entries_of, identical, plainly, truth
from cfsim.compiler.rows import Looped, Rows, can_loop, capacity_of, fold, rows_of
from cfsim.compiler.scopes import UNBOUND, Scope
from cfsim.compiler.syntax import Function, names_in
from cfsim.compiler.values import (
    Entry,
    Num,
    Operation,
    Symbolic,
    Unusable,
    Value,
    cases_of,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    pick,
)

OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: op.add, ast.Sub: op.sub, ast.Mult: op.mul, ast.Div: op.truediv, ast.Pow: op.pow,
    ast.FloorDiv: op.floordiv, ast.Mod: op.mod, ast.LShift: op.lshift, ast.RShift: op.rshift,
    ast.BitOr: op.or_, ast.BitXor: op.xor, ast.BitAnd: op.and_,
    ast.USub: op.neg, ast.UAdd: op.pos, ast.Invert: op.invert,
    ast.Eq: op.eq, ast.NotEq: op.ne, ast.Lt: op.lt, ast.LtE: op.le, ast.Gt: op.gt, ast.GtE: op.ge,
}  # fmt: skip
_CONVERSIONS: dict[int, Operation] = {
    -1: lambda value: value,
    ord("s"): str,
    ord("r"): repr,
    ord("a"): ascii,
}

_SIZE_OF_A_NODE = 0.25  # it may emit nothing, but takes time

T = TypeVar("T")


@dataclass(eq=False)
class Closure(Symbolic):
    """A function that is ready to compile: its syntax, its defaults, and the scope around it."""

    syntax: Function
    scope: Scope | FunctionType
    defaults: Sequence[Value]
    keyword_defaults: dict[str, Value]
    file: str | None


class Expressions:
    """Compiles the expressions of one scope."""

    def __init__(self, scope: Scope, file: str | None) -> None:
        self.scope = scope
        self.file = file
        """It is None for cfsim's own code, whose lines mean nothing to a user."""
        self.statement_lanes: Mask | None = None
        """The lanes that began the statement. None in a comprehension or a lambda."""

    def visit(self, node: ast.expr | ast.stmt) -> Value:
        self._mark(node)
        flow().size += _SIZE_OF_A_NODE
        method = getattr(self, f"visit_{type(node).__name__}", None)
        if method is None:
            words = ast.unparse(node).partition("\n")[0]
            raise RefusalError(
                f"`{words:.40}`", "Rewrite it using only assignments, if, for and return."
            )
        return method(node)

    def _test(self, node: ast.expr) -> Mask:
        return truth(self.visit(node))

    def _values(self, nodes: Sequence[ast.expr]) -> list[Entry]:
        """Compile the elements of a display or the arguments of a call, spreading any `*`."""
        found: list[Entry] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found += entries_of(self.visit(node.value))
            else:
                found.append(Entry(True, self.visit(node)))
        return found

    def _mark(self, node: ast.expr | ast.stmt) -> None:
        """Note the line to blame for any fault or refusal that follows."""
        if self.file:
            flow().place = self.file, node.lineno

    def visit_Constant(self, node: ast.Constant) -> Value:
        return node.value

    def visit_Name(self, node: ast.Name) -> Value:
        if node.id.startswith("__"):
            raise RefusalError(f"the name {node.id}", "Start the name with at most one underscore.")
        return self.scope.read(node.id)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        if self.statement_lanes is None:
            raise RefusalError(
                ":= inside a comprehension or a lambda", "Use a for loop or a helper function."
            )
        value = self.visit(node.value)
        variables = self.scope.variables
        lanes = True if flow().live is self.statement_lanes else flow().live
        variables[node.target.id] = merge(lanes, value, variables.get(node.target.id, UNBOUND))
        return value

    def visit_Tuple(self, node: ast.Tuple) -> Value:
        return BUILTINS[tuple](Items(tuple, self._values(node.elts)))

    def visit_List(self, node: ast.List) -> Value:
        return Items(list, self._values(node.elts))

    def visit_Set(self, node: ast.Set) -> Value:
        return Members(set, self._values(node.elts))

    def visit_Dict(self, node: ast.Dict) -> Value:
        pairs: list[Entry] = []
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:  # as in {**other}
                pairs += pairs_in(self.visit(value))
            else:
                pairs.append(Entry(True, (self.visit(key), self.visit(value))))
        return cells_from(dict, pairs)

    def visit_Slice(self, node: ast.Slice) -> Value:
        parts = (node.lower, node.upper, node.step)
        return slice(*(None if part is None else self.visit(part) for part in parts))

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return attribute_of(self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        whole = self.visit(node.value)
        key = self.visit(node.slice)
        cuts = [part for part in key if isinstance(part, slice)] if isinstance(key, tuple) else []
        if any(map(is_symbolic_cut, cuts)):
            raise RefusalError(
                "slicing an array at a place that depends on the position", "Slice a list instead."
            )
        if is_short_array(whole) and any(isinstance(k, Items | Vector) for _, k in cases_of(key)):
            whole = as_array(whole)
        if type(whole) is dict and isinstance(key, Num):
            try:
                return item_of(whole, key)
            except TooLargeError:
                whole = as_local(whole)
        found = item_of(whole, key)
        return as_local(found) if isinstance(key, slice) else found

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left = self.visit(node.left)
        right = self.visit(node.right)
        self._mark(node)
        if isinstance(node.op, ast.MatMult):
            return for_each_case(_matrix_product, left, right)
        return as_local(_operated(OPERATORS[type(node.op)], left, right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return number(unless(truth(value)), bool)
        return apply(OPERATORS[type(node.op)], value)

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        is_and = isinstance(node.op, ast.And)

        def from_(place: int) -> Value:
            value = self.visit(node.values[place])
            if place == len(node.values) - 1:
                return value
            goes_on = truth(value) if is_and else unless(truth(value))
            rest = flow().under(goes_on, from_, place + 1)
            return _short_circuit(value, goes_on, rest, is_and=is_and)

        return from_(0)

    def visit_Compare(self, node: ast.Compare) -> Value:
        def from_(place: int, left: Value) -> Value:
            right = self.visit(node.comparators[place])
            value = _compare(node.ops[place], left, right)
            if place == len(node.ops) - 1:
                return value
            goes_on = truth(value)
            rest = flow().under(goes_on, from_, place + 1, right)
            return _short_circuit(value, goes_on, rest, is_and=True)

        return from_(0, self.visit(node.left))

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        test = self._test(node.test)
        sides = (test, node.body), (unless(test), node.orelse)
        return merge_all([(mask, flow().under(mask, self.visit, side)) for mask, side in sides])

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return pure(lambda *parts: "".join(parts), *map(self.visit, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Value:
        value = self.visit(node.value)
        spec = self.visit(node.format_spec) if node.format_spec else ""
        return pure(lambda each, how: format(_CONVERSIONS[node.conversion](each), how), value, spec)

    def visit_Lambda(self, node: Function) -> Closure:
        defaults = [self.visit(default) for default in node.args.defaults]
        keywords = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        keyword_defaults = {name.arg: self.visit(default) for name, default in keywords if default}
        return Closure(node, self.scope, defaults, keyword_defaults, self.file)

    def visit_Call(self, node: ast.Call) -> Value:
        function = self.visit(node.func)
        arguments = self._values(node.args)
        varies = any(entry.guard is not True or entry.unknown_order for entry in arguments)
        keywords: dict[Any, Value] = {}  # a `**` can bring keys of any type
        for keyword in node.keywords:
            given = self.visit(keyword.value)
            pairs = [Entry(True, (keyword.arg, given))] if keyword.arg else pairs_in(given)
            for pair in pairs:
                name, value = key_and_value(pair)
                flow().fail(name in keywords)
                keywords[name] = value
                if pair.guard is not True:
                    varies = True
        if varies:
            raise RefusalError(
                "a * or ** argument whose length depends on the position", "Pass the list itself."
            )
        self._mark(node)
        return flow().call(function, *(entry.value for entry in arguments), **keywords)

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Stream:
        return self._comprehension(node.generators, node.elt)

    def visit_ListComp(self, node: ast.ListComp) -> Value:
        return rows_of(list, self.visit_GeneratorExp(node))

    def visit_SetComp(self, node: ast.SetComp) -> Value:
        return members_of(set, self.visit_GeneratorExp(node))

    def visit_DictComp(self, node: ast.DictComp) -> Value:
        pair = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)
        return cells_from(dict, list(self._comprehension(node.generators, pair).entries()))

    def _comprehension(self, loops: Sequence[ast.comprehension], element: ast.expr) -> Stream:
        """Compute the first iterable now, as Python does, and the rest when it is asked for."""
        names = [name for loop in loops for name in names_in(loop.target)]
        inner = Expressions(Scope(names, self.scope), self.file)
        iterable = self.visit(loops[0].iter)
        is_nested = len(loops) > 1 and flow().may_loop_here
        if not (isinstance(iterable, Rows | Looped) and can_loop(iterable)):
            entries = entries_of(iterable)
            if not is_nested and not can_loop(iterable):
                return Stream(inner._produce_and_close(loops, element, entries))
            if isinstance(iterable, Stream):
                iterable = Stream(entries)

        def run(state: State, step: Step) -> State:
            state = inner._fold(loops, element, iterable, state, step)
            inner._close()
            return state

        def unrolled() -> Iterator[Entry]:
            return inner._produce_and_close(loops, element, entries_of(iterable))

        capacity = None if is_nested else capacity_of(iterable)
        return Looped(run, unrolled, capacity, runs_users_code=True)

    def _fold(
        self,
        loops: Sequence[ast.comprehension],
        element: ast.expr,
        iterable: Value,
        state: State,
        step: Step,
    ) -> State:
        """Do what `_produce` does, handing each element to a step."""
        loop, *inner_loops = loops

        def on_entry(state: State, entry: Entry) -> State:
            node = inner_loops[0].iter if inner_loops else element
            guard, value = self._for_entry(loop, entry, self.visit, node)
            if value is NOTHING:
                return state
            if not inner_loops:
                return step(state, Entry(guard, value, entry.unknown_order))

            def inner_step(state: State, each: Entry) -> State:
                unknown_order = entry.unknown_order or each.unknown_order
                return step(state, Entry(both(guard, each.guard), each.value, unknown_order))

            with flow().without_effects(entry.unknown_order):
                arguments = inner_loops, element, value, state, inner_step
                after = flow().under(guard, self._fold, *arguments)
            return state if after is NOTHING else after

        return fold(iterable, state, on_entry)

    def _produce_and_close(
        self, loops: Sequence[ast.comprehension], element: ast.expr, entries: Iterable[Entry]
    ) -> Iterator[Entry]:
        yield from self._produce(loops, element, entries)
        self._close()

    def _close(self) -> None:
        # A lambda that outlives the loop would see each lane's last element.
        refusal = RefusalError(
            "a function that is made in a comprehension and used after it", "Use a for loop."
        )
        self.scope.variables = dict.fromkeys(self.scope.names, Unusable(refusal))

    def _produce(
        self, loops: Sequence[ast.comprehension], element: ast.expr, entries: Iterable[Entry]
    ) -> Iterator[Entry]:
        """Run the first of a comprehension's loops over `entries`, with the others inside it."""
        loop, *inner_loops = loops
        for entry in entries:
            flow().check_size()
            if inner_loops:
                guard, inners = self._for_entry(loop, entry, self._drained, inner_loops[0].iter)
                if inners is not NOTHING:
                    within = [
                        Entry(
                            both(guard, each.guard),
                            each.value,
                            entry.unknown_order or each.unknown_order,
                        )
                        for each in inners
                    ]
                    yield from self._produce(inner_loops, element, within)
            else:
                guard, value = self._for_entry(loop, entry, self.visit, element)
                if value is not NOTHING:
                    yield Entry(guard, value, entry.unknown_order)

    def _for_entry(
        self, loop: ast.comprehension, entry: Entry, work: Callable[[ast.expr], T], node: ast.expr
    ) -> tuple[Mask, T | Nothing]:
        """Bind a loop's target, and work on a node in the lanes that pass the loop's tests."""
        with flow().without_effects(entry.unknown_order):
            guard = entry.guard
            if flow().under(guard, self.assign, loop.target, entry.value) is NOTHING:
                return False, NOTHING
            for test in loop.ifs:
                guard = both(guard, flow().test_under(guard, self._test, test))
            return guard, flow().under(guard, work, node)

    def _drained(self, node: ast.expr) -> list[Entry]:
        return drained(self.visit(node))

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.scope.variables[name] = value
            case ast.Tuple(parts) | ast.List(parts) if not _has_star(parts):
                values = for_each_case(lambda each: tuple(unpacked(each, len(parts))), value)
                assert isinstance(values, tuple)
                for part, each in zip(parts, values, strict=True):
                    self.assign(part, each)
            case ast.Subscript(whole, key):
                set_item(self.visit(whole), self.visit(key), value)
            case ast.Attribute(owner, name):
                set_attribute(self.visit(owner), name, value)
            case _:
                raise RefusalError("unpacking with *", "Index and slice instead.")


def _has_star(targets: Sequence[ast.expr]) -> bool:
    return any(isinstance(target, ast.Starred) for target in targets)


def set_item(whole: Value, key: Value, value: Value) -> None:
    """Compile `whole[key] = value`."""

    def on_one_case(whole: Value, key: Value) -> None:
        if not isinstance(whole, Items | KeyedCells | Vector):
            raise OutsideChangeError
        whole.set_item(key, value)

    plainly(on_one_case, whole, key)


def _operated(operation: Operation, left: Value, right: Value) -> Value:
    """Apply a binary operator. A real array meets a symbolic value element by element."""
    if is_short_array(left) and is_symbolic(right):
        left = as_array(left)
    elif is_short_array(right) and is_symbolic(left):
        right = as_array(right)
    return apply(operation, left, right)


def _matrix_product(left: Value, right: Value) -> Value:
    has_array = np.ndarray in {kind_of(left), kind_of(right), *types_of(left), *types_of(right)}
    product = dot(left, right)
    flow().fail(not has_array)
    return product


def _short_circuit(value: Value, goes_on: Mask, rest: Value, *, is_and: bool) -> Value:
    """Finish an `and` or an `or`: it is `rest` where it is evaluated, and `value` elsewhere."""
    if rest is NOTHING and goes_on is True:
        raise RaisedError
    if not (_is_bool(value) and _is_bool(rest)):
        return merge(goes_on, rest, value)
    combine = both if is_and else either  # truth values take one instruction
    found = number(combine(truth(value), truth(rest)), bool)
    if not isinstance(found, Num):
        return found
    if is_and:
        return found.made_by(pick, value, rest, value)
    return found.made_by(pick, value, value, rest)


def _is_bool(value: Value) -> bool:
    return type(value) is bool or (isinstance(value, Num) and value.types == {bool})


def _compare(operator: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.In | ast.NotIn):
        found = contains(right, left)
    elif isinstance(operator, ast.Is | ast.IsNot):
        found = identical(left, right)
    else:
        return _operated(OPERATORS[type(operator)], left, right)
    return found if isinstance(operator, ast.In | ast.Is) else number(unless(truth(found)), bool)
