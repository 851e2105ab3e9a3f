"""`train`: teach a network one table's game, and measure it on deals that it never saw."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.errors import CfsimError
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver, with_options
from cfsim.experiments.pairing import Pairing, PairingData
from cfsim.extras import require_extra
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS, Rules
from cfsim.network.weights import Network, Shape
from cfsim.notation.rule_words import rules_title
from cfsim.results.finding import Experiment, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, Grid, percent, points, win_rate_grid
from cfsim.runs.backends import backend_for
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.match import Match, addresses, play_command
from cfsim.runs.watching import require_side_by_side
from cfsim.stats.intervals import ERROR
from cfsim.storage.training import Point, Question, TrainingFiles, TrainingState
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.fields import repeated
from cfsim.strategies.lookup import Strategies, StrategyLike, find_strategies, find_strategy
from cfsim.strategies.networks import NetworkStrategy

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_MINUTES = 100_000
_GAMES_IN_SAMPLE = 64
_POINTS = 10
_MOST_SECONDS_UNSAVED = 20
_CURVE_SEED, _CURVE_TILES, _TEST_TILES = 1, 250_000, 2_000_000  # laid in all their games


class TrainingData(PairingData, kw_only=True):
    self_play: bool
    curve: list[Point]
    file: str | None
    play_command: str | None
    """Plays the file at the table for which it was trained."""


class Training(Experiment[TrainingData]):
    """Made by `cfsim.train`."""

    def __init__(self, data: TrainingData, strategy: BaseStrategy) -> None:
        self.strategy = strategy
        """The trained network."""
        super().__init__(data)

    def summary(self) -> pd.DataFrame:
        """Win rate and margin after and before, on fresh deals, with intervals."""
        return frame_of(self._data.strategies, "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """The learning curve."""
        from cfsim.plots import experiments

        return experiments.training_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        data = self._data
        last = self._data.curve[-1]
        conditions = (
            f"{'Interrupted after ' if self.interrupted else ''}{last.seconds / 60:.1f} minutes of "
            f"{'self-play' if data.self_play else 'play'}, then {self.game_count:,} fresh games "
            f"against {', '.join(data.field)}; {rules_title(self.rules)}, seed {self.seed}"
        )
        rows = [
            [
                f"{each.seconds / 60:.1f}",
                f"{each.positions:,}",
                percent(each.win_rate),
                points(each.margin, "+"),
            ]
            for each in data.curve[:: -(-len(data.curve) // (2 * _POINTS))]
        ]
        curve = Grid(["minutes", "positions", "win rate", "margin"], rows, "As it learnt")
        return Presentation(conditions, [curve, win_rate_grid(data.strategies, INTERVALS)])

    def _verdict(self) -> str:
        data = self._data
        text = (
            f"It wins {percent(data.strategies[0].win_rate)} of games. Training changed its margin "
            f"by {points(data.margin_lead, '+')} points."
        )
        if data.margin_lead.sign < 0:
            text += " It was better before: keep that one, or train for longer."
        elif data.play_command:
            text += f" Play it with: {data.play_command}"
        return text + ("\nUse --resume to train on." if self.interrupted and data.file else "")


@with_options(but=["keep_order", "python", "client"])
def train(
    start: StrategyLike | None = None,
    *,
    minutes: float | str = 5,
    field: Strategies | None = None,
    players: int | str | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Training:
    """Teach a value network by TD(λ), for about `minutes`. It needs the `train` extra.

    start: "master", or a network's file; by default it starts from nothing.
    field: the other seats, repeated to fill a table of `players`. Without one it plays itself, and
    is measured against `expert`.
    overwrite: replace the .npz file that `out` names, and the checkpoint beside it.
    """
    seconds = 60 * _minutes(minutes)
    others = find_strategies(field or "expert")
    size = whole_number(players or len(others) + 1, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    others = repeated(others, size)
    first = None if start is None else find_strategy(start)
    if first is not None and not isinstance(first, NetworkStrategy):
        raise CfsimError(f"{first.label} is no network. Start from master or a .npz, or use tune.")
    require_extra("train", "Training")
    from cfsim.training import course, learner

    driver = Driver(partial(TrainingFiles, overwrite), **options)
    files = driver.keeper
    rules = driver.rules
    rules.tiles_dealt(size)
    nothing = learner.random_weights(Shape(), np.random.default_rng(driver.seed))
    before = first.network_for(size) if first else Network.rounded(nothing)
    opponents = others if field else []
    changing, sample = _tried_out(opponents, rules, driver.seed)
    stored_field = [each.stored(changing) for each in opponents]
    question = Question(rules.to_dict(), size, before.digest, driver.seed, stored_field, sample)
    state = TrainingState(driver.seed, question, [], [])
    weights = before.floats
    if files:
        state, weights = files.begin(state, weights, opponents, changing)
    pupil = learner.Learner(weights)
    laid = rules.round_count * len(rules.tiles) * size
    ways = [each.way_on_engine(rules, size) for each in others] if field else []
    lesson = course.Lesson(rules, size, field=ways)
    top_rate = course.RATE_FROM_TRAINED if first else course.RATE_FROM_NOTHING

    def named(network: Network) -> NetworkStrategy:
        return NetworkStrategy(
            files.out.stem if files else "trained", "A trained network.", network
        )

    def deals_for(tiles: int) -> int:
        is_slow = any(way.name == "python" for way in ways)
        return max(tiles // laid // (20 if is_slow else 1), 8)

    def note_progress() -> None:
        seed = chance.sub_seed(driver.seed, _CURVE_SEED)
        contest = Contest(driver, [named(Network.rounded(pupil.weights))], others, seed=seed)
        contest.play_to(deals_for(_CURVE_TILES))
        state.curve.append(
            Point(
                state.seconds,
                state.positions,
                contest.lead("win_rate", 0),
                contest.lead("margin", 0),
            )
        )

    with driver.working():
        with driver.until_stopped(
            max(round(seconds - state.seconds), 1), lambda: state.positions, "seconds"
        ):
            bar = driver.bar
            ticked = None
            turns = course.course(
                pupil,
                lambda _: [lesson],
                lambda: top_rate * (1 - state.seconds / seconds),
                [driver.seed, state.positions],
            )
            saved = state.seconds
            for positions in turns:
                now = time.monotonic()
                earlier = state.seconds
                state.seconds += now - (ticked or now)  # the first turn is mostly compiling
                state.positions = state.positions + positions
                ticked = now
                if not state.curve or state.seconds > state.curve[-1].seconds + seconds / _POINTS:
                    note_progress()
                if files and state.seconds > saved + _MOST_SECONDS_UNSAVED:
                    files.save(state, pupil.weights)
                    saved = state.seconds
                bar.advance(
                    int(state.seconds) - int(earlier), f"wins {state.curve[-1].win_rate.value:.0%}"
                )
        if files:
            files.save(state, pupil.weights)
        note_progress()
        trained = named(Network.rounded(pupil.weights))
        trained.home = str(files.out) if files else trained.name
        pairing = Pairing(driver, [trained, named(before)], others)
        pairing.labels = "trained", "before"
        pairing.play_to(deals_for(_CURVE_TILES if driver.interrupted else _TEST_TILES))

    words = ["train", *([first.address] if first else []), "--minutes", minutes, "--players", size]
    data = TrainingData(
        **driver.facts(
            pairing.deals * size, *words, *(["--field", addresses(others)] if field else [])
        ),
        **pairing.figures(ERROR, sequential=False),
        field=[other.label for other in others],
        self_play=not field,
        curve=state.curve,
        file=str(files.out) if files else None,
        play_command=play_command(files.out, others, rules) if files else None,
    )
    return Training(data, trained)


def _tried_out(
    field: list[BaseStrategy], rules: Rules, seed: int
) -> tuple[frozenset[str], list[int]]:
    """Play a field of users' code: the values that it changes, and the scores of a few games."""
    if not any(each.is_users_code for each in field):
        return frozenset(), []
    match = Match.seat([find_strategy("doubles-first"), *field], rules, seed, apart=1)
    require_side_by_side(match)
    backend = backend_for(match)
    scores = play_batch(
        backend, range(match.setup.deals_for(_GAMES_IN_SAMPLE)), Detail.GAMES
    ).scores
    return backend.conduct.changing, scores.ravel().tolist()


def _minutes(given: object) -> float:
    with suppress(ValueError, TypeError):
        if 0 < (minutes := float(str(given))) <= MOST_MINUTES:
            return minutes
    raise CfsimError(f"minutes must be above 0 and at most {MOST_MINUTES:,}, not {given!r:.40}.")
