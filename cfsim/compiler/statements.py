"""Statements. Both sides of an `if` run, each in its own lanes, and their variables then join.

Loops are written out: over a hand, once for each tile of the set, in the lanes that hold it.
"""

import ast
import operator as op
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import numpy as np

from cfsim.compiler.attributes import attribute_of, changes_outside
from cfsim.compiler.expressions import OPERATORS, Expressions, set_item
from cfsim.compiler.flow import (
    NOTHING,
    SIMPLIFY,
    Mask,
    RaisedError,
    RefusalError,
    both,
    either,
    flow,
    unless,
)
from cfsim.compiler.lists import Items, item_of
from cfsim.compiler.lookups import Listed
from cfsim.compiler.mappings import Members
from cfsim.compiler.operators import apply, entries_of, identical, truth
from cfsim.compiler.scopes import UNBOUND, Scope, Variables, joined_variables
from cfsim.compiler.syntax import Function
from cfsim.compiler.values import Collection, Entry, Unusable, as_num, for_each_case, merge_all

Path = tuple[Mask, Variables]
_MOST_CERTAIN_TURNS = 2000


class Body(Expressions):
    """One call of a function."""

    def __init__(self, scope: Scope, file: str | None) -> None:
        super().__init__(scope, file)
        self._returns: list[tuple[Path, Any]] = []
        self._breaks: list[Path] = []
        self._continues: list[Path] = []

    def result(self, syntax: Function) -> Any:
        if isinstance(syntax, ast.Lambda):
            return self.visit(syntax.body)
        entry = flow().live
        try:
            self._run(syntax.body)
            self._leave(self._returns, None)
        finally:
            flow().live = entry
        ends = [variables for (_, variables), _ in self._returns] or [{}]
        late = Unusable(
            RefusalError("a function that outlives one with several returns", "Return once.")
        )
        self.scope.variables = {
            name: ends[0].get(name, UNBOUND)
            if all(e.get(name) is ends[0].get(name) for e in ends)
            else late
            for name in self.scope.names
        }
        if not self._returns:
            raise RaisedError
        return merge_all([(lanes, value) for (lanes, _), value in self._returns])

    def _run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if flow().live is False:
                return
            self.statement_lanes = flow().live
            try:
                self.visit(statement)
            except RaisedError:
                flow().live = False

    def _here(self) -> Path:
        return flow().live, self.scope.variables

    def _leave(self, exits: list[Any], *value: Any) -> None:
        if flow().live is not False:
            exits.append((self._here(), *value) if value else self._here())
        flow().live = False

    def _escapes(self) -> tuple[int, int, int]:
        return len(self._returns), len(self._breaks), len(self._continues)

    def _join(self, paths: Sequence[Path], lanes: Mask = None) -> None:
        """Go on along all of `paths`. `lanes` are theirs together, where that is known already."""
        if not (paths := [path for path in paths if path[0] is not False]):
            flow().live = False
            return
        self.scope.variables = joined_variables(paths)
        flow().live = reduce(either, (mask for mask, _ in paths)) if lanes is None else lanes

    def _branch(self, test: Mask, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        if isinstance(test, bool):
            (then if test else otherwise)()
            return
        (entry, before) = self._here()
        escapes = self._escapes()
        paths = []
        for mask, side in (test, then), (unless(test), otherwise):
            flow().live, self.scope.variables = both(entry, mask), dict(before)
            side()
            paths.append(self._here())
        if self._escapes() == escapes and all(lanes is not False for lanes, _ in paths):
            self._join([(test, paths[0][1]), paths[1]], entry)
        else:
            self._join(paths, entry if self._escapes() == escapes else None)

    def visit_If(self, node: ast.If) -> None:
        self._branch(
            truth(self.visit(node.test)),
            lambda: self._run(node.body),
            lambda: self._run(node.orelse),
        )

    def visit_For(self, node: ast.For) -> None:
        entries = entries_of(self.visit(node.iter))
        counters = _counters_in(node)
        disorder = None
        with self._loop(node.orelse):
            while flow().live is not False and (entry := self._next(entries)):
                if entry.disorder and counters is None:
                    raise entry.disorder
                disorder = disorder or entry.disorder
                with flow().without_effects(entry.disorder):
                    turn = partial(self._turn, node.body, (node.target, entry.value))
                    self._branch(entry.guard, turn, lambda: None)
        if disorder and flow().live is not False:
            variables = self.scope.variables
            for name in counters or ():
                if (total := as_num(variables.get(name))) is None or total.lanes.is_real:
                    raise disorder
            variables |= {
                n.id: Unusable(disorder) for n in ast.walk(node.target) if isinstance(n, ast.Name)
            }

    def _next(self, entries: Iterator[Entry]) -> Entry | None:
        try:
            return next(entries, None)
        except RaisedError:
            flow().live = False
            return None

    def visit_While(self, node: ast.While) -> None:
        finished: list[Path] = []
        with self._loop(node.orelse, finished):
            turns = 0
            first = None
            for _ in range(_MOST_CERTAIN_TURNS):
                self.statement_lanes = lanes = flow().live
                if (test := flow().under(lanes is not False, self._test, node.test)) is NOTHING:
                    flow().live = False
                    return
                finished.append((both(lanes, unless(test)), dict(self.scope.variables)))
                flow().live = both(lanes, test)
                turns += first is not None and flow().live is not first
                first = flow().live if first is None else first
                if flow().live is False or turns >= flow().plan.while_turns:
                    break
                self._turn(node.body)
            self._mark(node.test)
            if flow().live is True:
                raise RefusalError(f"a while loop of over {_MOST_CERTAIN_TURNS:,} turns", SIMPLIFY)
            flow().fail(flow().live, is_long_loop=True)
            flow().live = False

    def _test(self, test: ast.expr) -> Mask:
        try:
            return truth(self.visit(test))
        except RaisedError:
            return NOTHING

    @contextmanager
    def _loop(self, otherwise: Sequence[ast.stmt], finished: Sequence[Path] = ()) -> Iterator[None]:
        entry = flow().live
        returns = len(self._returns)
        outer = (self._breaks, self._continues)
        self._breaks = []
        self._continues = []
        yield
        breaks = self._breaks
        (self._breaks, self._continues) = outer
        escapes = self._escapes()
        self._join([*finished, self._here()])
        self._run(otherwise)
        is_whole = len(self._returns) == returns and self._escapes() == escapes
        self._join([*breaks, self._here()], entry if is_whole else None)

    def _turn(self, body: Sequence[ast.stmt], assigned: tuple[ast.expr, Any] | None = None) -> None:
        flow().check_size()
        entry = flow().live
        escapes = self._escapes()[:2]
        try:
            if assigned:
                self.assign(*assigned)
            self._run(body)
        except RaisedError:
            flow().live = False
        continues = self._continues
        self._continues = []
        self._join([*continues, self._here()], entry if self._escapes()[:2] == escapes else None)

    def visit_Break(self, _node: ast.Break) -> None:
        self._leave(self._breaks)

    def visit_Continue(self, _node: ast.Continue) -> None:
        self._leave(self._continues)

    def visit_Return(self, node: ast.Return) -> None:
        self._leave(self._returns, self.visit(node.value) if node.value else None)

    def visit_Pass(self, _node: ast.Pass) -> None:
        pass

    def visit_Expr(self, node: ast.Expr) -> None:
        self.visit(node.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self.assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if type(node.op) not in OPERATORS or isinstance(node.target, ast.Attribute):
            raise changes_outside()
        update = partial(for_each_case, partial(_in_place, OPERATORS[type(node.op)]))
        if isinstance(node.target, ast.Name):
            self.assign(
                node.target, update(self.scope.read(node.target.id), self.visit(node.value))
            )
        else:
            whole = self.visit(node.target.value)
            key = self.visit(node.target.slice)
            set_item(whole, key, update(item_of(whole, key), self.visit(node.value)))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        if node.decorator_list:
            raise RefusalError("a decorator on an inner function", "Define it outside.")
        self.scope.variables[node.name] = self.visit_Lambda(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            home = node.module if isinstance(node, ast.ImportFrom) else alias.name
            if home not in _LOADED or (isinstance(node, ast.ImportFrom) and node.level):
                raise RefusalError(
                    f"importing {home} inside the function", "Import it at the top of the file."
                )
            value = sys.modules[home]
            self.scope.variables[alias.asname or alias.name] = (
                attribute_of(value, alias.name) if isinstance(node, ast.ImportFrom) else value
            )

    visit_ImportFrom = visit_Import

    def visit_Raise(self, _node: ast.Raise) -> None:
        flow().throw()

    def visit_Assert(self, node: ast.Assert) -> None:
        if not sys.flags.optimize:
            flow().fail(unless(truth(self.visit(node.test))))

    def visit_Try(self, node: ast.Try) -> None:
        """A lane that raises is left to Python, so only Python ever reaches a handler."""
        if node.finalbody:
            raise RefusalError("`finally`", "Put its statements after the try.")
        self._run([*node.body, *node.orelse])

    def visit_Match(self, node: ast.Match) -> None:
        subject = self.visit(node.subject)

        def from_(place: int) -> None:
            if place < len(node.cases):
                case = node.cases[place]
                self.statement_lanes = flow().live
                fits = self._fits(case.pattern, subject)
                if case.guard:
                    passes = flow().under(fits, self._test, case.guard)
                    fits = both(fits, passes is not NOTHING and passes)
                self._branch(fits, lambda: self._run(case.body), lambda: from_(place + 1))

        from_(0)

    def _fits(self, pattern: ast.pattern, subject: Any) -> Mask:
        match pattern:
            case ast.MatchValue(value):
                return truth(apply(op.eq, subject, self.visit(value)))
            case ast.MatchSingleton(value):
                return truth(identical(subject, value))
            case ast.MatchOr(patterns):
                return reduce(either, (self._fits(each, subject) for each in patterns))
            case ast.MatchAs(None, None):
                return True
            case ast.MatchSequence(patterns) if isinstance(subject, tuple):
                fits = [
                    self._fits(each, part) for each, part in zip(patterns, subject, strict=False)
                ]
                if not any(isinstance(each, ast.MatchStar) for each in patterns):
                    return reduce(both, fits, len(patterns) == len(subject))
        raise RefusalError("a pattern that binds a name", "Use if and elif.")


_LOADED = "math", "collections", "itertools", "operator", "functools", "heapq", "numpy", "cfsim"


def _in_place(operation: Any, left: Any, right: Any) -> Any:
    if isinstance(left, Items) and (left.kind, operation) == (list, op.add):
        left.extend(right)
        return left
    if isinstance(left, Members) and left.kind is set:
        for_each_case(left.become, apply(operation, left, right))
        return left
    held = left.lookup.values if isinstance(left, Listed) else [left]
    is_list = isinstance(left, Collection) and left.kind not in (tuple, frozenset)
    if is_list or any(isinstance(each, list | set | dict | np.ndarray) for each in held):
        raise changes_outside()
    return apply(operation, left, right)


def _counters_in(loop: ast.For) -> set[str] | None:
    """The names that it adds to, if it does nothing else. Its order then does not matter."""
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
    if (
        not only_counts(loop.body)
        or loop.orelse
        or any(isinstance(n, ast.NamedExpr) for n in nodes)
    ):
        return None
    read = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    return None if counters & read else counters
