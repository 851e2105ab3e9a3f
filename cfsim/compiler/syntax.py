"""The syntax tree of a function, checked to be that of the code that is loaded."""

import __future__

import ast
import inspect
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType

from cfsim.compiler.bytecode import nested_code
from cfsim.compiler.flow import RefusalError

Function = ast.FunctionDef | ast.Lambda
_SCOPES = (
    ast.FunctionDef,
    ast.Lambda,
    ast.ClassDef,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)


def syntax_of(code: CodeType) -> Function:
    """Find the syntax tree of some loaded code, and refuse if its source does not match."""
    try:
        linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename) or inspect.findsource(code)[0])
    except (OSError, IndexError, SyntaxError):
        text = _command_line_source()
    found = _matching(code, text)
    if found is None:
        raise RefusalError(
            f"{code.co_name}, whose source cannot be found or has changed since it was loaded",
            "Define it in a file or a notebook cell, then reload the file or run the cell again.",
        )
    return found


def _command_line_source() -> str:
    """Return the program that was run with `python -c`, if there was one."""
    if "-c" not in sys.orig_argv[:-1]:
        return ""
    return sys.orig_argv[sys.orig_argv.index("-c") + 1]


@lru_cache(maxsize=1024)
def _matching(code: CodeType, text: str) -> Function | None:
    """Find the one function in a text that compiles to this code."""
    future = code.co_flags & __future__.annotations.compiler_flag
    tree = _parsed(text)
    own = [
        node
        for node in tree.body
        if _first_line(node) <= code.co_firstlineno <= (node.end_lineno or 0)
    ]
    # A notebook compiles each statement of a cell alone, and that can give other instructions.
    units = [None, *(tree.body.index(node) for node in own)]
    if not any(code in _compiled(text, unit, future) for unit in units):
        return None
    named = [
        node
        for statement in own
        for node in ast.walk(statement)
        if isinstance(node, Function)
        and getattr(node, "name", "<lambda>") == code.co_name
        and _first_line(node) == code.co_firstlineno
    ]
    if len(named) > 1:  # lambdas on one line are told apart by the columns of their instructions
        spans = {(line, start, last, end) for line, last, start, end in code.co_positions()}
        named = [
            node for node in named if isinstance(node, ast.Lambda) and _own_spans(node) & spans
        ]
    return named[0] if len(named) == 1 else None


@lru_cache(maxsize=32)
def _parsed(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@lru_cache(maxsize=128)
def _compiled(text: str, statement: int | None, flags: int) -> list[CodeType]:
    """List all the code in one statement of a text, or with None in the whole of it."""
    body = _parsed(text).body
    module = ast.Module(body if statement is None else [body[statement]], [])
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(nested_code(compile(module, "", "exec", flags, dont_inherit=True)))
    except SyntaxError:
        return []


def _first_line(node: ast.stmt | ast.Lambda) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _own_spans(function: ast.Lambda) -> set[tuple[int | None, ...]]:
    nodes = [node for node in own_nodes(function) if isinstance(node, ast.expr)]
    return {(n.lineno, n.col_offset, n.end_lineno, n.end_col_offset) for n in nodes}


def own_nodes(function: Function) -> Iterator[ast.AST]:
    """List the nodes of a function's body, without what lies inside the scopes that it holds."""
    waiting: list[ast.AST] = (
        list(function.body) if isinstance(function.body, list) else [function.body]
    )
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def names_in(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


@lru_cache(maxsize=1024)
def local_names(function: Function) -> frozenset[str]:
    """Return the names that a function binds. Refuse one that yields or binds outer names."""
    names = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    for node in own_nodes(function):
        match node:
            case ast.Yield() | ast.YieldFrom() | ast.Await():
                raise RefusalError(
                    "a function that yields", "Return a list or a generator expression."
                )
            case ast.Global() | ast.Nonlocal():
                raise RefusalError(
                    "`global` or `nonlocal`",
                    "Return the value instead. To remember things between turns, write a class.",
                )
            case (
                ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name)
            ):
                names.add(name)
            case ast.MatchAs(_, str(name)) | ast.ExceptHandler(_, str(name)):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
    return frozenset(names)


def assigned_in(loop: ast.For) -> set[str]:
    """Return at least the names that a loop may bind."""
    names = set()
    for node in ast.walk(loop):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name):
                names.add(name)
            case ast.alias(name, other_name):
                names.add(other_name or name)
    return names
