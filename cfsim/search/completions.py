"""Whole tables that could lie behind a position of which only part is remembered.

A table's doubles follow from how many ends it has. Each of its other tiles joins two numbers, and
every half that is no open end meets a double or another half. So each number's count of halves has
a known least value and a known parity, and tiles are swapped until all are met.
"""

import random
from dataclasses import replace
from itertools import chain

from cfsim.game import chance
from cfsim.game.board_counts import feet_on_table, fewest_on_table
from cfsim.game.tiles import Tile
from cfsim.game.view import View

_MOST_SWAPS = 400


def forgotten_count(view: View) -> int:
    """Tiles on the table that the view cannot name."""
    return view.unseen_count - (sum(view.hand_sizes) - view.hand_size) - view.yard_size


def is_partial(view: View) -> bool:
    return forgotten_count(view) > 0


def completion(view: View, number: int, *, is_yard_known: bool = True) -> View:
    """The same for the same view and number."""
    dice = random.Random(chance.split(view.dice.key, 1000 + number))
    rules = view.rules
    spare = forgotten_count(view) + view.yard_size
    places = sum(view.board.ends) + view.toes_left
    yard = view.yard_size
    if not is_yard_known:  # from the guess, by up to half the tiles that are in doubt
        most = (
            spare + len(view.played) + view.toes_left - max(fewest_on_table(rules, places), places)
        )
        yard = round((yard + dice.random() * max(min(most, spare, 2 * yard + 6), 0)) / 2)
    lacked = frozenset().union(*view.numbers_lacked[1])
    # Tiles that an opponent is known to lack go first, which leaves that opponent enough others.
    unseen = sorted(
        sorted(view.unseen_tiles), key=lambda t: dice.random() - 0.3 * (not lacked.isdisjoint(t))
    )
    known = [tile for tile in view.played if tile.is_double]
    feet = feet_on_table(rules, places)
    doubles = [tile for tile in unseen if tile.is_double]
    wanted = (
        round((spare - yard) * len(doubles) / len(unseen))
        if feet is None or rules.toes == 1
        else feet + 1 - len(known)
    )
    plain = [tile for tile in unseen if not tile.is_double]
    wanted = max(min(wanted, spare - yard, len(doubles)), spare - yard - len(plain), 0)
    count = spare - yard - wanted
    table = _Table(view, known + doubles[:wanted], plain[:count], plain[count:])
    table.mend(dice)
    return replace(view, played=(*view.played, *doubles[:wanted], *table.laid), yard_size=yard)


class _Table:
    def __init__(self, view: View, doubles: list[Tile], laid: list[Tile], rest: list[Tile]) -> None:
        self.laid = laid
        self._rest = rest
        rules = view.rules
        self._spare_halves = [-ends for ends in view.board.ends]
        for n in chain(*(tile for tile in (*view.played, *laid) if not tile.is_double)):
            self._spare_halves[n] += 1
        is_named = getattr(view, "has_round", False) and rules.opening != "highest-held"
        opening = view.opening_doubles[-1] if is_named else next(iter(doubles[::-1]), None)
        for double in doubles:
            self._spare_halves[double.high] -= (
                rules.opening_arms if double == opening else rules.toes + 1
            )
        if view.toes_left:
            self._spare_halves[view.foot] += view.toes_left

    def _wrong(self, n: int) -> int:
        spare = self._spare_halves[n]
        return -spare if spare < 0 else spare % 2

    def _swap(self, out: Tile, into: Tile) -> int:
        """Says how much further from possible that makes the table."""
        change = 0
        for n, step in (out.high, -1), (out.low, -1), (into.high, 1), (into.low, 1):
            change -= self._wrong(n)
            self._spare_halves[n] += step
            change += self._wrong(n)
        return change

    def mend(self, dice: random.Random) -> None:
        wrong = sum(map(self._wrong, range(len(self._spare_halves))))
        for _ in range(_MOST_SWAPS if self.laid and self._rest else 0):
            if not wrong:
                return
            i = int(dice.random() * len(self.laid))
            j = int(dice.random() * len(self._rest))
            if (change := self._swap(self.laid[i], self._rest[j])) > 0:
                self._swap(self._rest[j], self.laid[i])
            else:
                self.laid[i], self._rest[j], wrong = self._rest[j], self.laid[i], wrong + change
