"""The judge: what every move of a position is worth.

Advice, hints, the tutor and reviews all use it with the same defaults, so they never disagree.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from cfsim.advice.causes import opponents_of
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import IN_POINTS, Outcome, outcomes_of, own_win_chances
from cfsim.advice.playouts import Playouts
from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.position import known_facts
from cfsim.game.round import move_of
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.search import endgame, racing
from cfsim.search.completions import is_partial
from cfsim.search.lookahead import move_values
from cfsim.search.reading import LikeliestStyle, likeliest_style
from cfsim.stats.batches import BATCHES, as_chance, batch_interval
from cfsim.stats.intervals import Estimate
from cfsim.strategies.builtin.master import master
from cfsim.strategies.builtin.searching import MOST_SAMPLES

USUAL_SAMPLES = {6: 768, 9: 768, 12: 384, 15: 256, 18: 128}
"""By set. They keep the review of a whole standard game under a minute."""
SMALLEST_LEAD = {Outcome.MARGIN: 0.5, Outcome.WIN_CHANCE: 0.003}
"""A lead below this is too small to matter, even if it is statistically significant."""

_CONTENDERS = 4  # moves that get all the samples
_FIRST_STAGE = 1 / 4  # of the samples, which every move gets
_PLAYED_TO_THE_END = 1 / 2  # of the samples
_LAST_ROUNDS = 2  # before them, the move that gains most points is the one that wins most games
_SETTLED = 0.001  # with this little chance of the other result, the game counts as decided


def judge(
    view: View,
    samples: int | str | None = None,
    seed: int | str = 0,
    lineup: Lineup | None = None,
) -> "Judgement":
    """Value every move of the seat to move. By default it infers the opponents' styles."""
    if not view.moves:
        raise CfsimError("There is no legal move here: the player must draw or pass.")
    lineup = lineup or Lineup.against(None, view.rules, view.players)
    return Judgement(view, lineup, samples_for(view, samples), chance.checked_seed(seed))


def samples_for(view: View, wanted: int | str | None) -> int:
    if wanted is None:
        return USUAL_SAMPLES[view.highest]
    return whole_number(wanted, "samples", 1, MOST_SAMPLES)


def is_late(view: View) -> bool:
    """Say whether the game is so near its end that the scores can change the best move."""
    return known_facts(view).has_scores and view.rounds_left < _LAST_ROUNDS


