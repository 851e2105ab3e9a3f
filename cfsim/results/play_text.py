"""What `--why` says of the play itself: drawing, passing, and holding the opening double."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import DRAWS, OPENED, PASSES, TILES_LEFT
from cfsim.results.grids import Grid, points
from cfsim.runs.columns import round_margins, seat_entrants
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import Moments, mean_interval

_WORDS = {DRAWS: "tiles drawn", PASSES: "passes", TILES_LEFT: "tiles left"}


def play_grids(setup: Setup, rounds: Array | None) -> list[Grid]:
    """`rounds` are those of the run's first deals, if they can be had."""
    if rounds is None:
        return []
    counts = rounds[2:]
    deals = rounds.shape[-1]
    entrants = seat_entrants(setup, range(deals))
    played = setup.players * setup.rules.round_count

    def mean(values: Array, scale: int, least: float, most: float) -> str:
        moments = Moments.of(values.sum(axis=(0, 1, 2), dtype=np.int64), scale)
        return points(mean_interval(moments, least, most, step=1), "+" if least else "")

    tiles = len(setup.rules.tiles)
    rows = []
    for entrant, label in enumerate(setup.labels):
        own = entrants == entrant
        scale = played * setup.seats_of(entrant)
        rows.append([label, *(mean(counts[k] * own, scale, 0, 2 * tiles) for k in _WORDS)])
    note = f"From the first {deals * setup.players:,} games."
    if setup.rules.opening != "set-aside":
        most = setup.largest_score
        margins = round_margins(rounds[0]) * counts[OPENED]
        worth = mean(margins, played * (setup.players - 1), -most, most)
        note += f"\nHolding the opening double, dealt or drawn, is worth {worth} of margin a round."
    return [Grid(["strategy", *_WORDS.values()], rows, "In the average round", note)]
