"""`rollouts`: the engine's play-outs from any view, for a user's own search."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cfsim.advice.playouts import BATCHES, batch_interval
from cfsim.engine.rollouts import Rollouts
from cfsim.engine.stepping import AnswerError
from cfsim.errors import CfsimError, StrategyError
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.view import View, checked_view
from cfsim.search import racing
from cfsim.search.evidence import slots_of
from cfsim.search.worlds import Worlds
from cfsim.strategies.builtin.champion import MOST_SAMPLES
from cfsim.strategies.failures import what_failed
from cfsim.strategies.fields import compiled_ways
from cfsim.strategies.lookup import Strategies, find_strategies

if TYPE_CHECKING:
    import pandas as pd

_DECKS_AT_ONCE = 4096


def rollouts(
    view: View, players: Strategies = "expert", *, samples: int | str = 4096, seed: int = 0
) -> pd.DataFrame:
    """By tile and the number that it goes `on`: the round's `margin` after each of `view.moves`.

    Every move is played out on the same deals of the hidden tiles, which agree with every draw and
    pass. `players` must compile: one for all seats, or one for each, starting with the view's own.
    `samples` is rounded up to a multiple of 32.
    """
    import pandas as pd

    if not checked_view(view).moves:
        raise CfsimError("There is no legal move here: the player must draw or pass.")
    count = -(-whole_number(samples, "samples", 1, MOST_SAMPLES) // BATCHES) * BATCHES
    if len(seated := find_strategies(players)) not in (1, view.players):
        raise CfsimError(f"Give one player for all seats, or {view.players}, not {len(seated)}.")
    engine = Rollouts(view.rules, view.players, *compiled_ways(seated, view.rules, view.players))
    engine.start_from(view, [(seat - view.seat) % len(seated) for seat in range(view.players)])
    key = chance.split(view.dice.key, chance.checked_seed(seed))
    worlds = Worlds(view, slots_of(view, {}), key)
    margins = []
    try:
        for done in range(0, count, _DECKS_AT_ONCE):
            decks = worlds.decks(min(count - done, _DECKS_AT_ONCE))
            margins.append(racing.margins(view, engine.play(decks, view.moves)[0]))
    except AnswerError as error:
        cause = error.__cause__ or error
        raise StrategyError(what_failed(seated[error.policy], cause, "in a rollout")) from cause
    batches = np.hstack(margins).reshape(len(view.moves), BATCHES, -1).mean(axis=2)
    moves = [(str(move.tile), move.covers) for move in view.moves]
    index = pd.MultiIndex.from_tuples(moves, names=["tile", "on"])
    return pd.DataFrame([batch_interval(each).named("margin") for each in batches], index)
