"""Which tables a contest has, and how their deals are cut into jobs.

A table's games follow from the seed and the names of those who sit at it, and from nothing else.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfsim.experiments.contests.entrants import Entrant, Field, Table
from cfsim.experiments.schedules import deals_at_each, schedule
from cfsim.files.documents import checksum
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.runs.batches import in_parts

_FIRST_PASS = 128  # deals
_FIRST_PASS_IF_SLOW = 16
_PASS_GROWTH = 8
_MOST_DEALS_A_PASS = 2**16
_QUICK_JOB = 1024  # deals; a job may have to be played again in Python, to find who failed
_SLOW_JOB = 256


class Terms(NamedTuple):
    rules: Rules
    seed: int
    players: int
    games: int
    field: Field | None


class Plan(NamedTuple):
    entrants: Sequence[Entrant]
    seatings: Sequence[tuple[int, ...]]
    """Each table's entrants, as indexes into `entrants`."""
    tables: Sequence[Table]
    deals: int
    """At each table."""


def plan_for(entrants: Sequence[Entrant], terms: Terms) -> Plan:
    if len(entrants) < 2:
        return Plan(entrants, [], [], 0)
    seatings: list[tuple[int, ...]] = [(entrant,) for entrant in range(len(entrants))]
    deals = -(-terms.games // terms.players)
    if terms.field is None:
        seatings = schedule(len(entrants), terms.players)
        deals = deals_at_each(seatings, terms.games)
    tables = [_table(tuple(entrants[k] for k in seating), terms) for seating in seatings]
    return Plan(entrants, seatings, tables, deals)


def _table(seats: tuple[Entrant, ...], terms: Terms) -> Table:
    """Against a field, all play the same deals. Otherwise a table's names fix its deals."""
    if terms.field:
        return Table(seats, terms.field, terms.rules, terms.seed)
    of_names = int(checksum([entrant.name for entrant in seats]), 16) >> 1
    return Table(seats, None, terms.rules, chance.sub_seed(terms.seed, of_names))


def missing_parts(plan: Plan, gaps: Sequence[Sequence[range]]) -> Iterator[tuple[Table, range]]:
    """Yield the gaps of each table, in growing passes, so that Ctrl-C leaves a result."""
    start = 0
    stop = _FIRST_PASS_IF_SLOW if any(each.is_slow for each in plan.entrants) else _FIRST_PASS
    while start < plan.deals:
        if plan.deals < 2 * stop:  # a short last pass would cost nearly as much as this one
            stop = plan.deals
        for table, its_gaps in zip(plan.tables, gaps, strict=True):
            parts = (range(max(gap.start, start), min(gap.stop, stop)) for gap in its_gaps)
            yield from ((table, part) for part in parts if part)
        start, stop = stop, min(stop * _PASS_GROWTH, stop + _MOST_DEALS_A_PASS)


def jobs_in(table: Table, deals: range) -> Iterator[range]:
    """Cut deals into even jobs, since a small job costs the engine nearly as much as a large."""
    count = math.ceil(len(deals) / (_QUICK_JOB if table.is_quick else _SLOW_JOB))
    return in_parts(deals, math.ceil(len(deals) / count))
