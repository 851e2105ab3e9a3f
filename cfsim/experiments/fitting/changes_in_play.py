"""What each line of a card changes in play: who draws, who goes out, who is left with 0-0."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.cards.card import Card
from cfsim.engine.layout import COUNTS, FINISHED_ON_DOUBLE, HOLDS_DOUBLE_BLANK, WENT_OUT
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.ablation import MeasuredLine, ablation_matchup, gain_in
from cfsim.game.rules import finish_penalty
from cfsim.runs import scores
from cfsim.runs.batches import Batch, Detail, in_parts
from cfsim.runs.setup import Setup
from cfsim.stats.intervals import ERROR, Estimate, mean_interval
from cfsim.stats.paired import PairedSums
from cfsim.strategies.interface.base import BaseStrategy

_BY_SEAT = "pips", "double_blank", "double_finish", "draws", "out"
MEASURES = [*(f"{whose}_{what}" for whose in ("own", "their") for what in _BY_SEAT), "blocked"]
"""Each is a mean per round. "Their" is the total over all the opponents."""
_DEALS_AT_ONCE = 8192


class Change(msgspec.Struct):
    measure: str
    with_line: float
    without_line: float
    difference: Estimate
    """Its interval allows for the number of `MEASURES`, since a reason picks the largest."""


class ExplainedLine(MeasuredLine):
    changes: list[Change] = msgspec.field(default_factory=list)


def explained_lines(
    driver: Driver[Any], card: Card, field: Sequence[BaseStrategy], deals: int
) -> list[ExplainedLine]:
    """Play the card with and without each line on the same deals, and compare the rounds."""
    matchup = ablation_matchup(driver, card, field)
    setup = matchup.setup
    sums = PairedSums.empty(len(MEASURES), len(matchup.tables))
    for part in in_parts(range(deals), _DEALS_AT_ONCE):
        played = [
            [_by_deal(table.setup, batch) for batch in table.play(part, Detail.ROUNDS)]
            for table in matchup.tables
        ]
        outcomes = [np.concatenate([each for each, _ in table], axis=-1) for table in played]
        counts = [np.concatenate([each for _, each in table], axis=-1) for table in played]
        matchup.add(outcomes)
        sums += PairedSums.of(np.stack(counts, axis=1))
    return [
        ExplainedLine(*gain_in(matchup, 0, k), text, changes=_changes(setup, sums, k))
        for k, text in enumerate(card.sentences, 1)
    ]


def _by_deal(setup: Setup, batch: Batch) -> tuple[Array, Array]:
    """Give each deal's wins and margins, and its sums of the `MEASURES`."""
    points, flags, *counts = batch.rounds
    by_seat = dict(zip(COUNTS, counts, strict=True))
    by_seat["double_blank"] = flags & HOLDS_DOUBLE_BLANK != 0
    by_seat["double_finish"] = flags & FINISHED_ON_DOUBLE != 0
    by_seat["out"] = flags & WENT_OUT != 0
    penalties = by_seat["double_blank"] * setup.rules.double_blank
    by_seat["pips"] = points - penalties - by_seat["double_finish"] * finish_penalty(setup.rules)
    by_game = np.array([by_seat[name].sum(axis=0, dtype=np.int64) for name in _BY_SEAT])
    is_own = scores.seat_entrants(setup, batch.deals) == 0
    own, theirs = ((by_game * seats).sum(axis=(1, 2)) for seats in (is_own, ~is_own))
    blocked = (~by_seat["out"].any(axis=2)).sum(axis=(0, 1))
    return scores.by_deal(setup, batch.deals, batch.scores), np.vstack([own, theirs, blocked])


def _changes(setup: Setup, sums: PairedSums, without: int) -> list[Change]:
    rounds = setup.players * setup.rules.round_count
    most = float(setup.largest_score * setup.players)
    error = ERROR / len(MEASURES)
    return [
        Change(
            measure,
            sums[k].moments(0, rounds).mean,
            sums[k].moments(without, rounds).mean,
            mean_interval(sums[k].difference(0, without, rounds), -most, most, error, step=1),
        )
        for k, measure in enumerate(MEASURES)
    ]
