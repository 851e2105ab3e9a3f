"""`tune`: fit a strategy's parameters, and measure the gain on deals that it never trained on."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, Unpack

from cfsim.errors import Argument, CfsimError, suggestion
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import Options, StoredOptions, takes
from cfsim.features import FEATURES
from cfsim.files.values import whole_number
from cfsim.progress import Progress
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.storage.checkpoints import Checkpoint, TuningQuestion
from cfsim.storage.resuming import SECONDS_OF_PLAY, changed_play, for_a_while, refusal, spread
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.weights import WeightsStrategy
from cfsim.strategies.lookup.finder import Finder, Strategies, StrategyLike
from cfsim.strategies.lookup.names import addresses
from cfsim.training.evolution import OBJECTIVES, Opponents, Trainer
from cfsim.training.improvement import Improvement, ImprovementData, after_and_before, filled

MOST_GENERATIONS = 100_000
MOST_GAMES_A_CANDIDATE = 1_000_000
_TEST_GAMES_PER_GAME = 25


class TuningData(ImprovementData, kw_only=True):
    objective: str
    history: list[float]
    """The mean fitness of each generation."""
    parameters: dict[str, Any]


class Tuning(Improvement[TuningData]):
    """Made by `cfsim.tune`."""

    _reported_in = "tune"


@takes(StoredOptions)
def tune(
    strategy: StrategyLike | None = None,
    *,
    field: Strategies | None = None,
    self_play: bool = False,
    players: int | str | None = None,
    params: Sequence[str] | None = None,
    objective: str = "margin",
    generations: int | str = 100,
    games: int | float | str = 4000,
    overwrite: bool = False,
    **options: Unpack[StoredOptions],
) -> Tuning:
    """Fit a strategy's numeric parameters with CMA-ES; by default, every feature's weight from 0.

    field: the other seats; `doubles-first` by default. It repeats to fill a table of `players`.
    self_play: train against its own latest self instead, and test against its starting self.
    params: the parameters to fit, if not all.
    objective: "margin", "wins", or "score" (its own points, whatever the others take).
    games: for each candidate in each generation.
    overwrite: replace the strategy file that `out` names, and the checkpoint beside it.
    options: see `cfsim.Options`; all but `python`.
    """
    if objective not in OBJECTIVES:
        raise CfsimError(
            f"There is no objective '{objective}'. {suggestion(objective, OBJECTIVES)}"
        )
    if self_play and field:
        raise CfsimError(
            "Self-play has no field. Give ",
            Argument("field"),
            " or ",
            Argument("self_play", True),
            ", not both.",
        )
    wanted = whole_number(generations, "generations", 1, MOST_GENERATIONS)
    games = whole_number(games, "games", 1, MOST_GAMES_A_CANDIDATE)
    finder = Finder()
    others = filled(finder.many(field or "doubles-first"), players)
    size = len(others) + 1
    blank = WeightsStrategy("weights", dict.fromkeys(FEATURES, 0))
    start = finder.one(blank if strategy is None else strategy).tunable(size)
    start.check()
    if self_play:
        others = [start] * len(others)
    driver = Driver(Options(**options), partial(Checkpoint, overwrite))
    rules = driver.rules
    checkpoint = driver.keeper
    trainer = Trainer(start, start.space(params, rules, size), rules, driver.seed, objective)

    def rivals() -> Opponents:
        return Opponents([trainer.best] * len(others) if self_play else others, games)

    history: list[float] = []
    with driver.working():
        if checkpoint:
            match = Match.seat([start, *others], rules, driver.seed, apart=1)
            backend_for(match)  # whose trial finds the files that they read
            stored = [each.stored() for each in (start, *others)]
            asked = trainer.space.names, objective, self_play, driver.seed, rules.to_dict(), games
            question = TuningQuestion(stored[0], stored[1:], *asked)
            _take_up(driver, trainer, question, rivals, [start, *others])
            history = [fmean(past.fitness) for past in checkpoint.generations]
        with driver.until_stopped(wanted - len(history), lambda: history, "generations"):
            while len(history) < wanted:
                generation = trainer.step([rivals()], driver.workers)
                history.append(fmean(generation.fitness))
                if checkpoint:
                    checkpoint.add(generation)
                driver.bar.advance(1, f"fitness {history[-1]:+.1f}")
        path = checkpoint.out if checkpoint else None
        tuned = trainer.best.as_tuned(path)
        if checkpoint:
            checkpoint.write_output(tuned.as_file(checkpoint.out))
        # After Ctrl-C the test is short, so as not to keep anybody waiting.
        test_games = games if driver.interrupted else games * _TEST_GAMES_PER_GAME
        deals = math.ceil(test_games / size)
        figures = after_and_before(driver, "tuned", [tuned, start], others, deals, path)

    words: list[object] = ["tune"] if strategy is None else ["tune", start.address]
    words += ["--players", size]
    words += ["--self-play"] if self_play else ["--field", addresses(others)]
    words += ["--objective", objective, "--generations", len(history), "--games", games]
    if params:
        words += ["--params", ",".join(params)]
    data = TuningData(
        **driver.facts(deals * size, *words),
        **figures,
        field=["its starting self"] if self_play else [other.label for other in others],
        objective=objective,
        history=history,
        parameters=tuned.plain_params(),
    )
    return Tuning(data, tuned)


def _take_up(
    driver: Driver[Checkpoint],
    trainer: Trainer,
    question: TuningQuestion,
    rivals: Callable[[], Opponents],
    players: Sequence[BaseStrategy],
) -> None:
    """Bring the search to where the checkpoint left it, if the strategies still play the same."""
    checkpoint = driver.keeper
    assert checkpoint is not None
    are_unchanged = checkpoint.ask(question, players)
    recalled = []
    bests = []
    for number, past in enumerate(checkpoint.generations):
        recalled.append((past, number, rivals()))
        if not trainer.recall(past.points, past.fitness) and past.checksum is None:
            raise checkpoint.damaged(number)
        bests.append(trainer.best)
    if not are_unchanged:
        with Progress(len(recalled), shown=driver.shows_progress, unit="generations") as bar:
            for generation in recalled:
                if not trainer.has_same_fitness(*generation, driver.workers):
                    raise refusal(checkpoint.path, changed_play(players))
                bar.advance(1, "checking the stored generations")
    elif any(player.is_users_code for player in players):
        for generation in for_a_while(spread(recalled), SECONDS_OF_PLAY):
            if not trainer.plays_the_same(*generation):
                raise refusal(checkpoint.path, changed_play(players))
    out = checkpoint.out
    checkpoint.begin(best.as_tuned(out).as_file(out) for best in reversed(bests))
