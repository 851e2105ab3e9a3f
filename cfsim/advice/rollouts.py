"""`rollouts`: the engine's play-outs from any view, for a user's own search."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cfsim.advice.lineups import Lineup
from cfsim.advice.tables import assumed_tables
from cfsim.calls import public_call
from cfsim.engine.rollouts import Rollouts
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.view import View, checked_view, random_stream
from cfsim.search import racing
from cfsim.search.evidence import slots_of
from cfsim.search.worlds import Worlds
from cfsim.stats.batches import BATCHES, batch_interval
from cfsim.strategies.builtin.searching import MOST_SAMPLES
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd

_DECKS_AT_ONCE = 4096


@public_call
def rollouts(
    view: View, players: Strategies = "expert", *, samples: int | str = 4096, seed: int = 0
) -> pd.DataFrame:
    """Play each legal move out to the end of the round, on many deals of the hidden tiles.

    Every move is tried on the same deals, which are consistent with every draw and pass so far.

    Parameters
    ----------
    view : View
        The position, from the seat to move.
    players : str, Strategy or list, default "expert"
        Who plays the rest of the round: one strategy for all seats, or one for each, starting with
        the view's own. They must be strategies that cfsim can compile.
    samples : int, default 4096
        The number of deals. It is rounded up to a multiple of 32.
    seed : int, default 0
        Fixes the deals.

    Returns
    -------
    pandas.DataFrame
        A row for each of ``view.moves``, indexed by ``tile`` and ``on``, the number that it covers.
        ``margin`` is the opponents' mean points in this round minus the player's. ``margin_low``
        and ``margin_high`` bound its 95% interval.

    See Also
    --------
    advise : Rank the moves with the strongest player, and give reasons.

    Examples
    --------
    >>> view = cfsim.position(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3)
    >>> cfsim.rollouts(view, "greedy", samples=256).margin.idxmax()[0]
    '0-0'
    """
    import pandas as pd

    if not checked_view(view).moves:
        raise CfsimError("There is no legal move here: the player must draw or pass.")
    count = -(-whole_number(samples, "samples", 1, MOST_SAMPLES) // BATCHES) * BATCHES
    lineup = Lineup.of(players, view.rules, view.players)
    engine = Rollouts(view.rules, view.players, *lineup.ways())
    key = chance.split(random_stream(view).key, chance.checked_seed(seed))
    tables = assumed_tables(view).views or [view]
    each = count // len(tables)
    margins = []
    with lineup.naming_failures():
        for number, table in enumerate(tables):
            engine.start_from(table, lineup.policy_of_seat(view))
            worlds = Worlds(
                table, slots_of(table, {}), chance.split(key, number) if number else key
            )
            for done in range(0, each, _DECKS_AT_ONCE):
                decks = worlds.decks(min(each - done, _DECKS_AT_ONCE))
                margins.append(racing.margins(view, engine.play(decks, view.moves)[0]))
    batches = np.hstack(margins).reshape(len(view.moves), BATCHES, -1).mean(axis=2)
    moves = [(str(move.tile), move.covers) for move in view.moves]
    index = pd.MultiIndex.from_tuples(moves, names=["tile", "on"])
    return pd.DataFrame([batch_interval(each).named("margin") for each in batches], index)
