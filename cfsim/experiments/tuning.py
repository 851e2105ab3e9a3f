"""`tune`: fit a strategy's parameters, and measure the gain on deals that it never trained on."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, notice, suggestion
from cfsim.experiments.bench import Bench, Experiment
from cfsim.experiments.checkpoints import Checkpoint
from cfsim.experiments.comparison import Pairing
from cfsim.experiments.spaces import space_of
from cfsim.experiments.training import OBJECTIVES, Opponents, Trainer
from cfsim.features import FEATURES
from cfsim.game.chance import checked_seed
from cfsim.game.presets import RulesLike, find_rules, rules_title
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.game.wording import counted
from cfsim.reading import FilePath, whole_number
from cfsim.runs.manifest import describe
from cfsim.runs.match import address_of
from cfsim.runs.presenting import INTERVALS, Panels, Table, estimate_in, frame_of, percent, points
from cfsim.runs.progress import Progress
from cfsim.runs.setup import command_line
from cfsim.runs.workers import Workers, open_workers
from cfsim.stats.intervals import ERROR
from cfsim.strategies.base import Strategy
from cfsim.strategies.finding import Strategies, StrategyLike, find_strategies, find_strategy
from cfsim.strategies.trained import Expert, expert_weights
from cfsim.strategies.weights import WeightsStrategy, as_toml
from cfsim.writing import writable, write_whole

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_GENERATIONS, MOST_GAMES_A_CANDIDATE = 100_000, 1_000_000
_TEST_GAMES_PER_GAME = 25


class Tuning(Experiment):
    """Made by `cfsim.tune`."""

    _kind = "tune"

    def __init__(self, data: dict[str, Any], strategy: Strategy) -> None:
        super().__init__(data)
        self.strategy = strategy
        """The tuned strategy."""

    def summary(self) -> pd.DataFrame:
        """Win rate and margin after and before, on fresh deals, with intervals."""
        return frame_of(self._data["strategies"], "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """The candidates' mean fitness in each generation."""
        from cfsim.plots import experiments

        return experiments.tuning_figure(self._data, ax)

    def _conditions(self) -> str:
        data = self._data
        return (
            f"{'Interrupted after ' * self.interrupted}"
            f"{counted(len(data['history']), 'generation')}"
            f", then {self.game_count:,} fresh games against {', '.join(data['field'])}; "
            f"{rules_title(self.rules)}, seed {self.seed}"
        )

    def _tables(self) -> list[Table]:
        rows = [
            [s["name"], percent(estimate_in(s, "win_rate")), points(estimate_in(s, "margin"), "+")]
            for s in self._data["strategies"]
        ]
        return [Table(["", "win rate", "margin"], rows, note=INTERVALS)]


