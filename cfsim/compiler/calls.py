"""Calling any value."""

import inspect
import operator as op
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, partial, reduce
from pathlib import Path
from types import FunctionType, MethodType

import numpy as np

from cfsim.compiler import array_functions
from cfsim.compiler.arrays import UnknownFormError, elementwise, own_array, works_by_element
from cfsim.compiler.attributes import Native, attribute_of
from cfsim.compiler.expressions import OPERATORS, Closure
from cfsim.compiler.flow import NOTHING, RefusalError, flow
from cfsim.compiler.inert import PURE_FUNCTIONS
from cfsim.compiler.library import BUILTINS
from cfsim.compiler.lists import item_of
from cfsim.compiler.lookups import TooLargeError, pure
from cfsim.compiler.mappings import as_local
from cfsim.compiler.operators import apply, plainly
from cfsim.compiler.origins import is_installed, is_library
from cfsim.compiler.parameterised import Parameterised
from cfsim.compiler.scopes import Scope, Variables
from cfsim.compiler.statements import Body
from cfsim.compiler.syntax import local_names, syntax_of
from cfsim.compiler.values import Collection, Num, Operation, Symbolic, Value, is_symbolic

Arguments = tuple[Value, ...]
Keywords = dict[str, Value]

_DEEPEST = 24  # levels of nested calls
_CACHED: type = type(cache(len))
_OURS = str(Path(__file__).parent.parent)


class _ArgumentsError(RefusalError):
    def __init__(self) -> None:
        super().__init__(
            "a call with arguments that the compiler does not support",
            "Check the arguments, or use a simpler form of the call.",
        )


def call(function: Value, /, *arguments: Value, **keywords: Value) -> Value:
    """Compile a call to any value."""
    return plainly(lambda each: _call(each, arguments, keywords), function)


def _call(function: Value, arguments: Arguments, keywords: Keywords) -> Value:
    if isinstance(function, Closure):
        return _run(function, arguments, keywords)
    if isinstance(function, Native):
        return _natively(function.function, arguments, keywords)
    if isinstance(function, Symbolic | tuple) or not callable(function):
        flow().throw()
    return _call_real(function, arguments, keywords)


def _call_real(function: Operation, arguments: Arguments, keywords: Keywords) -> Value:
    """Call a real Python object: compile its source, or use the compiler's own form of it."""
    if type(function) is MethodType and isinstance(function.__func__, FunctionType):
        return _call(function.__func__, (function.__self__, *arguments), keywords)
    if type(function) is partial:
        return call(function.func, *function.args, *arguments, **function.keywords | keywords)
    if isinstance(function, Parameterised) and function.arity:
        return _call_strategy(function, arguments, keywords)
    # A cache takes 1, 1.0 and True for the same argument, so only ints can bypass it.
    if type(function) is _CACHED and all(map(_is_plain_int, (*arguments, *keywords.values()))):
        result = call(vars(function)["__wrapped__"], *arguments, **keywords)
        if not isinstance(result, Collection):  # a list would be shared between the calls
            return result
    if isinstance(function, FunctionType) and not is_library(function):
        return _run(_closure_of(function), arguments, keywords)
    result = _call_library(function, arguments, keywords)
    if result is not NOTHING:
        return result
    own_call = inspect.getattr_static(type(function), "__call__", None)
    if (
        isinstance(own_call, FunctionType)
        and not is_installed(type(function))
        and not is_library(own_call)
    ):
        return _call(own_call, (function, *arguments), keywords)
    if function is print:
        raise RefusalError("print()", "Remove it when you have finished debugging.")
    raise RefusalError(
        f"the call to {getattr(function, '__name__', type(function).__name__)}",
        "Use tuples, lists and the math module instead. To call a model, use a batch strategy.",
    )


def _call_strategy(strategy: Parameterised, arguments: Arguments, keywords: Keywords) -> Value:
    """Call a strategy's function. Arguments after the view and the move replace its parameters."""
    params = dict(strategy.params)
    changes = dict(zip(params, arguments[strategy.arity :], strict=False))
    return call(strategy.definition, *arguments[: strategy.arity], **params | changes | keywords)


def _call_library(function: Operation, arguments: Arguments, keywords: Keywords) -> Value:
    """Call a function of Python's or numpy's. Return NOTHING if the compiler does not know it."""
    if not isinstance(function, Hashable):
        return NOTHING
    if function in BUILTINS:
        return _natively(BUILTINS[function], arguments, keywords)
    if function in array_functions.FUNCTIONS or function in array_functions.MAKERS:
        return _call_numpy(function, arguments, keywords)
    if works_by_element(function) and _is_numpys(function) and not keywords:
        with suppress(UnknownFormError):
            if is_symbolic(arguments) and len(arguments) == getattr(function, "nin", 3):
                return elementwise(function, *arguments)
    if _is_pure(function, len(arguments)) and "out" not in keywords:
        return _call_pure(function, arguments, keywords)
    if function in (op.itemgetter, op.attrgetter) and not is_symbolic(arguments):
        return pure(function, *arguments)
    if type(function) in (op.itemgetter, op.attrgetter) and len(arguments) == 1:
        return _call_getter(function, arguments[0])
    if function is partial and arguments:
        return Native(lambda *more, **named: call(*arguments, *more, **keywords | named))
    if function is getattr and len(arguments) == 2 and type(arguments[1]) is str:
        return attribute_of(arguments[0], arguments[1])
    if isinstance(function, type) and "_fields" in vars(function) and issubclass(function, tuple):
        return _natively(function, arguments, keywords)
    return NOTHING


