"""Calling any value."""

import inspect
import operator as op
from collections.abc import Callable
from functools import cache, lru_cache, partial, reduce
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from cfsim.compiler.attributes import Native, attribute_of
from cfsim.compiler.expressions import OPERATORS, Closure
from cfsim.compiler.flow import NOTHING, RefusalError, flow
from cfsim.compiler.inert import PURE_FUNCTIONS
from cfsim.compiler.library import BUILTINS
from cfsim.compiler.lists import item_of
from cfsim.compiler.lookups import pure
from cfsim.compiler.mappings import as_local
from cfsim.compiler.operators import apply, plainly
from cfsim.compiler.origins import is_installed, is_library
from cfsim.compiler.parameterised import Parameterised
from cfsim.compiler.scopes import Scope, Variables, outside
from cfsim.compiler.statements import Body
from cfsim.compiler.syntax import local_names, syntax_of
from cfsim.compiler.values import Collection, Num, Symbolic, is_symbolic

_DEEPEST = 24
_CACHED = type(cache(len))
_OURS = str(Path(__file__).parent.parent)


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return plainly(lambda each: _call(each, arguments, keywords), function)


def _call(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if isinstance(function, Closure):
        return _run(function, arguments, keywords)
    if isinstance(function, Native):
        return _natively(function.function, arguments, keywords)
    if isinstance(function, Symbolic | tuple) or not callable(function):
        flow().throw()
    if type(function) is MethodType and isinstance(function.__func__, FunctionType):
        return _call(function.__func__, (function.__self__, *arguments), keywords)
    if type(function) is partial:
        given = outside(function, "arguments", lambda: (function.args, function.keywords))
        return call(function.func, *given[0], *arguments, **given[1] | keywords)
    if isinstance(function, Parameterised) and function.arity:
        params = outside(function, "params", lambda: dict(function.params))
        changes = dict(zip(params, arguments[function.arity :], strict=False))
        return call(
            function.definition, *arguments[: function.arity], **params | changes | keywords
        )
    if type(function) is _CACHED and all(
        _is_plain_int(each) for each in (*arguments, *keywords.values())
    ):
        result = call(function.__wrapped__, *arguments, **keywords)
        if not isinstance(result, Collection):  # a list would be shared between the calls
            return result
    if isinstance(function, FunctionType) and not is_library(function):
        return _run(_closure_of(function), arguments, keywords)
    if (result := _call_library(function, arguments, keywords)) is not NOTHING:
        return result
    own_call = inspect.getattr_static(type(function), "__call__", None)
    if (
        isinstance(own_call, FunctionType)
        and not is_installed(type(function))
        and not is_library(own_call)
    ):
        return _call(own_call, (function, *arguments), keywords)
    if function is print:
        raise RefusalError("print()", "Take it out once you have seen what you wanted.")
    raise RefusalError(
        f"the call to {getattr(function, '__name__', type(function).__name__)}",
        "Use tuples, lists and math instead; or, for a model, a batch strategy.",
    )


def _call_library(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if type(function).__hash__ is None:
        return NOTHING
    if function in BUILTINS:
        return _natively(BUILTINS[function], arguments, keywords)
    is_ufunc = (
        isinstance(function, np.ufunc)
        and len(arguments) == function.nin
        and function is not np.matmul
    )
    if (
        function in PURE_FUNCTIONS or function in OPERATORS.values() or is_ufunc
    ) and "out" not in keywords:
        if not keywords:
            return apply(function, *arguments)
        count = len(arguments)
        return pure(
            lambda *all_: function(*all_[:count], **dict(zip(keywords, all_[count:], strict=True))),
            *arguments,
            *keywords.values(),
        )
    if function in (op.itemgetter, op.attrgetter) and not is_symbolic(arguments):
        return pure(function, *arguments)
    if type(function) in (op.itemgetter, op.attrgetter) and len(arguments) == 1:
        kind, names = function.__reduce__()
        get = (
            item_of
            if kind is op.itemgetter
            else lambda owner, path: reduce(attribute_of, path.split("."), owner)
        )
        parts = tuple(get(arguments[0], name) for name in names)
        return parts if len(parts) > 1 else parts[0]
    if function is partial and arguments:
        return Native(lambda *more, **named: call(*arguments, *more, **keywords | named))
    if function is getattr and len(arguments) == 2 and type(arguments[1]) is str:
        return attribute_of(*arguments)
    if isinstance(function, type) and "_fields" in vars(function) and issubclass(function, tuple):
        return _natively(function, arguments, keywords)
    return NOTHING


def _natively(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    try:
        _signature_of(getattr(function, "__func__", function)).bind(
            *[None][: inspect.ismethod(function)], *arguments, **keywords
        )
    except TypeError:
        raise RefusalError(
            "a call with those arguments", "Check them, or use a simpler form."
        ) from None
    return function(*arguments, **keywords)


_signature_of = lru_cache(maxsize=256)(inspect.signature)


def _is_plain_int(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Num) and value.types == {int})


def _closure_of(function: FunctionType) -> Closure:
    code, defaults, keywords = outside(
        function,
        "definition",
        lambda: (function.__code__, function.__defaults__, function.__kwdefaults__),
    )
    file = None if code.co_filename.startswith((_OURS, "<cfsim ")) else code.co_filename
    if (key := ("syntax", function)) not in flow().memo:
        flow().memo[key] = syntax_of(code)
    return Closure(flow().memo[key], function, defaults or (), keywords or {}, file)


def _run(function: Closure, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    current = flow()
    place = flow().place
    if current.depth > _DEEPEST:
        raise RefusalError(
            "recursion whose depth depends on the position", "Use a loop over a fixed range."
        )
    current.check_size()
    scope = Scope(local_names(function.syntax), function.scope)
    scope.variables = _bound(function, arguments, keywords)
    current.depth += 1
    try:
        result = Body(scope, function.file).result(function.syntax)
    finally:
        current.depth -= 1
    current.place = place
    return result


def _bound(function: Closure, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Variables:
    given = function.syntax.args
    names = [each.arg for each in (*given.posonlyargs, *given.args)]
    by_keyword = [each.arg for each in (*given.args, *given.kwonlyargs)]
    variables = dict(zip(names, arguments, strict=False))
    extra = {name: value for name, value in keywords.items() if name not in by_keyword}
    is_twice = any(name in variables for name in keywords if name not in extra)
    flow().fail(
        is_twice
        or (len(arguments) > len(names) and not given.vararg)
        or (bool(extra) and not given.kwarg)
    )
    defaults = (
        dict(zip(names[::-1], function.defaults[::-1], strict=False)) | function.keyword_defaults
    )
    variables = (
        defaults | variables | {name: keywords[name] for name in keywords if name not in extra}
    )
    flow().fail(any(name not in variables for name in (*names, *by_keyword)))
    if given.vararg:
        variables[given.vararg.arg] = arguments[len(names) :]
    if given.kwarg:
        variables[given.kwarg.arg] = as_local(extra)
    return variables
