"""The keywords that experiments share."""

import inspect
import re
from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from cfsim.calls import public_call
from cfsim.files.text import FilePath
from cfsim.game.presets import RulesLike

if TYPE_CHECKING:
    from distributed import Client

F = TypeVar("F", bound=Callable[..., Any])


class LocalOptions(TypedDict, total=False):
    seed: int | str | None
    rules: RulesLike
    threads: int | str | None
    progress: bool | None


class PlayOptions(LocalOptions, total=False):
    client: "Client | str | None"


class OutOptions(TypedDict, total=False):
    out: FilePath | None
    resume: bool


class StoredOptions(PlayOptions, OutOptions, total=False):
    pass


class TrainOptions(LocalOptions, OutOptions, total=False):
    pass


class Options(StoredOptions, total=False):
    """The keywords that experiments share. It can annotate a function that passes them on.

    Attributes
    ----------
    seed : int, optional
        Fixes every game. Without it, one is drawn, and the result keeps it as ``seed``.
    rules : Rules, str, dict or path, optional
        House rules: a `Rules`, a preset's name such as ``"family"``, settings such as
        ``{"toes": 2}``, or a TOML file. By default, the standard rules.
    threads : int, optional
        How many cores to use; all by default. The games are the same on any number.
    progress : bool, optional
        Whether to show a progress bar. By default only a notebook shows one, after a second.
    client : distributed.Client or str, optional
        A Dask client, or a scheduler's address, to play on in place of this machine.
    out : path, optional
        A folder in which to save every game, for `load` and `resume`. Nothing is overwritten.
    resume : bool, default False
        Continue or extend the work in `out`. It is refused if a strategy now plays differently.
    python : bool, default False
        Compile nothing, so that a debugger can step through a strategy.

    Examples
    --------
    >>> ours: cfsim.Options = {"seed": 1, "rules": "family"}
    >>> cfsim.simulate(["greedy", "random"], games=1000, **ours).rules.opening_arms
    6
    """

    python: bool


_DEFAULTS = {"resume": False, "python": False}


def takes(kind: type) -> Callable[[F], F]:
    """Make a function's `**options` behave as the keywords of `kind`, in calls and in `help()`."""
    names = list(kind.__annotations__)

    def decorate(function: F) -> F:
        *own, _ = inspect.signature(function).parameters.values()
        shared = [Parameter(n, Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(n)) for n in names]
        bare = [each.replace(annotation=Parameter.empty) for each in own]
        vars(function)["__signature__"] = inspect.Signature([*bare, *shared])
        function.__doc__ = _with_options(function, names)
        return public_call(function)

    return decorate


def _with_options(function: Callable[..., object], names: Sequence[str]) -> str:
    """Return a function's docstring, with `**options` expanded to the options it omits."""
    own = inspect.getdoc(function) or ""
    shared = inspect.getdoc(Options) or ""
    missing = [name for name in names if not _entry(f"{name} :", own)]
    entries = "".join(_entry(f"{name} :", shared) for name in missing)
    placeholder = _entry("**options", own)
    return own.replace(placeholder, entries) if placeholder else own


def _entry(start: str, docstring: str) -> str:
    found = re.search(rf"^{re.escape(start)}.*\n(?:    .*\n)+", docstring, re.MULTILINE)
    return found[0] if found else ""
