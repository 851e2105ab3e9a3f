"""What opponents whose strategies are known would have played, had they held other tiles."""

import numpy as np

from cfsim.advice.lineups import Lineup
from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game.rules import ranking
from cfsim.game.view import View
from cfsim.search.evidence import slots_of
from cfsim.search.leanings import Leaning, chances_by_leaning
from cfsim.search.past_moves import PastMove, past_choices
from cfsim.search.styles import FIRST_LEANING, LEANINGS, STRONG, STYLES
from cfsim.search.worlds import Worlds

_DEALS_FOR_A_FIT = 32
_AT_RANDOM = 0.1  # the share of moves that depart from the strategy, since it may be a guess


class NamedOpponents:
    """The opponents of a line-up. `master` is left to the network, which gives smoother chances."""

    def __init__(self, view: View, lineup: Lineup) -> None:
        self._view = view
        self._lineup = lineup
        self._policy_of_seat = lineup.policy_of_seat(view)
        self._seats = lineup.seats_unlike_master(view)
        if self._seats:
            self._rollouts = Rollouts(view.rules, view.players, *lineup.ways())

    def style_chances(self) -> Array:
        """By seat and style: 1 for the leaning that comes closest to the seat's strategy."""
        view = self._view
        styles = np.full(view.players, STRONG)
        slots = slots_of(view, {})
        moves = [past for past in past_choices(view, slots) if past.seat in self._seats]
        if moves:
            fillings = Worlds(view, slots, key=0).fillings(_DEALS_FOR_A_FIT)
            fits = np.zeros((view.players, len(LEANINGS)))
            for past in moves:
                fits[past.seat] += self._log_likelihoods(past, fillings)
            styles[self._seats] = FIRST_LEANING + fits[self._seats].round(6).argmax(axis=1)
        return np.asarray(np.eye(len(STYLES))[styles])

    def chances(self, past: PastMove, fillings: Array) -> Array | None:
        """Give the chance of a move on each filling, or None if `master` made it."""
        if past.seat not in self._seats:
            return None
        at_random = chances_by_leaning(past, [Leaning()], fillings)[0]
        is_same = self._choices(past, fillings) == past.move
        return np.asarray((1 - _AT_RANDOM) * is_same + _AT_RANDOM * at_random)

    def _log_likelihoods(self, past: PastMove, fillings: Array) -> Array:
        """Say how well each leaning predicts the strategy's own choices in a past position."""
        choices = self._choices(past, fillings)
        chances = [
            chances_by_leaning(past._replace(move=move), LEANINGS, fillings[choices == move])
            for move in np.unique(choices)
        ]
        return np.asarray(np.log(np.hstack(chances)).sum(axis=1))

    def _choices(self, past: PastMove, fillings: Array) -> Array:
        self._rollouts.start_from(past.before, self._policy_of_seat)
        with self._lineup.naming_failures():
            return self._rollouts.choices(_decks_at(past, fillings))


def _decks_at(past: PastMove, fillings: Array) -> Array:
    """Lay out decks in which the mover has each filling's hand. The other tiles lie anywhere."""
    before = past.before
    played = list(map(ranking(before.rules), before.played))
    is_played, is_held, is_other = range(3)
    kinds = np.full((len(fillings), len(before.rules.tiles)), is_other)
    np.put_along_axis(kinds, fillings[:, past.slots], is_held, axis=1)
    kinds[:, played] = is_played
    ranks = kinds.argsort(axis=1, kind="stable").T.astype(np.uint8)
    table, hand, others = np.split(ranks, np.cumsum([len(played), before.hand_sizes[past.seat]]))
    cut = sum(before.hand_sizes[: past.seat])
    return np.concatenate([table, others[:cut], hand, others[cut:]])
