"""How far advice could change with the facts that a typed position leaves out."""

import numpy as np

from cfsim.advice.playouts import Playouts
from cfsim.game.tiles import Tile
from cfsim.game.view import View

_TURNS_OVER = 1.0  # points by which another move leads, on a table that overturns the advice


def overturning_move(playouts: Playouts) -> int | None:
    """The rival that is most often better, if the best move loses on any of the possible tables."""
    leads = playouts.means["margin"] - playouts.means["margin"][0]
    if not playouts.tables or leads.max() <= _TURNS_OVER:
        return None
    return int((leads > _TURNS_OVER).sum(axis=1).argmax())


def most_useful_fact(view: View, playouts: Playouts, rival: int) -> str:
    """The one that goes furthest to say which of two moves is better."""
    tables = playouts.tables
    lead = playouts.means["margin"][0] - playouts.means["margin"][rival]
    facts = {"how many tiles the yard holds (--yard)": [table.yard_size for table in tables]}
    for double in (Tile(n, n) for n in range(view.highest + 1)):
        facts[f"whether {double} is on the table (--played)"] = [double in t.played for t in tables]
    for n in {n for k in (0, rival) for n in playouts.moves[k].tile}:
        facts[f"which tiles with a {n} are on the table (--played)"] = [t.unseen(n) for t in tables]
    varying = {words: values for words, values in facts.items() if len(set(values)) > 1}
    if not varying or not lead.std():
        return "more of the tiles on the table (--played)"
    return max(varying, key=lambda words: abs(np.corrcoef(varying[words], lead)[0, 1]))
