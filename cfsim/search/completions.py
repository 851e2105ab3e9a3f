"""Whole tables that could lie behind a position of which only part is remembered.

A table's doubles follow from how many ends it has. Each of its other tiles joins two numbers, and
every half that is no open end meets a double or another half. So each number's count of halves has
a known least value and a known parity, and tiles are swapped until all are met.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from cfsim.game import chance
from cfsim.game.board_counts import feet_on_table, fewest_on_table
from cfsim.game.openings import is_opening_fixed
from cfsim.game.position import Position
from cfsim.game.tiles import Tile
from cfsim.game.view import View

_MOST_SWAPS = 400
_FIRST_STREAM = 1000  # of the view's dice; the searches use the low ones
_LEAD_OF_LACKED = 0.3  # how much sooner a tile is taken, in a sort by numbers from 0 to 1


def forgotten_count(view: View) -> int:
    """Count the tiles on the table that the view cannot name."""
    in_other_hands = sum(view.hand_sizes) - view.hand_size
    return view.unseen_count - in_other_hands - view.yard_size


def is_partial(view: View) -> bool:
    return forgotten_count(view) > 0


def completion(view: View, number: int, *, is_yard_known: bool = True) -> View:
    """Guess the forgotten tiles of a view. The same view and `number` give the same guess."""
    dice = random.Random(chance.split(view.dice.key, _FIRST_STREAM + number))
    spare = forgotten_count(view) + view.yard_size
    yard = view.yard_size if is_yard_known else _another_yard(view, spare, dice)
    unseen = _shuffled_unseen(view, dice)
    doubles = [tile for tile in unseen if tile.is_double]
    plain = [tile for tile in unseen if not tile.is_double]
    double_count = _forgotten_doubles(view, spare - yard, len(doubles), len(plain))
    plain_count = spare - yard - double_count
    played = (*view.played, *doubles[:double_count])
    guess = _Guess(view, played, plain[:plain_count], plain[plain_count:])
    guess.mend(dice)
    return replace(view, played=(*played, *guess.laid), yard_size=yard)


def _another_yard(view: View, spare: int, dice: random.Random) -> int:
    """Stray from a yard's size that was only guessed, by up to half the tiles that are in doubt."""
    places = view.board.places
    fewest_laid = max(fewest_on_table(view.rules, places), places) - view.toes_left
    largest = min(spare + len(view.played) - fewest_laid, spare, 2 * view.yard_size + 6)
    return round((view.yard_size + dice.random() * max(largest, 0)) / 2)


def _shuffled_unseen(view: View, dice: random.Random) -> list[Tile]:
    """Shuffle the unseen tiles, so that those that an opponent lacks tend to come first.

    Putting those on the table leaves that opponent enough others.
    """
    lacked = frozenset().union(*view.numbers_lacked.still)

    def place(tile: Tile) -> float:
        return dice.random() if lacked.isdisjoint(tile) else dice.random() - _LEAD_OF_LACKED

    return sorted(sorted(view.unseen_tiles), key=place)


def _forgotten_doubles(view: View, forgotten: int, doubles: int, plain: int) -> int:
    """Say how many forgotten tiles are doubles, given how many of each kind are unseen."""
    feet = feet_on_table(view.rules, view.board.places)
    if feet is None or view.rules.toes == 1:  # the ends do not tell
        wanted = round(forgotten * doubles / (doubles + plain))
    else:
        wanted = feet + 1 - sum(tile.is_double for tile in view.played)
    return max(min(wanted, forgotten, doubles), forgotten - plain, 0)


def _likely_opening(view: View, doubles: Sequence[Tile]) -> Tile | None:
    if isinstance(view, Position) and view.has_round and is_opening_fixed(view.rules):
        return view.opening_doubles[-1]
    return doubles[-1] if doubles else None


class _Guess:
    """The tiles taken to be `laid` beside the `settled` ones, and the `rest` to swap them for."""

    def __init__(
        self, view: View, settled: Sequence[Tile], laid: list[Tile], rest: list[Tile]
    ) -> None:
        self.laid = laid
        self._rest = rest
        # By number, the halves that neither are an open end nor meet a double.
        self._spare_halves = [-ends for ends in view.board.ends]
        opening = _likely_opening(view, [tile for tile in settled if tile.is_double])
        for tile in (*settled, *laid):
            if tile == opening:
                self._spare_halves[tile.high] -= view.rules.opening_arms
            elif tile.is_double:
                self._spare_halves[tile.high] -= view.rules.toes + 1
            else:
                self._spare_halves[tile.high] += 1
                self._spare_halves[tile.low] += 1
        if view.toes_left:
            self._spare_halves[view.foot] += view.toes_left

    def mend(self, dice: random.Random) -> None:
        """Try random swaps, keeping those that do no harm, until the table is possible."""
        if not self.laid or not self._rest:
            return
        wrong = sum(map(self._wrong_halves, range(len(self._spare_halves))))
        for _ in range(_MOST_SWAPS):
            if not wrong:
                return
            i = int(dice.random() * len(self.laid))
            j = int(dice.random() * len(self._rest))
            change = self._count_swap(self.laid[i], self._rest[j])
            if change > 0:
                self._count_swap(self._rest[j], self.laid[i])
            else:
                self.laid[i], self._rest[j] = self._rest[j], self.laid[i]
                wrong += change

    def _wrong_halves(self, number: int) -> int:
        spare = self._spare_halves[number]
        return -spare if spare < 0 else spare % 2

    def _count_swap(self, out: Tile, into: Tile) -> int:
        """Count one tile in place of another, and say how much further from possible that is."""
        change = 0
        for number, step in (out.high, -1), (out.low, -1), (into.high, 1), (into.low, 1):
            change -= self._wrong_halves(number)
            self._spare_halves[number] += step
            change += self._wrong_halves(number)
        return change
