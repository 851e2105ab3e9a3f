"""Printing results, as text or as JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING, TextIO

import typer

from cfsim.cli.options import Output
from cfsim.errors import notice, printable

if TYPE_CHECKING:
    from cfsim.results.finding import Finding

FAILED = 1
INTERRUPTED = 130


def emit(as_json: bool, data: object, text: str) -> None:
    print(json.dumps(data) if as_json else printable(text), flush=True)


def quietly(as_json: bool) -> AbstractContextManager[TextIO]:
    """Keep what strategies print out of the JSON."""
    return redirect_stdout(sys.stderr if as_json else sys.stdout)


def show_finding(work: Callable[[], Finding], output: Output, why: bool = False) -> Finding:
    """Check the plot's path, do the work, and show what it found."""
    from cfsim.reports import style
    from cfsim.results.finding import finding_report

    path = None if output.plot is None else style.plot_path(output.plot, overwrite=output.overwrite)
    with quietly(output.as_json):
        finding = work()
    report = finding_report(finding)
    try:
        data = finding.to_dict()
        if why and output.as_json:
            data |= report.details_dict()
        emit(output.as_json, data, report.text(with_details=why))
    finally:  # a closed or full standard output must not cost the plot
        if path is not None:
            style.save(report.detailed_figure() if why else report.figure(), path)
            notice(f"Wrote {path}")
    return finding


def present(work: Callable[[], Finding], output: Output, why: bool = False) -> Finding:
    """Show the finding of work that Ctrl-C may cut short."""
    finding = show_finding(work, output, why)
    if finding.interrupted:
        raise typer.Exit(INTERRUPTED)
    return finding