class Judgement:
    """The figures of a position's moves. Keeping a drawn tile is a move, where it is allowed.

    Margins are worked out at once, and the rest when it is first asked for.
    """

    def __init__(self, view: View, lineup: Lineup, samples: int, seed: int) -> None:
        self.view = view
        self.lineup = lineup
        self._options = [*view.moves, KEEP] if view.can_keep else list(view.moves)
        self.network_values = move_values(view, master.seated(view.rules, view.players))
        """For each of `view.moves`, the value that `master` gives it without a search."""
        self.playouts = Playouts(view, lineup, samples, seed)
        self._solved = None
        if lineup.is_all_master and not is_partial(view):
            self._solved = endgame.solved(view, self._options)
        self._contenders = list(range(len(self._options)))
        self._margins = self._sampled_margins() if self._solved is None else self._exact_margins()

    @property
    def is_exact(self) -> bool:
        """Whether nothing is hidden, and best play by both was found."""
        return self._solved is not None

    @property
    def samples(self) -> int:
        return 1 if self.is_exact else self.playouts.samples

    @property
    def tables(self) -> list[View]:
        """The whole table that each batch guessed, if the view leaves some of it out."""
        return self.playouts.tables

    @property
    def are_tables_reachable(self) -> bool:
        """False if no legal sequence of moves was found that leads to a typed position."""
        return self.playouts.are_tables_reachable

    @property
    def opponents(self) -> list[LikeliestStyle]:
        """The style of each opponent whose style was inferred from their moves."""
        chances = self.playouts.style_chances
        is_assumed = [np.isin(row, (0, 1)).all() for row in chances]
        seats = [] if self.is_exact else opponents_of(self.view)
        return [likeliest_style(seat, chances) for seat in seats if not is_assumed[seat]]

    @property
    def knows_scores(self) -> bool:
        return known_facts(self.view).has_scores

    @property
    def masters_move(self) -> Move:
        """The move that `master` makes here, which the figures of earlier positions assumed."""
        return self.view.moves[int(self.network_values.argmax())]

    @cached_property
    def is_settled(self) -> bool:
        """Whether the game is almost certainly won or lost, whatever the move."""
        if not self.knows_scores:
            return False
        chances = self._outcomes[Outcome.WIN_CHANCE].mean(axis=1)
        return bool(chances.max() < _SETTLED or chances.min() > 1 - _SETTLED)

    @cached_property
    def goal(self) -> Outcome:
        """What the moves are ranked and graded by."""
        return Outcome.WIN_CHANCE if is_late(self.view) and not self.is_settled else Outcome.MARGIN

    @cached_property
    def moves(self) -> list[Move]:
        """The moves, best first. Points decide among moves that win about equally often."""
        network_value = dict(zip(self.view.moves, self.network_values.tolist(), strict=True))

        def by_margin(move: Move) -> tuple[float, float]:
            return round(self.figure(move).value, 9), network_value.get(move, -math.inf)

        ranked = sorted(self._options, key=by_margin, reverse=True)
        if self.goal is Outcome.MARGIN:
            return ranked
        by_chance = sorted(ranked, key=lambda move: -self.figure(move, self.goal).value)
        worse = [move for move in by_chance if self.surely_leads(by_chance[0], move, self.goal)]
        return [move for move in ranked if move not in worse] + worse

    @property
    def best(self) -> Move:
        return self.moves[0]

    def figure(self, move: Move, outcome: Outcome = Outcome.MARGIN) -> Estimate:
        estimate = batch_interval(self.by_batch(move, outcome))
        return estimate if outcome in IN_POINTS else as_chance(estimate)

    def lead(self, move: Move, rival: Move, outcome: Outcome = Outcome.MARGIN) -> Estimate:
        """Estimate how far one move is ahead of another, on the same deals."""
        lead = batch_interval(self.by_batch(move, outcome) - self.by_batch(rival, outcome))
        return lead if outcome in IN_POINTS else as_chance(lead, least=-1.0)

    def surely_leads(self, move: Move, rival: Move, outcome: Outcome) -> bool:
        lead = self.lead(move, rival, outcome)
        return lead.sign > 0 and lead.value >= SMALLEST_LEAD[outcome]

    def is_close(self, move: Move) -> bool:
        """Say whether a move may be as good as the best, both by the goal and on points."""
        goals = self.goal, Outcome.MARGIN
        return not any(self.surely_leads(self.best, move, goal) for goal in goals)

    def cost(self, move: Move, outcome: Outcome = Outcome.MARGIN) -> Estimate:
        """Estimate the points, or the chance of winning, that a move gives up against the best."""
        lead = self.lead(self.best, move, outcome)
        # The best move may give up points to win more often, or be chosen on points among equals.
        return lead if lead.value >= 0 else Estimate(0.0, lead.low, max(lead.high, 0.0))

    def by_batch(self, move: Move, outcome: Outcome = Outcome.MARGIN) -> Array:
        means = self._margins if outcome is Outcome.MARGIN else self._outcomes[outcome]
        return np.asarray(means[self._options.index(move)])

    def best_play_after(self, move: Move) -> list[Move]:
        """List the rest of the round's moves, in a position that `is_exact`."""
        assert self._solved is not None
        ending = self._solved[self._options.index(move)]
        events = ending.events[len(self.view.events) + (move != KEEP) :]
        plays = [(event.laid, event.on) for event in events]
        return [move_of(self.view.rules, tile, on) for tile, on in plays if tile and on is not None]

    def _exact_margins(self) -> Array:
        assert self._solved is not None
        points, _ = endgame.results_of(self._solved)
        return racing.margins(self.view, points).repeat(BATCHES, axis=1)

    def _sampled_margins(self) -> Array:
        draws = self.playouts.draws
        first = self.playouts.margins(self._options, _first_stage_of(draws))
        self._contenders = _leaders(first)
        return self._with_second_stage(first, self._contenders, draws, self.playouts.margins)

    def _with_second_stage(
        self,
        first: Array,
        contenders: list[int],
        draws: int,
        means_of: Callable[[Sequence[Move], int], Array],
    ) -> Array:
        """Give the leaders the remaining draws. Eliminated moves shift by their mean change."""
        more = draws - _first_stage_of(draws)
        if not more:
            return first
        second = means_of([self._options[k] for k in contenders], more)
        changes = (second - first[contenders]) * (more / draws)
        means = first + changes.mean(axis=0)
        means[contenders] = first[contenders] + changes
        return np.asarray(means)

    @cached_property
    def _outcomes(self) -> dict[Outcome, Array]:
        """The means of whole rounds, by move and batch."""
        if self._solved is not None:
            results = endgame.results_of(self._solved)
            ended = self._measured(results[..., None, :].repeat(BATCHES, axis=-2))
            return {outcome: values.mean(axis=-1) for outcome, values in ended.items()}
        draws = math.ceil(self.playouts.draws * _PLAYED_TO_THE_END)
        ended = self._measured(self.playouts.endings(self._options, _first_stage_of(draws)))

        def means_of(moves: Sequence[Move], count: int) -> Array:
            return _stacked_means(self._measured(self.playouts.endings(moves, count)))

        contenders = self._contenders
        if is_late(self.view):
            likeliest = _leaders(ended[Outcome.WIN_CHANCE].mean(axis=-1))
            contenders = sorted({*contenders, *likeliest})
        stacked = self._with_second_stage(_stacked_means(ended), contenders, draws, means_of)
        means = dict(zip(ended, stacked.transpose(1, 0, 2), strict=True))
        # A chance that is almost exactly 0 or 1 must not shift with the leaders' sampling noise.
        for outcome in ended.keys() - IN_POINTS:
            is_certain = ended[outcome].std(axis=(1, 2)) < _SETTLED
            is_certain[contenders] = False
            means[outcome][is_certain] = ended[outcome][is_certain].mean(axis=-1)
        if self.knows_scores:
            # Use the margins, which are known more precisely, as a control variate.
            luck = means[Outcome.MARGIN] - self._margins
            means[Outcome.WIN_CHANCE] -= luck * _chance_per_point(ended)[:, None]
        return {each: m if each in IN_POINTS else _within_chances(m) for each, m in means.items()}

    def _measured(self, endings: Array) -> dict[Outcome, Array]:
        points, flags = endings
        measured = outcomes_of(self.view, points, flags)
        if self.knows_scores:
            measured[Outcome.WIN_CHANCE] = own_win_chances(self.view, self.lineup, points)
        return measured


