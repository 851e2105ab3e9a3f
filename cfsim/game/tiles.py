"""Tiles, and the moves made with them."""

from functools import cache
from typing import NamedTuple


class Tile(NamedTuple):
    """A domino. It is a tuple of its two numbers, the higher first.

    Parameters
    ----------
    high : int
        The higher number.
    low : int
        The lower number. A blank is 0.

    Attributes
    ----------
    is_double : bool
        Whether both halves show the same number.

    See Also
    --------
    parse_tiles : Read tiles from text.

    Examples
    --------
    >>> tile = cfsim.Tile(9, 4)
    >>> tile, tile.high, tile.is_double, 4 in tile
    (9-4, 9, False, True)
    """

    high: int
    low: int

    @classmethod
    def of(cls, a: int, b: int) -> "Tile":
        """Make a tile from its two numbers, given in either order.

        Parameters
        ----------
        a, b : int
            The numbers on its halves.

        Returns
        -------
        Tile
            The tile, with the higher number first.

        Examples
        --------
        >>> cfsim.Tile.of(4, 9)
        9-4
        """
        return cls(a, b) if a >= b else cls(b, a)

    @property
    def is_double(self) -> bool:
        """Whether both halves show the same number."""
        return self.high == self.low

    def other_half(self, number: int) -> int:
        """Return the number on the other half.

        Parameters
        ----------
        number : int
            One of the tile's two numbers.

        Returns
        -------
        int
            The other one.

        Examples
        --------
        >>> cfsim.Tile(9, 4).other_half(4)
        9
        """
        return self.high + self.low - number

    def __repr__(self) -> str:
        return f"{self.high}-{self.low}"


class Move(NamedTuple):
    """A tile, and the open end that it is played on.

    Take moves from ``view.moves`` or ``game.moves``. Ends that show the same number are
    interchangeable, so a tile makes at most two moves. `KEEP` is a special move that plays no tile.

    Attributes
    ----------
    tile : Tile
        The tile that is played.
    high, low : int
        The tile's higher and lower number.
    cost : int
        The points that the tile would score if it were left in the hand.
    is_double : bool
        Whether the tile is a double.
    covers : int
        The number on the open end that the tile is played on.
    shows : int
        The number on the tile's other half, which becomes an open end.

    Examples
    --------
    >>> move = cfsim.position(hand="9-4 3-1", ends="6 4 4 0").moves[0]
    >>> move
    9-4 on 4
    >>> move.tile, move.cost, move.covers, move.shows
    (9-4, 13, 4, 9)
    """

    high: int
    low: int
    cost: int
    is_double: bool
    covers: int
    shows: int

    @property
    def tile(self) -> Tile:
        """The tile that is played."""
        return Tile(self.high, self.low)

    def __repr__(self) -> str:
        return "KEEP" if self == KEEP else f"{self.tile} on {self.covers}"


DOUBLE_BLANK = Tile(0, 0)
KEEP = Move(-1, -1, 0, False, -1, -1)
"""The move that keeps a tile that was just drawn, instead of playing it.

It is legal when ``view.can_keep`` is true, which needs ``Rules(drawn_tile="optional")``. It is
never listed in ``view.moves``. Pass it to `Game.play`, or return it from a strategy's ``choose``.
"""


@cache
def full_set(highest: int) -> tuple[Tile, ...]:
    """List the double-`highest` set, in the fixed order that shuffles start from."""
    return tuple(Tile(high, low) for high in range(highest + 1) for low in range(high + 1))
