"""Noting every choice, since a game is fixed by its deal and its choices.

Choices are kept as text, with a line for each game and seat, in the order of a run's rows. A line
has a character for each turn at which the seat had several options: "0" for the first legal move,
"1" for the second, and on through Unicode. Keeping a drawn tile comes after the last move.
"""

from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.stepping import Turn
from cfsim.game.game import Game, rounds_of
from cfsim.game.tiles import KEEP, Move

_FIRST_OPTION = ord("0")
_FIRST_WIDTH = 16  # of the lines, which doubles whenever one is full
_AS_NUMBERS = "utf-32-le"


def options_of(moves: Sequence[Move], can_keep: bool) -> Sequence[Move]:
    return (*moves, KEEP) if can_keep else moves


def row_of(game: int | Array, seat: int, players: int) -> Array:
    """Give the index of a seat's line. Games are counted from the first in the text."""
    return np.asarray(game * players + seat)


def numbers_of(lines: Sequence[str]) -> tuple[Array, Array]:
    """Give all the choices of some lines as one array, and the index at which each line starts."""
    characters = np.frombuffer("".join(lines).encode(_AS_NUMBERS), "<i4")
    return characters - _FIRST_OPTION, np.cumsum([0, *map(len, lines)])[:-1]


class ChoiceLog:
    """Notes the choices of some consecutive deals, which may be played in any order."""

    def __init__(self, players: int) -> None:
        self._players = players

    def start(self, deals: Array) -> None:
        first_deal = int(deals.min())
        rows_a_deal = self._players**2
        self._first_game = first_deal * self._players
        self._first_rows = (deals - first_deal).astype(np.int64) * rows_a_deal
        self._lines = np.zeros((len(deals) * rows_a_deal, _FIRST_WIDTH), np.uint16)
        self._lengths = np.zeros(len(self._lines), np.int64)

    def see_turn(self, turn: Turn) -> None:
        """Note a turn on the engine, whose moves are chosen and not yet made."""
        from cfsim.engine.options import append_choices  # a quick run does not load numba

        self._make_room(append_choices(turn, self._first_rows, self._lines, self._lengths))

    def see_move(self, number: int, game: Game, move: Move) -> None:
        """Note the move that is about to be made in a readable game."""
        options = options_of(game.moves, rounds_of(game)[-1].can_keep)
        if len(options) > 1:
            row = row_of(number - self._first_game, game.seat, self._players)
            self._lines[row, self._lengths[row]] = options.index(move)
            self._lengths[row] += 1
            self._make_room(int(self._lengths[row]))

    def _make_room(self, length: int) -> None:
        if length == self._lines.shape[1]:
            self._lines = np.pad(self._lines, ((0, 0), (0, length)))

    def text(self) -> str:
        places = np.arange(self._lines.shape[1])
        lengths = self._lengths[:, None]
        characters = np.where(places == lengths, ord("\n"), self._lines + _FIRST_OPTION)
        return characters[places <= lengths].astype("<i4").tobytes().decode(_AS_NUMBERS)
