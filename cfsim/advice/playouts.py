"""Every legal move of a position, tried on the same sampled deals."""

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.engine.rollouts import Rollouts
from cfsim.game.view import View
from cfsim.search import endgame, racing
from cfsim.search.completions import completion, is_partial
from cfsim.search.evidence import slots_of
from cfsim.search.lookahead import Lookahead
from cfsim.stats.intervals import Estimate, t_quantile
from cfsim.strategies.builtin.master import master
from cfsim.strategies.builtin.sampled_search import fallible_expert

BATCHES = 32  # neighbouring samples are alike, so intervals are taken over batches of them
HORIZONS = 1, 2, 3, 2  # own turns played on; varied, so that one freak line cannot look certain

_SETTLED = 0.001  # with this little chance of the other result, the game is all but decided
_LOOKED_AHEAD = 8  # one deal in this many
_WORTH_POINTS = 0.003  # a lead in the chance of winning that is too small to go against the margin
_TRUST_IN_NETWORK = 0.15


class Playouts:
    """`means[measure]` has a row for each move, best first, and a column for each batch.

    The margin and the chance of winning come from `master`'s play. The other measures need whole
    rounds, and so come from a quicker player's. Where the view leaves some of the table out, each
    batch fills it in afresh: `tables` holds those views.
    """

    def __init__(self, view: View, samples: int, seed: int, *, for_win: bool) -> None:
        self.rules = view.rules
        self._view = view
        self._seed = seed
        self._network = master.seated(view.rules, view.players)
        each = -(-samples // BATCHES)
        whole = Lookahead(view, self._network, min(samples, 512), seed)
        exact = None if is_partial(view) else endgame.solved(view, whole.worlds)
        self.is_exact = exact is not None
        self.tables = _tables(view, seed)
        if exact is None:
            self._quick = Rollouts(
                view.rules, view.players, [fallible_expert.policy(view.rules, view.players)]
            )
            parts = [self._batch(whole, k, each) for k in range(BATCHES)]
        else:
            parts = [
                {name: v.mean(axis=1) for name, v in _measures(view, *exact).items()}
            ] * BATCHES
        self.means = {name: np.stack([part[name] for part in parts], axis=1) for name in parts[0]}
        chances = self.means["win_chance"].mean(axis=1)
        self.is_settled = for_win and float(min(chances.max(), 1 - chances.min())) < _SETTLED
        self.samples = 1 if self.is_exact else each * BATCHES
        self.goal = "win_chance" if for_win and not self.is_settled else "margin"
        order = self._order()
        self.moves = [view.moves[index] for index in order]
        self.means = {name: values[order] for name, values in self.means.items()}

    def _batch(self, whole: Lookahead, number: int, count: int) -> dict[str, Array]:
        view = self.tables[number] if self.tables else self._view
        few = -(-count // _LOOKED_AHEAD)
        search = Lookahead(view, self._network, few, self._seed + number) if self.tables else whole
        self._quick.start_from(view, [0] * view.players)
        measures = _measures(view, *self._quick.play(search.worlds.decks(count), view.moves))
        turns = HORIZONS[number % len(HORIZONS)]
        margins, measures["win_chance"] = search.outlook(view.moves, search.decks(few), turns)
        at_once = self._network.values(view)[:, None]
        measures["margin"] = margins + _TRUST_IN_NETWORK * (at_once - margins)
        return {name: values.mean(axis=1) for name, values in measures.items()}

    def _order(self) -> list[int]:
        """Points decide among moves whose chances of winning cannot be told apart."""
        values = self._network.values(self._view)
        places = range(len(self._view.moves))
        by_margin = sorted(
            places, key=lambda k: (-self.means["margin"][k].mean().round(9), -values[k])
        )
        if self.goal == "margin":
            return by_margin
        by_chance = sorted(by_margin, key=lambda k: -self.means["win_chance"][k].mean().round(9))
        leads = {k: self.lead("win_chance", by_chance[0], k) for k in places}
        tied = [k for k in by_margin if leads[k].sign <= 0 or leads[k].value < _WORTH_POINTS]
        return tied + [k for k in by_chance if k not in tied]

    def estimate(self, measure: str, move: int) -> Estimate:
        return batch_interval(self.means[measure][move])

    def lead(self, measure: str, move: int, over: int) -> Estimate:
        return batch_interval(self.means[measure][move] - self.means[measure][over])


def _tables(view: View, seed: int) -> list[View]:
    """One that leaves an opponent no possible hand gives way to the view itself."""
    is_yard_known = getattr(view, "has_yard", True)
    if not is_partial(view):
        return []
    found = (
        completion(view, seed % 2**32 * BATCHES + k, is_yard_known=is_yard_known)
        for k in range(BATCHES)
    )
    return [each if slots_of(each, {}).filling() is not None else view for each in found]


def _measures(view: View, points: Array, flags: Array) -> dict[str, Array]:
    others = [seat for seat in range(view.players) if seat != view.seat]
    own = flags[view.seat]
    theirs = np.bitwise_or.reduce(flags[others])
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
    reach = t_quantile(len(batches) - 1) * float(batches.std(ddof=1)) / len(batches) ** 0.5
    return Estimate(mean, mean - reach, mean + reach)