def _is_numpys(function: Operation) -> bool:
    return isinstance(function, np.ufunc) or function is np.where


def _call_numpy(function: Operation, arguments: Arguments, keywords: Keywords) -> Value:
    """Use the compiler's own form of a function where it is needed, and else a lookup."""
    can_look_up = function in PURE_FUNCTIONS and "out" not in keywords
    varies = is_symbolic((*arguments, *keywords.values()))
    if function in array_functions.FUNCTIONS and (varies or not can_look_up):
        try:
            return _natively(array_functions.FUNCTIONS[function], arguments, keywords)
        except (UnknownFormError, _ArgumentsError) as refusal:
            with suppress(TooLargeError):
                if can_look_up:
                    return _call_pure(function, arguments, keywords)
            raise refusal from None
    result = _call_pure(function, arguments, keywords) if can_look_up else NOTHING
    return own_array(result) if function in array_functions.MAKERS else result


def _is_pure(function: Operation, argument_count: int) -> bool:
    if function in PURE_FUNCTIONS or function in OPERATORS.values():
        return True
    if not isinstance(function, np.ufunc) or function is np.matmul:
        return False
    return argument_count == function.nin  # a further argument would be an output array


def _call_pure(function: Operation, arguments: Arguments, keywords: Keywords) -> Value:
    if not keywords:
        return apply(function, *arguments)

    def by_position(*values: Value) -> Value:
        named = dict(zip(keywords, values[len(arguments) :], strict=True))
        return function(*values[: len(arguments)], **named)

    return pure(by_position, *arguments, *keywords.values())


def _call_getter(getter: Operation, owner: Value) -> Value:
    """Apply an `itemgetter` or an `attrgetter`."""
    keys = getter.__reduce__()[1]  # the only way to find out what it gets
    if isinstance(getter, op.itemgetter):
        parts = tuple(item_of(owner, key) for key in keys)
    else:
        parts = tuple(reduce(attribute_of, path.split("."), owner) for path in keys)
    return parts if len(parts) > 1 else parts[0]


def _natively(function: Callable[..., Value], arguments: Arguments, keywords: Keywords) -> Value:
    """Run a function of the compiler's own, and refuse arguments that it does not take."""
    try:
        if inspect.ismethod(function):
            _signature_of(function.__func__).bind(function.__self__, *arguments, **keywords)
        else:
            _signature_of(function).bind(*arguments, **keywords)
    except TypeError:
        raise _ArgumentsError from None
    return function(*arguments, **keywords)


def _signature_of(function: Callable[..., Value]) -> inspect.Signature:
    """Cache it for this attempt only, since a closure may hold all the code that was emitted."""
    key = ("signature", function)
    if key not in flow().memo:
        flow().memo[key] = inspect.signature(function)
    signature: inspect.Signature = flow().memo[key]
    return signature


def _is_plain_int(value: Value) -> bool:
    return type(value) is int or (isinstance(value, Num) and value.types == {int})


def _closure_of(function: FunctionType) -> Closure:
    code = function.__code__
    key = ("syntax", function)
    if key not in flow().memo:
        flow().memo[key] = syntax_of(code)
    is_ours = code.co_filename.startswith((_OURS, "<cfsim "))
    return Closure(
        syntax=flow().memo[key],
        scope=function,
        defaults=function.__defaults__ or (),
        keyword_defaults=function.__kwdefaults__ or {},
        file=None if is_ours else code.co_filename,
    )


def _run(function: Closure, arguments: Arguments, keywords: Keywords) -> Value:
    """Compile a function's body in place of the call."""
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


def _bound(function: Closure, arguments: Arguments, keywords: Keywords) -> Variables:
    """Give each parameter its value. Every lane faults if the arguments do not fit."""
    takes = function.syntax.args
    by_position = [each.arg for each in (*takes.posonlyargs, *takes.args)]
    by_keyword = [each.arg for each in (*takes.args, *takes.kwonlyargs)]
    positional = dict(zip(by_position, arguments, strict=False))
    named = {name: value for name, value in keywords.items() if name in by_keyword}
    extra_arguments = arguments[len(by_position) :]
    extra_keywords = {name: value for name, value in keywords.items() if name not in by_keyword}
    defaults = dict(zip(reversed(by_position), reversed(function.defaults), strict=False))
    variables = defaults | function.keyword_defaults | positional | named

    is_given_twice = any(name in positional for name in named)
    is_missing = any(name not in variables for name in (*by_position, *by_keyword))
    has_too_many = (extra_arguments and not takes.vararg) or (extra_keywords and not takes.kwarg)
    if is_given_twice or is_missing or has_too_many:
        flow().throw()
    if takes.vararg:
        variables[takes.vararg.arg] = extra_arguments
    if takes.kwarg:
        variables[takes.kwarg.arg] = as_local(extra_keywords)
    return variables
