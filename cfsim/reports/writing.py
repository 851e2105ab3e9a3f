"""One self-contained HTML page for a result."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from cfsim.advice.review import Review
from cfsim.advice.review_series import ReviewSeries
from cfsim.calls import public_call
from cfsim.errors import CfsimError, described
from cfsim.files.streams import is_standard_output, is_stream
from cfsim.files.text import FilePath
from cfsim.files.writing import explaining, writable, write_whole
from cfsim.game.record import Record
from cfsim.reports.contest import EntrantPages, StandingsReport
from cfsim.reports.pages import page
from cfsim.reports.replay import replay_page, review_page
from cfsim.reports.review_series import series_page
from cfsim.reports.rule_words import in_words
from cfsim.reports.style import embedded
from cfsim.results.finding import Finding, finding_report
from cfsim.version import __version__


@public_call
def report(
    result: Finding | Record | Review | ReviewSeries, path: FilePath, *, overwrite: bool = False
) -> None:
    """Write a result or a game as a single web page, which needs no other file and no network.

    Parameters
    ----------
    result : Result, Record, Review, ReviewSeries or the result of any experiment
        A result's page has its verdict, tables, plots and rules, and the command that reproduces
        it. A `Record` or a `Review` becomes a game that you can step through.
    path : path
        The HTML file to write. For a contest, ``NAME.html`` links to a page for each entrant, in
        the folder ``NAME-entrants``.
    overwrite : bool, default False
        Replace the file if it exists.

    Examples
    --------
    >>> result = cfsim.simulate(["greedy", "random"], games=100, seed=1)
    >>> cfsim.report(result, "duel.html")
    >>> cfsim.report(result.replay(0), "first-game.html")
    """
    if not isinstance(result, Finding | Record | Review | ReviewSeries):
        raise CfsimError(f"A report needs a result, a game or a review, not {described(result)}.")
    target = writable(path, overwrite=overwrite)
    shown = finding_report(result) if isinstance(result, Finding) else None
    if isinstance(shown, StandingsReport) and shown.is_contest:
        _write_contest(shown, target, overwrite=overwrite)
    else:
        write_whole(target, _any_page(result))


def _write_contest(shown: StandingsReport[Any], target: Path, *, overwrite: bool) -> None:
    links = {}
    if not (is_standard_output(target) or is_stream(target)):
        folder = entrants_folder(target)
        with explaining(folder):
            folder.mkdir(exist_ok=True)
        entrants = EntrantPages(shown)
        for file in *entrants.files.values(), *entrants.game_files.values():
            writable(folder / file, overwrite=overwrite)
        for file, text in entrants.pages(standings_link=f"../{target.name}"):
            write_whole(folder / file, text)
        links = {name: f"{folder.name}/{file}" for name, file in entrants.files.items()}
    write_whole(target, _page(shown.result, "contest.html", links=links))


def entrants_folder(page_of_standings: Path) -> Path:
    return page_of_standings.with_name(f"{page_of_standings.stem}-entrants")


def _any_page(result: Finding | Record | Review | ReviewSeries) -> str:
    if isinstance(result, ReviewSeries):
        return series_page(result)
    if isinstance(result, Review):
        return review_page(result)
    return replay_page(result) if isinstance(result, Record) else _page(result)


def _page(finding: Finding, template: str | None = None, **values: object) -> str:
    shown = finding_report(finding).for_page()
    detailed_figure = None
    if shown.detailed_figure_words:
        with suppress(CfsimError):  # a stored sweep may lack its code, or have too many settings
            detailed_figure = embedded(shown.detailed_figure())
    return page(
        template or shown.template,
        report=shown,
        figure=embedded(shown.figure()),
        detailed_figure=detailed_figure,
        rules=in_words(finding.rules),
        version=__version__,
        **values,
    )
