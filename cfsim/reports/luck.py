"""A run's luck and neighbours, as grids."""

import math
from collections.abc import Sequence
from typing import Any

from cfsim.errors import CfsimError
from cfsim.reports.grids import Grid, figure_columns, percent
from cfsim.results.luck import Luck
from cfsim.results.neighbours import SIDES, BesideNeighbours, Side
from cfsim.results.result import Result
from cfsim.results.tables import TABLE, ExperimentWithGames
from cfsim.stats.intervals import Estimate
from cfsim.stats.leading import LIKELY
from cfsim.words import counted

_MOST_LISTED_BY_BOTH = 4  # with more strategies, there are too many pairs of neighbours to list
_MOST_TABLES_LISTED = 50
_TITLE = "How much is luck"
_SKILL_NOTES = (
    "Skill's share is how much of the variance of a game's margin is due to the strategy.",
    "The rest is luck.",
)


def luck_grids(result: Result) -> list[Grid]:
    shares = result.variance_shares()
    if shares is None:
        return []
    skill, deal, later = shares.values()
    rows = result._luck_figures
    notes = [
        *_SKILL_NOTES,
        f"Over all seats, skill is {skill:.0%}, the deal {deal:.0%}, "
        f"and later luck, such as the draws, {later:.0%}.",
        *(_when_it_leads(row) for row in rows if not row.games_to_lead.is_bound),
    ]
    return [Grid.of(_luck_columns(rows), _TITLE, "\n".join(notes))]


def luck_by_table_grid(result: ExperimentWithGames[Any]) -> Grid:
    try:
        tables = result._luck_by_table
    except CfsimError as error:  # a stored experiment may lack a table
        return Grid([TABLE], [], _TITLE, str(error))
    listed = tables[:_MOST_TABLES_LISTED]
    rows = [row for _, its_rows in listed for row in its_rows]
    titles = [
        at[TABLE] if row is its_rows[0] else "" for at, its_rows in listed for row in its_rows
    ]
    notes = [
        *_SKILL_NOTES,
        f"After its games to lead, a strategy is {LIKELY:.0%} likely to have the lowest total.",
    ]
    if len(listed) < len(tables):
        notes.append(f"These are {len(listed)} of the {len(tables)} tables. --json has them all.")
    return Grid.of({TABLE: titles} | _luck_columns(rows), _TITLE, "\n".join(notes))


def _luck_columns(rows: Sequence[Luck]) -> dict[str, list[str]]:
    return {
        "strategy": [row.name for row in rows],
        "skill's share": [percent(row.skill_share) for row in rows],
        "games to lead": [games_in_words(row.games_to_lead) for row in rows],
    }


def games_in_words(games: Estimate) -> str:
    if math.isinf(games.low):
        return "never"
    if math.isinf(games.high):
        return f"{games.low:,.0f} or more, if ever"
    return f"{games.value:,.0f} [{games.low:,.0f}, {games.high:,.0f}]"


def _when_it_leads(row: Luck) -> str:
    games = counted(int(row.games_to_lead.value), "game")
    if row.games_to_lead.low != row.games_to_lead.high:
        games = f"about {games}"
    return f"After {games}, {row.name} is {LIKELY:.0%} likely to have the lowest total."


def neighbour_grids(result: Result) -> list[Grid]:
    """Make grids of results by neighbours, where those differ from deal to deal."""
    entrants = len(result._figures.setup.labels)
    if entrants == 1:
        return []
    rows = result._neighbour_figures(SIDES)
    if len(rows) == entrants:
        return []
    if entrants > _MOST_LISTED_BY_BOTH:
        return [_by_one_neighbour(result._neighbour_figures([side]), side) for side in SIDES]
    columns = {
        "strategy": [row.name for row in rows],
        **{f"{side} it": [row.neighbours[side] for row in rows] for side in SIDES},
        **figure_columns(rows),
        "games": [f"{row.games:,}" for row in rows],
    }
    return [Grid.of(columns, "By who plays just before it, and just after")]


def _by_one_neighbour(rows: list[BesideNeighbours], side: Side) -> Grid:
    names = list(dict.fromkeys(row.name for row in rows))
    rates = {(row.name, row.neighbours[side]): percent(row.win_rate) for row in rows}
    cells = [[name, *(rates.get((name, other), "") for other in names)] for name in names]
    note = "Each row is a strategy, and each column a neighbour."
    return Grid(["strategy", *names], cells, f"Win rate by who plays just {side} it", note)
