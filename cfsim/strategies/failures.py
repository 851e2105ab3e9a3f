"""Saying where a strategy went wrong."""

import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from types import FrameType

from cfsim.errors import CfsimError, StrategyError, notice, suggestion
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.defined import BadAnswerError

_CALLERS = ("cfsim.strategies", "cfsim.compiler.measures")  # the modules that call users' code
_NOT_USERS = sys.stdlib_module_names | {"cfsim", "numpy", "cloudpickle", "tomlkit"}


def move_of(strategy: BaseStrategy, view: View, choose: Callable[[View], Move]) -> Move:
    """What `choose`, a player of that strategy, answers in a position outside any run."""
    try:
        return choose(view)
    except CfsimError:
        raise
    except (Exception, SystemExit) as error:
        raise StrategyError(what_failed(strategy, error, "here", view)) from error


def what_failed(
    strategy: BaseStrategy, error: BaseException, when: str, view: View | None = None
) -> str:
    cause = (
        str(error)
        if isinstance(error, BadAnswerError | CfsimError)
        else f"{type(error).__name__}: {error}"
    )
    if isinstance(error, AttributeError) and isinstance(error.obj, View | Move):
        names = [name for name in dir(error.obj) if not name.startswith("_")]
        cause += f". {suggestion(error.name or '', names)}"
    position = "" if view is None else f"\n  position: {view}"
    return f"{strategy.label} failed {when} ({_line(strategy, error)}): {cause}{position}"


def _line(strategy: BaseStrategy, error: BaseException) -> str:
    """The deepest line that is the user's own."""
    ours = Path(__file__).parent.parent
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [(Path(f.filename), f.lineno) for f in frames if ours not in Path(f.filename).parents]
    file, line = strategy.place()
    return _deepest_of(theirs or [(Path(file), line)])


def _deepest_of(places: Sequence[tuple[Path, int | None]]) -> str:
    """Name the last place that is in the first one's folder, and so not in a library."""
    path, line = [place for place in places if place[0].parent == places[0][0].parent][-1]
    return f"{path.name}, line {line}"


def strategy_in(stack: Iterable[tuple[FrameType, int]]) -> str | None:
    """Name the user's code that a stack is in, and its line. The outermost frame comes first."""
    frames = list(stack)
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in frames]
    for depth, (caller, module) in enumerate(pairwise(modules), 1):
        if caller.startswith(_CALLERS) and module.partition(".")[0] not in _NOT_USERS:
            places = [(Path(frame.f_code.co_filename), line) for frame, line in frames[depth:]]
            name = frames[depth][0].f_code.co_qualname.rpartition("<locals>.")[2]
            return f"{name.strip('<>')} ({_deepest_of(places)})"
    return None


def strategy_on(thread: int) -> str | None:
    """Name the user's code that a thread is running now, and its line."""
    frame = sys._current_frames().get(thread)
    return frame and strategy_in(reversed(list(traceback.walk_stack(frame))))


def say_where_stopped(interrupt: KeyboardInterrupt) -> None:
    """Name the strategy that was playing at Ctrl-C, since it may be one that never returns."""
    elsewhere = getattr(interrupt, "__notes__", [None])[0]  # on another thread or process
    place = strategy_in(traceback.walk_tb(interrupt.__traceback__)) or elsewhere
    if place:
        notice(f"Ctrl-C came while cfsim was waiting for {place}.")
