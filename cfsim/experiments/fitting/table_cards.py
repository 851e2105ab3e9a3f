"""The card for one table: found, measured and shown."""

from collections.abc import Sequence
from typing import Any

import msgspec

from cfsim.cards.card import Card
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.races import Pace, Track
from cfsim.experiments.fitting.search import Brief, Search
from cfsim.experiments.fitting.showing import examples_for
from cfsim.experiments.fitting.worths import TestedLine, tested_lines
from cfsim.results.figures import Standing
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.lookup.finder import find_strategy

Field = Sequence[BaseStrategy]

# A card that is chosen against one kind of player alone learns that player's weak spots.
_USUAL_OPPONENTS = "expert", "table-card"
_FINALISTS = 6
_FINAL_GAMES = {Pace.NETWORK: 24_000, Pace.PYTHON: 2400}


class FoundCard(Standing):
    """Its own figures are among the same opponents as the tips'."""

    rules: list[str]
    has_points: bool
    lines: list[TestedLine]
    """They are measured against the first of `against`."""
    against: list[Standing]
    """By the fields that it was chosen against, its figures on other deals."""


def usual_fields(players: int) -> list[Field]:
    return [[find_strategy(name)] * (players - 1) for name in _USUAL_OPPONENTS]


def fitted_card(driver: Driver[Any], fields: Sequence[Field], brief: Brief) -> Card:
    """Search for a card. A slow field only chooses among the best against the usual ones."""
    track = Track(driver, fields)
    is_quick = track.pace is Pace.QUICK
    practice = track if is_quick else Track(driver, usual_fields(len(fields[0]) + 1))
    teacher = find_strategy("master")
    search = Search(practice, brief, teacher, find_strategy("greedy"), driver.bar.advance)
    card = search.run()
    if is_quick:
        return card
    finalists = [*search.settled, *dict.fromkeys(reversed(search.history))][:_FINALISTS]
    winner, _ = track.race(card, finalists, min(_FINAL_GAMES[track.pace], brief.games))
    return winner


def measured_card(
    driver: Driver[Any], card: Card, fields: Sequence[Field], tips_field: Field, deals: int
) -> FoundCard:
    def standing(field: Field) -> Standing:
        contest = Contest(driver, [CardStrategy(card)], field)
        contest.play_to(deals)
        return msgspec.structs.replace(contest.standing(0), name=field_name(field))

    lines, _ = tested_lines(driver, card, fields[0], deals // 2 + 1)
    examples = examples_for(card, driver.rules, len(tips_field) + 1, driver.seed)
    own = standing(tips_field)
    return FoundCard(
        name="card",
        win_rate=own.win_rate,
        margin=own.margin,
        rules=card.sentences,
        has_points=card.has_points,
        lines=[
            msgspec.structs.replace(line, example=example)
            for line, example in zip(lines, examples, strict=True)
        ],
        against=list(map(standing, fields)),
    )


def field_name(field: Field) -> str:
    return ", ".join(dict.fromkeys(each.label for each in field))
