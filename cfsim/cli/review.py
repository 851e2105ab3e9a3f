from pathlib import Path
from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import (
    Against,
    GameNumber,
    Html,
    Json,
    Numerals,
    Overwrite,
    RuleFlags,
    Samples,
    Seat,
    Strategies,
    switch,
)
from cfsim.cli.output import emit, quietly
from cfsim.cli.replay import stored_game
from cfsim.errors import notice

_SOURCE = "A scoresheet, a saved game, or a stored run. - is standard input."


def review(
    house: RuleFlags,
    source: Annotated[str, typer.Argument(metavar="PATH", help=_SOURCE)],
    seat: Seat = None,
    game: GameNumber = None,
    strategies: Strategies = None,
    against: Against = None,
    samples: Samples = None,
    html: Html = None,
    all_hands: Annotated[
        bool, switch("--all-hands", "Show every player's hand on the web page.")
    ] = False,
    numerals: Numerals = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Say what your choices in a game cost, and how much was luck.

    \b
    For example: cfsim review sheet.txt --html review.html
    """
    from cfsim.advice.review import Review
    from cfsim.advice.seat_review import SeatReview
    from cfsim.advice.sheets import Sheet
    from cfsim.advice.sources import game_in
    from cfsim.files.writing import writable, write_whole
    from cfsim.reports.replay import review_page

    page = html and writable(html, overwrite=overwrite)
    played: cfsim.Record | Sheet
    with quietly(as_json):
        if game or strategies or Path(source).expanduser().is_dir():
            played = stored_game(source, game, strategies, None, house.rules(), False)
        else:
            played = game_in(source, house.base, house.changes)
    if all_hands and isinstance(played, Sheet):
        raise cfsim.CfsimError("A scoresheet has only your own hand. Leave out --all-hands.")
    with quietly(as_json):
        found = Review(SeatReview.of(played, seat, samples, against, progress=True))
    if page:
        write_whole(page, review_page(found, all_hands=all_hands, numerals=numerals))
        notice(f"Wrote {page}")
    emit(as_json, found.to_dict(), repr(found))
