"""What the public functions share: checked arguments, progress in a notebook, and short errors."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, TypeVar, cast

from cfsim.errors import CallError, CfsimError, described, suggestion
from cfsim.game.rules import SETTINGS
from cfsim.notebook_bar import working
from cfsim.tracebacks import users_part

F = TypeVar("F", bound=Callable[..., Any])


def public_call(function: F) -> F:
    """Decorate a public function that may take a while, or run a user's code.

    A notebook shows that it is working. The traceback of its `CfsimError` has only the user's own
    frames, so it is short, and a post-mortem debugger opens in the strategy that failed.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        try:
            arguments = tuple(map(_as_python, arguments))
            keywords = {name: _as_python(value) for name, value in keywords.items()}
            _check_arguments(function.__name__, signature, arguments, keywords)
            with working(shown=keywords.get("progress") in (None, True)):
                return function(*arguments, **keywords)
        except CfsimError as error:
            cause = error.__cause__
            if cause is not None and cause.__traceback__ is not None:
                error.__traceback__, cause.__traceback__ = cause.__traceback__, None
            error.__traceback__ = users_part(error.__traceback__)
            raise

    return cast(F, call)


def _as_python(value: Any) -> object:
    """Turn numpy's and pandas's arrays and numbers into lists and plain numbers."""
    package, _, _ = type(value).__module__.partition(".")
    return value.tolist() if package in ("numpy", "pandas") and hasattr(value, "tolist") else value


def _check_arguments(
    function: str,
    signature: inspect.Signature,
    arguments: tuple[object, ...],
    keywords: dict[str, object],
) -> None:
    known = signature.parameters
    if all(each.kind is not each.VAR_KEYWORD for each in known.values()):
        for typed in sorted(keywords.keys() - known.keys()):
            raise CallError(f"Unexpected keyword argument '{typed}'. {_hint(typed, known)}")
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise CallError(f"Cannot call {function}(): {error}. See its help().") from None
    for name, value in given.items():
        if type(value).__name__ == "DataFrame":
            raise CallError(f"{name} cannot be a DataFrame. See help() for what {function} takes.")
        is_switch = isinstance(known[name].default, bool) or (
            name == "progress" and not callable(value)
        )
        if is_switch and value not in (True, False, None):
            raise CallError(f"{name} must be True or False, not {described(value)}.")


def _hint(typed: str, known: Collection[str]) -> str:
    if typed in SETTINGS and "rules" in known:
        return f"It is a house rule, so write rules={{'{typed}': ...}}."
    if typed == "players" and "strategies" in known:
        return "List a strategy for each player, as in ['greedy', 'random*3']."
    return suggestion(typed, known)
