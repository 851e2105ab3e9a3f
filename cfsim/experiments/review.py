"""`review`: what each move of a game cost against the advisor's choice."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cfsim.experiments.trials import Trials, advisor
from cfsim.game.record import Record
from cfsim.game.reenacting import turns
from cfsim.reading import whole_number
from cfsim.strategies.searching import MOST_SAMPLES

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SAMPLES = 512
_MARKED, _LEAST_MARKED_COST = 10, 1.0
_COLUMNS = "move", "round", "seat", "played", "best", "cost", "cost_low", "cost_high"


def review(
    record: Record, *, seat: int | None = None, samples: int = DEFAULT_SAMPLES
) -> pd.DataFrame:
    """A row for each real choice, by move number: its `cost` in points of margin, with an interval.

    Each is judged on what its player could see at the time. `seat` limits it to one player.
    """
    import pandas as pd

    return pd.DataFrame(move_costs(record, seat, samples), columns=_COLUMNS).set_index("move")


def move_costs(record: Record, seat: object, samples: object) -> list[dict[str, Any]]:
    count, players = whole_number(samples, "samples", 1, MOST_SAMPLES), len(record.seats)
    seats = range(players) if seat is None else [whole_number(seat, "seat", 0, players - 1)]
    searchers, rows = {each: advisor() for each in seats}, []
    for number, (game, move) in enumerate(turns(record), 1):
        if game.seat in seats and len(game.moves) > 1:
            trials = Trials(game.view(), searchers[game.seat], count, for_win=False)
            cost = trials.lead("margin", 0, trials.moves.index(move))
            row = number, game.round, game.seat, str(move), str(trials.moves[0]), *cost
            rows.append(dict(zip(_COLUMNS, row, strict=True)))
    return rows


def costliest(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The few that cost most, of those that surely cost something."""
    sure = [row for row in rows if row["cost_low"] > 0 and row["cost"] >= _LEAST_MARKED_COST]
    return sorted(sure, key=lambda row: -row["cost"])[:_MARKED]


def remark(row: dict[str, Any]) -> str:
    interval = f"[{row['cost_low']:.1f}, {row['cost_high']:.1f}]"
    return f"cost {row['cost']:.1f} {interval} points against {row['best']}"
