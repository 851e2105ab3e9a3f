"""`train`: teach a network one table's game, and measure it on deals that it never saw."""

from contextlib import suppress
from functools import partial
from typing import Unpack

from cfsim.errors import CfsimError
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
    """Made by `cfsim.train`."""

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
    """Teach a value network by TD(λ), for about `minutes`. It needs the `train` extra.

    start: "master", or a network's file; by default it starts from nothing.
    field: the other seats, repeated to fill a table of `players`. Without one it plays itself, and
    is measured against `expert`.
    overwrite: replace the .npz file that `out` names, and the checkpoint beside it.
    options: see `cfsim.Options`; all but `client` and `python`.
    """
    seconds = 60 * _minutes(minutes)
    others = filled(find_strategies(field or "expert"), players)
    size = len(others) + 1
    first = None if start is None else find_strategy(start)
    if first is not None and not isinstance(first, NetworkStrategy):
        raise CfsimError(f"{first.label} is no network. Start from master or a .npz, or use tune.")
    require_extra("train", "Training")
    from cfsim.training.schooling import Schooling

    driver = Driver(Options(**options), partial(TrainingFiles, overwrite))
    schooling = Schooling(driver, first, others, self_play=not field)
    file = driver.keeper.out if driver.keeper else None
    with driver.working():
        schooling.learn_for(seconds)
        trained = schooling.player()
        trained.home = str(file) if file else trained.name
        deals = schooling.test_deals()
        pair = [trained, schooling.first_player]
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
        curve=schooling.state.curve,
    )
    return Training(data, trained)


def _minutes(given: object) -> float:
    with suppress(ValueError, TypeError):
        minutes = float(str(given))
        if 0 < minutes <= MOST_MINUTES:
            return minutes
    raise CfsimError(f"minutes must be above 0 and at most {MOST_MINUTES:,}, not {given!r:.40}.")
