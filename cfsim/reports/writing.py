"""One self-contained HTML page for a result."""

from cfsim.advice.review import Review
from cfsim.files.text import FilePath
from cfsim.files.writing import writable, write_whole
from cfsim.game.record import Record
from cfsim.reports.pages import page
from cfsim.reports.replay import replay_page, review_page
from cfsim.reports.rule_words import in_words
from cfsim.reports.style import embedded
from cfsim.results.finding import Finding, finding_report
from cfsim.version import __version__


def report(result: Finding | Record | Review, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a page that needs no other file: a result's report, or a game to step through."""
    target = writable(path, overwrite=overwrite)
    write_whole(target, _any_page(result))


def _any_page(result: Finding | Record | Review) -> str:
    if isinstance(result, Review):
        return review_page(result)
    return replay_page(result) if isinstance(result, Record) else _page(result)


def _page(finding: Finding) -> str:
    shown = finding_report(finding).for_page()
    return page(
        shown.template,
        report=shown,
        figure=embedded(shown.figure()),
        breakdown=embedded(shown.detailed_figure()) if shown.has_detailed_figure else None,
        rules=in_words(finding.rules),
        version=__version__,
    )