def _first_stage_of(draws: int) -> int:
    return math.ceil(draws * _FIRST_STAGE)


def _stacked_means(measured: dict[Outcome, Array]) -> Array:
    """Give the means by move, outcome and batch."""
    return np.stack([values.mean(axis=-1) for values in measured.values()], axis=1)


def _leaders(by_batch: Array) -> list[int]:
    return [int(k) for k in np.argsort(-by_batch.mean(axis=1), kind="stable")[:_CONTENDERS]]


def _chance_per_point(measured: dict[Outcome, Array]) -> Array:
    """Find for each move the slope of the chance of winning against the round's margin.

    The moves share one slope, scaled by how much each one's result varies. A sure win has none.
    """
    margins, chances = (
        measured[each] - measured[each].mean(axis=(1, 2), keepdims=True)
        for each in (Outcome.MARGIN, Outcome.WIN_CHANCE)
    )
    spreads = chances.std(axis=(1, 2))
    scatter = float(spreads @ (margins**2).sum(axis=(1, 2)))
    return np.asarray(spreads * (float((margins * chances).sum()) / scatter if scatter else 0.0))


def _within_chances(by_batch: Array) -> Array:
    """Shift each move's batches, if the corrections took their mean below 0 or above 1."""
    means = by_batch.mean(axis=1, keepdims=True)
    return np.asarray(by_batch + (means.clip(0, 1) - means))
