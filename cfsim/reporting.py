"""How a result reaches `reports/`. This is an exception to the package's layers.

`reports/` is imported only when a result is displayed, so computing one loads no drawing library.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from cfsim.reports.base import Report


class Reported:
    """A result that holds only data, and leaves its text and HTML to a report.

    What only the report needs has a leading underscore, which keeps it out of tab completion.
    `reports/` is the one package that may read such names.
    """

    _reported_in: ClassVar[str]
    """The name of its module in `reports/`."""

    def __repr__(self) -> str:
        return report_of(self).text()

    def _repr_html_(self) -> str:
        return report_of(self).html()


def report_of(result: Reported) -> Report[Any]:
    """Make the object that puts a result into words and pictures."""
    report: Report[Any] = from_reports(result._reported_in, "REPORT")(result)
    return report


def from_reports(file: str, name: str) -> Any:
    return getattr(import_module(f"cfsim.reports.{file}"), name)
