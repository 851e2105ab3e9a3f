"""Search on a network: moves are played on for a few turns of sampled deals, and valued there."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.network.schemas import points_per_value, unit_of
from cfsim.network.seated import HORIZON, SeatedNetwork
from cfsim.search import racing
from cfsim.search.completions import completion, is_partial
from cfsim.search.evidence import slots_of
from cfsim.search.inference import likelihoods
from cfsim.search.worlds import Worlds

_MOST_MOVES = 4  # that are searched
_MOST_BEHIND = 0.2  # the best, for a move that is searched; in the rules' units, about five points
_SAMPLES_IN_OWN_VALUE = 12  # the network's own value of a move counts as this many samples
_COMPLETIONS = 2  # of a position with forgotten tiles
_PROPOSALS = 2  # for each sample
_GAME_SPREAD = 1.2  # of the gap between two good players' round scores, in the rules' units
_REST_OF_CUT_ROUND = 0.6  # the share of a round's variance that is left where the search stops


class Outlook(NamedTuple):
    """What some moves lead to. Each array is by move and deck."""

    margins: Array
    """In this round."""
    win_chances: Array
    """In the game."""


class _LatestRollouts(threading.local):
    """A thread's engine for the network that it last searched with."""

    network: SeatedNetwork | None = None
    rollouts: Rollouts


_latest = _LatestRollouts()


class Lookahead:
    """The sampled deals of one position."""

    def __init__(self, view: View, network: SeatedNetwork, samples: int, seed: int = 0) -> None:
        self._view = view
        self._key = chance.split(view.dice.key, seed)
        slots = slots_of(view, {})
        self.worlds = Worlds(view, slots, self._key)
        self._fillings = self.worlds.fillings(_PROPOSALS * samples)
        moves_explained = 3 + view.players // 2
        self._weights = likelihoods(view, network, slots, self._fillings, moves_explained).cumsum()
        self._rollouts = _rollouts_for(view, network)

    def decks(self, count: int) -> Array:
        """Draw decks by weight, at even steps. Each has a new order for its yard."""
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

    def outlook(self, moves: Sequence[Move], decks: Array, turns: int) -> Outlook:
        """Play each move on each deck, and value the table after so many more own turns."""
        view = self._view
        policy_of_seat = [0 if seat == view.seat else 1 for seat in range(view.players)]
        self._rollouts.start_from(view, policy_of_seat)
        self._rollouts.parameters_of(0)[HORIZON] = turns * view.players
        points = self._rollouts.play(decks, moves)[0].astype(float)
        worths = self._rollouts.worths * points_per_value(view.rules)
        is_cut = ~np.isnan(worths)
        points[:, is_cut] = 0
        points[view.seat, is_cut] = -worths[is_cut]
        return Outlook(racing.margins(view, points), _win_chances(view, points, is_cut))


def _rollouts_for(view: View, network: SeatedNetwork) -> Rollouts:
    if _latest.network is not network:
        _latest.rollouts = Rollouts(view.rules, view.players, [network.policy()] * 2)
        _latest.network = network
    return _latest.rollouts


def _win_chances(view: View, points: Array, is_cut: Array) -> Array:
    """Guess the chance of winning the game between equals. It is exact once the game is over."""
    rounds_left = view.rounds_left + np.where(is_cut, _REST_OF_CUT_ROUND, 0.0)
    spread = _GAME_SPREAD * unit_of(view.rules) * np.sqrt(rounds_left) + 1e-6
    shares = 1 / (1 + racing.LOGISTIC_SLOPE / 8 * racing.points_behind(view, points) / spread)
    for _ in range(3):  # close to an exponential, in arithmetic that every CPU rounds alike
        shares *= shares
    return np.asarray(shares[view.seat] / shares.sum(axis=0))


def move_values(view: View, network: SeatedNetwork) -> Array:
    """Give the network's value of each move.

    It has only seen whole tables, so any forgotten tiles are guessed at.
    """
    tables = [completion(view, k) for k in range(_COMPLETIONS)] if is_partial(view) else [view]
    return np.asarray(sum(map(network.values, tables)) / len(tables))


def best_by_lookahead(view: View, network: SeatedNetwork, samples: int, win_bonus: float) -> Move:
    """Find the best move by searching.

    A third of the samples go to the network's best few moves, and the rest to the best two.
    """
    values = move_values(view, network)
    turns = 3 if view.players == 2 else 2
    order = np.argsort(-values, kind="stable")[:_MOST_MOVES]
    alive = order[values[order] >= values.max() - _MOST_BEHIND * unit_of(view.rules)]
    if len(alive) == 1:
        return view.moves[int(alive[0])]
    search = Lookahead(view, network, samples)
    totals = _SAMPLES_IN_OWN_VALUE * values
    for count, kept in (samples // 3, 2), (samples - samples // 3, 1):
        if count:
            outlook = search.outlook([view.moves[k] for k in alive], search.decks(count), turns)
            totals[alive] += (outlook.margins + win_bonus * outlook.win_chances).sum(axis=1)
        alive = alive[np.argsort(-totals[alive].round(6), kind="stable")[:kept]]
    return view.moves[int(alive[0])]
