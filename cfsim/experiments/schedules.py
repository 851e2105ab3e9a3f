"""Which strategies meet at which tables, so that all are treated alike."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

MOST_TABLES = 500
_FEWEST_DEALS = 2  # a variance needs two


def schedule(entrants: int, players: int) -> list[tuple[int, ...]]:
    """List every possible table, or a balanced sample. All entrants get equally many seats."""
    whole, extra = divmod(players, entrants)
    everyone = tuple(range(entrants)) * whole
    if extra <= 2 or math.comb(entrants, extra) <= MOST_TABLES:
        return [everyone + chosen for chosen in combinations(range(entrants), extra)]
    return [everyone + chosen for chosen in _cyclic_design(entrants, extra)]


def deals_at_each(seatings: Sequence[tuple[int, ...]], games: int) -> int:
    """Return how many deals each table needs, for every entrant to play about this many games."""
    tables_each = len([seating for seating in seatings if 0 in seating])
    return max(math.ceil(games / (len(seatings[0]) * tables_each)), _FEWEST_DEALS)


def _cyclic_design(entrants: int, size: int) -> list[tuple[int, ...]]:
    """Pick tables and all their rotations, so that every pair meets about equally often."""
    generator = np.random.RandomState(0)  # the legacy stream never changes
    meetings = Counter(dict.fromkeys(range(1, entrants), 0))  # by distance round the circle
    tables = []

    def after(table: list[int]) -> Counter[int]:
        counts = meetings.copy()
        counts.update((a - b) % entrants for a in table for b in table if a != b)
        return counts

    for _ in range(MOST_TABLES // entrants):
        trials = [generator.permutation(entrants)[:size].tolist() for _ in range(200)]
        best = min(trials, key=lambda table: sum(n * n for n in after(table).values()))
        meetings = after(best)
        tables += [tuple((e + shift) % entrants for e in best) for shift in range(entrants)]
    return tables
