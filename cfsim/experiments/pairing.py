"""Two strategies on the same deals: head to head, or each in the same seat against a field."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from cfsim.arrays import Array
from cfsim.experiments.driver import Driver
from cfsim.results.figures import Standing
from cfsim.results.finding import ExperimentData
from cfsim.runs.batches import in_parts
from cfsim.runs.match import distinct_labels
from cfsim.stats.intervals import Estimate, Moments, mean_interval, rate_interval
from cfsim.stats.stopping import confidence_sequence
from cfsim.strategies.base import BaseStrategy

_DEALS_AT_ONCE = 2**18


class PairingData(ExperimentData, kw_only=True):
    field: list[str]
    strategies: list[Standing]
    win_rate_lead: Estimate
    margin_lead: Estimate
    differed: bool = True
    """Whether their margins differed on any deal."""


class Pairing:
    def __init__(
        self,
        driver: Driver[Any],
        pair: Sequence[BaseStrategy],
        field: Sequence[BaseStrategy],
        seed: int | None = None,
    ) -> None:
        seatings = [[each, *field] for each in pair] if field else [pair]
        self.tables = [driver.seat(each, seed=seed, apart=1 if field else 2) for each in seatings]
        self.setup = self.tables[0].setup
        self.labels = distinct_labels(pair)
        self.games_a_deal = self.setup.players * len(seatings)
        self.deals = 0
        self._sums: dict[str, Moments] = {}

    def play_to(self, deals: int) -> None:
        parts = in_parts(range(self.deals, deals), _DEALS_AT_ONCE)
        self.add(([table.by_deal(part) for table in self.tables] for part in parts), deals)

    def add(self, parts: Iterable[Sequence[tuple[Array, Array]]], deals: int) -> None:
        """Each table's `by_deal` for each part, up to that many deals. All count, or none."""
        players = self.setup.players
        sums = defaultdict(Moments, self._sums)
        for found in parts:
            has_field = len(found) == 2
            wins, margins = ([f[k][0] for f in found] if has_field else found[0][k] for k in (0, 1))
            for name, (a, b), scale in (
                ("win_rate", wins, players * self.setup.win_unit),
                ("margin", margins, players * (players - 1)),
            ):
                lead = a - b if has_field or name == "win_rate" else a
                for key, values in (f"{name}_0", a), (f"{name}_1", b), (f"{name}_lead", lead):
                    sums[key] += Moments.of(values, scale)
        self._sums = sums
        self.deals = deals

    def estimate(self, key: str, error: float, *, sequential: bool = True) -> Estimate:
        moments = self._sums[key]
        largest = self.setup.largest_score
        measure, _, side = key.rpartition("_")
        is_at_own_table = len(self.tables) == 2 and side != "lead" and not sequential
        if is_at_own_table and (exact := self.tables[int(side)].even_share(measure, moments)):
            return exact
        if key.startswith("margin"):
            least = -2.0 * largest
            most = 2.0 * largest
            surprise = largest / 30
        else:
            least, most, surprise = (-1.0, 1.0, 1.0) if key.endswith("lead") else (0.0, 1.0, 0.5)
        if sequential:
            return confidence_sequence(moments, least, most, error, surprise)
        if key.startswith("margin"):
            return mean_interval(moments, least, most, error, step=self.setup.small_difference)
        return rate_interval(moments, least, most, error, events=self.setup.players)

    def figures(self, error: float, *, sequential: bool = True) -> dict[str, Any]:
        """For `PairingData`."""
        found = {key: self.estimate(key, error, sequential=sequential) for key in self._sums}
        sides = [
            Standing(label, found[f"win_rate_{side}"], found[f"margin_{side}"])
            for side, label in enumerate(self.labels)
        ]
        differed = not self._sums["margin_lead"].is_all_zero
        return {"strategies": sides, "differed": differed} | {
            key: found[key] for key in ("win_rate_lead", "margin_lead")
        }
