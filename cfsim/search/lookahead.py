"""Search on a network: moves are played on for a few turns of sampled deals, and valued there."""

import threading
from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View, facts_of
from cfsim.network.schemas import points_per_value, unit_of
from cfsim.network.seated import HORIZON, SeatedNetwork
from cfsim.search import racing
from cfsim.search.completions import completion, is_partial
from cfsim.search.evidence import slots_of
from cfsim.search.inference import likelihoods
from cfsim.search.worlds import Worlds

_MOST_MOVES, _MOST_BEHIND = 4, 0.2  # the latter in the rules' units: about five points
_TRUST_IN_NETWORK = 12  # its own value counts as this many samples
_GUESSES = 2
_PROPOSALS = 2  # for each sample
_GAME_SPREAD = 1.2  # of the gap between two good players' round scores, in the rules' units
_per_thread = threading.local()


class Lookahead:
    """The sampled deals of one position."""

    def __init__(self, view: View, network: SeatedNetwork, samples: int, seed: int = 0) -> None:
        self._view = view
        key = chance.split(facts_of(view).dice.key, seed)
        self.worlds = Worlds(view, slots := slots_of(view, {}), key)
        self._fillings = self.worlds.fillings(_PROPOSALS * samples)
        self._weights = likelihoods(
            view, network, slots, self._fillings, 3 + view.players // 2
        ).cumsum()
        self._rollouts = _rollouts_for(view, network)
        self._key = key

    def decks(self, count: int) -> Array:
        """Drawn by weight, at even steps. Each has a new order for its yard."""
        self._key = chance.split(self._key, 0)
        steps = (np.arange(count) + chance.uniform(self._key, 0)) * (self._weights[-1] / count)
        chosen = np.searchsorted(self._weights, steps).clip(max=len(self._weights) - 1)
        fillings = self._fillings[chosen]
        yard = self._view.yard_size
        if yard:
            order = chance.split(self._key, np.arange(1, count * yard + 1, dtype=np.uint64))
            order = order.reshape(count, yard).argsort(axis=1)
            fillings[:, -yard:] = np.take_along_axis(fillings[:, -yard:], order, axis=1)
        return self.worlds.decks_of(fillings)

    def outlook(self, moves: Sequence[Move], decks: Array, turns: int) -> tuple[Array, Array]:
        """After so many more own turns: the round's margin, and the chance of winning the game.
        Each is by move and deck."""
        seats = range(self._view.players)
        self._rollouts.start_from(self._view, [int(seat != self._view.seat) for seat in seats])
        self._rollouts.parameters_of(0)[HORIZON] = turns * len(seats)
        view = self._view
        points = self._rollouts.play(decks, moves)[0].astype(float)
        is_cut = ~np.isnan(worths := self._rollouts.worths * points_per_value(view.rules))
        points[:, is_cut] = 0
        points[view.seat, is_cut] = -worths[is_cut]
        return racing.margins(view, points), _win_chances(view, points, is_cut)


def _rollouts_for(view: View, network: SeatedNetwork) -> Rollouts:
    known = vars(_per_thread).setdefault("rollouts", {})
    if network not in known:
        known.clear()
        known[network] = Rollouts(view.rules, view.players, [network.policy()] * 2)
    return known[network]  # type: ignore[no-any-return]


def _win_chances(view: View, points: Array, is_cut: Array) -> Array:
    """Exact once the last round is over. Before, a guess that takes the players to be equal."""
    totals = (points.T + np.array(facts_of(view).totals)).T
    spread = _GAME_SPREAD * unit_of(view.rules) * np.sqrt(view.rounds_left + 0.6 * is_cut) + 1e-6
    shares = 1 / (1 + 1.7 / 8 * (totals - totals.min(axis=0)) / spread)
    for _ in range(3):  # close to an exponential, in arithmetic that every CPU rounds alike
        shares *= shares
    return np.asarray(shares[view.seat] / shares.sum(axis=0))


def move_values(view: View, network: SeatedNetwork) -> Array:
    """The network has only seen whole tables, so any forgotten tiles are guessed at."""
    tables = [completion(view, k) for k in range(_GUESSES)] if is_partial(view) else [view]
    return np.asarray(sum(map(network.values, tables)) / len(tables))


def best_by_lookahead(view: View, network: SeatedNetwork, samples: int, win_bonus: float) -> Move:
    """A third of the samples go to the network's best few moves, and the rest to the best two."""
    values = move_values(view, network)
    turns = 3 if view.players == 2 else 2
    order = np.argsort(-values, kind="stable")[:_MOST_MOVES]
    alive = order[values[order] >= values.max() - _MOST_BEHIND * unit_of(view.rules)]
    if len(alive) == 1:
        return view.moves[int(alive[0])]
    search = Lookahead(view, network, samples)
    totals = _TRUST_IN_NETWORK * values
    for count, kept in (samples // 3, 2), (samples - samples // 3, 1):
        if count:
            margins, chances = search.outlook(
                [view.moves[k] for k in alive], search.decks(count), turns
            )
            totals[alive] += (margins + win_bonus * chances).sum(axis=1)
        alive = alive[np.argsort(-totals[alive].round(6), kind="stable")[:kept]]
    return view.moves[int(alive[0])]
