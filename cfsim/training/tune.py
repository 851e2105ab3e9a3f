"""`tune`: fit a strategy's parameters, and measure the gain on deals that it never trained on."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any, Unpack, cast

from cfsim.errors import Argument, CfsimError, suggestion
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import Options, StoredOptions, takes
from cfsim.features import FEATURES
from cfsim.files.values import whole_number
from cfsim.progress import Progress
from cfsim.results.finding import frame_of
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.storage import upgrades
from cfsim.storage.checkpoints import Checkpoint, TuningSettings
from cfsim.storage.resuming import SECONDS_OF_PLAY, changed_play, for_a_while, refusal, spread
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.weights import WeightsStrategy
from cfsim.strategies.lookup.finder import Finder, Strategies, StrategyLike
from cfsim.strategies.lookup.names import addresses
from cfsim.training.evolution import OBJECTIVES, Opponents, Tuner
from cfsim.training.improvement import Improvement, ImprovementData, after_and_before, filled
from cfsim.training.sensitivity import Probe, probes_near_best

if TYPE_CHECKING:
    import pandas as pd

MOST_GENERATIONS = 100_000
MOST_GAMES_A_CANDIDATE = 1_000_000
_TEST_GAMES_PER_GAME = 25


class TuningData(ImprovementData, kw_only=True):
    objective: str
    history: list[float]
    """The mean fitness of each generation."""
    parameters: dict[str, Any]
    paths: dict[str, list[float]]
    """Each number's value at the start, and after each generation."""
    sensitivity: list[Probe]


class Tuning(Improvement[TuningData]):
    """A tuned strategy and how much it improved, as `tune` returns them.

    `summary` compares it with the strategy that it started from, and ``game_count`` counts only
    the games of that comparison. `sensitivity` says how much each parameter matters. `plot` draws
    that, each parameter's path, and the progress of each generation.

    Attributes
    ----------
    strategy : Strategy
        The tuned strategy, ready to play. Its ``params`` are the fitted values.
    verdict : str
        The answer, in a sentence or two.
    rules : Rules
        The rules that the games were played under.
    seed : int
        The seed that was given or drawn. The same seed gives the same games.
    game_count : int
        How many games the statistics are based on.
    interrupted : bool
        Whether Ctrl-C stopped the work early. The result then covers what had finished.
    command : str
        The shell command that repeats the work.
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> tuning = cfsim.tune("long-suit", generations=2, games=100, seed=1)
    >>> cfsim.simulate([tuning.strategy, "greedy"], games=100).game_count
    100
    """

    _reported_in = "tune"

    def sensitivity(self) -> pd.DataFrame:
        """Say what happens when one parameter is moved away from its tuned value.

        Each number is lowered and raised by half its size, or by the optimiser's first step if that
        is larger, while the others stay. All play the same deals, which tuning did not use. A value
        with which the strategy fails is left out, and after Ctrl-C nothing more is measured.

        Returns
        -------
        pandas.DataFrame
            A row for each value, indexed by ``parameter`` and the value ``tried``. An array has a
            parameter for each element, such as ``"weights[2]"``.

            - ``tuned``: the parameter's tuned value.
            - ``change``, ``change_low``, ``change_high``: the change in the objective, with its
              95% interval. It is in points a game, or percentage points for ``"wins"``. Below zero
              is worse than the tuned value.
            - ``games``: how many games that value played.

        Examples
        --------
        >>> tuning = cfsim.tune("long-suit", generations=2, games=100, seed=1)
        >>> tuning.sensitivity().index.get_level_values("parameter").tolist()
        ['weight', 'weight']
        """
        return frame_of(self._data.sensitivity, "parameter", "tried")


