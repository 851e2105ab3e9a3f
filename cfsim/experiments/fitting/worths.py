"""What each line of a card is worth, on deals that did not choose it."""

from collections.abc import Sequence
from typing import Any

import msgspec

from cfsim.cards.card import Card
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.examples import Example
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


class TestedLine(Gain):
    """Its gain is that of the whole card over the card without it."""

    text: str
    example: Example | None = None


def gain_in(contest: Contest, better: int, worse: int) -> tuple[Estimate, Estimate]:
    return contest.lead(Measure.MARGIN, better, worse), contest.lead(Measure.WINS, better, worse)


def tested_lines(
    driver: Driver[Any],
    card: Card,
    field: Sequence[BaseStrategy],
    deals: int,
    then: BaseStrategy | None = None,
) -> tuple[list[TestedLine], Gain]:
    """Measure each line, and all of them together."""
    cards = [card, *map(card.without, range(len(card.lines))), Card()]
    players = [following(each, then) for each in cards]
    contest = Contest(driver, players, field, seed=chance.sub_seed(driver.seed, _TESTING_SEED))
    contest.play_to(deals)
    lines = [TestedLine(*gain_in(contest, 0, k), text) for k, text in enumerate(card.sentences, 1)]
    return lines, Gain(*gain_in(contest, 0, len(cards) - 1))
