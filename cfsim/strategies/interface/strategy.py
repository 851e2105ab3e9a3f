"""`Strategy`: all that users see of a strategy."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

from cfsim.errors import CfsimError
from cfsim.game.tiles import Move
from cfsim.game.view import View, checked_view

Player = Callable[[View], Move]


class Strategy(ABC):
    """A way to play.

    Make one with `strategy`, `batch_strategy`, `card` or `keeping`, or get one by its name with
    `find_strategy`. One that was made from a function can still be called as that function.

    Attributes
    ----------
    name : str
        Its function's, class's or file's name, or a built-in's.
    description : str
        What it does: its docstring, or a card's lines.
    params : mapping of str to object
        Its parameters, with their values.
    label : str
        What results call it.

    Examples
    --------
    >>> saver = cfsim.find_strategy("block-with-chickie")
    >>> saver.params["threshold"]
    1
    >>> saver.with_params(threshold=3)
    <strategy block-with-chickie:threshold=3>
    """

    name: str
    description: str

    @property
    @abstractmethod
    def params(self) -> Mapping[str, Any]:
        """Its parameters, with their values. They are a function's keyword defaults."""

    @property
    @abstractmethod
    def label(self) -> str:
        """What results call it: the name that you gave it, or its own with changed parameters."""

    @abstractmethod
    def with_params(self, /, **changes: object) -> Self:
        """Make a copy with some parameters changed.

        Parameters
        ----------
        **changes
            New values, by the names in `params`.

        Returns
        -------
        Strategy
            The copy. This strategy stays as it is.

        Examples
        --------
        >>> cfsim.find_strategy("long-suit").with_params(weight=3).label
        'long-suit:weight=3.0'
        """

    @abstractmethod
    def player(self) -> Player:
        """Make a player for one seat in one game.

        Returns
        -------
        callable
            A function from a `View` to a `Move`. It holds whatever the strategy remembers.

        Examples
        --------
        >>> game = cfsim.Game(players=2, seed=1)
        >>> players = [cfsim.find_strategy(name).player() for name in ("greedy", "random")]
        >>> while not game.is_over:
        ...     game.play(players[game.seat](game.view()))
        """

    def choose(self, view: View) -> Move:
        """Choose a move in one position. A strategy with memory starts afresh.

        Parameters
        ----------
        view : View
            What the player knows, from `position` or `Game.view`.

        Returns
        -------
        Move
            One of ``view.moves``.

        Examples
        --------
        >>> view = cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0")
        >>> print(cfsim.find_strategy("doubles-first").choose(view))
        6-6 on 6
        """
        if not checked_view(view).moves:
            raise CfsimError("There is no legal move here: the player must draw or pass.")
        return self.player()(view)

    if TYPE_CHECKING:

        def __call__(self, *arguments: Any, **changes: Any) -> Any: ...

    def __repr__(self) -> str:
        return f"<strategy {self.label}>"

    def __dir__(self) -> list[str]:
        return ["description", "name", *dir(Strategy)]
