"""Saying where a strategy went wrong."""

import traceback
from collections.abc import Callable
from pathlib import Path

from cfsim.errors import CfsimError, StrategyError, suggestion
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.defined import BadAnswerError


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
    cause = str(error) if isinstance(error, BadAnswerError) else f"{type(error).__name__}: {error}"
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
    if not theirs:
        theirs = [(Path(strategy.place()[0]), strategy.place()[1])]
    path, line = [place for place in theirs if place[0].parent == theirs[0][0].parent][-1]
    return f"{path.name}, line {line}"
