"""Commands that play many games."""

from pathlib import Path
from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli import options as opt
from cfsim.cli.options import option, rules_of, switch
from cfsim.cli.output import present
from cfsim.errors import CfsimError

_NAME_THEM = "Name a strategy for each seat, as in --strategies greedy,doubles-first."


def run(
    strategies: opt.Strategies = None,
    games: Annotated[str | None, option("--games", "N", "Such as 1M.  [default: 100,000]")] = None,
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    keep_order: opt.KeepOrder = False,
    threads: opt.Threads = None,
    python: opt.Python = False,
    scheduler: opt.Scheduler = None,
    out: opt.Out = None,
    resume: opt.Resume = False,
    why: opt.Why = False,
    plot: opt.Plot = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Play many games, and say who is better."""
    seated: Any = strategies
    chosen = rules_of(rules, highest, rule)
    if strategies is None:
        if not (resume and out):
            raise CfsimError(_NAME_THEM)
        from cfsim.runs.store import Store

        match = Store.open(Path(out).expanduser()).manifest.match(None)
        seated = [match.entrants[entrant] for entrant in match.setup.table]
        chosen, keep_order = chosen or match.setup.rules, keep_order or match.setup.keep_order
    how = _how(seed, chosen, threads, scheduler, out, resume)
    present(
        lambda: cfsim.simulate(seated, games, keep_order=keep_order, python=python, **how),
        as_json, plot, overwrite, why,
    )  # fmt: skip


def compare(
    a: Annotated[str, typer.Argument(metavar="A")],
    b: Annotated[str, typer.Argument(metavar="B")],
    field: Annotated[
        str | None, option("--field", "LIST", "Both play these, not each other.")
    ] = None,
    error: Annotated[str, option("--error", "P", "The chance of a wrong verdict.")] = "0.05",
    tolerance: Annotated[str, option("--tolerance", "P", "A gap in win rate to ignore.")] = "0.01",
    max_games: Annotated[str, option("--max-games", "N", "Give up as undecided here.")] = "10M",
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    keep_order: opt.KeepOrder = False,
    threads: opt.Threads = None,
    python: opt.Python = False,
    scheduler: opt.Scheduler = None,
    out: opt.Out = None,
    resume: opt.Resume = False,
    plot: opt.Plot = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Play until it is clear whether A or B is better."""
    how = _how(seed, rules_of(rules, highest, rule), threads, scheduler, out, resume)
    how |= {"error": error, "tolerance": tolerance, "max_games": max_games, "python": python}
    present(
        lambda: cfsim.compare(a, b, field=field, keep_order=keep_order, **how),
        as_json, plot, overwrite,
    )  # fmt: skip


def tournament(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STRATEGIES]", help="Or all.")
    ] = None,
    strategies: Annotated[
        str | None, option("--strategies", "LIST", "The same, as an option.")
    ] = None,
    players: Annotated[str, option("--players", "N", "Seats at each table.")] = "2",
    games: Annotated[str, option("--games", "N", "For each strategy.")] = "100,000",
    same_deals: Annotated[
        bool, switch("--same-deals", "Give all tables the same deals, as cfsim 1 did.")
    ] = False,
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    threads: opt.Threads = None,
    python: opt.Python = False,
    scheduler: opt.Scheduler = None,
    out: opt.Out = None,
    resume: opt.Resume = False,
    plot: opt.Plot = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Rate many strategies, all against all."""
    entrants = [*(names or []), *filter(None, [strategies])] or ["all"]
    how = _how(seed, rules_of(rules, highest, rule), threads, scheduler, out, resume)
    how["same_deals"] = same_deals
    present(
        lambda: cfsim.tournament(entrants, games, players=players, python=python, **how),
        as_json, plot, overwrite,
    )  # fmt: skip


def sweep(
    names: Annotated[list[str] | None, typer.Argument(metavar="[STRATEGIES]")] = None,
    strategies: opt.Strategies = None,
    over: Annotated[
        list[str] | None,
        option("--over", "NAME=VALUES", "A rule, a parameter or players: toes=2,3. Repeatable."),
    ] = None,
    field: Annotated[
        str | None, option("--field", "LIST", "These fill the other seats, however many.")
    ] = None,
    games: Annotated[str, option("--games", "N", "At each setting.")] = "100,000",
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    keep_order: opt.KeepOrder = False,
    threads: opt.Threads = None,
    python: opt.Python = False,
    scheduler: opt.Scheduler = None,
    out: opt.Out = None,
    resume: opt.Resume = False,
    plot: opt.Plot = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Repeat a comparison across rules, table sizes or a parameter."""
    if not (seated := [*(names or []), *filter(None, [strategies])]):
        raise CfsimError(_NAME_THEM)
    axes = {key: values for key, _, values in (text.partition("=") for text in over or [])}
    if len(axes) < len(over or []) or not all(axes.values()):
        raise CfsimError("Give each --over once, with all its values, as in --over toes=2,3.")
    how = _how(seed, rules_of(rules, highest, rule), threads, scheduler, out, resume)
    how["field"] = field
    present(
        lambda: cfsim.sweep(seated, axes, games, keep_order=keep_order, python=python, **how),
        as_json, plot, overwrite,
    )  # fmt: skip


def tune(
    strategy: Annotated[
        str | None, typer.Argument(help="Where to start. By default, every feature at weight 0.")
    ] = None,
    field: Annotated[
        str | None, option("--field", "LIST", "The other seats.  [default: doubles-first]")
    ] = None,
    self_play: Annotated[bool, switch("--self-play", "Train against its own latest self.")] = False,
    players: Annotated[str | None, option("--players", "N", "The field repeats to fill.")] = None,
    params: Annotated[str | None, option("--params", "LIST", "Fit only these.")] = None,
    objective: Annotated[str, option("--objective", "NAME", "margin, wins or score.")] = "margin",
    generations: Annotated[str, option("--generations", "N", "Steps of CMA-ES.")] = "100",
    games: Annotated[str, option("--games", "N", "For each candidate in each.")] = "4000",
    seed: opt.Seed = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    threads: opt.Threads = None,
    scheduler: opt.Scheduler = None,
    out: Annotated[str, option("--out", "FILE", "The strategy file to write.")] = "tuned.toml",
    resume: opt.Resume = False,
    plot: opt.Plot = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Train a player: fit weights, or any strategy's parameters."""
    how = _how(seed, rules_of(rules, highest, rule), threads, scheduler, out, resume)
    how |= {"field": field, "self_play": self_play, "players": players, "objective": objective}
    how |= {"params": [name.strip() for name in params.split(",")] if params else None}
    how |= {"generations": generations, "games": games, "overwrite": overwrite}
    present(lambda: cfsim.tune(strategy, **how), as_json, plot, overwrite)


def _how(*values: Any) -> dict[str, Any]:
    names = "seed", "rules", "threads", "client", "out", "resume"
    return dict(zip(names, values, strict=True)) | {"progress": True}
