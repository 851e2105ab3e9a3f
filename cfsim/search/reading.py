"""Reading the opponents: the chance that each has each style, given the game so far."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.game import chance
from cfsim.game.earlier_rounds import earlier_views
from cfsim.game.view import View
from cfsim.network.seated import SeatedNetwork
from cfsim.search.evidence import slots_of
from cfsim.search.inference import chances_by_network
from cfsim.search.leanings import chances_by_leaning
from cfsim.search.past_moves import past_choices
from cfsim.search.styles import ACCURACIES, LEANINGS, STRONG, STYLES
from cfsim.search.worlds import Worlds

_DEALS = 1024
_DEALS_FOR_THE_NETWORK = 96  # it takes far longer than a leaning
_ROUNDS_CACHED = 256


class LikeliestStyle(NamedTuple):
    seat: int
    style: str
    chance: float


def likeliest_style(seat: int, chances: Array) -> LikeliestStyle:
    """Name a seat's likeliest style, given the chances by seat and style."""
    by_name: defaultdict[str, float] = defaultdict(float)
    for style, its_chance in zip(STYLES, chances[seat].tolist(), strict=True):
        by_name[style.name] += its_chance
    name = max(by_name, key=by_name.__getitem__)
    return LikeliestStyle(seat, name, round(by_name[name], 6))


def read_styles(view: View, network: SeatedNetwork) -> Array:
    """Give the chances by seat and style. Whoever has made no choice yet is taken to be strong."""
    earlier = [_cached_likelihoods(each, network) for each in earlier_views(view)]
    likelihoods = np.prod([*earlier, _likelihoods(view, network)], axis=0)
    weights = likelihoods * [style.prior for style in STYLES]
    weights[(likelihoods == 1).all(axis=1)] = np.arange(len(STYLES)) == STRONG
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _likelihoods(view: View, network: SeatedNetwork) -> Array:
    """Give the chance of each seat's moves in one round by style, relative to its best style."""
    slots = slots_of(view, {})
    moves = past_choices(view, slots)
    if not moves:
        return np.ones((view.players, len(STYLES)))
    fillings = Worlds(view, slots, key=0).fillings(_DEALS)  # so that no seed changes the reading
    few = fillings[:_DEALS_FOR_THE_NETWORK]
    by_network = np.ones((view.players, len(ACCURACIES), len(few)))
    by_leaning = np.ones((view.players, len(LEANINGS), len(fillings)))
    for past in moves:
        by_network[past.seat] *= chances_by_network(past, network, ACCURACIES, few)
        by_leaning[past.seat] *= chances_by_leaning(past, LEANINGS, fillings)
    likelihoods = np.hstack([by_network.mean(axis=-1), by_leaning.mean(axis=-1)])
    return np.asarray(likelihoods / likelihoods.max(axis=1, keepdims=True))


_cached_likelihoods = lru_cache(_ROUNDS_CACHED)(_likelihoods)


def drawn_styles(chances: Array, count: int, key: int) -> Array:
    """Draw `count` styles for each seat, by systematic sampling, in an order of its own."""
    drawn = []
    for seat, its_chances in enumerate(chances):
        its_key = chance.split(key, seat)
        start = chance.uniform(its_key, count)
        steps = (np.array(chance.permutation(its_key, count)) + start) / count
        drawn.append(np.searchsorted(its_chances.cumsum()[:-1], steps, side="right"))
    return np.array(drawn)
