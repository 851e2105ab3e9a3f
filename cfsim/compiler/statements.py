"""Statements. Both sides of an `if` run, each in its own lanes, and their variables then join.

A loop is either real (`loops.py`), or unrolled. A loop over a hand is unrolled once for each tile
of the set, and runs in the lanes that hold that tile.
"""

import ast
import operator as op
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from cfsim import supervision
from cfsim.compiler.arrays import Vector
from cfsim.compiler.attributes import attribute_of, set_attribute
from cfsim.compiler.expressions import OPERATORS, Expressions, set_item
from cfsim.compiler.flow import (
    NOTHING,
    SIMPLIFY,
    Mask,
    Nothing,
    OutsideChangeError,
    RaisedError,
    RefusalError,
    both,
    either,
    flow,
    in_all,
    in_any,
    unless,
)
from cfsim.compiler.lists import Items, item_of, kind_of
from cfsim.compiler.lookups import Listed, types_of
from cfsim.compiler.loops import State
from cfsim.compiler.mappings import Members
from cfsim.compiler.operators import apply, entries_of, holds, identical, truth
from cfsim.compiler.rows import can_loop, fold
from cfsim.compiler.scopes import UNBOUND, Branch, Scope, joined_variables
from cfsim.compiler.syntax import Function, assigned_in, names_in
from cfsim.compiler.values import (
    Collection,
    Entry,
    Operation,
    Unusable,
    Value,
    as_num,
    for_each_case,
    merge,
    merge_all,
    number,
)

_MOST_CERTAIN_TURNS = 2000  # iterations of a `while` that is the same in every lane


class _Return(NamedTuple):
    branch: Branch
    value: Value


class _Escapes(NamedTuple):
    """How many branches have left early so far. While it stays the same, no lane has left."""

    returns: int
    breaks: int
    continues: int


