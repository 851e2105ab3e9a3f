"""Exact sums over deals: all that summaries and plots need, in memory that does not grow."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.game.rules import finish_penalty
from cfsim.runs.measures import BY_ROUND, SCORE_BIN, WORK, tally_code
from cfsim.runs.setup import Setup
from cfsim.simd.memory import BLOCK
from cfsim.simd.outside import place_of
from cfsim.stats.intervals import Moments
from cfsim.stats.paired import PairedSums

_EXACT = "sums", "squares", "products", "same_hands"


@dataclass(frozen=True)
class Tally:
    """The sums over some deals. The arrays hold Python's ints, which cannot overflow."""

    deals: int
    sums: Array
    """By entrant and measure."""
    squares: Array
    products: Array
    """Sums of cross products, for covariances. The series are the wins, and then the scores."""
    histogram: Array
    """Game scores by entrant, in bins of SCORE_BIN."""
    same_hands: Array
    """By two entrants: how often they held the same seat of a deal, and their margins' products.

    Margins here are times players - 1. The diagonal pairs each game with itself.
    """

    def __add__(self, other: "Tally | None") -> "Tally":
        if other is None:
            return self
        narrow, wide = sorted((self.histogram, other.histogram), key=lambda bins: bins.shape[1])
        histogram = wide.copy()
        histogram[:, : narrow.shape[1]] += narrow
        return Tally(
            self.deals + other.deals,
            self.sums + other.sums,
            self.squares + other.squares,
            self.products + other.products,
            histogram,
            self.same_hands + other.same_hands,
        )

    def moments(self, entrant: int, measure: int, scale: int) -> Moments:
        cell = entrant, measure
        return Moments(self.deals, self.sums[cell], self.squares[cell], scale)

    def paired(self, measure: int) -> PairedSums:
        """Give the entrants' WINS, or their SCOREs, as series on the same deals."""
        entrants = len(self.sums)
        part = slice(measure * entrants, (measure + 1) * entrants)
        return PairedSums(self.deals, self.sums[:, measure], self.products[part, part])

    def has_games_of(self, other: "Tally") -> bool:
        """Check that two tallies have the same scores, ignoring their breakdown by cause."""
        mine = self.to_dict()
        theirs = other.to_dict()
        return all(mine[key] == theirs[key] for key in mine.keys() - {"sums", "squares"})

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self, enc_hook=np.ndarray.tolist))

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tally":
        exact = {name: np.array(stored[name], object) for name in _EXACT}
        return cls(stored["deals"], histogram=np.array(stored["histogram"]), **exact)


def tally_deals(
    setup: Setup, points: Array, flags: Array, entrants_at: Array
) -> tuple[Tally, Array]:
    """Sum some deals. It also gives their game scores, by rotation, seat and deal."""
    rounds, players, _, deals = points.shape
    entrants = len(setup.labels)
    work = WORK.new_struct()
    sums, squares = np.zeros((2, entrants, BY_ROUND + rounds + players), np.int64)
    arrays = {
        "points": _in_whole_blocks(points, 0),
        "flags": _in_whole_blocks(flags, 0),
        "entrants_at": _in_whole_blocks(entrants_at, entrants),
        "scores": np.empty((players, players, deals + -deals % BLOCK), np.int32),
        "sums": sums,
        "squares": squares,
        "products": np.zeros((2 * entrants, 2 * entrants), np.int64),
        "histogram": np.zeros((entrants, setup.largest_score // SCORE_BIN + 1), np.int64),
        "same_hands": np.zeros((entrants, entrants, 2), np.int64),
    }
    for name, array in arrays.items():
        work[name] = place_of(array)
    work["deal_count"] = deals
    work["rounds"] = rounds
    work["players"] = players
    work["entrants"] = entrants
    work["win_unit"] = setup.win_unit
    work["blank_cost"] = setup.rules.double_blank
    work["finish_cost"] = finish_penalty(setup.rules)
    tally_code()(work.address)
    scores = arrays["scores"][..., :deals]
    histogram = arrays["histogram"][:, : scores.max() // SCORE_BIN + 1].copy()
    exact = {name: arrays[name].astype(object) for name in _EXACT}
    return Tally(deals, histogram=histogram, **exact), scores


def _in_whole_blocks(by_deal: Array, filler: int) -> Array:
    spare = -by_deal.shape[-1] % BLOCK
    if spare:
        widths = [(0, 0)] * (by_deal.ndim - 1) + [(0, spare)]
        by_deal = np.pad(by_deal, widths, constant_values=filler)
    return np.ascontiguousarray(by_deal, np.int16)
