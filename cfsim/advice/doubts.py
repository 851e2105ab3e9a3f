"""How far advice could change with the facts that a typed position leaves out."""

from typing import Literal, NamedTuple

import numpy as np

from cfsim.advice.judge import Judgement
from cfsim.advice.outcomes import Outcome
from cfsim.game.tiles import KEEP, Move, Tile

_OVERTURNING_LEAD = 1.0  # a guessed table overturns the advice if another move leads by more points
_MOST_TABLES_OVERTURNED = 3  # a table has few deals, so noise alone overturns some


class MissingFact(NamedTuple):
    about: Literal["yard", "double", "number", "table"]
    number: int = 0


class Doubt(NamedTuple):
    rival: Move
    """The move that is most often better."""
    most_useful: MissingFact


def doubt_in(judged: Judgement) -> Doubt | None:
    """Find whether the best move loses on more than a few of the tables that fit the facts."""
    rivals = judged.moves[1:]
    if judged.goal is Outcome.WIN_CHANCE:  # points matter only among moves that win as often
        rivals = [
            each for each in rivals if not judged.surely_leads(judged.best, each, judged.goal)
        ]
    if not judged.tables or not rivals:
        return None
    leads = np.array([judged.by_batch(move) for move in rivals]) - judged.by_batch(judged.best)
    overturns = leads > _OVERTURNING_LEAD
    if overturns.any(axis=0).sum() <= _MOST_TABLES_OVERTURNED:
        return None
    rival = rivals[int(overturns.sum(axis=1).argmax())]
    return Doubt(rival, _most_useful_fact(judged, rival))


def _most_useful_fact(judged: Judgement, rival: Move) -> MissingFact:
    """Find the missing fact that best predicts which of two moves is better."""
    tables = judged.tables
    lead = judged.by_batch(judged.best) - judged.by_batch(rival)
    facts = {MissingFact("yard"): [table.yard_size for table in tables]}
    for n in range(judged.view.highest + 1):
        facts[MissingFact("double", n)] = [Tile(n, n) in table.played for table in tables]
    for n in sorted({n for move in (judged.best, rival) if move != KEEP for n in move.tile}):
        facts[MissingFact("number", n)] = [table.unseen(n) for table in tables]
    varying = {fact: values for fact, values in facts.items() if len(set(values)) > 1}
    if not varying or not lead.std():
        return MissingFact("table")
    return max(varying, key=lambda fact: abs(np.corrcoef(varying[fact], lead)[0, 1]))
