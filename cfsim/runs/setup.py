"""The facts that fix every game of a run."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfsim.engine.playing import Array
from cfsim.game import chance
from cfsim.game.presets import as_overrides
from cfsim.game.rules import Rules, finish_penalty


@dataclass(frozen=True)
class Setup:
    """An entrant is a distinct strategy; it may have several places in the cycle of players."""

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
        """What a whole win counts, so that every share of a tie is a whole number."""
        return math.lcm(*range(1, self.players + 1))

    @property
    def largest_score(self) -> int:
        rules = self.rules
        return rules.round_count * (rules._total_cost + finish_penalty(rules))

    def seats_of(self, entrant: int) -> int:
        return self.table.count(entrant)

    def deals_for(self, games: int) -> int:
        return -(-games // self.players)

    def deal_keys(self, deals: range) -> Array:
        numbers = np.arange(deals.start, deals.stop, dtype=np.uint64)
        return np.asarray(chance.deal_key(self.seed, numbers))

    def entrants_at(self, keys: Array) -> Array:
        """Entrants by place and deal. Shuffling all but the first gives every cyclic order."""
        places = np.repeat(np.arange(self.players, dtype=np.int16)[:, None], len(keys), axis=1)
        if not self.keep_order and self.players > 2:
            places[1:] = 1 + _permutations(chance.seating_key(keys), self.players - 1)
        return np.array(self.table, np.int16)[places]

    def seating(self, game: int) -> list[int]:
        """The entrant in each seat."""
        deal, rotation = divmod(game, self.players)
        cycle = self.entrants_at(self.deal_keys(range(deal, deal + 1)))[:, 0]
        return [int(entrant) for entrant in np.roll(cycle, -rotation)]

    def command(self, verb: str, *options: object) -> str:
        strategies = ",".join(self.addresses[entrant] for entrant in self.table)
        words = [verb, "--strategies", strategies, *options]
        return command_line(words, self.seed, self.rules, self.keep_order)


def command_line(words: list[Any], seed: int, rules: Rules, keep_order: bool = False) -> str:
    words = ["cfsim", *words, "--seed", seed, *["--keep-order"] * keep_order]
    words += [word for rule in as_overrides(rules) for word in ("--rule", rule)]
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    """Double quotes suit every shell, unless the word has something that they would expand."""
    if re.fullmatch(r"[\w.,:=/+\-]+", word):
        return word
    return "'" + word.replace("'", "'\\''") + "'" if re.search('[$`"!]', word) else f'"{word}"'


def _permutations(keys: Array, size: int) -> Array:
    """`chance.permutation` for many keys: values by place and key."""
    digits = [
        digit for group in range((size + 3) // 4) for digit in chance.four_digits(keys, group)
    ]
    values = np.array(digits[:size], np.int16)
    for k in range(1, size):
        values[:k] += (values[:k] == values[k]) * (k - values[k])
    return values
