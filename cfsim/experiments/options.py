"""The keywords that experiments share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypedDict, cast

from cfsim.errors import suggestion
from cfsim.files.text import FilePath
from cfsim.game.presets import RulesLike

if TYPE_CHECKING:
    from distributed import Client


class LocalOptions(TypedDict, total=False):
    seed: int | str | None
    rules: RulesLike
    threads: int | str | None
    progress: bool


class PlayOptions(LocalOptions, total=False):
    client: "Client | str | None"


class KeptOptions(TypedDict, total=False):
    out: FilePath | None
    resume: bool


class StoredOptions(PlayOptions, KeptOptions, total=False):
    pass


class TrainOptions(LocalOptions, KeptOptions, total=False):
    pass


class Options(StoredOptions, total=False):
    """The keywords that experiments share.

    seed: fixes every game. Without it, one is drawn.
    rules: a `Rules`, a preset's name or a file.
    threads: how many to play on; all cores by default. The games are the same on any number.
    progress: show a progress bar.
    client: a Dask client, or a scheduler's address, to play on in place of threads.
    out: where to keep the work as it goes. `resume` goes on with what is there.
    python: compile nothing, so that a debugger can step through a strategy.
    """

    python: bool


def checked(given: Mapping[str, object], kind: type) -> Options:
    """Refuse a keyword that the kind of options lacks, as Python would for a plain function."""
    known = kind.__annotations__
    for name in given.keys() - known.keys():
        raise TypeError(f"Unexpected keyword argument '{name}'. {suggestion(name, known)}")
    return cast(Options, given)
