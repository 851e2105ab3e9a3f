"""Search on a network: moves are simulated for a few turns of sampled deals, and valued there."""

import threading
from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View, random_stream
from cfsim.network.schemas import points_per_value, unit_of
from cfsim.network.seated import HORIZON, SeatedNetwork
from cfsim.search import racing
from cfsim.search.completions import completion, is_partial
from cfsim.search.evidence import slots_of
from cfsim.search.inference import likelihoods
from cfsim.search.weighed_deals import WeighedDeals
from cfsim.search.worlds import Worlds

_MOST_MOVES = 4  # only this many are searched
_MOST_BEHIND = 0.2  # moves further behind the best are skipped; in the rules' units, about 5 points
_SAMPLES_IN_OWN_VALUE = 12  # the network's own value of a move counts as this many samples
_COMPLETIONS = 2  # of a position with forgotten tiles
_PROPOSALS = 2  # for each sample
_GAME_SPREAD = 1.2  # of the gap between two good players' round scores, in the rules' units
_REST_OF_CUT_ROUND = 0.6  # the share of a round's variance that is left where the search stops


class _LatestRollouts(threading.local):
    """A thread's engine for the network that it last searched with."""

    network: SeatedNetwork | None = None
    rollouts: Rollouts


_latest = _LatestRollouts()


def points_at_horizon(
    rollouts: Rollouts, view: View, moves: Sequence[Move], decks: Array
) -> tuple[Array, Array]:
    """Play each move on each deck, and give points by seat, move and deck, and which were cut.

    Where the network cut a round short, the points have the margin that it expected.
    """
    points = rollouts.play(decks, moves)[0].astype(float)
    worths = rollouts.worths * points_per_value(view.rules)
    is_cut = ~np.isnan(worths)
    points[:, is_cut] = 0
    points[view.seat, is_cut] = -worths[is_cut]
    return points, is_cut


def _rollouts_for(view: View, network: SeatedNetwork) -> Rollouts:
    if _latest.network is not network:
        _latest.rollouts = Rollouts(view.rules, view.players, [network.policy()] * 2)
        _latest.network = network
    return _latest.rollouts


def _win_chances(view: View, points: Array, is_cut: Array) -> Array:
    """Guess the chance of winning the game. Only `grandmaster` uses it; its play is frozen."""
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


def _weighed_deals(view: View, network: SeatedNetwork, count: int) -> WeighedDeals:
    key = chance.split(random_stream(view).key, 0)
    slots = slots_of(view, {})
    worlds = Worlds(view, slots, key)
    fillings = worlds.fillings(count)
    weights = likelihoods(view, network, slots, fillings, moves=3 + view.players // 2)
    return WeighedDeals(view, worlds, fillings[None], weights[None], key)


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
    deals = _weighed_deals(view, network, _PROPOSALS * samples)
    rollouts = _rollouts_for(view, network)
    rollouts.start_from(view, [0 if seat == view.seat else 1 for seat in range(view.players)])
    rollouts.parameters_of(0)[HORIZON] = turns * view.players
    totals = _SAMPLES_IN_OWN_VALUE * values
    for count, kept in (samples // 3, 2), (samples - samples // 3, 1):
        if count:
            moves = [view.moves[k] for k in alive]
            points, is_cut = points_at_horizon(rollouts, view, moves, deals.decks(count))
            wins = _win_chances(view, points, is_cut)
            totals[alive] += (racing.margins(view, points) + win_bonus * wins).sum(axis=1)
        alive = alive[np.argsort(-totals[alive].round(6), kind="stable")[:kept]]
    return view.moves[int(alive[0])]
