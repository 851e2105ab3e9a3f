"""Measuring a card: how often it wins, why each line helps, and which lines to learn first."""

from collections.abc import Sequence

import msgspec

from cfsim.cards.card import Card
from cfsim.experiments.fitting.changes_in_play import ExplainedLine, explained_lines
from cfsim.experiments.fitting.example_positions import examples_for
from cfsim.experiments.matchup import Matchup
from cfsim.experiments.study.table import Field, StudiedTable, field_name
from cfsim.game import chance
from cfsim.results.figures import Standing
from cfsim.runs.scores import Measure
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.lookup.finder import find_strategy

_BEGINNERS_LINES = 3
_MOST_GAMES_AGAINST_MASTER = 6000  # it is slow
_CHOOSING_SEED = 3
_DEALS_PER_CHOOSING_DEAL = 16


class ShortCard(msgspec.Struct):
    """Some of a card's lines, in the card's order."""

    rules: list[str]
    against: Standing
    """Its result against the first field that the whole card was fitted to."""
    against_master: Standing


class MeasuredCard(Standing):
    """Its own win rate and margin are against the table's `field`."""

    rules: list[str]
    """Its sentences."""
    has_points: bool
    lines: list[ExplainedLine]
    """They are measured against the first of `against`."""
    against: list[Standing]
    """Its results on fresh deals against each field that it was fitted to."""
    against_master: Standing
    shorter: list[ShortCard]
    """Its most valuable line alone, and then a card for a beginner, if it is longer than those."""


def measured_card(table: StudiedTable, card: Card, fields: Sequence[Field]) -> MeasuredCard:
    driver = table.driver
    lines = explained_lines(driver, card, fields[0], table.deals // 2 + 1)
    examples = examples_for(card, driver.rules, table.players, driver.seed)
    against = [_standing(table, card, field, table.deals) for field in fields]
    own = (
        against[0] if table.has_own_field else _standing(table, card, table.opponents, table.deals)
    )
    return MeasuredCard(
        name="card",
        win_rate=own.win_rate,
        margin=own.margin,
        rules=card.sentences,
        has_points=card.has_points,
        lines=[
            msgspec.structs.replace(line, example=example)
            for line, example in zip(lines, examples, strict=True)
        ],
        against=against,
        against_master=_against_master(table, card),
        shorter=[
            ShortCard(
                each.sentences,
                _standing(table, each, fields[0], table.deals // 4 + 1),
                _against_master(table, each),
            )
            for each in _shorter_cards(table, card, lines, fields[0])
        ],
    )


def _shorter_cards(
    table: StudiedTable, card: Card, lines: Sequence[ExplainedLine], field: Field
) -> list[Card]:
    """Start with the most valuable line, and add whichever line then gains most."""
    places = range(len(lines))
    if len(places) < 2:
        return []
    chosen = [max(places, key=lambda place: lines[place].gain.value)]
    one_line = card.only(chosen)
    if len(places) <= _BEGINNERS_LINES:
        return [one_line]
    seed = chance.sub_seed(table.driver.seed, _CHOOSING_SEED)
    while len(chosen) < _BEGINNERS_LINES:
        options = [[*chosen, place] for place in places if place not in chosen]
        candidates = [CardStrategy(card.only(option)) for option in options]
        matchup = Matchup(table.driver, candidates, field, seed=seed)
        matchup.play_to(table.deals // _DEALS_PER_CHOOSING_DEAL + 1)
        chosen = options[matchup.ranked(Measure.MARGIN)[0]]
    return [one_line, card.only(chosen)]


def _against_master(table: StudiedTable, card: Card) -> Standing:
    masters = [find_strategy("master")] * (table.players - 1)
    deals = min(table.deals, _MOST_GAMES_AGAINST_MASTER // table.players)
    return _standing(table, card, masters, deals)


def _standing(table: StudiedTable, card: Card, field: Field, deals: int) -> Standing:
    matchup = Matchup(table.driver, [CardStrategy(card)], field)
    matchup.play_to(deals)
    return msgspec.structs.replace(matchup.standing(0), name=field_name(field))