def tune(
    strategy: StrategyLike = None,
    *,
    field: Strategies | None = None,
    self_play: bool = False,
    players: int | str | None = None,
    params: Sequence[str] | None = None,
    objective: str = "margin",
    generations: int | str = 100,
    games: int | float | str = 4000,
    seed: int | str | None = None,
    rules: RulesLike = None,
    threads: int | str | None = None,
    out: FilePath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    client: Any = None,
    progress: bool = False,
) -> Tuning:
    """Fit a strategy's numeric parameters with CMA-ES; by default, every feature's weight from 0.

    field: the other seats; `doubles-first` by default. It repeats to fill a table of `players`.
    self_play: train against its own latest self instead, and test against its starting self.
    params: the parameters to fit, if not all.
    objective: "margin", "wins", or "score" (its own points, whatever the others take).
    games: for each candidate in each generation.
    out: the strategy file to write. A checkpoint beside it lets `resume` go on from there.
    """
    if objective not in OBJECTIVES:
        raise CfsimError(
            f"There is no objective '{objective}'. {suggestion(objective, OBJECTIVES)}"
        )
    if self_play and field:
        raise CfsimError("Self-play has no field. Give --field or --self-play, not both.")
    wanted = whole_number(generations, "generations", 1, MOST_GENERATIONS)
    games = whole_number(games, "games", 1, MOST_GAMES_A_CANDIDATE)
    rules, others = find_rules(rules), find_strategies(field or "doubles-first")
    size = whole_number(players or len(others) + 1, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    if size <= len(others):
        raise CfsimError(f"A field of {len(others)} needs a table of {len(others) + 1} or more.")
    start = _starting_point(strategy, size)
    others = [start if self_play else others[seat % len(others)] for seat in range(size - 1)]
    path, checkpoint = _files(out, resume, overwrite)
    stored_seed = _seed_to_resume(checkpoint) if checkpoint and resume else None
    seed = checked_seed(stored_seed if seed is None else seed)
    trainer = Trainer(space_of(start, params, rules, size), rules, seed, objective)
    if checkpoint:
        asked = {"strategy": describe(start), "field": [describe(other) for other in others]}
        how = {"parameters": trainer.space.names, "objective": objective, "self-play": self_play}
        checkpoint.begin(asked | how | {"seed": seed, "rules": rules.to_dict(), "games": games})

    with open_workers(threads, client) as workers:
        history = _train(trainer, others, self_play, games, wanted, checkpoint, workers, progress)
        tuned = _named(trainer.best, path)
        if path:
            write_whole(path, _strategy_file(tuned, path))
        # After Ctrl-C the test is short, so as not to keep anybody waiting.
        test_games = games * (_TEST_GAMES_PER_GAME if len(history) >= wanted else 1)
        pairing = Pairing([tuned, start], others, rules, seed)
        bench = Bench(pairing.matches, [], workers, Progress(None, shown=False))
        pairing.play_to(pairing.setup.deals_for(test_games), bench)

    words = ["tune", *[address_of(start)] * (strategy is not None), "--players", size]
    words += ["--self-play"] if self_play else ["--field", ",".join(map(address_of, others))]
    words += ["--objective", objective, "--generations", len(history), "--games", games]
    words += ["--params", ",".join(params)] if params else []
    data = {
        "games": pairing.deals * size,
        "seed": seed,
        "rules": rules.to_dict(),
        "interrupted": len(history) < wanted,
        "field": ["its starting self"] if self_play else [other.label for other in others],
        "objective": objective,
        "history": history,
        "parameters": describe(tuned)["parameters"],
        "file": str(path) if path else None,
        **pairing.figures(ERROR, sequential=False),
        "command": command_line(words, seed, rules),
    }
    data["strategies"][0]["name"], data["strategies"][1]["name"] = "tuned", "before"
    return Tuning(data | {"verdict": _verdict(data, tuned)}, tuned)


def _starting_point(strategy: StrategyLike, players: int) -> Strategy:
    if strategy is None:
        return WeightsStrategy("weights", dict.fromkeys(FEATURES, 0))
    found = find_strategy(strategy)
    found._check()
    return expert_weights(players) if isinstance(found, Expert) else found


def _files(
    out: FilePath | None, resume: bool, overwrite: bool
) -> tuple[Path | None, Checkpoint | None]:
    if out is None:
        if resume:
            raise CfsimError("There is nothing to resume without --out. Give the strategy file.")
        return None, None
    if (path := Path(out).expanduser()).suffix.lower() != ".toml":
        raise CfsimError(f"A strategy file's name ends in .toml, and {path} does not. Rename it.")
    checkpoint = Checkpoint(path)
    if checkpoint.path.exists() and not (resume or overwrite):
        raise CfsimError(f"{path} was tuned before. Use --resume, --overwrite or another --out.")
    return writable(path, overwrite=overwrite or checkpoint.path.exists()), checkpoint


def _seed_to_resume(checkpoint: Checkpoint) -> int | None:
    if checkpoint.path.exists():
        return checkpoint.read()
    notice(f"There is no {checkpoint.path} to resume from, so tuning starts afresh.")
    return None


def _train(
    trainer: Trainer,
    others: list[Strategy],
    self_play: bool,
    games: int,
    wanted: int,
    checkpoint: Checkpoint | None,
    workers: Workers,
    progress: bool,
) -> list[float]:
    """The mean fitness of each generation."""
    history: list[float] = []
    for past in checkpoint.generations if checkpoint else []:
        # Release 1 gave its lines no checksum.
        if not trainer.recall(past["points"], past["fitness"]) and "checksum" not in past:
            raise checkpoint.damaged(len(history))  # type: ignore[union-attr]
        history.append(fmean(past["fitness"]))
    try:
        with Progress(wanted - len(history), shown=progress, unit="generations") as bar:
            while len(history) < wanted:
                seats = [trainer.best] * len(others) if self_play else others
                candidates, fitness = trainer.step([Opponents(seats, games)], workers)
                history.append(fmean(fitness))
                if checkpoint:
                    checkpoint.add(candidates, fitness)
                bar.advance(1, f"fitness {history[-1]:+.1f}")
    except KeyboardInterrupt:
        if not history:
            raise
    return history


def _named(tuned: Strategy, path: Path | None) -> Strategy:
    if not isinstance(tuned, WeightsStrategy):
        return tuned
    named = WeightsStrategy(path.stem if path else "tuned", tuned.params)
    named._address = str(path or named.name)
    return named


def _strategy_file(tuned: Strategy, path: Path) -> str:
    if isinstance(tuned, WeightsStrategy):
        return as_toml(tuned.params)
    file, _, name = (tuned._made_from or tuned._address).rpartition(":")
    try:  # relative to the new file, so that the two can move together
        address = f"{Path(os.path.relpath(file, path.parent)).as_posix()}:{name}" if file else name
    except ValueError:  # on another drive
        address = f"{Path(file).resolve().as_posix()}:{name}"
    plain = {k: v for k, v in tuned.params.items() if isinstance(v, int | float | str)}
    return as_toml(plain, "parameters", strategy=address)


def _verdict(data: dict[str, Any], tuned: Strategy) -> str:
    wins = percent(estimate_in(data, "win_rate_lead"), "+", "")
    margin = points(estimate_in(data, "margin_lead"), "+")
    text = f"Tuning changed the win rate by {wins} percentage points, and the margin by {margin}."
    if not isinstance(tuned, WeightsStrategy):
        text += f" The result is {tuned.label}."
    if data["margin_lead_high"] < 0 and data["win_rate_lead"] < 0:
        text += " It was better before: keep that one, or tune with more --games and --generations."
    elif data["file"]:
        text += f" Play it with --strategies {data['file']},greedy"
    return text + "\nUse --resume to train on." * (data["interrupted"] and bool(data["file"]))
