"""Every legal move of a position, played out on the same sampled deals."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.game.view import View
from cfsim.search import endgame, racing
from cfsim.stats.intervals import Estimate, t_quantile
from cfsim.strategies.builtin.expert import expert
from cfsim.strategies.builtin.sampled_search import SampledSearch, fallible_expert

BATCHES = 32  # neighbouring samples are alike, so intervals are taken over batches of them

_SETTLED = 0.001  # with this little chance of the other result, the game is all but decided


def advisor(seed: int = 0) -> SampledSearch:
    return SampledSearch(seed=seed, stranger=fallible_expert)


class Playouts:
    """`means[measure]` has a row for each move, best first, and a column for each batch."""

    def __init__(self, view: View, search: SampledSearch, samples: int, *, for_win: bool) -> None:
        self.rules = view.rules
        worlds, rollouts = search.prepare(view)
        exact = endgame.solved(view, worlds)
        self.is_exact = exact is not None
        each = 1 if self.is_exact else -(-samples // BATCHES)
        at_once = max(min(2048 // each, BATCHES), 1)
        parts = []
        for done in range(0, BATCHES, at_once):
            count = each * min(at_once, BATCHES - done)
            if exact is None:
                results = rollouts.play(worlds.decks(count), view.moves)
            else:
                results = exact.repeat(count, axis=-1)
            measures = _measures(view, *results)
            parts.append({k: v.reshape(len(v), -1, each).mean(axis=2) for k, v in measures.items()})
        means = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
        chances = means["win_chance"].mean(axis=1)
        self.is_settled = for_win and float(min(chances.max(), 1 - chances.min())) < _SETTLED
        self.samples = 1 if self.is_exact else each * BATCHES
        self.goal = "win_chance" if for_win and not self.is_settled else "margin"
        keys = [
            (round(means[self.goal][i].mean(), 9), means["margin"][i].mean())
            for i in range(len(view.moves))
        ]
        if keys.count(max(keys)) > 1:  # where the playouts cannot tell, a sensible player decides
            keys = [(*key, expert(view, m)) for key, m in zip(keys, view.moves, strict=True)]
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=True)
        self.moves = [view.moves[index] for index in order]
        self.means = {name: values[order] for name, values in means.items()}

    def estimate(self, measure: str, move: int) -> Estimate:
        return batch_interval(self.means[measure][move])

    def lead(self, measure: str, move: int, over: int) -> Estimate:
        return batch_interval(self.means[measure][move] - self.means[measure][over])


def _measures(view: View, points: Array, flags: Array) -> dict[str, Array]:
    others = [seat for seat in range(view.players) if seat != view.seat]
    own, theirs = flags[view.seat], np.bitwise_or.reduce(flags[others])
    return {
        "margin": racing.margins(view, points),
        "win_chance": racing.win_chances(view, points),
        "own_points": points[view.seat],
        "their_points": points[others].mean(axis=0),
        "out_chance": own & WENT_OUT != 0,
        "they_go_out": theirs & WENT_OUT != 0,
        "blocked": (own | theirs) & WENT_OUT == 0,
        "own_double_blank": own & HOLDS_DOUBLE_BLANK != 0,
        "their_double_blank": theirs & HOLDS_DOUBLE_BLANK != 0,
        "own_double_finish": own & FINISHED_ON_DOUBLE != 0,
    }


def batch_interval(batches: Array) -> Estimate:
    mean = float(batches.mean())
    reach = t_quantile(BATCHES - 1) * float(batches.std(ddof=1)) / BATCHES**0.5
    return Estimate(mean, mean - reach, mean + reach)
