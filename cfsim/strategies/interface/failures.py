"""Saying where a strategy went wrong."""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from types import FrameType

from cfsim.errors import CfsimError, StrategyError, notice, suggestion
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.tracebacks import line_name
from cfsim.words import listed

_CALLERS = "cfsim.strategies", "cfsim.compiler.measures", "cfsim.envs"  # of users' code
_NOT_USERS = sys.stdlib_module_names | {"cfsim", "numpy", "cloudpickle", "tomlkit"}


class BadAnswerError(Exception):
    """A strategy returned something that cannot be played or compared."""


class ProgramError(BadAnswerError):
    """Another program gave no answer, or none that can be played."""


def move_of(strategy: BaseStrategy, view: View, choose: Callable[[View], Move]) -> Move:
    """Ask `choose`, a player of that strategy, for its move in a position outside any run."""
    try:
        return choose(view)
    except CfsimError:
        raise
    except (Exception, SystemExit) as error:
        raise StrategyError(what_failed(strategy, error, "here", view)) from error


def what_failed(
    strategy: BaseStrategy, error: BaseException, when: str, view: View | None = None
) -> str:
    """Word a strategy's failure, with its line, its cause and the position."""
    position = "" if view is None else f"\n  position: {view}"
    return f"{strategy.label} failed {when} ({_line(strategy, error)}): {cause_of(error)}{position}"


def cause_of(error: BaseException) -> str:
    if isinstance(error, BadAnswerError | CfsimError):
        return str(error)
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, AttributeError) and isinstance(error.obj, View | Move):
        public = [name for name in dir(error.obj) if not name.startswith("_")]
        names = [name for name in public if not hasattr(tuple, name)]
        cause += f". {suggestion(error.name or '', names)}"
    return cause


def rows_depend_on_each_other(suspects: Sequence[BaseStrategy]) -> StrategyError:
    who = listed([suspect.label for suspect in suspects], "or")
    return StrategyError(
        f"{who} chose a different move for a position alone than in a batch, so its games could "
        "not be replayed. Make each row's value depend on that row only."
    )


@contextmanager
def naming_failures(strategies: Sequence[BaseStrategy | None], when: str) -> Iterator[None]:
    """Say which strategy failed on the engine. They are in the order of its policies."""
    from cfsim.engine.stepping import AnswerError

    try:
        yield
    except AnswerError as error:
        cause = error.__cause__ or error
        failed = strategies[error.policy]
        assert failed is not None
        raise StrategyError(what_failed(failed, cause, when, error.view)) from cause


def _line(strategy: BaseStrategy, error: BaseException) -> str:
    """Name the deepest line that is the user's own."""
    if strategy.program:
        return Path(strategy.place()[0]).name
    ours = Path(__file__).parents[2]
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    theirs = [(path, line) for path, line in places if ours not in path.parents]
    file, line = strategy.place()
    return _deepest_of(theirs or [(Path(file), line)])


def _deepest_of(places: Sequence[tuple[Path, int | None]]) -> str:
    """Name the deepest frame in the same folder as the first, which rules out libraries."""
    first_path, _ = places[0]
    in_folder = [(path, line) for path, line in places if path.parent == first_path.parent]
    path, line = in_folder[-1]
    return line_name(str(path), line)


def strategy_in(stack: Iterable[tuple[FrameType, int]]) -> str | None:
    """Name the user's code that a stack is in, and its line. The outermost frame comes first."""
    frames = list(stack)
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in frames]
    for depth, (caller, module) in enumerate(pairwise(modules), 1):
        package, _, _ = module.partition(".")
        if caller.startswith(_CALLERS) and package not in _NOT_USERS:
            places = [(Path(frame.f_code.co_filename), line) for frame, line in frames[depth:]]
            outermost, _ = frames[depth]
            _, _, name = outermost.f_code.co_qualname.rpartition("<locals>.")
            return f"{name.strip('<>')} ({_deepest_of(places)})"
    return None


def strategy_on(thread: int) -> str | None:
    """Name the user's code that a thread is running now, and its line."""
    frame = sys._current_frames().get(thread)
    if frame is None:
        return None
    innermost_first = list(traceback.walk_stack(frame))
    return strategy_in(reversed(innermost_first))


def say_where_stopped(interrupt: KeyboardInterrupt) -> None:
    """Name the strategy that was playing at Ctrl-C, since it may be one that never returns."""
    elsewhere = getattr(interrupt, "__notes__", [None])[0]  # on another thread or process
    place = strategy_in(traceback.walk_tb(interrupt.__traceback__)) or elsewhere
    if place:
        notice(f"When you pressed Ctrl-C, cfsim was waiting for {place}.")