@takes(StoredOptions)
def tune(
    strategy: StrategyLike | None = None,
    *,
    field: Strategies | None = None,
    self_play: bool = False,
    players: int | str | None = None,
    params: Sequence[str] | str | None = None,
    objective: str = "margin",
    generations: int | str = 100,
    games: int | float | str = 4000,
    overwrite: bool = False,
    **options: Unpack[StoredOptions],
) -> Tuning:
    """Fit a strategy's numeric parameters with the CMA-ES optimiser.

    Each generation plays several candidate values on the same deals, and moves towards the best.
    The gain is then measured on new deals.

    Parameters
    ----------
    strategy : str, Strategy or callable, optional
        The strategy to start from. By default, a weighted sum of all `cfsim.features`, with every
        weight starting at 0.
    field : list or str, default "doubles-first"
        The opponents in the other seats.
    self_play : bool, default False
        Play against the latest version of the strategy instead of a field. The final test is then
        against the starting version.
    players : int, optional
        The number of seats. The field is repeated to fill them. By default, one more than the
        field.
    params : list of str or str, optional
        The parameters to fit. By default, all the numeric ones.
    objective : {"margin", "wins", "score"}, default "margin"
        What to optimise: the margin, the win rate, or the strategy's own score. The margin is the
        least noisy.
    generations : int, default 100
        How many generations to run in all.
    games : int, default 4,000
        How many games each candidate plays in each generation.
    overwrite : bool, default False
        Replace the `out` file and its checkpoint if they exist.
    out : path, optional
        A ``.toml`` file for the tuned strategy, which `find_strategy` can load. A checkpoint is
        saved beside it, for `resume`.
    **options
        seed, rules, threads, progress, client and resume; see `Options`.

    Returns
    -------
    Tuning
        The tuned strategy, and its results before and after.

    See Also
    --------
    sweep : Try a list of values for one parameter.
    train : Train a network instead.

    Examples
    --------
    >>> tuning = cfsim.tune("long-suit", generations=2, games=100, seed=1)
    >>> list(tuning.strategy.params)
    ['weight']
    """
    if objective not in OBJECTIVES:
        raise CfsimError(
            f"There is no objective '{objective}'. {suggestion(objective, OBJECTIVES)}"
        )
    if self_play and field:
        raise CfsimError(
            "Self-play has no field. Pass ",
            Argument("field"),
            " or ",
            Argument("self_play", True),
            ", not both.",
        )
    wanted = whole_number(generations, "generations", 1, MOST_GENERATIONS)
    games = whole_number(games, "games", 1, MOST_GAMES_A_CANDIDATE)
    if params and (isinstance(params, str) or not isinstance(params, Iterable)):
        params = str(params).replace(",", " ").split()
    finder = Finder()
    others = filled(finder.many(field or "doubles-first"), players)
    size = len(others) + 1
    blank = WeightsStrategy("weights", dict.fromkeys(FEATURES, 0))
    start = finder.one(blank if strategy is None else strategy).tunable(size)
    start.check()
    if self_play:
        others = [start] * len(others)
    driver = Driver(cast(Options, options), partial(Checkpoint, overwrite))
    rules = driver.rules
    checkpoint = driver.keeper
    if not params and checkpoint:
        params = upgrades.tuned_parameters(start.built_on, checkpoint.stored_parameters)
    tuner = Tuner(start, start.space(params, rules, size), rules, driver.seed, objective)

    def rivals() -> Opponents:
        return Opponents([tuner.best] * len(others) if self_play else others, games)

    history: list[float] = []
    with driver.working():
        if checkpoint:
            match = Match.seat([start, *others], rules, driver.seed, apart=1)
            backend_for(match)  # its trial games reveal which files the strategies read
            stored = [each.stored() for each in (start, *others)]
            asked = tuner.space.names, objective, self_play, driver.seed, rules.to_dict(), games
            question = TuningSettings(stored[0], stored[1:], *asked)
            _resume(driver, tuner, question, rivals, [start, *others])
            history = [fmean(past.fitness) for past in checkpoint.generations]
        with driver.until_stopped(wanted - len(history), lambda: history, "generations"):
            while len(history) < wanted:
                generation = tuner.step([rivals()], driver.workers)
                history.append(fmean(generation.fitness))
                if checkpoint:
                    checkpoint.add(generation)
                driver.bar.advance(1, f"fitness {history[-1]:+.1f}")
        path = checkpoint.out if checkpoint else None
        tuned = tuner.best.as_tuned(path)
        if checkpoint:
            checkpoint.write_output(tuned.as_file(checkpoint.out))
        # After Ctrl-C the test is short, so that the user does not have to wait.
        test_games = games if driver.interrupted else games * _TEST_GAMES_PER_GAME
        deals = math.ceil(test_games / size)
        figures = after_and_before(driver, "tuned", [tuned, start], others, deals, path)
        probes = [] if driver.interrupted else probes_near_best(driver, tuner, rivals())

    words: list[object] = ["tune"] if strategy is None else ["tune", start.address]
    words += ["--players", size]
    words += ["--self-play"] if self_play else ["--field", addresses(others)]
    words += ["--objective", objective, "--generations", len(history), "--games", games]
    if params:
        words += ["--params", ",".join(params)]
    data = TuningData(
        **driver.facts(deals * size, *words),
        **figures,
        field=["its starting version"] if self_play else [other.label for other in others],
        objective=objective,
        history=history,
        parameters=tuned.plain_params(),
        paths=tuner.paths(),
        sensitivity=probes,
    )
    return Tuning(data, tuned)


def _resume(
    driver: Driver[Checkpoint],
    tuner: Tuner,
    question: TuningSettings,
    rivals: Callable[[], Opponents],
    players: Sequence[BaseStrategy],
) -> None:
    """Restore the optimiser from the checkpoint, if the strategies still play the same."""
    checkpoint = driver.keeper
    assert checkpoint is not None
    are_unchanged = checkpoint.check_settings(question, players)
    restored = []
    bests = []
    for number, past in enumerate(checkpoint.generations):
        restored.append((past, number, rivals()))
        is_reproduced = tuner.restore(past.points, past.fitness)
        past.is_verified |= is_reproduced
        if not past.is_verified:
            raise checkpoint.damaged(number)
        bests.append(tuner.best)
    if not are_unchanged:
        with Progress(len(restored), shown=driver.shows_progress, unit="generations") as bar:
            for generation in restored:
                if not tuner.has_same_fitness(*generation, driver.workers):
                    raise refusal(checkpoint.path, changed_play(players))
                bar.advance(1, "checking the stored generations")
    elif any(player.is_users_code for player in players):
        for generation in for_a_while(spread(restored), SECONDS_OF_PLAY):
            if not tuner.plays_the_same(*generation):
                raise refusal(checkpoint.path, changed_play(players))
    out = checkpoint.out
    checkpoint.begin(best.as_tuned(out).as_file(out) for best in reversed(bests))
