"""Expressions: a method for each kind of node. A kind that has none is refused."""

import ast
import operator as op
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cfsim.compiler.attributes import attribute_of, changes_outside
from cfsim.compiler.flow import NOTHING, Mask, RaisedError, RefusalError, both, either, flow, unless
from cfsim.compiler.library import BUILTINS, pairs_in, unpacked
from cfsim.compiler.lists import Items, Stream, drained, item_of
from cfsim.compiler.lookups import TooLargeError, pure
from cfsim.compiler.mappings import Cells, Members, as_local, cells_from
from cfsim.compiler.operators import apply, contains, entries_of, identical, plainly, truth
from cfsim.compiler.scopes import UNBOUND, Scope
from cfsim.compiler.syntax import Function
from cfsim.compiler.values import (
    Entry,
    Num,
    Symbolic,
    Unusable,
    for_each_case,
    is_symbolic,
    merge,
    merge_all,
    number,
    pick,
)

OPERATORS = {
    ast.Add: op.add, ast.Sub: op.sub, ast.Mult: op.mul, ast.Div: op.truediv, ast.Pow: op.pow,
    ast.FloorDiv: op.floordiv, ast.Mod: op.mod, ast.LShift: op.lshift, ast.RShift: op.rshift,
    ast.BitOr: op.or_, ast.BitXor: op.xor, ast.BitAnd: op.and_,
    ast.USub: op.neg, ast.UAdd: op.pos, ast.Invert: op.invert,
    ast.Eq: op.eq, ast.NotEq: op.ne, ast.Lt: op.lt, ast.LtE: op.le, ast.Gt: op.gt, ast.GtE: op.ge,
}  # fmt: skip
_CONVERSIONS = {-1: lambda value: value, ord("s"): str, ord("r"): repr, ord("a"): ascii}


@dataclass(eq=False)
class Closure(Symbolic):
    """A function that is defined inside the one being compiled."""

    syntax: Function
    scope: Any
    defaults: Sequence[Any]
    keyword_defaults: dict[str, Any]
    file: str | None


