"""A position in which two strategies differ, as data that can be stored and drawn."""

import msgspec

from cfsim.engine.stepping import numbered_moves
from cfsim.experiments.explain.worths import Choices
from cfsim.game.game import Game
from cfsim.game.view import View
from cfsim.runs.match import Match
from cfsim.words import spaced


class Example(msgspec.Struct):
    hand: str
    ends: str
    opponents: list[int]
    yard: int
    foot: int
    toes: int
    plays: list[str]
    """The round so far, each as "9-4 on 9", after the opening double."""
    a: str
    b: str


def example_of(match: Match, choices: Choices, index: int) -> Example:
    view = _view_at(match, choices, index)
    a, b = numbered_moves(view.rules)[[choices.a[index], choices.b[index]]]
    laid = [event for event in view.events if event.action == "play"]
    return Example(
        spaced(view.hand),
        view.board.listed_ends,
        [view.tiles_of(k) for k in range(1, view.players)],
        view.yard_size,
        view.foot,
        view.toes_left,
        [str(e.tile) if e.on is None else f"{e.tile} on {e.on}" for e in laid],
        str(a),
        str(b),
    )


def _view_at(match: Match, choices: Choices, index: int) -> View:
    setup = match.setup
    number = int(choices.game[index])
    laid = len(setup.rules.tiles) - choices["hand_size"][index] - choices["unseen_count"][index]
    game = Game(setup.players, seed=setup.seed, rules=setup.rules, number=number)
    players = [match.entrants[entrant].player() for entrant in setup.seating(number)]
    while (game.round, len((view := game.view()).played)) < (choices.round[index], laid):
        game.play(players[game.seat](view))
    return view
