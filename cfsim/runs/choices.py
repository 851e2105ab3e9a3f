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
from cfsim.game.turns import is_drawn_tile_optional

_FIRST_OPTION = ord("0")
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
        self._first_game = int(deals.min()) * self._players
        self._first_games = deals * self._players - self._first_game
        self._rows = [np.empty(0, int)]
        self._chosen = [np.empty(0, int)]

    def see_turn(self, turn: Turn) -> None:
        """Note a turn on the engine, whose moves are chosen and not yet made."""
        state = turn.state
        lanes = np.flatnonzero((state["passes_left"] != 0) & state["legal"].any(axis=0))
        if not len(lanes):
            return
        places, moves = np.nonzero(turn.legal(lanes))
        is_earlier = moves < turn.chosen(lanes)[places]
        chosen = np.bincount(places[is_earlier], minlength=len(lanes))
        has_options = np.bincount(places, minlength=len(lanes)) > 1
        if is_drawn_tile_optional(turn.rules):
            has_options |= state["just_lacked"][lanes] != 0
        games = self._first_games[turn.first_deal + lanes[has_options]] + turn.rotation
        self._rows.append(row_of(games, turn.seat, self._players))
        self._chosen.append(chosen[has_options])

    def see_move(self, number: int, game: Game, move: Move) -> None:
        """Note the move that is about to be made in a readable game."""
        options = options_of(game.moves, rounds_of(game)[-1].can_keep)
        if len(options) > 1:
            row = row_of(number - self._first_game, game.seat, self._players)
            self._rows.append(row[None])
            self._chosen.append(np.array([options.index(move)]))

    def text(self) -> str:
        rows = np.concatenate(self._rows)
        characters = np.concatenate(self._chosen)[np.argsort(rows, kind="stable")] + _FIRST_OPTION
        lengths = np.bincount(rows, minlength=len(self._first_games) * self._players**2)
        lines = np.insert(characters, lengths.cumsum(), ord("\n"))
        return lines.astype("<i4").tobytes().decode(_AS_NUMBERS)
