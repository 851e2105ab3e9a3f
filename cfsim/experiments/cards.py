"""Fitting a card: a few rules in order, of which a later one only breaks an earlier one's ties."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from cfsim import features
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.explain.rules import Base, Rule
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.runs.scores import Measure
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.builtin import basic
from cfsim.strategies.decorators import strategy
from cfsim.strategies.generated import defined_by
from cfsim.words import counted

MOST_RULES = 5
_PLACE_VALUE = 2.0**9  # more than any rule's scores differ by; five places fit a float
_STAGES = (1, 6), (4, 2), (8, 1)  # how many parts of the deals, and how many cards go on
_WORTH_A_RULE = 0.3  # points a game


def rules_to_choose_from(rules: Rules, players: int) -> list[Rule]:
    def feature(name: str) -> str:
        return f"features.{name}(view, move)"

    dealt = rules.tiles_dealt(players)
    cost = "min(move.cost, 100)"
    found = [
        Rule("Play a double whenever you can.", "move.is_double"),
        Rule("Play 0-0, 1-1 or 2-2 whenever you can.", "move.is_double and move.high <= 2"),
        Rule(
            "Play a double if you hold another tile of its number.",
            "move.is_double and view.held(move.shows) > 1",
        ),
        Rule(
            "Play a double if it is the only one that you hold.",
            "move.is_double and view.doubles_held == 1",
        ),
        Rule(
            "Get an end open for a double in your hand, and keep it open.",
            feature("frees_own_doubles"),
        ),
        Rule("Keep the numbers of unseen doubles closed.", f"-{feature('frees_unseen_doubles')}"),
        Rule("Do not play your last tile of a number.", feature("variety")),
        Rule("Show a number that the next player drew on.", feature("lacked_by_next")),
        Rule("Leave yourself a tile to play next.", f"-{feature('stranded')}"),
        Rule("Play on the number of which you hold fewest tiles.", "-view.held(move.covers)"),
        Rule("Cover the last end that shows a number.", feature("closes")),
        Rule(
            "Play a double if you hold no more tiles of its number than are unseen.",
            "move.is_double and view.held(move.shows) - 1 <= view.unseen(move.shows)",
        ),
        Rule("Do not open a new number.", f"-{feature('opens')}"),
        Rule(
            "Lay a double whose foot cannot be filled if your hand looks the lighter one, and "
            "never otherwise.",
            f"max(-1, min({feature('dead_foot_lead')}, 1))",
        ),
        Rule(
            "Play the tile that counts most: its cost, less 2 for each tile that you cannot see "
            "of the number that it shows.",
            f"{cost} - 2 * view.unseen(move.shows)",
        ),
        Rule(
            "Play the tile that counts most: its cost, plus 2 for each tile that you hold of the "
            "number that it shows.",
            f"{cost} + 2 * view.held(move.shows)",
        ),
        *(
            Rule(
                f"Play the tile that counts most: its cost; plus {held} for each tile that you "
                f"hold of the number that it shows, and less {unseen} for each that you cannot "
                f"see; and less {last} for each number of which it is your last tile.",
                f"{cost} + {held} * view.held(move.shows) - {unseen} * view.unseen(move.shows) "
                f"+ {last} * {feature('variety')}",
            )
            for held, unseen, last in [(1, 2, 5), (2, 2, 10)]
        ),
    ]
    for limit in sorted({max(dealt * sevenths // 7, 1) for sevenths in (0, 2, 5)}):
        words = (
            f"Hold back every double but 0-0 until an opponent is down to {counted(limit, 'tile')}."
        )
        waits = f"move.high > 0 and view.fewest_opponent_tiles > {limit}"
        found.append(Rule(words, f"not (move.is_double and {waits})"))
    if rules.double_blank:
        found.append(Rule("Play 0-0 at once.", "move.high == 0"))
        opens = f"(move.shows == 0) * {feature('opens')} - (move.covers == 0) * {feature('closes')}"
        found.append(
            Rule(
                "While 0-0 is unseen, keep the blanks closed.", f"-view.is_unseen(0, 0) * ({opens})"
            )
        )
    return found


def fitted_card(
    driver: Driver[Any], field: Sequence[BaseStrategy], deals: int, tick: Callable[[], None]
) -> list[Rule]:
    """Adds the rule, at the place, that gains most; while one surely gains."""
    choices = rules_to_choose_from(driver.rules, len(field) + 1)
    any_card = _any_card(choices)
    card = list[int]()

    def playing(order: Sequence[int]) -> BaseStrategy:
        worth = {rule: _PLACE_VALUE**place for place, rule in enumerate(reversed(order))}
        return any_card.with_params(weights=[worth.get(k, 0.0) for k in range(len(choices))])

    while len(card) < MOST_RULES:
        new = [rule for rule in range(len(choices)) if rule not in card]
        places = sorted({0, len(card) // 2, max(len(card) - 1, 0), len(card)})
        cards = [[*card[:place], rule, *card[place:]] for rule in new for place in places]
        for stage, (parts, kept) in enumerate(_STAGES):
            seed = chance.sub_seed(driver.seed, 100 + 10 * len(card) + stage)
            contest = Contest(driver, list(map(playing, [card, *cards])), field, seed=seed)
            contest.play_to(max(deals * parts // _STAGES[-1][0], 2))
            best = [k for k in contest.ranked(Measure.MARGIN) if k][:kept]
            cards = [cards[k - 1] for k in best]
        tick()
        gain = contest.lead(Measure.MARGIN, best[0], 0)
        if gain.sign <= 0 or gain.value < _WORTH_A_RULE:
            break
        card = cards[0]
    return [choices[rule] for rule in card]


def _any_card(choices: Sequence[Rule]) -> BaseStrategy:
    """Its parameters are floats, so that every card is the same machine code."""
    terms = " + ".join(f"weights[{k}] * ({rule.code})" for k, rule in enumerate(choices))
    text = f"def card(view, move, weights={[0.0] * len(choices)}):\n    return {terms}\n"
    return strategy(defined_by(text, {"__name__": "card", "features": features})["card"])


def card_player(card: Sequence[Rule]) -> BaseStrategy:
    made = copy.copy(Base(basic.greedy, 0).with_rules(card[::-1]))
    if card:
        made.name = made.home = "card"
    return made
