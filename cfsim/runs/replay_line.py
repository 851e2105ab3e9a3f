"""The line of Python that replays a game, written with the caller's own variables."""

import ast
import inspect
import traceback
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from cfsim.compiler.keys import exact_key
from cfsim.errors import CfsimError
from cfsim.runs.match import Match
from cfsim.strategies.interface.base import UNNAMED, BaseStrategy
from cfsim.strategies.interface.parameters import is_array
from cfsim.strategies.kinds.wrapping import as_strategy
from cfsim.tracebacks import is_library_file

_PLACEHOLDER = "STRATEGY"
_LONGEST_LIST_SEARCHED = 100


def replay_line(match: Match, game: int) -> str:
    setup = match.setup
    variables = list(_callers_variables())
    names = [_in_python(entrant, variables) for entrant in match.entrants]
    table = ", ".join(names[entrant] or _PLACEHOLDER for entrant in setup.table)
    arguments = [f"[{table}]", f"game={game}", f"seed={setup.seed}"]
    if setup.rules.changes():
        arguments.append(f"rules={setup.rules.changes()}")
    if setup.keep_order:
        arguments.append("keep_order=True")
    line = f"cfsim.replay({', '.join(arguments)})"
    unnamed = [label for label, name in zip(setup.labels, names, strict=True) if not name]
    if unnamed:
        line += f"  # write {' and '.join(unnamed)} in place of {_PLACEHOLDER}"
    return line


def _callers_variables() -> Iterator[tuple[str, object]]:
    """Yield what the user's calling code can name. Globals come first, since they outlive it."""
    frames = [
        frame
        for frame, _ in traceback.walk_stack(inspect.currentframe())
        if not is_library_file(frame.f_code.co_filename)
    ]
    scopes = [frame.f_globals for frame in frames[-1:]]
    scopes += [scope for frame in frames[:1] for scope in (frame.f_globals, frame.f_locals)]
    # IPython keeps earlier outputs under `_` and `Out`.
    named = [
        (name, value)
        for scope in scopes
        for name, value in list(scope.items())
        if name.isidentifier() and not name.startswith("_") and name != "Out"
    ]
    yield from named
    for name, value in named:
        if type(value) in (list, tuple, dict) and len(value) <= _LONGEST_LIST_SEARCHED:
            items = value.items() if type(value) is dict else enumerate(value)
            yield from ((f"{name}[{key!r}]", item) for key, item in items if _is_literal(key))


def _in_python(strategy: BaseStrategy, variables: list[tuple[str, object]]) -> str | None:
    """Write an expression that gives this strategy, if there is one."""
    if strategy.is_built_in and strategy.address != UNNAMED:
        return repr(strategy.address)
    expressions = (_made_from(name, value, strategy) for name, value in variables)
    found = min(filter(None, expressions), key=lambda text: "(" in text, default=None)
    if found is None and strategy.file and strategy.address != UNNAMED:
        return repr(strategy.address)
    return found


def _made_from(name: str, value: object, strategy: BaseStrategy) -> str | None:
    """Write the strategy in terms of a variable, if they differ at most in their parameters."""
    is_strategy = issubclass(type(value), BaseStrategy)  # `isinstance` would wake lazy objects
    if not (is_strategy or (value is getattr(strategy, "definition", name) and value is not name)):
        return None
    try:
        base = as_strategy(value)  # type: ignore[arg-type]
    except CfsimError:
        return None
    if not base.differs_only_in_parameters(strategy):
        return None
    changes = {
        key: np.asarray(new).tolist() if is_array(new) else new
        for key, new in strategy.params.items()
        if new is not base.params[key] and exact_key(new) != exact_key(base.params[key])
    }
    if not changes:
        return name
    if not _is_literal(changes):
        return None
    keywords = ", ".join(f"{key}={new!r}" for key, new in changes.items())
    return f"{name if is_strategy else f'cfsim.strategy({name})'}.with_params({keywords})"


def _is_literal(value: object) -> bool:
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(repr(value))
        return True
    return False
