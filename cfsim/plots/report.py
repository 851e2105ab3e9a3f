"""One self-contained HTML page for a result, and the same tables for a notebook."""

import base64
import re
from html import escape
from importlib import resources
from string import Template
from typing import TYPE_CHECKING

from cfsim._version import __version__
from cfsim.game.record import Record
from cfsim.game.wording import in_words
from cfsim.reading import FilePath
from cfsim.runs.presenting import Finding, Table
from cfsim.runs.result import Result
from cfsim.writing import writable, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report(result: Finding | Record, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a page that needs no other file: a result's report, or a game to step through."""
    from cfsim.plots.replay import replay_page

    target = writable(path, overwrite=overwrite)
    write_whole(target, replay_page(result) if isinstance(result, Record) else _page(result))


def fragment(finding: Finding) -> str:
    verdict, conditions = escape(finding.verdict), escape(finding._conditions())
    tables = "".join(map(_table, finding._tables()))
    return f'<p class="verdict"><strong>{verdict}</strong></p><p>{conditions}</p>{tables}'


def _page(finding: Finding) -> str:
    why = ""
    if isinstance(finding, Result):
        picture = _picture(finding.plot_breakdown(), "Points by cause and round; wins by seat")
        why = f"<h2>Why</h2>{picture}{''.join(map(_table, finding._details()))}"
    rules = (
        f"<dt>{part}</dt><dd>{escape(text)}</dd>" for part, text in in_words(finding.rules).items()
    )
    template = resources.files("cfsim.plots").joinpath("report.html").read_text("utf-8")
    return Template(template).substitute(
        summary=fragment(finding),
        figure=_picture(finding.plot(), "The table above, as a chart"),
        why=why,
        rules="".join(rules),
        command=escape(finding.command),
        version=__version__,
    )


def _picture(figure: "Figure", description: str) -> str:
    from cfsim.plots.style import rendered

    encoded = base64.b64encode(rendered(figure, "png")).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{encoded}">'


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(header)}</th>" for header in table.headers)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    title = f"<h3>{escape(table.title)}</h3>" if table.title else ""
    note = f"<p><small>{escape(table.note)}</small></p>" if table.note else ""
    grid = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'{title}<div style="overflow-x:auto">{grid}</div>{note}'


def _cell(text: str) -> str:
    marked = re.sub(r" (\[[-+\d., ]+\])$", r" <small>\1</small>", escape(text))
    return f"<td>{marked}</td>"
