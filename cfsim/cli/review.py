from collections.abc import Callable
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

_SOURCES = "Scoresheets, saved games or folders of them; or one stored run. - is standard input."


def review(
    house: RuleFlags,
    sources: Annotated[list[str], typer.Argument(metavar="PATH...", help=_SOURCES)],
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
    """Say what your choices cost, in one game or many, and how much was luck.

    \b
    For example: cfsim review sheet.txt --html review.html
    Or, with totals and a trend: cfsim review games/
    """
    from cfsim.advice.game_files import is_folder_of_games
    from cfsim.advice.review import Review
    from cfsim.advice.review_series import ReviewSeries
    from cfsim.advice.seat_review import SeatReview
    from cfsim.advice.series import Series
    from cfsim.advice.sheets import Sheet
    from cfsim.advice.sources import game_in
    from cfsim.files.writing import writable, write_whole
    from cfsim.reports.replay import review_page
    from cfsim.reports.review_series import series_page

    page = html and writable(html, overwrite=overwrite)

    def show(found: Review | ReviewSeries, page_text: Callable[[], str]) -> None:
        if page:
            write_whole(page, page_text())
            notice(f"Wrote {page}")
        emit(as_json, found.to_dict(), repr(found))

    source = sources[0]
    if len(sources) > 1 or is_folder_of_games(source):
        if game or strategies or all_hands or numerals:
            raise cfsim.CfsimError(
                "--game, --strategies, --all-hands and --numerals are for a single game. "
                "Leave them out, or give one game."
            )
        with quietly(as_json):
            series = Series.of(
                sources,
                seat,
                samples,
                against,
                rules=house.base,
                changes=house.changes,
                progress=True,
            )
        several = ReviewSeries(series)
        show(several, lambda: series_page(several))
        if series.problems:
            raise series.error()
        return

    played: cfsim.Record | Sheet
    with quietly(as_json):
        if game or strategies or Path(source).expanduser().is_dir():
            played = stored_game(source, game, strategies, None, house.rules(), False)
        else:
            played = game_in(source, house.base, house.changes)
        if all_hands and isinstance(played, Sheet):
            raise cfsim.CfsimError("A scoresheet has only your own hand. Leave out --all-hands.")
        one = Review(SeatReview.of(played, seat, samples, against, progress=True))
    show(one, lambda: review_page(one, all_hands=all_hands, numerals=numerals))
