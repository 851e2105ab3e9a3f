"""The facts that fix every game of a run."""

import math
from dataclasses import dataclass

import numpy as np

from cfsim.arrays import Array
from cfsim.game import chance
from cfsim.game.rules import Rules, finish_penalty, total_cost
from cfsim.notation.commands import command_line


@dataclass(frozen=True)
class Setup:
    """A run without its strategies' code.

    An entrant is a distinct strategy; it may have several places in the cycle of players.
    """

    labels: tuple[str, ...]
    addresses: tuple[str, ...]
    """How the command line names each entrant."""
    table: tuple[int, ...]
    """The entrant at each place, as listed."""
    rules: Rules
    seed: int
    keep_order: bool

    @property
    def players(self) -> int:
        return len(self.table)

    @property
    def win_unit(self) -> int:
        """The integer that stands for one win, chosen so that every share of a tie is whole."""
        return math.lcm(*range(1, self.players + 1))

    @property
    def largest_score(self) -> int:
        rules = self.rules
        return rules.round_count * (total_cost(rules) + finish_penalty(rules))

    @property
    def small_difference(self) -> float:
        """What one tile more or less in one game does to a deal's mean score, on average."""
        return total_cost(self.rules) / len(self.rules.tiles) / self.players

    def seats_of(self, entrant: int) -> int:
        return self.table.count(entrant)

    def deals_for(self, games: int) -> int:
        return -(-games // self.players)

    def deal_keys(self, deals: range | Array) -> Array:
        numbers = np.arange(deals.start, deals.stop) if isinstance(deals, range) else deals
        return np.asarray(chance.deal_key(self.seed, numbers.astype(np.uint64)))

    def entrants_at(self, deals: range | Array) -> Array:
        """Give the entrants by place and deal. All but the first are shuffled, for every order."""
        table = np.array(self.table, np.int16)
        entrants = np.empty((self.players, len(deals)), np.int16)
        entrants[:] = table[:, None]
        if not self.keep_order and self.players > 2:
            keys = chance.seating_key(self.deal_keys(deals))
            entrants[1:] = table[1:].take(_permutations(keys, self.players - 1))
        return entrants

    def seating(self, game: int) -> list[int]:
        """Give the entrant in each seat of a game."""
        deal, rotation = divmod(game, self.players)
        cycle = self.entrants_at(range(deal, deal + 1))[:, 0]
        return [int(entrant) for entrant in np.roll(cycle, -rotation)]

    @property
    def table_as_typed(self) -> str:
        """The strategies, as they would be typed after --strategies."""
        return ",".join(self.addresses[entrant] for entrant in self.table)

    def command(self, verb: str, *options: object) -> str:
        words = [verb, "--strategies", self.table_as_typed, *options]
        return command_line(words, self.seed, self.rules, self.keep_order)


def _permutations(keys: Array, size: int) -> Array:
    """Compute `chance.permutation` for many keys at once. The axes are place and key."""
    digits = [
        digit for group in range((size + 3) // 4) for digit in chance.four_digits(keys, group)
    ]
    values = np.array(digits[:size], np.int16)
    for k in range(1, size):
        values[:k] = np.where(values[:k] == values[k], k, values[:k])
    return values
