"""Finding a position, from real play, in which one move is clearly best."""

import random
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from cfsim.advice.advise import Advice, judgement_of
from cfsim.advice.grading import grade_of
from cfsim.errors import CfsimError
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.game.view import View
from cfsim.search.lookahead import move_values
from cfsim.strategies.builtin.levels import level
from cfsim.strategies.builtin.master import master

_MOST_ROUNDS_PLAYED = 40
_MOST_JUDGED = 8
_PROMISING_LEAD = 3.0  # points, by the network alone
_SHARE_OF_OBVIOUS = 0.2  # of positions whose best move is simply the highest-scoring tile
_PLAYER = level.with_params(n=7)


def fresh_position(
    rules: Rules, players: int, advise: Callable[[View], Advice], chooser: random.Random
) -> View:
    for view in islice(_promising(rules, players, chooser), _MOST_JUDGED):
        judged = judgement_of(advise(view))
        assert judged is not None
        if all(grade_of(judged, move) for move in judged.moves[1:]):
            return view
    raise CfsimError(
        "No position with a clearly best move turned up. Try again, or change the rules."
    )


def _promising(rules: Rules, players: int, chooser: random.Random) -> Iterator[View]:
    """Yield at most one position from each round, where the network sees a clear lead."""
    network = master.seated(rules, players)
    play = _PLAYER.player()
    for _ in range(_MOST_ROUNDS_PLAYED):
        game = Game(players, seed=chooser.getrandbits(53), rules=rules)
        found = []
        while not game.is_over and game.round == 0:
            view = game.view()
            if len(view.moves) > 1:
                values = move_values(view, network)
                second, first = np.sort(values)[-2:]
                is_wanted = values.argmax() > 0 or chooser.random() < _SHARE_OF_OBVIOUS
                if first - second >= _PROMISING_LEAD and is_wanted:
                    found.append(view)
            game.play(play(view))
        if found:
            yield chooser.choices(found, [len(view.moves) for view in found])[0]
