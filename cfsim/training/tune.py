"""`tune`: fit a strategy's parameters, and measure the gain on deals that it never trained on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, suggestion
from cfsim.experiments.driver import Driver, with_options
from cfsim.experiments.pairing import Pairing, PairingData
from cfsim.features import FEATURES
from cfsim.files.values import whole_number
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.notation.rule_words import rules_title
from cfsim.results.finding import Experiment, Panels, Presentation, frame_of
from cfsim.results.grids import INTERVALS, percent, points, win_rate_grid
from cfsim.runs.backends import backend_for
from cfsim.runs.match import Match, addresses, play_command
from cfsim.stats.intervals import ERROR
from cfsim.storage.checkpoints import Checkpoint, Question
from cfsim.storage.resuming import SECONDS_OF_PLAY, changed_play, for_a_while, refusal, spread
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.fields import repeated
from cfsim.strategies.lookup import Finder, Strategies, StrategyLike
from cfsim.strategies.weights import WeightsStrategy
from cfsim.training.evolution import OBJECTIVES, Opponents, Trainer
from cfsim.words import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_GENERATIONS = 100_000
MOST_GAMES_A_CANDIDATE = 1_000_000
_TEST_GAMES_PER_GAME = 25


class TuningData(PairingData, kw_only=True):
    objective: str
    history: list[float]
    """The mean fitness of each generation."""
    parameters: dict[str, Any]
    file: str | None
    play_command: str | None
    """Plays the file at the table for which it was tuned."""


class Tuning(Experiment[TuningData]):
    """Made by `cfsim.tune`."""

    def __init__(self, data: TuningData, strategy: BaseStrategy) -> None:
        self.strategy = strategy
        """The tuned strategy."""
        super().__init__(data)

    def summary(self) -> pd.DataFrame:
        """Win rate and margin after and before, on fresh deals, with intervals."""
        return frame_of(self._data.strategies, "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """The candidates' mean fitness in each generation."""
        from cfsim.plots import experiments

        return experiments.tuning_figure(self._data, ax)

    def _presentation(self) -> Presentation:
        data = self._data
        stopped = "Interrupted after " if self.interrupted else ""
        conditions = (
            f"{stopped}{counted(len(data.history), 'generation')}"
            f", then {self.game_count:,} fresh games against {', '.join(data.field)}; "
            f"{rules_title(self.rules)}, seed {self.seed}"
        )
        return Presentation(conditions, [win_rate_grid(data.strategies, INTERVALS)])

    def _verdict(self) -> str:
        data = self._data
        wins = percent(data.win_rate_lead, "+", "")
        margin = points(data.margin_lead, "+")
        text = (
            f"Tuning changed the win rate by {wins} percentage points, and the margin by {margin}."
        )
        if self.strategy.label != self.strategy.name:
            text += f" The result is {self.strategy.label}."
        if data.margin_lead.sign < 0 and data.win_rate_lead.value < 0:
            text += (
                " It was better before: keep that one, or tune with more --games and --generations."
            )
        elif data.play_command:
            text += f" Play it with: {data.play_command}"
        return text + ("\nUse --resume to train on." if self.interrupted and data.file else "")


@with_options(but=["keep_order", "python"])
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
    **options: Any,
) -> Tuning:
    """Fit a strategy's numeric parameters with CMA-ES; by default, every feature's weight from 0.

    field: the other seats; `doubles-first` by default. It repeats to fill a table of `players`.
    self_play: train against its own latest self instead, and test against its starting self.
    params: the parameters to fit, if not all.
    objective: "margin", "wins", or "score" (its own points, whatever the others take).
    games: for each candidate in each generation.
    overwrite: replace the strategy file that `out` names, and the checkpoint beside it.
    """
    if objective not in OBJECTIVES:
        raise CfsimError(
            f"There is no objective '{objective}'. {suggestion(objective, OBJECTIVES)}"
        )
    if self_play and field:
        raise CfsimError("Self-play has no field. Give --field or --self-play, not both.")
    wanted = whole_number(generations, "generations", 1, MOST_GENERATIONS)
    games = whole_number(games, "games", 1, MOST_GAMES_A_CANDIDATE)
    finder = Finder()
    others = finder.many(field or "doubles-first")
    size = whole_number(players or len(others) + 1, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    others = repeated(others, size)
    blank = WeightsStrategy("weights", dict.fromkeys(FEATURES, 0))
    start = finder.one(blank if strategy is None else strategy).tunable(size)
    start.check()
    others = [start] * len(others) if self_play else others
    driver = Driver(partial(Checkpoint, overwrite), **options)
    rules = driver.rules
    checkpoint = driver.keeper
    trainer = Trainer(start, start.space(params, rules, size), rules, driver.seed, objective)

    def rivals() -> Opponents:
        return Opponents([trainer.best] * len(others) if self_play else others, games)

    history: list[float] = []
    if checkpoint:
        changing = backend_for(
            Match.seat([start, *others], rules, driver.seed, apart=1)
        ).conduct.changing
        stored = [each.stored(changing) for each in (start, *others)]
        asked = trainer.space.names, objective, self_play, driver.seed, rules.to_dict(), games
        checkpoint.ask(Question(stored[0], stored[1:], *asked), [start, *others], changing)
        _take_up(trainer, checkpoint, rivals, [start, *others])
        history = [fmean(past.fitness) for past in checkpoint.generations]
    with driver.working():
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
        pairing = Pairing(driver, [tuned, start], others)
        pairing.labels = "tuned", "before"
        # After Ctrl-C the test is short, so as not to keep anybody waiting.
        pairing.play_to(
            pairing.setup.deals_for(games * (1 if driver.interrupted else _TEST_GAMES_PER_GAME))
        )

    words = ["tune", *([] if strategy is None else [start.address]), "--players", size]
    words += ["--self-play"] if self_play else ["--field", addresses(others)]
    words += ["--objective", objective, "--generations", len(history), "--games", games]
    words += ["--params", ",".join(params)] if params else []
    data = TuningData(
        **driver.facts(pairing.deals * size, *words),
        **pairing.figures(ERROR, sequential=False),
        field=["its starting self"] if self_play else [other.label for other in others],
        objective=objective,
        history=history,
        parameters=tuned.plain_params(),
        file=str(path) if path else None,
        play_command=play_command(path, others, rules) if path else None,
    )
    return Tuning(data, tuned)


def _take_up(
    trainer: Trainer,
    checkpoint: Checkpoint,
    rivals: Callable[[], Opponents],
    players: Sequence[BaseStrategy],
) -> None:
    """Bring the search to where the checkpoint left it, if the strategies still play the same."""
    recalled = []
    bests = []
    for number, past in enumerate(checkpoint.generations):
        recalled.append((past, number, rivals()))
        if not trainer.recall(past.points, past.fitness) and past.checksum is None:
            raise checkpoint.damaged(number)
        bests.append(trainer.best)
    if any(player.is_users_code for player in players):
        for generation in for_a_while(spread(recalled), SECONDS_OF_PLAY):
            if not trainer.plays_the_same(*generation):
                raise refusal(checkpoint.path, changed_play(players))
    out = checkpoint.out
    checkpoint.begin(best.as_tuned(out).as_file(out) for best in reversed(bests))
