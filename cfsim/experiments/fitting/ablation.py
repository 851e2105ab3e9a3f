"""Ablation: what a card loses without each of its lines, on deals that the search never saw."""

from collections.abc import Sequence
from typing import Any

import msgspec

from cfsim.cards.card import Card
from cfsim.experiments.driver import Driver
from cfsim.experiments.examples import Example
from cfsim.experiments.matchup import Matchup
from cfsim.game import chance
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.card_first import following

_TESTING_SEED = 2


class Gain(msgspec.Struct):
    gain: Estimate
    """In points of margin a game."""
    win_rate_gain: Estimate


class MeasuredLine(Gain):
    """A line's gain is what the card loses when that line is left out."""

    text: str
    example: Example | None = None


def gain_in(matchup: Matchup, better: int, worse: int) -> tuple[Estimate, Estimate]:
    """Return one candidate's lead over another, in margin and in win rate."""
    return matchup.lead(Measure.MARGIN, better, worse), matchup.lead(Measure.WINS, better, worse)


def measured_lines(
    driver: Driver[Any],
    card: Card,
    field: Sequence[BaseStrategy],
    deals: int,
    then: BaseStrategy | None = None,
) -> tuple[list[MeasuredLine], Gain]:
    """Measure each line, and all of them together."""
    matchup = ablation_matchup(driver, card, field, then)
    matchup.play_to(deals)
    lines = [
        MeasuredLine(*gain_in(matchup, 0, k), text) for k, text in enumerate(card.sentences, 1)
    ]
    return lines, Gain(*gain_in(matchup, 0, len(card.lines) + 1))


def ablation_matchup(
    driver: Driver[Any], card: Card, field: Sequence[BaseStrategy], then: BaseStrategy | None = None
) -> Matchup:
    """Seat the card, the card without each of its lines, and a card without any."""
    cards = [card, *map(card.without, range(len(card.lines))), Card()]
    players = [following(each, then) for each in cards]
    return Matchup(driver, players, field, seed=chance.sub_seed(driver.seed, _TESTING_SEED))
