"""The public ways to get a strategy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import overload

from cfsim.cards.card import Card
from cfsim.errors import CfsimError, described
from cfsim.strategies.interface.strategy import Strategy
from cfsim.strategies.kinds.batch import BatchStrategy, ColumnsLike, Model
from cfsim.strategies.kinds.card_first import following
from cfsim.strategies.kinds.defined import Definition
from cfsim.strategies.kinds.keeping import KeepingStrategy
from cfsim.strategies.kinds.wrapping import as_strategy
from cfsim.strategies.lookup import finder
from cfsim.strategies.lookup.finder import StrategyLike


def strategy(definition: Strategy | Definition) -> Strategy:
    """Make a strategy of a function or a class. It is usually used as a decorator.

    Parameters
    ----------
    definition : callable, class or object
        One of these:

        - A function ``(view, move)`` that values a move. The legal move with the highest value is
          played, and ties go to the move that ``greedy`` prefers. A value may be a tuple, which is
          compared like a sort key.
        - A function ``(view)`` that returns one of ``view.moves``.
        - A class or an instance with ``choose(view)``. Each seat of each game gets its own.

        Keyword defaults become the strategy's parameters.

    Returns
    -------
    Strategy
        It can still be called as `definition` could.

    See Also
    --------
    View : What a strategy can see.
    Move : What it chooses.

    Examples
    --------
    >>> @cfsim.strategy
    ... def heavy_but_flexible(view, move, weight=4):
    ...     return move.cost + weight * view.held(move.shows)
    >>> view = cfsim.position(hand="9-4 6-3 3-1 3-0", ends="6 4 4 0")
    >>> print(heavy_but_flexible.choose(view))
    6-3 on 6
    """
    return as_strategy(definition)


@overload
def batch_strategy(model: Model, *, columns: ColumnsLike) -> Strategy: ...
@overload
def batch_strategy(*, columns: ColumnsLike) -> Callable[[Model], Strategy]: ...
def batch_strategy(
    model: Model | None = None, *, columns: ColumnsLike
) -> Strategy | Callable[[Model], Strategy]:
    """Make a strategy of a model that values many moves in one call.

    Parameters
    ----------
    model : callable, optional
        It is given a 2-D array with a row for each legal move of many positions, and returns a
        value for each row. The highest of a position is played. A row's value must not depend on
        the other rows.
    columns : list of str or callable
        The array's columns: names from `cfsim.features`, or any functions ``(view, move)``.

    Returns
    -------
    Strategy or callable
        Without `model`, a decorator that makes the strategy.

    Examples
    --------
    >>> @cfsim.batch_strategy(columns=["cost", "double"])
    ... def linear(x):
    ...     return x @ [1, 100]  # or model.predict(x)
    >>> print(linear.choose(cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0")))
    6-6 on 6
    """
    if model is None:
        return partial(BatchStrategy, columns=columns)
    return BatchStrategy(model, columns)


def card(lines: Iterable[str], then: StrategyLike | None = None, *, name: str = "card") -> Strategy:
    """Make a strategy that follows a card: a few sentences of advice.

    It goes down the lines, and crosses out the moves that break each one, unless all that are left
    do. On a card with points, it adds each move's points up instead.

    Parameters
    ----------
    lines : list of str
        The sentences. One that cfsim does not know is refused, with the nearest that it does.
    then : str or Strategy, optional
        The strategy that chooses among the moves that are left. By default it is ``greedy``.
    name : str, default "card"
        What results call it.

    Returns
    -------
    Strategy
        Its ``description`` has the lines.

    See Also
    --------
    find_card : Find the best card for a table.

    Examples
    --------
    >>> careful = cfsim.card(["Do not leave a blank open when 0-0 is unseen."])
    >>> print(careful.choose(cfsim.position(hand="9-4 3-0", ends="6 4 4 0")))
    3-0 on 0
    """
    if not isinstance(lines, Iterable):
        raise CfsimError(f"A card is a list of sentences, not {described(lines)}.")
    sentences = lines.splitlines() if isinstance(lines, str) else list(map(str, lines))
    read = Card.read(filter(str.strip, sentences))
    return following(read, None if then is None else finder.find_strategy(then), name)


def keeping(base: StrategyLike, when: Callable[..., object]) -> Strategy:
    """Make a strategy that sometimes keeps the tile which it has just drawn.

    That is allowed under the rule ``drawn_tile="optional"``.

    Parameters
    ----------
    base : str or Strategy
        The strategy that chooses its moves.
    when : callable
        A function ``(view, move)``, where ``move`` is the one that `base` would make with the drawn
        tile. If it returns true, the tile is kept.

    Returns
    -------
    Strategy
        It is named after `when`, and has that function's keyword defaults as its parameters.

    Examples
    --------
    >>> def shows_a_blank(view, move):
    ...     return move.shows == 0
    >>> cfsim.keeping("greedy", when=shows_a_blank)
    <strategy shows_a_blank>
    """
    return KeepingStrategy(finder.find_strategy(base), when)


def find_strategy(wanted: StrategyLike) -> Strategy:
    """Get a built-in strategy by its name, or load one from a file.

    Parameters
    ----------
    wanted : str, path, Strategy or callable
        One of these:

        - A built-in's name, such as ``"greedy"``. ``cfsim strategies`` lists them.
        - A Python file, ``"mine.py"``, or one function or class in it, ``"mine.py:careful"``.
        - A card or a weights file, ``"mine.toml"``, or a network, ``"mine.npz"``.
        - Any of those with parameters, ``"long-suit:weight=3"``, or with a name of your own,
          ``"amy=mine.py"``.

    Returns
    -------
    Strategy
        A file is read afresh at each call.

    Examples
    --------
    >>> cfsim.find_strategy("greedy").description
    'The highest-scoring playable tile.'
    """
    return finder.find_strategy(wanted)
