"""Moves played on from a position, on sampled deals of the hidden tiles.

The deals come in batches that share nothing, so the spread between batches shows all the noise.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from cfsim.advice.explained_deals import explained_deals
from cfsim.advice.lineups import Lineup
from cfsim.advice.named_opponents import NamedOpponents
from cfsim.advice.tables import assumed_tables
from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.tiles import Move
from cfsim.game.view import View, with_random_key
from cfsim.network.seated import HORIZON
from cfsim.search import racing
from cfsim.search.lookahead import points_at_horizon
from cfsim.search.reading import drawn_styles, read_styles
from cfsim.search.styles import FIRST_LEANING, STRONG, policies_of_styles
from cfsim.search.traces import Traces, joined, traces_of
from cfsim.stats.batches import BATCHES
from cfsim.strategies.builtin.master import master

_MOST_DRAWS_FROM_A_POOL = 24
_OWN_TURNS = 5  # the player's turns that are simulated before the network values the position
_OWN_TURNS_AMONG_LEANINGS = 8  # they play quickly, and not as the network expects
_STREAM_OF_TRACES = 100  # the tables have the streams below BATCHES
_STREAM_OF_STYLES = 101


class Playouts:
    """The sampled deals of one position.

    Where the view leaves some of the table out, each batch fills it in separately, in `tables`.
    """

    def __init__(self, view: View, lineup: Lineup, samples: int, seed: int) -> None:
        key = chance.split(seed, len(view.played))
        view = with_random_key(view, key)  # the answer must not depend on the view's source
        self.view = view
        self._lineup = lineup
        self._key = key
        self._pools = math.ceil(samples / (BATCHES * _MOST_DRAWS_FROM_A_POOL))
        self.draws = math.ceil(samples / (BATCHES * self._pools))
        """From each pool, to make up the samples."""
        self.samples = BATCHES * self._pools * self.draws
        self.tables, self.are_tables_reachable = assumed_tables(view)
        network = master.seated(view.rules, view.players)
        named = NamedOpponents(view, lineup)
        self.style_chances = (
            named.style_chances() if lineup.are_opponents_named else read_styles(view, network)
        )
        """By seat and style."""
        styles = drawn_styles(
            self.style_chances, self._pools * BATCHES, chance.split(key, _STREAM_OF_STYLES)
        )
        views = self.tables or [view]
        self._deals = []
        self._policies_of_seats = []
        for number, its_styles in enumerate(np.split(styles, len(views), axis=1)):
            its_key = chance.split(key, number)
            deals = explained_deals(views[number], network, its_styles, named.chances, its_key)
            self._deals.append(deals)
            self._policies_of_seats.append(self._policies_for(its_styles))
        policies, answerers = lineup.ways()
        if lineup.is_all_master:
            by_style = policies_of_styles(network)
            policies = [by_style[STRONG], *by_style]
        self._new_rollouts = partial(Rollouts, view.rules, view.players, policies, answerers)
        self._rollouts = self._new_rollouts(luck=key)
        self._no_horizon = self._rollouts.parameters_of(0)[HORIZON]

    def _policies_for(self, styles: Array) -> Array:
        """By seat and pool. One's own policy comes first, and is the only one with a horizon."""
        if not self._lineup.is_all_master:
            return np.array(self._lineup.policy_of_seat(self.view))
        is_opponent = np.arange(self.view.players) != self.view.seat
        return np.asarray((1 + styles) * is_opponent[:, None])

    @property
    def _own_turns(self) -> int:
        opponents = np.delete(self.style_chances, self.view.seat, axis=0)
        share_of_leanings = opponents[:, FIRST_LEANING:].sum(axis=1).mean()
        return _OWN_TURNS_AMONG_LEANINGS if share_of_leanings > 0.5 else _OWN_TURNS

    def margins(self, moves: Sequence[Move], draws: int) -> Array:
        """Give the round's mean margin, by move and batch.

        Unless other opponents are named, the network estimates the round's end, with less noise.
        """
        horizon = self._no_horizon
        if self._lineup.is_all_master:
            horizon = self._own_turns * self._lineup.players
        with self._lineup.naming_failures():
            parts = [
                racing.margins(view, points_at_horizon(self._rollouts, view, moves, decks)[0])
                for view, decks in self._each_table(draws, horizon)
            ]
        return np.asarray(_by_batch(parts).mean(axis=-1))

    def endings(self, moves: Sequence[Move], draws: int) -> Array:
        """Play the round to its end, and give points and flags by seat, move, batch and deal."""
        with self._lineup.naming_failures():
            tables = self._each_table(draws, self._no_horizon)
            return _by_batch([self._rollouts.play(decks, moves) for _, decks in tables])

    def traces(
        self, moves: Sequence[Move], scripts: Sequence[Sequence[Move]] = ()
    ) -> Iterator[Traces]:
        """Play the round to its end on more and more deals, and yield all the traces so far.

        Each step adds half as many deals as `samples`. They are drawn apart from those of `margins`
        and `endings`, so that no figure depends on which was asked for first. `scripts` are as in
        `traces_of`.
        """
        rollouts = self._new_rollouts(luck=chance.split(self._key, _STREAM_OF_TRACES))
        forks = [deals.fork() for deals in self._deals]
        draws = 1 if scripts else math.ceil(self.draws / 2)
        steps = []
        while True:
            tables = []
            with self._lineup.naming_failures():
                for deals, policies in zip(forks, self._policies_of_seats, strict=True):
                    rollouts.start_from(deals.view, policies)
                    tables.append(traces_of(rollouts, deals, draws, moves, scripts))
            steps.append(Traces(*(_by_batch([field]) for field in joined(tables))))
            yield joined(steps)

    def hands(self) -> tuple[Array, Array]:
        """Return who holds what, by seat, rank and deal, and the chance of each deal."""
        hands, chances = zip(*(deals.hands() for deals in self._deals), strict=True)
        return np.concatenate(hands, axis=-1), np.concatenate(chances) / len(chances)

    def _each_table(self, draws: int, horizon: float) -> Iterator[tuple[View, Array]]:
        """Set the engine to each table in turn, and yield it with its decks."""
        self._rollouts.parameters_of(0)[HORIZON] = horizon
        for deals, policies in zip(self._deals, self._policies_of_seats, strict=True):
            self._rollouts.start_from(deals.view, policies)
            yield deals.view, deals.decks(draws)


def _by_batch(parts: Sequence[Array]) -> Array:
    whole = np.concatenate(parts, axis=-1)
    return whole.reshape(*whole.shape[:-1], BATCHES, whole.shape[-1] // BATCHES)
