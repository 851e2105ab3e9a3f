"""One network's training run, with its learning curve and its checkpoints."""

import time

import numpy as np

from cfsim.experiments.driver import Driver
from cfsim.experiments.matchup import Matchup
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.network.weights import Network, Shape
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.choosing import backend_for, require_side_by_side
from cfsim.runs.match import Match
from cfsim.runs.scores import Measure
from cfsim.storage.training import CurvePoint, TrainingFiles, TrainingSettings, TrainingState
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.networks import NetworkStrategy
from cfsim.strategies.lookup.finder import find_strategy
from cfsim.training.learner import Learner, random_weights
from cfsim.training.loop import RATE_FROM_SCRATCH, RATE_FROM_TRAINED, TrainingTable, training_steps

_GAMES_IN_SAMPLE = 64
_POINTS_ON_CURVE = 10
_MOST_SECONDS_UNSAVED = 20
_CURVE_SEED = 1
_TILES_FOR_A_POINT = 250_000  # tiles played, over all games, to measure one point of the curve
_TILES_FOR_THE_TEST = 2_000_000
_FEWEST_DEALS = 8
_SLOWNESS_OF_PYTHON = 20


class Trainer:
    """Trains a network against `others` or by self-play, and measures it against `others`."""

    def __init__(
        self,
        driver: Driver[TrainingFiles],
        first: NetworkStrategy | None,
        others: list[BaseStrategy],
        *,
        self_play: bool,
    ) -> None:
        self._driver = driver
        self._files = driver.keeper
        self._others = others
        rules = driver.rules
        players = len(others) + 1
        rules.tiles_dealt(players)
        if first:
            before = first.network_for(players)
        else:
            before = Network.rounded(random_weights(Shape(), np.random.default_rng(driver.seed)))
        self.first_player = self._named(before)
        self._top_rate = RATE_FROM_TRAINED if first else RATE_FROM_SCRATCH

        field = [] if self_play else others
        sample = _sample_scores(field, rules, driver.seed)
        stored = [each.stored() for each in field]
        question = TrainingSettings(
            rules.to_dict(), players, before.digest, driver.seed, stored, sample
        )
        self.state = TrainingState(driver.seed, question, [], [])
        weights = before.floats
        if self._files:
            self.state, weights = self._files.begin(self.state, weights, field)
        self._learner = Learner(weights)
        ways = [each.way_on_engine(rules, players) for each in field]
        self._table = TrainingTable(rules, players, field=ways)

    def player(self) -> NetworkStrategy:
        """Return the network as it is now."""
        return self._named(Network.rounded(self._learner.weights))

    def learn_for(self, seconds: float) -> None:
        """Learn until the training has taken that long in all, or until Ctrl-C."""
        state = self.state
        seconds_left = max(round(seconds - state.seconds), 1)
        with self._driver.until_stopped(seconds_left, lambda: state.positions, "seconds"):
            self._run_steps(seconds)
        self._save()
        self._add_curve_point()

    def test_deals(self) -> int:
        """Return the number of deals for the final test. After Ctrl-C it is small."""
        is_short = self._driver.interrupted
        return self._deals_for(_TILES_FOR_A_POINT if is_short else _TILES_FOR_THE_TEST)

    def _run_steps(self, seconds: float) -> None:
        state = self.state
        bar = self._driver.bar
        steps = training_steps(
            self._learner,
            lambda _: [self._table],
            lambda: self._top_rate * (1 - state.seconds / seconds),
            [self._driver.seed, state.positions],
        )
        last_step = None
        last_save = state.seconds
        for positions in steps:
            now = time.monotonic()
            earlier = state.seconds
            if last_step is not None:  # the first step is mostly compiling
                state.seconds += now - last_step
            last_step = now
            state.positions += positions
            between_points = seconds / _POINTS_ON_CURVE
            if not state.curve or state.seconds > state.curve[-1].seconds + between_points:
                self._add_curve_point()
            if state.seconds > last_save + _MOST_SECONDS_UNSAVED:
                self._save()
                last_save = state.seconds
            wins = state.curve[-1].win_rate.value
            bar.advance(int(state.seconds) - int(earlier), f"wins {wins:.0%}")

    def _add_curve_point(self) -> None:
        seed = chance.sub_seed(self._driver.seed, _CURVE_SEED)
        matchup = Matchup(self._driver, [self.player()], self._others, seed=seed)
        matchup.play_to(self._deals_for(_TILES_FOR_A_POINT))
        win_rate = matchup.figure(Measure.WINS)
        margin = matchup.figure(Measure.MARGIN)
        self.state.curve.append(
            CurvePoint(self.state.seconds, self.state.positions, win_rate, margin)
        )

    def _save(self) -> None:
        if self._files:
            self._files.save(self.state, self._learner.weights)

    def _named(self, network: Network) -> NetworkStrategy:
        name = self._files.out.stem if self._files else "trained"
        return NetworkStrategy(name, "A trained network.", network)

    def _deals_for(self, tiles: int) -> int:
        rules = self._table.rules
        deals = tiles // (rules.round_count * len(rules.tiles) * self._table.players)
        if any(way.name == "python" for way in self._table.field):
            deals //= _SLOWNESS_OF_PYTHON
        return max(deals, _FEWEST_DEALS)


def _sample_scores(field: list[BaseStrategy], rules: Rules, seed: int) -> list[int]:
    """Return the scores of a few games, if the field has user code."""
    if not any(each.is_users_code for each in field):
        return []
    match = Match.seat([find_strategy("doubles-first"), *field], rules, seed, apart=1)
    require_side_by_side(match)
    backend = backend_for(match)
    deals = range(match.setup.deals_for(_GAMES_IN_SAMPLE))
    scores = play_batch(backend, deals, Detail.GAMES).scores
    return list(scores.ravel().tolist())
