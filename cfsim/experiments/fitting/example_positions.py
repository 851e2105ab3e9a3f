"""For each line of a card, a position in which that line decides the move."""

from collections.abc import Iterator
from typing import NamedTuple

from cfsim.cards.card import Card
from cfsim.cards.outlook import outlook_of
from cfsim.experiments.examples import Example, example_from
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.game.view import View
from cfsim.search.lookahead import move_values
from cfsim.strategies.builtin.master import master

_FEWEST_CHOICES = 1500
_MOST_CHOICES = 12_000
_LARGEST_LEAD = 6.0  # points; a larger lead makes the example no clearer
_PENALTY_PER_MOVE = 1.0  # a position with fewer moves is easier to understand
_PENALTY_PER_TILE = 0.15  # in the hand or on the table


class _RatedExample(NamedTuple):
    rating: float
    example: Example


def examples_for(card: Card, rules: Rules, players: int, seed: int) -> list[Example | None]:
    """Find simple positions in which `master` agrees that the card is better with each line."""
    fewer = [card.without(place) for place in range(len(card.lines))]
    network = master.seated(rules, players)
    best: dict[int, _RatedExample] = {}
    for seen, view in enumerate(_choices(card, rules, players, seed)):
        if seen >= _FEWEST_CHOICES and len(best) == len(fewer):
            break
        own, *others = _places_chosen([card, *fewer], view)
        for line, other in enumerate(others):
            if other == own:
                continue
            values = move_values(view, network)
            lead = float(values[own] - values[other])
            tiles = view.hand_size + len(view.played)
            clutter = _PENALTY_PER_MOVE * len(view.moves) + _PENALTY_PER_TILE * tiles
            rating = min(lead, _LARGEST_LEAD) - clutter
            if lead > 0 and (line not in best or rating > best[line].rating):
                best[line] = _RatedExample(
                    rating, example_from(view, view.moves[own], view.moves[other])
                )
    return [best[line].example if line in best else None for line in range(len(fewer))]


def _choices(card: Card, rules: Rules, players: int, seed: int) -> Iterator[View]:
    """Yield the turns with several legal moves, in games in which everybody follows the card."""
    turns = 0
    number = 0
    while turns < _MOST_CHOICES:
        game = Game(players, seed=seed, rules=rules, number=number * players)
        number += 1
        turns += 1
        while not game.is_over:
            view = game.view()
            turns += 1
            if len(view.moves) > 1:
                yield view
            game.play(view.moves[_places_chosen([card], view)[0]])


def _places_chosen(cards: list[Card], view: View) -> list[int]:
    outlooks = [outlook_of(view, move) for move in view.moves]
    by_card = ([card.key(outlook) for outlook in outlooks] for card in cards)
    return [keys.index(max(keys)) for keys in by_card]
