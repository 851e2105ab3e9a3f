"""Commands about one position or one game."""

from pathlib import Path
from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli import options as opt
from cfsim.cli.options import option, rules_of, switch
from cfsim.cli.output import emit, quietly
from cfsim.errors import CfsimError, StrategyError


def advise(
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="A position in JSON or TOML, or a game's record."),
    ] = None,
    hand: Annotated[list[str] | None, option("--hand", "TILES", 'Such as "9-4 6-6 3-0".')] = None,
    ends: Annotated[
        list[str] | None, option("--ends", "NUMBERS", "Each open end, repeats too.")
    ] = None,
    opponents: Annotated[
        list[str] | None, option("--opponents", "SIZES", "Their hand sizes, the next player first.")
    ] = None,
    played: Annotated[
        list[str] | None, option("--played", "TILES", "Any that you remember.")
    ] = None,
    foot: Annotated[str | None, option("--foot", "N", "The double that is being filled.")] = None,
    toes: Annotated[str | None, option("--toes", "N", "How many toes it still lacks.")] = None,
    yard: Annotated[str | None, option("--yard", "N", "Tiles left to draw.")] = None,
    drew: Annotated[
        list[str] | None,
        option("--drew", "WHO:NUMBERS", "1:6,4 if the next player drew on 6 and 4."),
    ] = None,
    scores: Annotated[
        list[str] | None, option("--scores", "NUMBERS", "So far, yours first.")
    ] = None,
    round_: Annotated[
        str | None, option("--round", "N", "Its opening double, as 7-7, or its number from 0.")
    ] = None,
    move: Annotated[str | None, option("--move", "N", "Which move of a game's record.")] = None,
    strategy: Annotated[
        str | None, option("--strategy", "NAME", "Just ask this one's move.")
    ] = None,
    samples: Annotated[str, option("--samples", "N", "Deals to try each move on.")] = "8192",
    seed: Annotated[str, option("--seed", "N", "For the sampling.")] = "0",
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    as_json: opt.Json = False,
) -> None:
    """Which tile to play, where, and why."""
    from cfsim.game.position_files import view_of

    if file and (hand or ends or opponents) and not Path(file).expanduser().exists():
        raise CfsimError(f'There is no file {file}. Put a list in quotes, as in --hand "9-4 6-6".')
    lists = {"hand": hand, "ends": ends, "opponents": opponents, "played": played}
    lists |= {"drew": drew, "scores": scores}
    facts = {name: " ".join(parts) if parts else None for name, parts in lists.items()}
    facts |= {"foot": foot, "toes": toes, "yard": yard, "round": round_}
    changes = [f"set={highest}"] * (highest is not None) + (rule or [])
    view = view_of(file, move, rules, facts, changes, seed)
    if strategy is None:
        advice = cfsim.advise(view, samples=samples, seed=seed)
        emit(as_json, advice.to_dict(), repr(advice))
        return
    player = cfsim.find_strategy(strategy)
    if not view.moves:
        advice = cfsim.advise(view)
        emit(as_json, {"action": advice.action, "moves": []}, advice.verdict)
        return
    chosen = quietly(lambda: _asked(player, view), as_json)
    data = {"action": "play", "moves": [{"tile": str(chosen.tile), "on": chosen.covers}]}
    assumed = getattr(view, "assumptions", ())
    lines = [f"{player.label} plays {chosen}.", *(f"Assumed: {text}" for text in assumed)]
    emit(as_json, data | {"assumptions": list(assumed)}, "\n".join(lines))


def _asked(player: Any, view: Any) -> Any:
    from cfsim.strategies.failures import what_failed

    try:
        return player.choose(view)
    except CfsimError:
        raise
    except Exception as error:
        raise StrategyError(what_failed(player, error, "here", view)) from error


def replay(
    source: Annotated[
        str | None, typer.Argument(metavar="PATH", help="A stored run, or a game's record.")
    ] = None,
    game: Annotated[str | None, option("--game", "N", "Which game of the run, from 0.")] = None,
    strategies: opt.Strategies = None,
    seed: Annotated[
        str | None, option("--seed", "N", "The run's seed, if there is no PATH.")
    ] = None,
    highest: opt.Set = None,
    rules: opt.Rules = None,
    rule: opt.Rule = None,
    keep_order: opt.KeepOrder = False,
    review: Annotated[bool, switch("--review", "Mark the moves that cost most.")] = False,
    seat: Annotated[
        str | None, option("--seat", "N", "Review this seat alone. Seats count from 0.")
    ] = None,
    html: Annotated[str | None, option("--html", "FILE", "Write a page to step through.")] = None,
    save: Annotated[str | None, option("--save", "FILE", "Write the record, as JSON.")] = None,
    overwrite: opt.Overwrite = False,
    as_json: opt.Json = False,
) -> None:
    """Show one game move by move, here or as a web page."""
    from cfsim.experiments.review import DEFAULT_SAMPLES, costliest, move_costs, remark
    from cfsim.game.narrating import YOU, story
    from cfsim.plots.replay import replay_page
    from cfsim.writing import writable, write_whole

    page, file = (path and writable(path, overwrite=overwrite) for path in (html, save))
    if page and file and page.resolve() == file.resolve():
        raise CfsimError(f"--html and --save both name {page}. Give two files.")
    chosen, failure = rules_of(rules, highest, rule), None
    try:
        record = quietly(
            lambda: _record(source, game, strategies, seed, chosen, keep_order), as_json
        )
    except StrategyError as error:  # show the game as far as it went
        if (record := getattr(error, "record", None)) is None:
            raise
        failure = error
    if seat is None and YOU in record.seats:
        seat = str(record.seats.index(YOU))
    costly = costliest(move_costs(record, seat, DEFAULT_SAMPLES)) if review else []
    remarks = {row["move"]: remark(row) for row in costly}
    if page:
        write_whole(page, replay_page(record, remarks))
    if file:
        record.save(file, overwrite=True)
    text = "\n".join(f"Wrote {path}" for path in (page, file) if path)
    data = record.to_dict() | ({"review": costly} if review else {})
    emit(as_json, data, text or story(record, remarks if review else None))
    if failure:
        raise failure


def _record(
    source: str | None,
    game: str | None,
    strategies: str | None,
    seed: str | None,
    rules: Any,
    keep: bool,
) -> Any:
    from cfsim.runs.plain import replay_from_seed

    if source is None:
        if strategies is None or seed is None:
            raise CfsimError(
                "Say which game: give a stored run's PATH, or --strategies and --seed."
            )
        return replay_from_seed(strategies, seed, rules, keep, game or 0)
    found = cfsim.load(source, rules=rules)
    if isinstance(found, cfsim.Result):
        if seed not in (None, str(found.seed)) or rules not in (None, found.rules):
            raise CfsimError(f"{source} has its own seed and rules. Leave yours out.")
        return found.replay(game or 0, strategies)
    if not isinstance(found, cfsim.Record):
        raise CfsimError(f"{source} holds several runs. Give one, such as {source}/table-0000.")
    if game or strategies or seed:
        raise CfsimError(f"{source} is one whole game. Leave out --game, --strategies and --seed.")
    return found
