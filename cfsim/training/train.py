"""`train`: train a network for one table, and measure it on deals that it never saw."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Unpack, cast

from cfsim.errors import CfsimError, described
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import Options, TrainOptions, takes
from cfsim.extras import require_extra
from cfsim.storage.training import CurvePoint, TrainingFiles
from cfsim.strategies.kinds.networks import NetworkStrategy
from cfsim.strategies.lookup.finder import Strategies, StrategyLike, find_strategies, find_strategy
from cfsim.strategies.lookup.names import addresses
from cfsim.training.improvement import Improvement, ImprovementData, after_and_before, filled

MOST_MINUTES = 100_000


class TrainingData(ImprovementData, kw_only=True):
    self_play: bool
    curve: list[CurvePoint]


class Training(Improvement[TrainingData]):
    """A trained network and how much it improved, as `train` returns them.

    `summary` compares it with the network that it started from, and `plot` draws the learning
    curve. ``game_count`` counts only the games of that final comparison. Training is timed, so the
    same seed does not give the same network again.

    Attributes
    ----------
    strategy : Strategy
        The trained network, ready to play.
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
    >>> training = cfsim.train(minutes=0.01, field="greedy", rules="quick", seed=1)
    >>> cfsim.simulate([training.strategy, "greedy"], games=100, rules="quick").game_count
    100
    """

    _reported_in = "train"


@takes(TrainOptions)
def train(
    start: StrategyLike | None = None,
    *,
    minutes: float | str = 5,
    field: Strategies | None = None,
    players: int | str | None = None,
    overwrite: bool = False,
    **options: Unpack[TrainOptions],
) -> Training:
    """Train a value network for one table size and set of rules, by TD(λ) learning.

    It needs the ``train`` extra. Playing the trained network does not.

    Parameters
    ----------
    start : str or Strategy, optional
        The network to start from: ``"master"``, or a ``.npz`` file. By default it starts from
        random weights.
    minutes : float, default 5
        About how long to train in all, including the time before a resume.
    field : list or str, optional
        The opponents in the other seats. By default the network plays itself, and is measured
        against ``expert``.
    players : int, optional
        The number of seats. The field is repeated to fill them. By default, one more than the
        field, or else 2.
    overwrite : bool, default False
        Replace the `out` file and its checkpoint if they exist.
    out : path, optional
        A ``.npz`` file for the network, which `find_strategy` can load. A checkpoint is saved
        beside it, for `resume`.
    seed : int, optional
        Fixes the random start and the deals. Training is timed, so its result still varies.
    **options
        rules, threads, progress and resume; see `Options`.

    Returns
    -------
    Training
        The trained network, and its results before and after.

    See Also
    --------
    tune : Fit the parameters of an ordinary strategy.

    Examples
    --------
    >>> training = cfsim.train(minutes=0.01, field="greedy", rules="quick", seed=1)
    >>> list(training.summary().index)
    ['trained', 'before']
    """
    seconds = 60 * _minutes(minutes)
    others = filled(find_strategies(field or "expert"), players)
    size = len(others) + 1
    first = None if start is None else find_strategy(start)
    if first is not None and not isinstance(first, NetworkStrategy):
        raise CfsimError(
            f"{first.label} is not a network. Start from master or a .npz file, or use tune."
        )
    require_extra("train", "Training")
    from cfsim.training.trainer import Trainer

    driver = Driver(cast(Options, options), partial(TrainingFiles, overwrite))
    trainer = Trainer(driver, first, others, self_play=not field)
    file = driver.keeper.out if driver.keeper else None
    with driver.working():
        trainer.learn_for(seconds)
        trained = trainer.player()
        trained.home = str(file) if file else trained.name
        deals = trainer.test_deals()
        pair = [trained, trainer.first_player]
        figures = after_and_before(driver, "trained", pair, others, deals, file)

    words: list[object] = ["train", first.address] if first else ["train"]
    words += ["--minutes", minutes, "--players", size]
    if field:
        words += ["--field", addresses(others)]
    data = TrainingData(
        **driver.facts(deals * size, *words),
        **figures,
        field=[other.label for other in others],
        self_play=not field,
        curve=trainer.state.curve,
    )
    return Training(data, trained)


def _minutes(given: object) -> float:
    with suppress(ValueError, TypeError):
        minutes = float(str(given))
        if 0 < minutes <= MOST_MINUTES:
            return minutes
    raise CfsimError(
        f"minutes must be above 0 and at most {MOST_MINUTES:,}, not {described(given)}."
    )