class Expressions:
    def __init__(self, scope: Scope, file: str | None) -> None:
        """`file` is None for cfsim's own code, whose lines mean nothing to a user."""
        self.scope = scope
        self.file = file
        self.statement_lanes: Mask = None

    def visit(self, node: ast.AST) -> Any:
        if self.file:
            flow().place = self.file, node.lineno  # type: ignore[attr-defined]
        if (method := getattr(self, f"visit_{type(node).__name__}", None)) is None:
            words = ast.unparse(node).partition("\n")[0]
            raise RefusalError(f"`{words:.40}`", "Write it with assignments, if, for and return.")
        return method(node)

    def _values(self, nodes: Sequence[ast.expr]) -> list[Entry]:
        found: list[Entry] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                found += entries_of(self.visit(node.value))
            else:
                found.append(Entry(True, self.visit(node)))
        return found

    def _mark(self, node: ast.expr) -> None:
        if self.file:
            flow().place = self.file, node.lineno

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id.startswith("__"):
            raise RefusalError(f"the name {node.id}", "Give it a name with at most one leading _.")
        return self.scope.read(node.id)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        if self.statement_lanes is None:
            raise RefusalError(
                ":= inside a comprehension or a lambda", "Use a for loop, or a helper."
            )
        value = self.visit(node.value)
        variables = self.scope.variables
        lanes = True if flow().live is self.statement_lanes else flow().live
        variables[node.target.id] = merge(lanes, value, variables.get(node.target.id, UNBOUND))
        return value

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return BUILTINS[tuple](Items(tuple, self._values(node.elts)))

    def visit_List(self, node: ast.List) -> Any:
        return Items(list, self._values(node.elts))

    def visit_Set(self, node: ast.Set) -> Any:
        return Members(set, self._values(node.elts))

    def visit_Dict(self, node: ast.Dict) -> Any:
        pairs = []
        for key, value in zip(node.keys, node.values, strict=True):
            pairs += (
                [Entry(True, (self.visit(key), self.visit(value)))]
                if key
                else pairs_in(self.visit(value))
            )
        return cells_from(dict, pairs)

    def visit_Slice(self, node: ast.Slice) -> Any:
        return slice(*(part and self.visit(part) for part in (node.lower, node.upper, node.step)))

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        return attribute_of(self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        whole = self.visit(node.value)
        key = self.visit(node.slice)
        cuts = [part for part in key if isinstance(part, slice)] if isinstance(key, tuple) else []
        if any(is_symbolic((cut.start, cut.stop, cut.step)) for cut in cuts):
            raise RefusalError(
                "slicing an array at a place that depends on the position", "Slice a list."
            )
        if type(whole) is dict and isinstance(key, Num):
            try:
                return item_of(whole, key)
            except TooLargeError:
                whole = as_local(whole)
        found = item_of(whole, key)
        return as_local(found) if isinstance(key, slice) else found

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.MatMult):
            raise RefusalError(
                "a matrix product, whose sums have no fixed order",
                "Write the terms out, or use a batch strategy.",
            )
        left = self.visit(node.left)
        right = self.visit(node.right)
        self._mark(node)
        return as_local(apply(OPERATORS[type(node.op)], left, right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return number(unless(truth(value)), bool)
        return apply(OPERATORS[type(node.op)], value)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        def from_(place: int) -> Any:
            value = self.visit(node.values[place])
            if place == len(node.values) - 1:
                return value
            goes_on = truth(value) if isinstance(node.op, ast.And) else unless(truth(value))
            return _unless_it_goes_on(
                value,
                goes_on,
                flow().under(goes_on, from_, place + 1),
                isinstance(node.op, ast.And),
            )

        return from_(0)

    def visit_Compare(self, node: ast.Compare) -> Any:
        def from_(place: int, left: Any) -> Any:
            right = self.visit(node.comparators[place])
            value = _compare(node.ops[place], left, right)
            if place == len(node.ops) - 1:
                return value
            holds = truth(value)
            return _unless_it_goes_on(
                value, holds, flow().under(holds, from_, place + 1, right), True
            )

        return from_(0, self.visit(node.left))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        test = truth(self.visit(node.test))
        sides = (test, node.body), (unless(test), node.orelse)
        return merge_all([(mask, flow().under(mask, self.visit, side)) for mask, side in sides])

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        return pure(lambda *parts: "".join(parts), *map(self.visit, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        value = self.visit(node.value)
        spec = self.visit(node.format_spec) if node.format_spec else ""
        return pure(lambda each, how: format(_CONVERSIONS[node.conversion](each), how), value, spec)

    def visit_Lambda(self, node: Function) -> Closure:
        given = node.args
        keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        defaults = [self.visit(default) for default in given.defaults]
        return Closure(
            node, self.scope, defaults, {a.arg: self.visit(d) for a, d in keywords if d}, self.file
        )

    def visit_Call(self, node: ast.Call) -> Any:
        function = self.visit(node.func)
        arguments = self._values(node.args)
        keywords = {}
        for keyword in node.keywords:
            value = self.visit(keyword.value)
            for entry in [Entry(True, (keyword.arg, value))] if keyword.arg else pairs_in(value):
                flow().fail(entry.value[0] in keywords)
                keywords[entry.value[0]] = entry.value[1]
                arguments += [] if entry.guard is True else [entry]
        if any(entry.guard is not True or entry.disorder for entry in arguments):
            raise RefusalError(
                "a * or ** whose length depends on the position", "Pass the list itself."
            )
        self._mark(node)
        return flow().call(function, *(entry.value for entry in arguments), **keywords)

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Stream:
        return Stream(self._comprehension(node.generators, node.elt))

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        return Items(list, self._comprehension(node.generators, node.elt))

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        return Members(set, self._comprehension(node.generators, node.elt))

    def visit_DictComp(self, node: ast.DictComp) -> Any:
        pair = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)
        return cells_from(dict, list(self._comprehension(node.generators, pair)))

    def _comprehension(
        self, loops: Sequence[ast.comprehension], element: ast.expr
    ) -> Iterator[Entry]:
        names = [n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)]
        inner = Expressions(Scope(names, self.scope), self.file)
        return inner._produce(
            loops, element, entries_of(self.visit(loops[0].iter)), is_outermost=True
        )

    def _produce(
        self,
        loops: Sequence[ast.comprehension],
        element: ast.expr,
        entries: Iterable[Entry],
        *,
        is_outermost: bool = False,
    ) -> Iterator[Entry]:
        for entry in entries:
            flow().check_size()
            with flow().without_effects(entry.disorder):
                guard = entry.guard
                if flow().under(guard, self.assign, loops[0].target, entry.value) is NOTHING:
                    continue
                for test in loops[0].ifs:
                    passes = flow().under(guard, lambda test=test: truth(self.visit(test)))
                    guard = both(guard, passes is not NOTHING and passes)
                if len(loops) == 1:
                    made = flow().under(guard, self.visit, element)
                else:
                    made = flow().under(guard, lambda: drained(self.visit(loops[1].iter)))
            if made is not NOTHING and len(loops) == 1:
                yield Entry(guard, made, entry.disorder)
            elif made is not NOTHING:
                within = [
                    Entry(both(guard, e.guard), e.value, entry.disorder or e.disorder) for e in made
                ]
                yield from self._produce(loops[1:], element, within)
        if is_outermost:  # a lambda that outlives the loop would see each lane's last element
            late = Unusable(
                RefusalError("a function that outlives its comprehension", "Use a for loop.")
            )
            self.scope.variables = dict.fromkeys(self.scope.names, late)

    def assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self.scope.variables[name] = value
            case ast.Tuple(parts) | ast.List(parts) if not any(
                isinstance(p, ast.Starred) for p in parts
            ):
                values = for_each_case(lambda each: tuple(unpacked(each, len(parts))), value)
                for part, each in zip(parts, values, strict=True):
                    self.assign(part, each)
            case ast.Subscript(whole, key):
                set_item(self.visit(whole), self.visit(key), value)
            case ast.Attribute():
                raise changes_outside()
            case _:
                raise RefusalError("unpacking with *", "Index and slice instead.")


def set_item(whole: Any, key: Any, value: Any) -> None:
    def on_one_case(whole: Any, key: Any) -> None:
        if not isinstance(whole, Items | Cells):
            raise changes_outside()
        whole.set_item(key, value)

    plainly(on_one_case, whole, key)


def _unless_it_goes_on(value: Any, goes_on: Mask, rest: Any, is_and: bool) -> Any:
    """`and` or `or`. Truth values take one instruction."""
    if rest is NOTHING and goes_on is True:
        raise RaisedError
    if all(type(v) is bool or (isinstance(v, Num) and v.types == {bool}) for v in (value, rest)):
        found = number((both if is_and else either)(truth(value), truth(rest)), bool)
        sides = (rest, value) if is_and else (value, rest)
        return found.made_by(pick, value, *sides) if isinstance(found, Num) else found
    return merge(goes_on, rest, value)


def _compare(operator: ast.cmpop, left: Any, right: Any) -> Any:
    if isinstance(operator, ast.In | ast.NotIn):
        found = contains(right, left)
    elif isinstance(operator, ast.Is | ast.IsNot):
        found = identical(left, right)
    else:
        return apply(OPERATORS[type(operator)], left, right)
    return found if isinstance(operator, ast.In | ast.Is) else number(unless(truth(found)), bool)
