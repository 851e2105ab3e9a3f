"""One self-contained HTML page for a result, and the same grids for a notebook."""

import base64
from typing import Any

from cfsim.files.text import FilePath
from cfsim.files.writing import writable, write_whole
from cfsim.game.record import Record
from cfsim.notation.rule_words import in_words
from cfsim.plots.pages import page
from cfsim.plots.replay import replay_page
from cfsim.results.finding import Finding, details_of, pictures_of, presentation_of
from cfsim.results.result import Result
from cfsim.version import __version__


def report(result: Finding | Record, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a page that needs no other file: a result's report, or a game to step through."""
    target = writable(path, overwrite=overwrite)
    write_whole(target, replay_page(result) if isinstance(result, Record) else _page(result))


def fragment(finding: Finding) -> str:
    return page(
        "summary.html",
        finding=finding,
        shown=presentation_of(finding),
        pictures=pictures_of(finding),
    )


def _page(finding: Finding) -> str:
    return page(
        presentation_of(finding).template,
        finding=finding,
        shown=presentation_of(finding),
        figure=_encoded(finding.plot()),
        breakdown=_encoded(finding.plot_breakdown()) if isinstance(finding, Result) else None,
        pictures=pictures_of(finding),
        details=details_of(finding),
        rules=in_words(finding.rules),
        version=__version__,
    )


def _encoded(figure: Any) -> str:
    from cfsim.plots.style import rendered

    return base64.b64encode(rendered(figure, "png")).decode()
