from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import (
    GameNumber,
    Html,
    Json,
    KeepOrder,
    Numerals,
    Overwrite,
    RuleFlags,
    Seat,
    Strategies,
    option,
    shared,
    switch,
)
from cfsim.cli.output import emit, quietly
from cfsim.errors import CfsimError, StrategyError


def replay(
    house: RuleFlags,
    source: Annotated[
        str | None, typer.Argument(metavar="PATH", help="A stored run, or a saved game.")
    ] = None,
    game: GameNumber = None,
    strategies: Strategies = None,
    seed: Annotated[
        str | None, shared("--seed", "Without a PATH, give the seed of the run.")
    ] = None,
    keep_order: KeepOrder = False,
    review: Annotated[bool, switch("--review", "Mark the moves that cost most.")] = False,
    seat: Seat = None,
    html: Html = None,
    save: Annotated[str | None, option("--save", "FILE", "Save the game as a JSON file.")] = None,
    numerals: Numerals = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Show one game move by move, as text or as a web page.

    \b
    For example: cfsim replay --strategies greedy,expert --seed 1 --game 0
    """
    from cfsim.advice.grading import costliest, graded
    from cfsim.advice.review import row_of
    from cfsim.advice.seat_review import choices_in
    from cfsim.files.writing import writable, write_whole
    from cfsim.game.record import YOU
    from cfsim.reports.narration import story
    from cfsim.reports.replay import replay_page
    from cfsim.reports.review import remark

    page, file = (path and writable(path, overwrite=overwrite) for path in (html, save))
    if page and file and page.resolve() == file.resolve():
        raise CfsimError(f"--html and --save both name {page}. Give two files.")
    chosen = house.rules()
    failure = None
    try:
        with quietly(as_json):
            record = stored_game(source, game, strategies, seed, chosen, keep_order)
    except StrategyError as error:  # show the game as far as it went
        if not hasattr(error, "record"):
            raise
        record = error.record
        failure = error
    if seat is None and YOU in record.seats:
        seat = str(record.seats.index(YOU))
    costly = costliest(graded(choices_in(record, seat), progress=True)) if review else []
    names = record.names
    remarks = [(move.number, f"{names[move.seat]}: {remark(move)}") for move in costly]
    if page:
        write_whole(page, replay_page(record, costly, numerals=numerals))
    if file:
        record.save(file, overwrite=True)
    text = "\n".join(f"Wrote {path}" for path in (page, file) if path)
    data = record.to_dict() | ({"review": list(map(row_of, costly))} if review else {})
    emit(as_json, data, text or story(record, remarks if review else None))
    if failure:
        raise failure


def stored_game(
    source: str | None,
    game: str | None,
    strategies: str | None,
    seed: str | None,
    rules: "cfsim.Rules | None",
    keep_order: bool,
) -> "cfsim.Record":
    from cfsim.runs.readable import replay_from_seed

    if source is None:
        if strategies is None or seed is None:
            raise CfsimError(
                "Say which game: give a stored run's PATH, or --strategies and --seed."
            )
        return replay_from_seed(strategies, seed, rules, keep_order, game or 0)
    found = cfsim.load(source, rules=rules)
    if isinstance(found, cfsim.Result):
        if seed not in (None, str(found.seed)) or rules not in (None, found.rules):
            raise CfsimError(
                f"{source} has its own seed and rules. Leave out --seed and the rule options."
            )
        return found.replay(game or 0, strategies)
    if not isinstance(found, cfsim.Record):
        raise CfsimError(f"{source} holds several runs. Give one, such as {source}/table-0000.")
    if game or strategies or seed:
        raise CfsimError(f"{source} is a single game. Leave out --game, --strategies and --seed.")
    return found
