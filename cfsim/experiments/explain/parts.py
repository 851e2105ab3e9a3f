"""The lines under which the differing choices are counted, and a position for each."""

from collections.abc import Sequence

import numpy as np

from cfsim.arrays import Array
from cfsim.cards.lines import Line, all_features
from cfsim.cards.outlook import outlook_from
from cfsim.cards.vocabulary import COST_FORMS
from cfsim.engine.stepping import numbered_moves
from cfsim.experiments.examples import Example, example_from
from cfsim.experiments.explain.worths import Choices
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.runs.match import Match

_MOST_LINES = 6
_MOST_COMPLEXITY = 2
_COMPLEXITY_DISCOUNT = 0.9  # a line's merit is multiplied by this for each unit of complexity
_LEAST_SHARE = 0.01  # a part must cover at least this share of the choices
_LEAST_Z_SCORE = 4.0  # high, since hundreds of lines are tried
_FEWEST_TILES = 3  # examples with at least this many tiles in hand are preferred


def part_of(choices: Choices, lines: Sequence[Line], rules: Rules) -> Array:
    """For each choice, find the first line on which A beats B, or one past the last."""
    a, b = (outlook_from(facts, rules) for facts in (choices.a_facts, choices.b_facts))
    parts = np.full(len(choices), len(lines))
    for place, line in reversed(list(enumerate(lines))):
        parts[line.value(a) > line.value(b)] = place
    return parts


def lines_for(choices: Choices, tips: Sequence[Line], rules: Rules) -> list[Line]:
    """List the tips, followed by the simple lines that account for most of the remaining gap."""
    rest = choices.taking(part_of(choices, tips, rules) == len(tips))
    a, b = (outlook_from(facts, rules) for facts in (rest.a_facts, rest.b_facts))
    lines = (Line(feature, weight) for feature in all_features() for weight in (1, -1))
    plain = list(filter(_can_name_a_part, lines))
    members = {
        line: np.flatnonzero(line.value(a) > line.value(b)).astype(np.int32) for line in plain
    }
    is_left = np.ones(len(rest), bool)

    def merit(line: Line) -> float:
        worths = rest.worth[members[line]][is_left[members[line]]].astype(float)
        total = worths.sum()
        if (
            len(worths) < _LEAST_SHARE * len(choices)
            or total**2 <= _LEAST_Z_SCORE**2 * (worths**2).sum()
        ):
            return 0.0
        return float(total**2 / len(worths) * _COMPLEXITY_DISCOUNT**line.complexity)

    found = list(tips)
    while len(found) < _MOST_LINES and merit(best := max(plain, key=merit)):
        found.append(best)
        is_left[members[best]] = False
    return found


def _can_name_a_part(line: Line) -> bool:
    """Exclude lines that ask for a cheaper tile: nearly any better move implies one."""
    asks_for_less_cost = line.feature.form in COST_FORMS and line.weight < 0
    return line.complexity <= _MOST_COMPLEXITY and line.has_sentence and not asks_for_less_cost


def example_among(match: Match, choices: Choices) -> Example | None:
    """Pick a typical choice, among those that moved the margin the way that they do on average."""
    mattered = choices.taking(choices.worth * np.sign(choices.worth.sum()) > 0)
    if not len(mattered):
        return None
    sizes = outlook_from(mattered.a_facts, match.setup.rules).hand_size
    both = np.column_stack([sizes, mattered.worth])
    distance = (np.abs(both - np.median(both, axis=0)) / (both.std(axis=0) + 1e-9)).sum(axis=1)
    return _example_at(match, mattered, int(np.lexsort([distance, sizes < _FEWEST_TILES])[0]))


def _example_at(match: Match, choices: Choices, index: int) -> Example | None:
    """Play a choice's game again, up to the turn at which A lays that tile."""
    setup = match.setup
    number = int(choices.game[index])
    a, b = numbered_moves(setup.rules)[[choices.a[index], choices.b[index]]]
    game = Game(setup.players, seed=setup.seed, rules=setup.rules, number=number)
    seated = [match.entrants[entrant] for entrant in setup.seating(number)]
    players = [each.player() for each in seated]
    while not game.is_over:
        view = seated[game.seat].view_at(game)
        move = players[game.seat](view)
        if game.round == choices.round[index] and move == a:
            return example_from(view, a, b)
        game.play(move)
    return None
