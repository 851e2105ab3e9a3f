"""Sampled deals that explain the opponents' moves in this round.

Each pool of deals assumes one style for each seat. It is drawn to explain every move of the seats
that have a leaning. The latest moves then weigh its deals, by the network for the other seats, and
by its own play for an opponent whose strategy is known.
"""

from collections.abc import Callable, Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.game import chance
from cfsim.game.view import View
from cfsim.network.seated import SeatedNetwork
from cfsim.search import metropolis
from cfsim.search.evidence import slots_of
from cfsim.search.inference import chances_by_network
from cfsim.search.leanings import Leaning, chances_by_leaning, rival_odds
from cfsim.search.past_moves import PastMove, past_choices
from cfsim.search.styles import ACCURACIES, FIRST_LEANING, LEANINGS, STYLES
from cfsim.search.weighed_deals import WeighedDeals
from cfsim.search.worlds import Worlds

# More samples mean more pools, and never larger ones, so that they add precision but no bias.
POOL_SIZE = 64
_MOVES_WEIGHED = 10
_FEWEST_EFFECTIVE_DEALS = 6  # of a pool, when a known strategy weighs them
_STREAM_OF_REDRAWS = 2

KnownPlay = Callable[[PastMove, Array], Array | None]
"""Gives a move's chance on each filling, or None if its player's strategy is not known."""


def explained_deals(
    view: View, network: SeatedNetwork, styles: Array, known_play: KnownPlay, key: int
) -> WeighedDeals:
    """`styles` are indexes into `STYLES`, by seat and pool."""
    slots = slots_of(view, {})
    worlds = Worlds(view, slots, key)
    count = styles.shape[1]
    pools = worlds.fillings(count * POOL_SIZE).reshape(count, POOL_SIZE, -1)
    moves = past_choices(view, slots)
    if moves:
        odds = np.stack([_odds_by_style(past)[styles[past.seat]] for past in moves], axis=1)
        metropolis.redraw(worlds, pools, moves, odds, chance.split(key, _STREAM_OF_REDRAWS))
    weights = _weights(moves[:_MOVES_WEIGHED], network, styles, known_play, pools)
    return WeighedDeals(view, worlds, pools, weights, key)


def _odds_by_style(past: PastMove) -> Array:
    return np.pad(rival_odds(past, LEANINGS), ((FIRST_LEANING, 0), (0, 0)))


def _weights(
    moves: Sequence[PastMove],
    network: SeatedNetwork,
    styles: Array,
    known_play: KnownPlay,
    pools: Array,
) -> Array:
    weights = np.ones(pools.shape[:2])
    fillings = pools.reshape(weights.size, -1)
    for past in moves:
        its_styles = styles[past.seat]
        chances = known_play(past, fillings)
        if chances is not None:
            (its_style,) = set(its_styles)
            leaning = STYLES[its_style].play
            assert isinstance(leaning, Leaning)
            correction = chances / chances_by_leaning(past, [leaning], fillings)[0]
            corrected = weights * correction.reshape(weights.shape)
            if _effective_deals(corrected) >= _FEWEST_EFFECTIVE_DEALS:
                weights = corrected
            continue
        for style, accuracy in enumerate(ACCURACIES):
            chosen = its_styles == style
            if chosen.any():
                by_deal = chances_by_network(past, network, [accuracy], np.vstack(pools[chosen]))
                weights[chosen] *= by_deal.reshape(-1, POOL_SIZE)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _effective_deals(weights: Array) -> float:
    """Kish's effective sample size, as a mean over the pools."""
    return float((weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)).mean())
