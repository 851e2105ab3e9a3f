"""`chances`: who will win from here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.advice.futures import GAMES, win_chances
from cfsim.advice.lineups import Lineup
from cfsim.calls import public_call
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.notation.tiles import parse_scores
from cfsim.reporting import Reported
from cfsim.results.finding import frame_of
from cfsim.stats.batches import BATCHES, as_chance, batch_interval
from cfsim.stats.intervals import Estimate
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Chances(Reported):
    _reported_in = "chances"

    lineup: Lineup
    scores: list[int]
    rounds_left: int
    by_seat: list[Estimate]

    @property
    def games(self) -> int:
        return GAMES[self.lineup.rules.set] if self.rounds_left else 0

    def rows(self) -> list[dict[str, Any]]:
        return [{"seat": seat} | each.named("chance") for seat, each in enumerate(self.by_seat)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "scores": self.scores,
            "rounds_left": self.rounds_left,
            "strategies": [each.label for each in self.lineup.strategies],
            "games": self.games,
            "seats": self.rows(),
        }


@public_call
def chances(
    scores: Sequence[int] | str,
    rounds_left: int | str,
    rules: RulesLike = None,
    *,
    strategies: Strategies = "master",
) -> pd.DataFrame:
    """Estimate each player's chance of winning the game, from the scores so far.

    The remaining rounds are taken from simulated games. The first call for some rules and number of
    players takes a few seconds to play them, and later calls reuse them.

    Parameters
    ----------
    scores : list of int or str
        Each player's total so far, in order of play.
    rounds_left : int
        How many whole rounds are still to be played.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. The default is the standard game.
    strategies : str, Strategy or list, default "master"
        Who plays the remaining rounds: one strategy for all seats, or one for each. They must be
        strategies that cfsim can compile.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``seat``, from 0. ``chance`` is the chance of winning, in which a tie counts as a
        share of a win. ``chance_low`` and ``chance_high`` bound its 95% interval.

    Examples
    --------
    >>> found = cfsim.chances([140, 100], rounds_left=3, rules="quick", strategies="greedy")
    >>> found.chance.round(1).tolist()
    [0.1, 0.9]
    """
    return frame_of(chances_from(scores, rounds_left, rules, strategies).rows(), "seat")


def chances_from(
    scores: object, rounds_left: object, rules: RulesLike, strategies: Strategies
) -> Chances:
    chosen = find_rules(rules)
    totals = parse_scores(scores)
    if not FEWEST_PLAYERS <= len(totals) <= MOST_PLAYERS:
        raise CfsimError(
            f"Give the scores of {FEWEST_PLAYERS} to {MOST_PLAYERS} players, as in 240,160,200."
        )
    left = whole_number(rounds_left, "The number of rounds left", 0, chosen.round_count)
    chosen.tiles_dealt(len(totals))  # refuses a table that the set is too small for
    lineup = Lineup.of(strategies, chosen, len(totals))
    by_batch = win_chances(lineup, np.tile(totals, (BATCHES, 1, 1)), left)[:, 0]
    return Chances(lineup, totals, left, [as_chance(batch_interval(each)) for each in by_batch.T])