class Body(Expressions):
    """Compiles the statements of one call of a function."""

    def __init__(self, scope: Scope, file: str | None) -> None:
        super().__init__(scope, file)
        self._returns: list[_Return] = []
        self._breaks: list[Branch] = []
        self._continues: list[Branch] = []

    def result(self, syntax: Function) -> Value:
        """Run the function, and merge what its branches return."""
        if isinstance(syntax, ast.Lambda):
            return self.visit(syntax.body)
        began = flow().live
        try:
            self._run(syntax.body)
            self._return(None)
        finally:
            flow().live = began
        self.scope.variables = {name: self._final_value(name) for name in self.scope.names}
        if not self._returns:
            raise RaisedError
        return merge_all([(branch.lanes, value) for branch, value in self._returns])

    def _final_value(self, name: str) -> Value:
        """Return a variable as an inner function would see it after this one has returned."""
        ends = [each.branch.variables for each in self._returns]
        if not ends:
            return UNBOUND
        if all(end.get(name) is ends[0].get(name) for end in ends):
            return ends[0].get(name, UNBOUND)
        return Unusable(
            RefusalError(
                "an inner function that is used after one of several return statements",
                "Use a single return statement.",
            )
        )

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if flow().live is False:
                return
            self.statement_lanes = flow().live
            try:
                self.visit(statement)
            except RaisedError:
                if not isinstance(statement, ast.Raise):
                    flow().notes.add("unread code")
                flow().live = False

    def _here(self) -> Branch:
        return Branch(flow().live, self.scope.variables)

    def _leave(self, exits: list[Branch]) -> None:
        """Stop the running lanes, which continue when `exits` are joined."""
        if flow().live is not False:
            exits.append(self._here())
        flow().live = False

    def _return(self, value: Value) -> None:
        if flow().live is not False:
            self._returns.append(_Return(self._here(), value))
        flow().live = False

    def _escapes(self) -> _Escapes:
        return _Escapes(len(self._returns), len(self._breaks), len(self._continues))

    def _join(self, branches: Sequence[Branch], lanes: Mask | None = None) -> None:
        """Merge the branches. `lanes` is the union of their lanes, if that is already known."""
        branches = [branch for branch in branches if branch.lanes is not False]
        if not branches:
            flow().live = False
            return
        self.scope.variables = joined_variables(branches)
        flow().live = in_any(branch.lanes for branch in branches) if lanes is None else lanes

    def _branch(self, test: Mask, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        """Run each side in its own lanes, and join them."""
        if test is True:
            then()
            return
        if test is False:
            otherwise()
            return
        start = self._here()
        escapes = self._escapes()
        fails = unless(test)
        yes = self._side(start, test, then)
        no = self._side(start, fails, otherwise)
        if self._escapes() != escapes:
            self._join([yes, no])
        elif yes.lanes is False or no.lanes is False:
            self._join([yes, no], start.lanes)
        else:  # the test alone distinguishes the two sides
            self._join([Branch(test, yes.variables), no], start.lanes)

    def _side(self, start: Branch, mask: Mask, run: Callable[[], None]) -> Branch:
        flow().live = both(start.lanes, mask)
        self.scope.variables = dict(start.variables)
        run()
        return self._here()

    def visit_If(self, node: ast.If) -> None:
        self._branch(
            self._test(node.test),
            lambda: self._run(node.body),
            lambda: self._run(node.orelse),
        )

    def visit_For(self, node: ast.For) -> None:
        iterable = self.visit(node.iter)
        # A generator would read the variables of one pass before they were in place.
        if can_loop(iterable) and not getattr(iterable, "runs_users_code", False):
            with self._loop(node.orelse):
                self._real_for(node, iterable)
        else:
            self._written_out_for(node, entries_of(iterable))

    def _real_for(self, node: ast.For, iterable: Value) -> None:
        """Run a loop that carries its variables, and the lanes that have broken or returned."""
        began = flow().live
        outer = self.scope.variables
        names = sorted(assigned_in(node) & self.scope.names)
        returns = self._returns

        def step(state: State, entry: Entry) -> State:
            broke, returned, result, *values = state
            self.scope.variables = outer | dict(zip(names, values, strict=True))
            self._returns = []
            self._breaks = []
            goes_on = both(entry.guard, unless(either(truth(broke), truth(returned))))
            turn = partial(self._turn, node.body, node.target, entry.value)
            self._branch(goes_on, turn, lambda: None)
            broke = number(in_any([truth(broke), *(each.lanes for each in self._breaks)]), bool)
            for branch, value in self._returns:
                returned = number(either(truth(returned), branch.lanes), bool)
                result = merge(branch.lanes, value, result)
            self._join([*self._breaks, self._here()], began)
            flow().live = began
            return broke, returned, result, *(self.scope.variables.get(n, UNBOUND) for n in names)

        start = (False, False, NOTHING, *(outer.get(name, UNBOUND) for name in names))
        broke, returned, result, *values = fold(iterable, start, step)
        self.scope.variables = outer | dict(zip(names, values, strict=True))
        self._returns = returns
        self._breaks = []
        if result is not NOTHING:
            unknown = dict.fromkeys(names, Unusable(flow().no_real_loop()))
            returns.append(_Return(Branch(both(began, truth(returned)), outer | unknown), result))
        if truth(broke) is not False:
            self._breaks.append(Branch(both(began, truth(broke)), dict(self.scope.variables)))
        flow().live = both(began, unless(either(truth(broke), truth(returned))))

    def _written_out_for(self, node: ast.For, entries: Iterator[Entry]) -> None:
        counters = _counters_in(node)
        unknown_order = None
        with self._loop(node.orelse):
            while flow().live is not False:
                entry = self._next(entries)
                if entry is None:
                    break
                if entry.unknown_order and counters is None:
                    raise entry.unknown_order
                unknown_order = unknown_order or entry.unknown_order
                with flow().without_effects(entry.unknown_order):
                    turn = partial(self._turn, node.body, node.target, entry.value)
                    self._branch(entry.guard, turn, lambda: None)
        if unknown_order and flow().live is not False:
            # Only ints add up the same in any order, and which element came last is not known.
            for name in counters or ():
                total = as_num(self.scope.variables.get(name))
                if total is None or total.lanes.is_real:
                    raise unknown_order
            for name in names_in(node.target):
                self.scope.variables[name] = Unusable(unknown_order)

    def _next(self, entries: Iterator[Entry]) -> Entry | None:
        try:
            return next(entries, None)
        except RaisedError:
            flow().live = False
            return None

    def visit_While(self, node: ast.While) -> None:
        finished: list[Branch] = []
        with self._loop(node.orelse, finished):
            uncertain_turns = 0  # those that only some of the first turn's lanes take
            first_lanes = None
            for _ in range(_MOST_CERTAIN_TURNS):
                lanes = flow().live
                self.statement_lanes = lanes
                test = NOTHING if lanes is False else self._test_or_nothing(node.test)
                if test is NOTHING:
                    flow().live = False
                    return
                finished.append(Branch(both(lanes, unless(test)), dict(self.scope.variables)))
                flow().live = both(lanes, test)
                if first_lanes is None:
                    first_lanes = flow().live
                elif flow().live is not first_lanes:
                    uncertain_turns += 1
                if flow().live is False or uncertain_turns >= flow().plan.while_turns:
                    break
                self._turn(node.body)
            self._mark(node.test)
            if flow().live is True:
                raise RefusalError(
                    f"a while loop of over {_MOST_CERTAIN_TURNS:,} iterations", SIMPLIFY
                )
            flow().fail(flow().live, is_long_loop=True)
            flow().live = False

    def _test_or_nothing(self, test: ast.expr) -> Mask | Nothing:
        try:
            return self._test(test)
        except RaisedError:
            return NOTHING

    @contextmanager
    def _loop(
        self, otherwise: Sequence[ast.stmt], finished: Sequence[Branch] = ()
    ) -> Iterator[None]:
        """Wrap a loop: afterwards run its `else`, and resume the lanes that met `break`.

        The iterations may add to `finished` the branches for which the loop has ended.
        """
        began = flow().live
        before = self._escapes()
        outer_breaks = self._breaks
        outer_continues = self._continues
        self._breaks = []
        self._continues = []
        yield
        breaks = self._breaks
        self._breaks = outer_breaks
        self._continues = outer_continues
        self._join([*finished, self._here()])
        self._run(otherwise)
        self._join([*breaks, self._here()], began if self._escapes() == before else None)

    def _turn(
        self, body: Sequence[ast.stmt], target: ast.expr | None = None, element: Value = None
    ) -> None:
        """Run a loop's body once, and resume the lanes that met `continue`."""
        flow().check_size()
        began = flow().live
        before = self._escapes()
        try:
            if target is not None:
                self.assign(target, element)
            self._run(body)
        except RaisedError:
            flow().live = False
        continues = self._continues
        self._continues = []
        after = self._escapes()
        has_all_lanes = after.returns == before.returns and after.breaks == before.breaks
        self._join([*continues, self._here()], began if has_all_lanes else None)

    def visit_Break(self, _node: ast.Break) -> None:
        self._leave(self._breaks)

    def visit_Continue(self, _node: ast.Continue) -> None:
        self._leave(self._continues)

    def visit_Return(self, node: ast.Return) -> None:
        self._return(self.visit(node.value) if node.value else None)

    def visit_Pass(self, _node: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        parts = [node.value]
        is_unseen = supervision.monitor.discards_output and _looks_like_print(node.value)
        if is_unseen and self.scope.read("print") is print:
            parts = list(_unformatted(cast(ast.Call, node.value).args))  # these may still raise
        for part in parts:
            self.visit(part)

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if type(node.op) not in OPERATORS:
            raise OutsideChangeError
        update = partial(for_each_case, partial(_in_place, OPERATORS[type(node.op)]))
        if isinstance(node.target, ast.Name):
            old = self.scope.read(node.target.id)
            self.assign(node.target, update(old, self.visit(node.value)))
        elif isinstance(node.target, ast.Attribute):
            owner = self.visit(node.target.value)
            old = attribute_of(owner, node.target.attr)
            set_attribute(owner, node.target.attr, update(old, self.visit(node.value)))
        else:
            whole = self.visit(node.target.value)
            key = self.visit(node.target.slice)
            set_item(whole, key, update(item_of(whole, key), self.visit(node.value)))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise RefusalError(
                "a decorator on an inner function", "Define it at the top level of the file."
            )
        self.scope.variables[node.name] = self.visit_Lambda(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            home = node.module if isinstance(node, ast.ImportFrom) else alias.name
            if home not in _LOADED or (isinstance(node, ast.ImportFrom) and node.level):
                raise RefusalError(
                    f"importing {home} inside the function", "Import it at the top of the file."
                )
            value: Value = sys.modules[home]
            if isinstance(node, ast.ImportFrom):
                value = attribute_of(value, alias.name)
            self.scope.variables[alias.asname or alias.name] = value

    visit_ImportFrom = visit_Import

    def visit_Raise(self, _node: ast.Raise) -> None:
        flow().throw()

    def visit_Assert(self, node: ast.Assert) -> None:
        if not sys.flags.optimize:
            flow().fail(unless(self._test(node.test)))

    def visit_Try(self, node: ast.Try) -> None:
        """Compile a `try` without its handlers, since a lane that raises is left to Python."""
        if node.finalbody:
            raise RefusalError("`finally`", "Put its statements after the try.")
        flow().notes.add("unread code")
        self._run([*node.body, *node.orelse])

    def visit_Match(self, node: ast.Match) -> None:
        subject = self.visit(node.subject)

        def from_(place: int) -> None:
            if place < len(node.cases):
                case = node.cases[place]
                self.statement_lanes = flow().live
                fits = self._fits(case.pattern, subject)
                if case.guard:
                    passes = flow().under(fits, self._test_or_nothing, case.guard)
                    fits = False if passes is NOTHING else both(fits, passes)
                self._branch(fits, lambda: self._run(case.body), lambda: from_(place + 1))

        from_(0)

    def _fits(self, pattern: ast.pattern, subject: Value) -> Mask:
        match pattern:
            case ast.MatchValue(value):
                return holds(op.eq, subject, self.visit(value))
            case ast.MatchSingleton(value):
                return truth(identical(subject, value))
            case ast.MatchOr(patterns):
                return in_any(self._fits(each, subject) for each in patterns)
            case ast.MatchAs(None, None):
                return True
            case ast.MatchSequence(patterns) if isinstance(subject, tuple):
                fits = [
                    self._fits(each, part) for each, part in zip(patterns, subject, strict=False)
                ]
                if not any(isinstance(each, ast.MatchStar) for each in patterns):
                    return len(patterns) == len(subject) and in_all(fits)
        raise RefusalError("a match pattern that binds a name", "Use if and elif.")


_LOADED = "math", "collections", "itertools", "operator", "functools", "heapq", "numpy", "cfsim"


def _in_place(operation: Operation, left: Value, right: Value) -> Value:
    """Compile `+=` and similar operators, which change a list or a set and rebind anything else."""
    if isinstance(left, Vector):
        return left.update(operation, right)
    if isinstance(left, Items) and (left.kind, operation) == (list, op.add):
        if np.ndarray in {kind_of(right), *types_of(right)}:  # numpy makes a new array instead
            return apply(operation, left, right)
        left.extend(right)
        return left
    if isinstance(left, Members) and left.kind is set:
        for_each_case(left.become, apply(operation, left, right))
        return left
    held = left.lookup.values if isinstance(left, Listed) else [left]
    is_list = isinstance(left, Collection) and left.kind not in (tuple, frozenset)
    if is_list or any(isinstance(each, list | set | dict | np.ndarray) for each in held):
        raise OutsideChangeError
    return apply(operation, left, right)


def _counters_in(loop: ast.For) -> set[str] | None:
    """Return the names that a loop adds to, if it does nothing else; or else None.

    The order of such a loop does not matter.
    """
    counters: set[str] = set()

    def only_counts(statements: Sequence[ast.stmt]) -> bool:
        for statement in statements:
            match statement:
                case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub()):
                    counters.add(name)
                case ast.If(_, body, orelse) if only_counts(body) and only_counts(orelse):
                    pass
                case ast.Continue() | ast.Pass():
                    pass
                case _:
                    return False
        return True

    nodes = [node for statement in loop.body for node in ast.walk(statement)]
    assigns_in_passing = any(isinstance(node, ast.NamedExpr) for node in nodes)
    if not only_counts(loop.body) or loop.orelse or assigns_in_passing:
        return None
    read = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    return None if counters & read else counters


def _looks_like_print(call: ast.expr) -> bool:
    """Return whether this calls something named `print`, for output to the terminal."""
    if not (isinstance(call, ast.Call) and ast.unparse(call.func) == "print"):
        return False
    return all(
        ast.unparse(keyword.value) in ("sys.stdout", "sys.stderr")
        if keyword.arg == "file"
        else keyword.arg in ("sep", "end", "flush") and isinstance(keyword.value, ast.Constant)
        for keyword in call.keywords
    )


def _unformatted(arguments: Sequence[ast.expr]) -> Iterator[ast.expr]:
    """Yield these expressions, with each f-string replaced by the expressions in it."""
    for argument in arguments:
        if isinstance(argument, ast.JoinedStr):
            parts = [part for part in argument.values if isinstance(part, ast.FormattedValue)]
            yield from _unformatted([part.value for part in parts])
        else:
            yield argument
