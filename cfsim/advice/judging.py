"""One move that was made, against the best that could have been."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cfsim.advice.playouts import HORIZONS, batch_interval
from cfsim.advice.reasons import Reason, reason_for
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.schemas import unit_of
from cfsim.search.lookahead import Lookahead
from cfsim.stats.intervals import Estimate
from cfsim.strategies.builtin.master import master

GRADES = {"blunder": 0.4, "mistake": 0.16, "slip": 0.06}  # least costs: 10, 4 and 1.5 points
_BEST_FEW, _TRUST_IN_NETWORK = 3, 16  # its own value counts as that many samples


@dataclass(frozen=True)
class Judgement:
    view: View
    played: Move
    margins: dict[Move, float]
    """The round's expected margin, for the moves that were tried, the best first."""
    cost: Estimate

    @property
    def best(self) -> Move:
        return next(iter(self.margins))

    def cost_of(self, move: Move) -> float:
        return self.margins[self.best] - self.margins[move]

    @property
    def grade(self) -> str:
        """Empty unless the move surely cost something."""
        size = self.cost.value / unit_of(self.view.rules) * (self.cost.sign > 0)
        return next((grade for grade, least in GRADES.items() if size >= least), "")

    @property
    def reason(self) -> Reason:
        return reason_for(self.view, self.best, self.played)

    @property
    def remark(self) -> str:
        interval = f"[{self.cost.low:.1f}, {self.cost.high:.1f}]"
        return (
            f"cost {self.cost.value:.1f} {interval} points against {self.best}: {self.reason.words}"
        )


def judge(view: View, played: Move, samples: int, others: Iterable[Move] = ()) -> Judgement:
    """A quick look at the likely moves, and a longer one if the move played seems to cost."""
    network = master.seated(view.rules, view.players)
    values = dict(zip(view.moves, network.values(view).tolist(), strict=True))
    ranked = sorted(values, key=values.__getitem__, reverse=True)
    search = Lookahead(view, network, max(samples // 4, 1))
    tried = dict[Move, list[float]]()

    def try_out(moves: list[Move], count: int, turns: int) -> dict[Move, float]:
        found = search.outlook(moves, search.decks(max(count, 1)), turns)[0]
        for move, row in zip(moves, found.tolist(), strict=True):
            tried.setdefault(move, []).extend(row)
        means = {
            move: (sum(row) + _TRUST_IN_NETWORK * values[move]) / (len(row) + _TRUST_IN_NETWORK)
            for move, row in tried.items()
        }
        return dict(sorted(means.items(), key=lambda pair: -pair[1]))

    moves = list(dict.fromkeys([*ranked[:_BEST_FEW], played, *others]))
    for turns in HORIZONS[:2]:
        margins = try_out(moves, samples // 16, turns)
    if max(margins.values()) - margins[played] > GRADES["slip"] * unit_of(view.rules) / 2:
        finalists = list(dict.fromkeys([*list(margins)[:2], played]))
        for turns in HORIZONS[2:]:
            margins = try_out(finalists, samples // 6, turns)
    best = next(iter(margins))
    gaps = batch_interval(
        np.array([a - b for a, b in zip(tried[best], tried[played], strict=False)])
    )
    cost = margins[best] - margins[played]
    reach = gaps.high - gaps.value
    return Judgement(view, played, margins, Estimate(cost, cost - reach, cost + reach))
