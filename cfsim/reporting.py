"""The one way up to `reports/`, and the only exception to the package's layers.

The import waits until somebody reads a result, so working one out loads nothing to draw with.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from cfsim.reports.base import Report


class Reported:
    """A result that is plain data, and prints as its report does."""

    reported_in: ClassVar[str]
    """The name of its file in `reports/`."""

    def __repr__(self) -> str:
        return report_of(self).text()

    def _repr_html_(self) -> str:
        return report_of(self).html()


def report_of(result: Reported) -> Report[Any]:
    """Make the object that puts a result into words and pictures."""
    report: Report[Any] = from_reports(result.reported_in, "REPORT")(result)
    return report


def from_reports(file: str, name: str) -> Any:
    return getattr(import_module(f"cfsim.reports.{file}"), name)
