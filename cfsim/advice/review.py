"""`review`: what each move of a game cost against the advisor's choice."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cfsim.advice.playouts import Playouts, advisor
from cfsim.files.values import whole_number
from cfsim.game.record import Record, turns
from cfsim.strategies.builtin.champion import MOST_SAMPLES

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
    searches, rows = {each: advisor() for each in seats}, []
    for number, (view, move) in enumerate(turns(record), 1):
        if view.seat in seats and len(view.moves) > 1:
            playouts = Playouts(view, searches[view.seat], count, for_win=False)
            cost = playouts.lead("margin", 0, playouts.moves.index(move))
            row = number, view.round, view.seat, str(move), str(playouts.moves[0]), *cost
            rows.append(dict(zip(_COLUMNS, row, strict=True)))
    return rows


def costliest(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The few that cost most, of those that surely cost something."""
    sure = [row for row in rows if row["cost_low"] > 0 and row["cost"] >= _LEAST_MARKED_COST]
    return sorted(sure, key=lambda row: -row["cost"])[:_MARKED]


def remark(row: dict[str, Any]) -> str:
    interval = f"[{row['cost_low']:.1f}, {row['cost_high']:.1f}]"
    return f"cost {row['cost']:.1f} {interval} points against {row['best']}"
